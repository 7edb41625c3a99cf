#!/usr/bin/env bash
# `merge` and a resumed run lose no result, and report incomplete runs.
# shellcheck source=tests/stored_results.sh
source "$(dirname "$0")/stored_results.sh"

finding=findings/wrong-result-fill-image-origin

test_merge_keeps_in_flight_scenarios_and_user_files() {
  copy_output_directory a
  copy_output_directory b
  write_scenario a/in-flight-0.clob 'buffer first size=4'
  write_scenario b/in-flight-0.clob 'buffer second size=4'
  echo 'from a' >"a/$finding/notes.txt"
  echo 'from b' >"b/$finding/notes.txt"
  echo same | tee "a/$finding/.hidden" >"b/$finding/.hidden"
  mkdir "b/$finding/logs" && echo log >"b/$finding/logs/driver.log"
  ln -s absent "a/$finding/link"
  assert_exit_status 1 clobber merge a b a --known "$golden_directory/known.txt" --out merged
  assert_succeeds jq -se 'map(.state) == ["held", "held"]' merged/pending/*/pending.json
  assert_succeeds grep -r 'buffer first' merged/pending
  assert_succeeds grep -r 'buffer second' merged/pending
  assert_succeeds test "$(cat "merged/$finding"/{notes.txt,notes-2.txt,.hidden*,logs/driver.log} | xargs)" = 'from a from b same log'
  assert_succeeds test -L "merged/$finding/link" -a -f a/in-flight-0.clob
  assert_fails test -e "merged/$finding/scenario-2.clob"
}

test_merge_names_every_driver() {
  local file
  copy_output_directory a
  copy_output_directory b
  set_device a
  set_device b '{name: "second device"}'
  rm -r b/findings
  assert_exit_status 1 clobber merge a b --out merged
  assert_succeeds jq -e '.devices | length == 2' merged/summary.json
  assert_exit_status 0 clobber report merged
  assert_exit_status 0 clobber known merged --out known
  for file in merged/report.html known; do
    assert_succeeds grep -F "$(jq -r .device.name a/summary.json)" "$file"
    assert_succeeds grep -F 'second device' "$file"
  done
  assert_exit_status 2 clobber fuzz commands --jobs 1 --time 2s --out merged
  assert_output_matches 'another driver'
}

test_merge_reports_a_run_that_ended_in_an_error() {
  local known=(--known "$golden_directory/known.txt")
  copy_output_directory lost
  copy_output_directory good
  edit_json lost/summary.json '.runs[-1].ending = "device lost: the probe failed"'
  assert_exit_status 2 clobber merge lost good "${known[@]}" --out merged
  assert_output_matches 'device lost: the probe failed'
  assert_succeeds jq -e '.findings == 3 and (.runs | length) == 10' merged/summary.json
  assert_exit_status 2 clobber merge merged "${known[@]}" --out merged-again
  edit_json lost/summary.json '.runs[-1].ending = "finished" | .scenarios = 0'
  rm -r lost/findings
  assert_exit_status 2 clobber merge lost good "${known[@]}" --out unchecked
  assert_output_matches 'nothing was checked'
  # A later run in the same directory has completed the work.
  edit_json good/summary.json '.runs[0].ending = "device lost"'
  assert_exit_status 0 clobber merge good "${known[@]}" --out resumed
}

test_a_directory_without_a_summary_keeps_its_results() {
  local fuzz=(fuzz commands --jobs 1 --known buffers-only)
  write_buffers_only_list
  copy_output_directory out
  rm out/summary.json
  assert_exit_status 1 clobber merge out --out merged
  assert_output_matches '^3 findings'
  assert_exit_status 0 clobber report out
  assert_output_matches 'report of 3 findings'
  assert_exit_status 2 clobber "${fuzz[@]}" --time 2s --out out
  assert_output_matches 'another driver'
  assert_succeeds cmp out/coverage.json "$golden_directory/output/coverage.json"

  mkdir unidentified && cp -r "$golden_directory/output/pending" unidentified
  assert_exit_status 2 clobber "${fuzz[@]}" --time 2s --out unidentified
  assert_output_matches 'names their driver'

  cp merged/summary.json out
  set_device out
  rm out/summary.json
  start_clobber "${fuzz[@]}" --out out
  wait_until jq -e '.scenarios > 0' out/summary.json
  assert_clobber_exits 1 INT
  assert_output_matches 'new +wrong-status: fill'
  assert_succeeds jq -se '.[0].kernels == .[1].kernels and .[1].features - .[0].features == []' \
    out/coverage.json "$golden_directory/output/coverage.json"

  # Without findings, coverage.json identifies the driver.
  rm -r out/summary.json out/findings
  edit_json out/coverage.json '.devices[0].build_id = "0"'
  assert_exit_status 2 clobber "${fuzz[@]}" --time 2s --out out
  assert_output_matches 'another driver'
}

run_tests "$@"
