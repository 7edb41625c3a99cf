#!/usr/bin/env bash
# The output directory after SIGKILL, resumption and device loss, and the subcommands that read it.
# shellcheck source=tests/stored_results.sh
source "$(dirname "$0")/stored_results.sh"

export CLOBBER_FAULT=refused-fill
title='wrong-status: fill'
fuzz_arguments=(fuzz commands --jobs 1 --known buffers-only)

has_checked_scenarios() { jq -e '.scenarios > 0' "$1/summary.json"; }
list_workers() { cat /proc/"$1"/task/*/children; }
has_process_exited() { ! grep -qsE '^State:\s[^Z]' "/proc/$1/status"; }

crash_workers() {
  list_workers "$clobber_pid" | xargs -r kill -SEGV
  has_process_exited "$clobber_pid"
}

# Creates the output directory ./out with one finding.
fuzz_until_finding() {
  write_buffers_only_list
  start_clobber "${fuzz_arguments[@]}" --out out
  wait_until get_finding_directory out "$title"
  wait_until has_checked_scenarios out
  assert_clobber_exits 1 INT
}

test_fuzz_starts_from_corpus() {
  local i
  write_buffers_only_list
  # No generator emits `repeat`, and no mutation changes its count.
  for i in {1..8}; do write_scenario "start/commands/$i.clob" 'repeat 77' 'marker' 'end'; done
  start_clobber "${fuzz_arguments[@]}" --corpus start --out out
  wait_until grep -rq 'repeat 77' out/corpus
  assert_clobber_exits '0|1' INT
  assert_exit_status 2 clobber "${fuzz_arguments[@]}" --corpus absent
  assert_output_matches 'absent: --corpus is not an existing directory'
}

test_kill_and_resume() {
  local workers worker directory file
  write_buffers_only_list
  start_clobber "${fuzz_arguments[@]}" --out out
  wait_until get_finding_directory out "$title"
  wait_until has_checked_scenarios out
  (cd tmp && assert_exit_status 2 clobber fuzz --out ../out && assert_output_matches 'another clobber')
  workers=$(list_workers "$clobber_pid")
  assert_succeeds test -n "$workers"
  assert_clobber_exits 137 KILL
  for worker in $workers; do wait_until has_process_exited "$worker"; done
  # Without -s, jq accepts an empty file.
  for file in out/*.json out/findings/*/finding.json; do
    assert_succeeds jq -se 'length == 1 and .[0].format == 1' "$file"
  done
  for file in out/findings/*/{scenario.clob,repro.c}; do assert_succeeds test -s "$file"; done
  assert_exit_status 0 clobber report out
  directory=$(get_finding_directory out "$title")

  start_clobber "${fuzz_arguments[@]}" --out out
  wait_until jq -e ".avoided > $(jq .avoided out/summary.json) and (.runs | length) == 2" out/summary.json
  assert_clobber_exits 1 TERM
  assert_succeeds jq -e '[.runs[].ending] == ["", "interrupted"] and .fuzz_seconds < .seconds' out/summary.json
  assert_succeeds test "$(grep -l "\"$title" out/findings/*/finding.json)" = "$directory/finding.json"
  assert_succeeds test -z "$(find . -name 'clobber-cache-*')"

  sed -i 's/"build_id": "/&0/' out/summary.json
  assert_exit_status 2 clobber fuzz --out out
  assert_output_matches 'another driver'
}

test_known_baseline_and_recheck() {
  local drivers=(--driver new-build/driver.so --baseline old-build/driver.so) directory
  fuzz_until_finding
  directory=$(get_finding_directory out "$title")
  assert_exit_status 0 clobber known out --known buffers-only --out known
  assert_exit_status 0 clobber run "$directory" --known known
  assert_exit_status '0|1' clobber fuzz commands --jobs 1 --time 3s --known known --out second_run
  assert_no_new_failure_matches "$title"
  assert_succeeds jq -e '.known_failures == 0 and .avoided > 0' second_run/summary.json
  # A release may change the titles, and a user may write a list that has only titles.
  sed -i "s/$title/renamed/" known
  assert_exit_status 0 clobber run "$directory" --known known
  echo "fail $title*" | cat buffers-only - >by-title
  start_clobber fuzz commands --jobs 1 --known by-title --out titled
  wait_until jq -e '.known_failures > 0' titled/summary.json
  assert_clobber_exits '0|1' INT
  assert_no_new_failure_matches "$title"

  link_driver old-build
  link_driver new-build
  assert_exit_status 0 clobber run "$directory" "${drivers[@]}"
  assert_output_matches ExpectedFail
  CLOBBER_FAULT=refused-fill@new-build/ assert_exit_status 1 clobber run out/findings "${drivers[@]}"
  assert_output_matches 'Regression: the outcome on the baseline is pass'
  assert_exit_status '0|1' clobber "${fuzz_arguments[@]}" --time 8s "${drivers[@]}" --out out
  assert_no_new_failure_matches "$title"
  assert_output_matches "old +$title"
  CLOBBER_FAULT=refused-fill@new-build/ assert_exit_status 1 clobber "${fuzz_arguments[@]}" \
    --time 4s "${drivers[@]}" --out out
  assert_output_matches "new\\?? +$title"

  assert_exit_status 1 clobber recheck out --bisect
  CLOBBER_FAULT='' assert_exit_status 0 clobber recheck "$(get_finding_directory out "$title")"
  assert_output_matches "^fixed: $title"
  assert_exit_status 125 clobber recheck out --bisect --driver libabsent.so
  assert_exit_status 128 clobber recheck absent --bisect
}

test_merge_and_report() {
  local directory
  fuzz_until_finding
  cp -r out other
  directory=$(get_finding_directory other "$title")
  echo '# </pre><script>document.title = "hacked"</script>' >>"$directory/scenario.clob"
  assert_exit_status 1 clobber merge other out --out merged
  assert_succeeds cmp "$(get_finding_directory out "$title")/scenario.clob" "$(get_finding_directory merged "$title")/scenario.clob"
  assert_succeeds jq -se '.[0].hits == 2 * .[1].hits' "$(get_finding_directory merged "$title")/finding.json" "$directory/finding.json"
  assert_succeeds jq -se '.[0].commands == 2 * .[1].commands and .[0].findings == .[1].findings' merged/summary.json out/summary.json
  assert_succeeds test "$(find merged/corpus -type f | wc -l)" -le "$(find out/corpus -type f | wc -l)"
  CLOBBER_FAULT='' assert_exit_status '0|1' clobber run merged/corpus # a real bug may be intermittent
  assert_output_matches 'Pass: [1-9]'
  assert_exit_status 2 clobber merge out --out other

  jq '.failure.pictures = {width: 1, height: 1, expected: "AAAA/w==", actual: "/wAA/w==", wrong: "AQ=="}' \
    "$directory/finding.json" >edited && mv edited "$directory/finding.json"
  assert_exit_status 0 clobber report other
  assert_exit_status 0 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
    --user-data-dir=tmp --dump-dom "file://$PWD/other/report.html"
  assert_output_matches "<h3>1. $title"
  assert_output_matches '&lt;script&gt;'
  assert_output_matches 'alt="difference: 1 of 1 texels"'
  assert_output_matches 'never executed: .*launch'
  assert_fails grep -E '<script|(src|href)="[^d#]' output
}

test_device_lost() {
  write_buffers_only_list
  link_driver .
  # Delete the driver library, then crash the worker that still has it loaded.
  CLOBBER_FAULT='' start_clobber "${fuzz_arguments[@]}" --driver ./driver.so --out out
  wait_until has_checked_scenarios out
  rm driver.so
  # LLVM's signal handler consumes the first signal.
  wait_until crash_workers
  assert_clobber_exits 2
  assert_output_matches 'device lost'
  assert_succeeds test -s out/pending/crash*/scenario.clob
}

test_gpu_requires_selection_and_holds_in_flight_scenario() {
  export CLOBBER_FAULT=gpu
  write_buffers_only_list
  assert_exit_status 2 clobber fuzz --out out
  assert_output_matches 'selected explicitly with --driver'
  start_clobber fuzz commands --known buffers-only --device 0 --out out
  wait_until has_checked_scenarios out
  assert_clobber_exits 137 KILL
  assert_output_matches '^1 worker'
  start_clobber fuzz commands --known buffers-only --device 0 --out out
  wait_until jq -e ".scenarios > $(jq .scenarios out/summary.json)" out/summary.json
  assert_clobber_exits 1 INT
  assert_succeeds jq -e '.state == "held" and .turns == 0' out/pending/*/pending.json
  assert_succeeds test -z "$(find out -name 'in-flight-*')"
}

run_tests "$@"
