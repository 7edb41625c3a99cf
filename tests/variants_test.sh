#!/usr/bin/env bash
# One bug gives one finding, and a known bug hides no other.
# shellcheck source=tests/stored_results.sh
source "$(dirname "$0")/stored_results.sh"

# The scenario of this entry passes on the PoCL that the tests use.
write_barrier_list() {
  cat >known <<'LIST'
fail wrong-result: launch (barrier)
  when launch [barrier]
  | clobber 1
  | program p { kernel void f(global uint* out) { barrier(CLK_LOCAL_MEM_FENCE); out[0] = 1u; } }
  | kernel k p.f
  | buffer a size=4
  | launch k(a)
LIST
}

has_variant() { jq -e '.variants | length > 0' "$1"/findings/crash-*/finding.json; }

test_one_crash_site_gives_one_finding() {
  local directory variant
  export CLOBBER_FAULT=shared-crash
  write_buffers_only_list
  start_clobber fuzz commands --jobs 1 --seed 1 --known buffers-only --out out
  wait_until has_variant out
  assert_clobber_exits 1 INT
  assert_output_matches '^ +[0-9,]+  [a-z]'
  assert_succeeds jq -e '.known_bugs[0].avoided.image > 0' out/summary.json
  directory=$(echo out/findings/crash-*)
  assert_succeeds test -d "$directory"
  variant=$directory/$(jq -r '.variants[0].scenario' "$directory/finding.json")
  assert_exit_status 1 clobber run "$variant"
  echo note >"$(dirname "$variant")/notes.txt"

  assert_exit_status 1 clobber merge out --out merged
  assert_output_matches '1 variant$'
  assert_succeeds diff -r "$directory" "merged/${directory#out/}"
  assert_exit_status 0 clobber report out --out report.html
  assert_succeeds grep '<summary>Variant: crash: ' report.html
  assert_exit_status 0 clobber known out --known buffers-only --out known
  assert_exit_status 0 clobber run out/findings --known known

  # The variant is known by its frames alone, and fails even if the finding's scenario does not.
  printf '%s\n' 'fail crash: renamed' "$(grep -m 1 'key frames: ' known)" >by-key
  assert_exit_status 0 clobber reduce "$variant" --known by-key
  write_scenario "$directory/scenario.clob" marker
  assert_exit_status 1 clobber recheck "$directory"
  assert_output_matches 'in the variant crash: '
}

test_different_barrier_miscompile_is_new() {
  export CLOBBER_FAULT=dropped-barrier
  write_barrier_list
  write_scenario rotate.clob 'program p { kernel void f(global uint* out) {' \
    'size_t i = get_global_id(0); uint x = out[1 - i]; barrier(CLK_GLOBAL_MEM_FENCE); out[i] = x; } }' \
    'kernel k p.f' 'buffer a size=8 data=uint(1, 2)' 'launch k(a) global=2 local=2'
  assert_exit_status 1 clobber reduce rotate.clob --known known
  assert_output_matches '^wrong-result: launch \(barrier'
}

test_fixed_bug_is_reported_and_tested_again() {
  write_buffers_only_list
  printf '%s\n' 'fail crash: migrate' 'when migrate' '| clobber 1' '| buffer a size=8' '| migrate a' |
    cat - buffers-only >known
  start_clobber fuzz commands --jobs 1 --seed 1 --known known --out out
  wait_until jq -e '.known_bugs[0].status == "seems-fixed"' out/summary.json
  wait_until jq -e '.features | index("migrate")' out/coverage.json
  assert_clobber_exits '0|1' INT
  assert_output_matches '^Seems fixed: crash: migrate$'
  assert_fails jq -e '.features | index("image")' out/coverage.json
  assert_exit_status 0 clobber report out --out report.html
  assert_succeeds grep '<td>list<td>seems-fixed' report.html
}

run_tests "$@"
