#!/usr/bin/env bash
# Severities, --fail-on, issue.md, the last screen, and the JUnit files of campaigns.
# shellcheck source=tests/stored_results.sh
source "$(dirname "$0")/stored_results.sh"

assert_file_matches() { assert_succeeds grep -qE -- "$2" "$1"; }
assert_junit_matches() { assert_succeeds xmllint --xpath "$1" junit.xml; }
assert_output_order() { assert_succeeds grep -qzP -- "(?s)$1" "${2:-output}"; }

# Creates ./out in format 1, where the earliest finding is an invalid call and the last is a crash.
prepare_ranked_results() {
  copy_output_directory out
  set_device out
  rm -r out/findings/wrong-result-*
  invalid_directory=$(echo out/findings/wrong-status-*)
  write_scenario "$invalid_directory/scenario.clob" 'buffer b size=4' 'read b size=8 invalid=fields'
  edit_json "$invalid_directory/finding.json" '.title = "wrong-status: read" | .predicates = [] |
    .failure.command = "read b size=8 invalid=fields" |
    .failure.symptom = "clEnqueueReadBuffer returns CL_INVALID_EVENT"'
}

test_stored_findings_are_ranked() {
  prepare_ranked_results
  assert_exit_status 1 clobber merge out --out merged
  assert_output_order 'high +1 +new +crash: copy.*low +1 +new +wrong-status: read'
  assert_succeeds test "$(tail -n 1 output)" = '  cat merged/findings/crash-copy-one-object-target-offset/issue.md'
  assert_succeeds jq -se 'map(.severity) == ["high", "low"]' merged/findings/*/finding.json
  assert_file_matches merged/findings/crash-*/issue.md '^# Crash in clEnqueueCopyBuffer: SIGSEGV'
  assert_file_matches merged/findings/wrong-status-read/issue.md '^# clEnqueueReadBuffer returns CL_INVALID_EVENT \(invalid call'
  assert_exit_status 0 clobber known out
  assert_output_order 'fail crash: copy.*fail wrong-status: read'
  assert_exit_status 0 clobber recheck "$invalid_directory" out/findings/crash-*
  assert_output_order 'fixed: crash: copy.*fixed: wrong-status: read'
  assert_exit_status 0 clobber report out
  assert_output_order '<td>high<td><a [^>]*>crash: copy.*<td>low<td><a [^>]*>wrong-status: read' out/report.html

  assert_exit_status 1 clobber merge out --out high --fail-on high
  rm -r out/findings/crash-*
  assert_exit_status 0 clobber merge out --out medium --fail-on MEDIUM
  assert_output_matches 'fail-on medium ignores 1 new result'
  assert_exit_status 1 clobber merge out --out low
  assert_exit_status 2 clobber merge out --out other --fail-on severe
  assert_output_matches 'low, medium, high'
}

test_edited_issue_is_kept() {
  prepare_ranked_results
  assert_exit_status 1 clobber merge out --out first
  assert_exit_status 1 clobber merge first --out unedited
  assert_fails compgen -G 'unedited/findings/*/issue-*.md'
  sed -i '1a A note' first/findings/wrong-status-read/issue.md
  assert_exit_status 1 clobber merge first --out second
  assert_succeeds grep -rq '^A note' second/findings/wrong-status-read
}

test_run_fails_on_severity() {
  local statements=('buffer b size=128' 'read b size=256 invalid=fields')
  export CLOBBER_FAULT=wrong-error,refused-fill
  write_scenario low.clob "${statements[@]}"
  write_scenario hidden.clob "${statements[@]}" 'fill b pattern_size=128'
  assert_exit_status 1 clobber run low.clob
  assert_exit_status 0 clobber run low.clob --fail-on medium --junit junit.xml
  assert_output_matches '^Warn +low.clob'
  assert_junit_matches '//testsuite[@failures=0]'
  assert_exit_status 1 clobber run hidden.clob --fail-on high
}

test_campaign_junit_agrees_with_exit_status() {
  local arguments=(fuzz commands --jobs 1 --known buffers-only --out out --junit junit.xml)
  write_buffers_only_list
  prepare_ranked_results
  rm -r out/findings/crash-*
  start_clobber "${arguments[@]}"
  wait_until jq -e ".scenarios > $(jq .scenarios "$golden_directory/output/summary.json")" out/summary.json
  assert_clobber_exits 1 INT
  assert_junit_matches '//testsuite[@errors=0]/testcase[@name="finding: wrong-status: read"][failure]'
  assert_junit_matches '//testcase[@name="target: commands"][not(failure|error|skipped)]'
  # The resumed directory had neither.
  assert_file_matches "$invalid_directory/issue.md" 'were not recorded'
  assert_succeeds jq -e '.severity == "low"' "$invalid_directory/finding.json"

  start_clobber "${arguments[@]}" --fail-on medium
  wait_until jq -e ".scenarios > $(jq .scenarios out/summary.json)" out/summary.json
  assert_clobber_exits 0 INT
  assert_junit_matches '//testsuite[@errors=0][@failures=0]/testcase[@name="finding: wrong-status: read"]'

  assert_exit_status 2 clobber stress --driver 'absent<&>' --junit junit.xml
  assert_junit_matches '//testsuite[@errors=1]//error[contains(., "absent<&>")]'
}

test_issue_of_miscompile() {
  local directory=out/pending/miscompile issue_file
  copy_output_directory out
  set_device out
  rm -r out/findings/*
  write_scenario "$directory/scenario.clob" 'program p {' \
    'kernel void k(global uint* a) { a[get_global_id(0)] = rhadd(a[get_global_id(0)], 1u); }' '}' \
    'kernel k p.k' 'buffer b size=8 data=uint(1, 0)' 'launch k(b) global=2 local=2' 'read b' 'stop'
  jq '.turns = 4 | .source = "kernel" | .failure.element.writer = "launch k(b)"' \
    "$golden_directory/output/pending/wrong-result-fill-unreduced/pending.json" >"$directory/pending.json"
  CLOBBER_FAULT=miscompile POCL_DEBUG=llvm,general POCL_API_TOKEN=hunter2 UNRELATED=hunter2 \
    start_clobber fuzz commands --jobs 1 --time 1h --out out
  wait_until get_finding_directory out 'wrong-result: launch \(rhadd'
  assert_clobber_exits 1 INT
  issue_file=$(get_finding_directory out 'wrong-result: launch \(rhadd')/issue.md
  assert_file_matches "$issue_file" '^# Wrong result from rhadd'
  assert_file_matches "$issue_file" '^POCL_DEBUG=llvm,general$'
  assert_file_matches "$issue_file" 'POCL_DEBUG flags' # printed when the driver starts
  assert_file_matches "$issue_file" 'kernel void k'
  assert_file_matches "$issue_file" 'with -cl-opt-disable: still fails'
  assert_file_matches "$issue_file" 'with (another )?local size'
  assert_file_matches "$issue_file" 'OpenCL_C.html#integer-functions\)'
  assert_file_matches "$issue_file" 'It failed in ([0-9]+) of \1 fresh processes'
  assert_fails grep -r hunter2 out
}

run_tests "$@"
