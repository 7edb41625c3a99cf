#!/usr/bin/env bash
# What a campaign, and the commands that read its results, do with warnings.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"

test_a_campaign_keeps_warnings_apart() {
  local directory=out/warnings/warning-a-callback-gets-a-later-status-than-its-own
  local fuzz_arguments=(fuzz commands --jobs 1 --seed 1 --known buffers-only --out out)
  export CLOBBER_FAULT=completed-callback,version-1.2
  write_buffers_only_list
  sed -i 's/^when callback$/when callback [release]\nwhen callback [user_event]/' buffers-only
  start_clobber "${fuzz_arguments[@]}" --time 10m
  wait_until test -d "$directory"
  assert_clobber_exits 0 INT
  assert_output_matches '^0 findings, .*; 0 new$'
  assert_output_matches ', 1 warning; 0 new$'
  assert_succeeds test "$(wc -l <"$directory/scenario.clob")" -le 6
  assert_succeeds jq -e '.failure.warning and .predicates == []' "$directory/finding.json"
  assert_succeeds jq -e '.warnings == 1 and .findings == 0 and .failures == 0' out/summary.json

  local first_hit_count
  first_hit_count=$(jq .hits "$directory/finding.json")
  start_clobber "${fuzz_arguments[@]}" --time 10m
  wait_until jq -e ".hits > $first_hit_count" "$directory/finding.json"
  assert_clobber_exits 0 INT
  assert_succeeds jq -e '.warnings == 1 and .pending == 0' out/summary.json

  cp -r out copy
  assert_exit_status 0 clobber merge out copy --out merged
  assert_output_matches ', 1 warning; 0 new$'
  assert_succeeds jq -e ".hits == 2 * $(jq .hits "$directory/finding.json")" "merged/${directory#out/}/finding.json"
  assert_exit_status 0 clobber report merged --out report.html
  assert_succeeds grep -q '<h2>Warnings</h2>' report.html

  assert_exit_status 0 clobber run "$directory/scenario.clob"
  assert_output_matches '^Warn: 1$'
  assert_exit_status 1 clobber recheck "$directory"
  CLOBBER_FAULT=version-1.2 assert_exit_status 0 clobber recheck "$directory"
  assert_exit_status 0 cc "$directory/repro.c" -lOpenCL -lm -lpthread
  assert_exit_status 1 ./a.out
  CLOBBER_FAULT='' assert_exit_status 0 ./a.out

  # A pending warning leaves the exit status 0 too.
  mv "copy/${directory#out/}" copy/pending/warning
  jq '{format, title, failure}' copy/pending/warning/finding.json >copy/pending/warning/pending.json
  assert_exit_status 0 clobber merge copy --out merged-pending
  assert_output_matches ' warn +.*: waiting$'
}

test_reduce_keeps_the_rule() {
  write_scenario pitch.clob 'buffer a size=64' 'buffer b size=64' 'copy a b' 'read_rect a region=2,2 slice_pitch=5 invalid=fields'
  CLOBBER_FAULT=accepted-slice-pitch assert_exit_status 0 clobber reduce pitch.clob --out reduced.clob
  assert_succeeds grep -qx '# warning: an invalid slice pitch of a rectangle is not reported' reduced.clob
  assert_fails grep -q '^copy' reduced.clob
}

# The converted value decides a branch, so the lenient model checks nothing of this launch.
test_reduce_exposes_a_failure_behind_a_warning() {
  write_scenario hidden.clob 'program p { kernel void k(global uint* v) {' \
    'v[0] = rhadd(v[0], v[1]); if ((char)v[2] == 44) v[3] = 1; } }' 'kernel k p.k' \
    'buffer v size=16 data=uint(0, 1, 300, 0)' 'launch k(v)'
  CLOBBER_FAULT=miscompile assert_exit_status 1 clobber reduce hidden.clob --out reduced.clob --time 10m
  assert_succeeds grep -q '^# wrong-result: launch (rhadd' reduced.clob
}

run_tests "$@"
