#!/usr/bin/env bash
# Each kind of injected fault is found, reduced and exported, and its reproducer passes without the fault.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"

# assert_finding_reproduces TITLE_REGEX: the matching finding in ./out is reduced, and fails only with the injected fault.
assert_finding_reproduces() {
  local directory
  directory=$(get_finding_directory out "$1")
  assert_succeeds test "$(wc -l <"$directory/scenario.clob")" -le 16
  assert_succeeds jq -e '.reproduction.reproduced > 0 and .failure.rule != "" and .device.build_id != ""' "$directory/finding.json"
  assert_exit_status 0 cc "$directory/repro.c" -lOpenCL -lm -lpthread
  CLOBBER_FAULT='' assert_exit_status 0 ./a.out
  if [[ $1 == hang* ]]; then
    assert_exit_status 142 timeout 200 ./a.out # the reproducer's own SIGALRM
    assert_output_matches 'the call blocks forever'
  else
    assert_exit_status '1|1[3-9][0-9]' ./a.out
  fi
}

# assert_run_finds REGEX... -- ARGUMENT...: runs clobber until it has all of these findings.
assert_run_finds() {
  local titles=() title
  while [[ $1 != -- ]]; do titles+=("$1") && shift; done
  start_clobber "${@:2}" --time 10m --seed 1 --out out
  for title in "${titles[@]}"; do wait_until get_finding_directory out "$title"; done
  assert_clobber_exits 1 INT
  for title in "${titles[@]}"; do assert_finding_reproduces "$title"; done
}

test_host_commands() {
  local titles=('wrong-result: .*fill' 'wrong-order: ' 'wrong-status: fill' 'crash: copy' 'hang: migrate')
  export CLOBBER_FAULT=fill-pattern,dropped-wait,refused-fill,copy-crash,migrate-hang
  write_buffers_only_list
  assert_run_finds "${titles[@]}" -- fuzz commands --jobs 1 --hang-time 4s --known buffers-only

  CLOBBER_FAULT='' assert_exit_status '0|1' clobber fuzz commands --jobs 1 --time 4s --known buffers-only --out fault_free
  assert_no_new_failure_matches 'wrong-result: .*fill|wrong-status: fill|crash: copy|hang: migrate'
}

test_build_failure() {
  export CLOBBER_FAULT=rejected-source
  assert_run_finds 'build-failure: .*switch' -- fuzz kernel --jobs 1
}

test_leak() {
  export CLOBBER_FAULT=leak-buffer
  write_buffers_only_list
  assert_run_finds 'leak: .*buffer' -- stress churn --threads 2 --known buffers-only
}

test_reduce_and_export() {
  export CLOBBER_FAULT=fill-image-row
  write_scenario long.clob 'buffer a size=4096 data=random(1)' 'image i size=40,30 data=random(2)' \
    'fill a offset=64' 'fill_image i origin=3,7 region=9,9 color=uint(1)' 'read a'
  assert_exit_status 1 clobber reduce long.clob --out short.clob
  assert_succeeds grep '^# wrong-result: fill_image' short.clob
  assert_fails grep buffer short.clob
  assert_exit_status 0 clobber export short.clob --out repro.c
  assert_exit_status 0 cc repro.c -lOpenCL -lm -lpthread
  assert_exit_status 1 ./a.out
  CLOBBER_FAULT='' assert_exit_status 2 clobber reduce long.clob
  assert_output_matches 'nothing to reduce'
}

run_tests "$@"
