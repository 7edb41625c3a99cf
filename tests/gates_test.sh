#!/usr/bin/env bash
# A baseline or a known list excuses only the failures and skips that it has.
# shellcheck source=tests/stored_results.sh
source "$(dirname "$0")/stored_results.sh"

# The scenario fails differently under fill-pattern, refused-fill, wrong-error and copy-crash.
write_multi_fault_scenario() {
  write_scenario "$1" 'buffer a size=256' 'fill a offset=32 pattern_size=32 data=count(uint)' \
    'buffer b size=128' 'fill b pattern_size=128' 'read b offset=200 size=4 invalid=fields' \
    'copy b b target_offset=8 size=4'
}

# write_pending_failure DIRECTORY STATE FAILURE_JSON STATEMENT...
write_pending_failure() {
  write_scenario "$1/scenario.clob" "${@:4}"
  jq -n --arg state "$2" --argjson failure "$3" \
    '{format: 1, title: "\($failure.kind): (unreduced)", state: $state, failure: $failure}' >"$1/pending.json"
}

test_a_baseline_excuses_only_the_same_failure() {
  local run=(clobber run a.clob --driver new-build/driver.so --baseline old-build/driver.so)
  link_driver old-build
  link_driver new-build
  write_multi_fault_scenario a.clob
  CLOBBER_FAULT=copy-crash assert_exit_status 0 "${run[@]}"
  CLOBBER_FAULT=copy-crash@old-build/ assert_exit_status 0 "${run[@]}"
  assert_output_matches '^Pass: 1'
  CLOBBER_FAULT=copy-crash@new-build/,fill-pattern@old-build/ assert_exit_status 1 "${run[@]}"
  assert_output_matches 'baseline has a different failure: wrong-result'
  CLOBBER_FAULT=refused-fill@new-build/,wrong-error@old-build/ assert_exit_status 1 "${run[@]}"
  echo 'program p { kernel void f(global int* v) { *v = popcount(*v); } }' >>a.clob
  CLOBBER_FAULT=compiler-crash@new-build/,copy-crash@old-build/ assert_exit_status 1 "${run[@]}"
  assert_output_matches 'baseline has a different failure: crash: SIGSEGV'
}

test_recheck_compares_the_symptom() {
  cp -r "$golden_directory"/output/findings/wrong-status-* finding
  write_multi_fault_scenario finding/scenario.clob
  CLOBBER_FAULT=refused-fill assert_exit_status 1 clobber recheck finding
  CLOBBER_FAULT=wrong-error assert_exit_status 125 clobber recheck finding --bisect
  assert_output_matches 'expected `wrong-status: clEnqueueFillBuffer'
}

test_recheck_replays_pending_failures() {
  local failure='{"kind": "wrong-result"}'
  copy_output_directory out
  rm -r out/findings/wrong-*
  write_pending_failure out/pending/aged waiting "$failure" 'buffer a size=2' 'fill a pattern_size=2'
  { echo 'clobber 1' && seq -f 'buffer b%g size=1' 500 && echo stop; } | jq -Rs '[.]' >out/pending/aged/history.json
  CLOBBER_FAULT=aged assert_exit_status 1 clobber recheck out
  assert_output_matches '^1 fixed, 1 failing'
  rm -r out/findings out/pending/aged/history.json
  assert_exit_status 0 clobber recheck out
  edit_json out/pending/aged/pending.json '.state = "not-reproduced"'
  assert_exit_status 2 clobber recheck out
  assert_output_matches '^1 inconclusive'

  rm -r out/pending/aged
  write_pending_failure out/pending/held held '{"kind": "crash"}' 'buffer a size=8' 'copy a a target_offset=4 size=4'
  CLOBBER_FAULT=copy-crash assert_exit_status 2 clobber recheck out
  assert_output_matches 'held, because'
  CLOBBER_FAULT=copy-crash assert_exit_status 1 clobber recheck out/pending/held
}

test_a_path_entry_excuses_only_the_same_failure() {
  write_multi_fault_scenario a.clob
  CLOBBER_FAULT=refused-fill assert_exit_status 1 clobber run a.clob --write-known known
  CLOBBER_FAULT=refused-fill assert_exit_status 0 clobber run a.clob --known known
  CLOBBER_FAULT=wrong-error assert_exit_status 1 clobber run a.clob --known known
  assert_output_matches 'expects a different failure: wrong-status: clEnqueueFillBuffer'
  sed -i 's/^fail /flake /' known
  CLOBBER_FAULT=copy-crash assert_exit_status 1 clobber run a.clob --known known

  # An entry from clobber 0.1.0 records no kind until the list is updated.
  echo 'fail a.clob' >known
  CLOBBER_FAULT=copy-crash assert_exit_status 0 clobber run a.clob --known known --write-known known
  assert_output_matches 'accepts any failure'
  CLOBBER_FAULT=copy-crash assert_exit_status 0 clobber run a.clob --known known
  CLOBBER_FAULT=fill-pattern assert_exit_status 1 clobber run a.clob --known known
}

test_title_and_scenario_entries_excuse_only_the_same_failure() {
  local file
  cp -r "$golden_directory"/output/findings/wrong-result-* finding
  write_multi_fault_scenario finding/scenario.clob
  cp finding/scenario.clob copy.clob
  { echo 'fail wrong-result: fill_image (origin)' && sed 's/^/| /' copy.clob; } >copy.clob.txt
  echo 'fail wrong-result: fill_image*' >finding.txt
  for file in copy.clob finding; do
    CLOBBER_FAULT=fill-pattern assert_exit_status 0 clobber run "$file" --known "$file.txt"
    CLOBBER_FAULT=copy-crash assert_exit_status 1 clobber run "$file" --known "$file.txt"
  done
}

test_a_predicate_excuses_only_the_same_failure() {
  write_buffers_only_list
  printf 'fail wrong-result: copy\n  when copy\n' | cat buffers-only - >known
  copy_output_directory out
  rm -r out/findings
  set_device out
  write_pending_failure out/pending/copy waiting '{"kind": "wrong-result", "statement": 1}' \
    'buffer a size=8' 'copy a a target_offset=4 size=4'
  assert_exit_status 0 clobber merge out --known known --out same
  edit_json out/pending/copy/pending.json '.failure += {kind: "crash", symptom: "SIGSEGV"}'
  assert_exit_status 1 clobber merge out --known known --out different

  export CLOBBER_FAULT=copy-crash
  start_clobber fuzz commands --jobs 1 --known known --out out
  wait_until test ! -e out/pending/copy
  assert_clobber_exits 1 INT
  assert_output_matches 'new +crash: copy'
}

test_a_new_skip_fails() {
  write_scenario suite/buffer.clob 'buffer a size=4'
  write_scenario suite/image.clob 'image i size=1,1'
  assert_exit_status 0 clobber run suite --jobs 1 --write-known known
  export CLOBBER_FAULT=no-images
  assert_exit_status 0 clobber run suite --jobs 1 --known /dev/null
  assert_exit_status 1 clobber run suite --jobs 1 --known known --write-known known
  assert_output_matches 'New skip'
  assert_exit_status 0 clobber run suite --jobs 1 --known known
  CLOBBER_FAULT='' assert_exit_status 0 clobber run suite --jobs 1 --known known --write-known known
  assert_exit_status 1 clobber run suite --jobs 1 --known known
}

test_control_characters_add_no_entry() {
  local file=$'a\rflake *\nskip *\r.clob'
  write_multi_fault_scenario "$file"
  write_multi_fault_scenario other.clob
  echo marker >>other.clob
  copy_output_directory out
  set_device out '{name: "a\rflake *\nskip *\r#"}'
  edit_json out/findings/wrong-result-*/finding.json '.title = "a\rflake *" | .failure.symptom = "a\rflake *"'
  assert_exit_status 0 clobber known out --out known
  export CLOBBER_FAULT=fill-pattern
  assert_exit_status 1 clobber run "$file" --write-known known
  assert_exit_status 0 clobber run "$file" --known known
  assert_exit_status 1 clobber run other.clob --known known
}

test_writing_a_list_keeps_its_contents() {
  printf '\xef\xbb\xbf# mine\r\nskip slow-*\r\nflake my bug\r\n  when launch [barrier]' >original
  cp original known
  write_multi_fault_scenario a.clob
  CLOBBER_FAULT=fill-pattern assert_exit_status 1 clobber run a.clob --write-known known
  assert_exit_status 0 clobber known "$golden_directory/output" --out known
  assert_succeeds cmp -n "$(wc -c <original)" original known
  assert_succeeds test "$(grep -c '^fail ' known)" = 4
  cp known first
  assert_exit_status 0 clobber known "$golden_directory/output" --known original --out known
  assert_succeeds cmp first known

  echo 'not a list' >notes
  assert_exit_status 2 clobber run a.clob --write-known notes
  assert_output_matches 'notes:1: unknown keyword'
  assert_exit_status 2 clobber known "$golden_directory/output" --out notes
  assert_succeeds test "$(cat notes)" = 'not a list'
}

test_a_rare_finding_fails_without_its_directory() {
  export CLOBBER_FAULT=rare
  copy_output_directory out
  rm -r out/findings
  set_device out
  write_pending_failure out/pending/rare waiting '{"kind": "wrong-result"}' \
    'buffer a size=8' 'fill a pattern_size=8' 'buffer b size=8' 'fill b pattern_size=8' \
    'buffer c size=8' 'fill c pattern_size=8' 'buffer d size=8' 'fill d pattern_size=8'
  write_buffers_only_list
  start_clobber fuzz commands --jobs 1 --known buffers-only --out out
  wait_until get_finding_directory out 'wrong-result: fill'
  assert_clobber_exits 1 INT
  cp "$(get_finding_directory out 'wrong-result: fill')/scenario.clob" regression.clob
  assert_exit_status 1 clobber run regression.clob
  CLOBBER_FAULT='' assert_exit_status 0 clobber run regression.clob

  write_scenario edited.clob 'buffer a size=8' 'fill a pattern_size=8' $'  #  Rounds :\t50 \r'
  assert_exit_status 1 clobber run edited.clob
  assert_exit_status 0 clobber export edited.clob --out repro.c
  assert_exit_status 0 cc repro.c -lOpenCL -lm -lpthread
  assert_exit_status 1 ./a.out
  echo '# rounds: 0' >>edited.clob
  assert_exit_status 2 clobber run edited.clob
  assert_output_matches "edited.clob:5: rounds is '0'"
}

test_reduce_does_not_excuse_a_crash_by_a_wrong_result_predicate() {
  write_scenario crash.clob 'buffer a size=64' 'copy a a target_offset=8 size=4'
  printf '%s\n' 'fail wrong-result: copy' '  when copy' >known
  CLOBBER_FAULT=copy-crash assert_exit_status 1 clobber reduce crash.clob --known known
  assert_output_matches '^crash: copy'
}

run_tests "$@"
