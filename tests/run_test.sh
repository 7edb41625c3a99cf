#!/usr/bin/env bash
# `clobber run`, as a gate in CI.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"

write_suite() {
  export CLOBBER_FAULT=fill-pattern,copy-crash,no-images
  write_scenario suite/crash.clob 'buffer a size=64' 'copy a a target_offset=8 size=4'
  write_scenario suite/fill.clob 'buffer a size=64' 'fill a'
  write_scenario suite/image.clob 'image i size=1,1'
  write_scenario 'suite/wrong, <b>&"[.clob' 'buffer a size=64' 'fill a offset=32 pattern_size=32 data=count(uint)'
}

list_statuses() { cut -d, -f2 "$@" | xargs; }

test_results_in_every_format() {
  write_suite
  ulimit -c unlimited || true
  assert_exit_status 1 clobber run suite --junit results/junit.xml --csv results.csv
  assert_output_matches 'expected: '
  assert_output_matches 'actual: '
  assert_output_matches 'stack: .*libfault_layer'
  assert_succeeds test "$(list_statuses results.csv)" = 'Crash Pass Skip Fail'
  assert_succeeds test "$(xmllint --xpath 'string(//testcase[4][failure]/@name)' results/junit.xml)" = 'suite/wrong, <b>&"[.clob'
  assert_succeeds xmllint --xpath '//testsuite[@tests=4][@failures=2][@skipped=1]' results/junit.xml
  assert_succeeds test -z "$(find . -name 'core*' -o -name 'clobber-cache-*')"
  CLOBBER_FAULT='' assert_exit_status 0 clobber run suite
}

test_nothing_checked_is_not_success() {
  write_suite
  assert_exit_status 2 clobber run suite/image.clob
  assert_output_matches 'nothing was checked'
}

test_shards_cover_each_scenario_once() {
  write_suite
  for shard in 1 2 3; do assert_exit_status '0|1|2' clobber run suite --shard "$shard/3" --csv "$shard.csv"; done
  assert_succeeds test "$(list_statuses ./?.csv)" = 'Crash Fail Pass Skip'
}

test_known_list() {
  write_suite
  assert_exit_status 1 clobber run suite --write-known known
  assert_exit_status 0 clobber run suite --known known --csv results.csv
  assert_succeeds test "$(list_statuses results.csv)" = 'ExpectedFail Pass Skip ExpectedFail'
  CLOBBER_FAULT=copy-crash assert_exit_status 1 clobber run suite --known known
  assert_output_matches 'UnexpectedImprovement.*wrong'
  printf 'skip crash.*\nflake wrong*\nflake fill.clob\n' >known
  assert_exit_status 0 clobber run suite --known known --csv results.csv
  assert_succeeds test "$(list_statuses results.csv)" = 'Skip Pass Skip KnownFlake'
}

test_hang_reports_all_thread_stacks() {
  write_scenario hang.clob 'buffer a size=4' 'buffer b size=4' 'migrate a,b'
  CLOBBER_FAULT=migrate-hang assert_exit_status 1 clobber run hang.clob --hang-time 4s
  assert_output_matches '^Timeout'
  assert_output_matches 'after clEnqueueMigrateMemObjects began, every thread slept'
  assert_output_matches 'threads?:'
  assert_output_matches 'libpocl'
}

test_wait_with_progress_is_not_a_hang() {
  write_scenario chain.clob 'buffer a size=4' 'user_event gate' 'marker wait=gate' \
    'repeat 3000' 'fill a event=e' 'end'
  CLOBBER_FAULT=slow-fill assert_exit_status 0 clobber run chain.clob --hang-time 2s
}

test_repeat_detects_intermittent_failure() {
  write_scenario rare.clob 'buffer a size=8' 'fill a pattern_size=8'
  export CLOBBER_FAULT=rare
  assert_exit_status 0 clobber run rare.clob
  assert_exit_status 1 clobber run rare.clob --repeat 50
}

run_tests "$@"
