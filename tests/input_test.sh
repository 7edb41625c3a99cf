#!/usr/bin/env bash
# Invalid input exits 2 and names its cause; BOM, CRLF, whitespace and letter case do not affect the result.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"

# assert_input_rejected REGEX ARGUMENT...
assert_input_rejected() {
  assert_exit_status 2 clobber "${@:2}"
  assert_output_matches "$1"
}

test_invalid_scenarios() {
  : >empty.clob
  head -c 4096 "$build_directory/bin/clobber" >binary.clob
  write_scenario misspelt.clob 'buffer a size=4' 'raed a'
  write_scenario deep.clob "program p { kernel void k(global int* v) { *v = $(printf '(%.0s' {1..100000})1; } }"
  write_scenario undefined.clob 'program p { kernel void k(global int* v) { v[0] += v[0]; } }' \
    'kernel k p.k' 'buffer a size=4 data=int(2147483647)' 'launch k(a)'
  for command in run reduce export; do
    assert_input_rejected 'empty.clob:1: .*empty' "$command" empty.clob
    assert_input_rejected 'binary.clob:1: .*binary' "$command" binary.clob
    assert_input_rejected 'misspelt.clob:3: .*raed' "$command" misspelt.clob
    assert_input_rejected 'deep.clob:2: .*(deep|nest)' "$command" deep.clob
    assert_input_rejected 'undefined.clob:5: .*overflow.*\[' "$command" undefined.clob
    assert_input_rejected '/dev/zero: file size exceeds' "$command" /dev/zero
    assert_input_rejected 'absent.clob: No such file' "$command" absent.clob
  done
}

test_invalid_directories() {
  mkdir empty
  assert_input_rejected 'empty: .*no scenario' run empty
  for command in report known recheck; do assert_input_rejected 'empty: no summary.json' "$command" empty; done
  echo '{"format": 1, "seconds": "soon"' >empty/summary.json
  assert_input_rejected 'empty/summary.json: ' merge empty --out merged
  assert_input_rejected 'empty/summary.json: ' fuzz --out empty
  assert_succeeds grep soon empty/summary.json
}

test_invalid_drivers() {
  write_scenario valid.clob 'buffer a size=4'
  echo libabsent.so >broken.icd
  assert_input_rejected 'absent.icd' run valid.clob --driver absent.icd
  assert_input_rejected 'libabsent.so does not load' run valid.clob --driver broken.icd
  assert_input_rejected "'acme' matches no driver" fuzz --driver acme
  assert_input_rejected "no device matches '7'" run valid.clob --driver portable --device 7
  assert_input_rejected 'is empty' run valid.clob --driver ''
  OCL_ICD_VENDORS=tmp assert_input_rejected 'no OpenCL device' run valid.clob
  OCL_ICD_VENDORS=tmp assert_input_rejected 'no OpenCL device' devices
  assert_fails test -e clobber-out
}

test_invalid_options() {
  printf 'fail a\nflaky b\n' >known
  assert_input_rejected 'missing subcommand'
  assert_input_rejected "'imgae' is not one of image" fuzz imgae
  assert_input_rejected "'soon' is not a duration" stress --time soon
  assert_input_rejected 'known:2: ' fuzz --known known
  assert_input_rejected 'nothing was checked' fuzz --time 1ms
}

test_input_is_normalized() {
  printf '\xef\xbb\xbf  Clobber 1 \r\n\r\nbuffer  a size=128\r\n\tfill a pattern_size=128  ' >'a b.CLOB'
  assert_exit_status 0 clobber run . --driver POCL
  CLOBBER_FAULT=refused-fill assert_exit_status 1 clobber run <(cat 'a b.CLOB')
  clobber devices --json | assert_succeeds jq -e '.[0].type == "cpu" and (.[0].build_id | length) == 40'
}

run_tests "$@"
