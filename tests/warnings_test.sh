#!/usr/bin/env bash
# Warnings: which results are warnings, and what each command does with them.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"

# write_kernel_scenario FILE BODY [STATEMENT...]
write_kernel_scenario() {
  write_scenario "$1" "program p { kernel void k(global int* n, global float* f) { $2 } }" 'kernel k p.k' \
    'buffer n size=4 data=int(300)' 'buffer f size=4 data=float(0.5)' 'launch k(n, f)' "${@:3}"
}

test_an_ignored_linear_filter_fails() {
  write_scenario linear.clob 'program p {' \
    '  kernel void k(read_only image2d_t i, sampler_t s, global float4* o) { *o = read_imagef(i, s, (float2)(1.0f, 0.5f)); }' \
    '}' 'kernel k p.k' 'image i channel=FLOAT size=2,1 data=float(0, 0, 0, 0, 100, 100, 100, 100)' \
    'sampler s addressing=clamp_to_edge filter=linear' 'buffer o size=16' 'launch k(i, s, o)'
  assert_exit_status 0 clobber run linear.clob
  assert_output_matches '^Pass '
  CLOBBER_FAULT=linear-filter-ignored assert_exit_status 1 clobber run linear.clob
  assert_output_matches 'actual: +100 '
}

test_an_unbounded_result_is_a_warning() {
  write_kernel_scenario in/sine.clob '*f = native_sin(*f);'
  write_kernel_scenario in/gamma.clob '*f = lgamma(*f);'
  write_kernel_scenario in/narrowing.clob '*n = convert_char(*n);'
  assert_exit_status 0 clobber run in
  assert_output_matches '^Pass: 3$'
  export CLOBBER_FAULT=native-sine,lgamma-without-log,saturated-narrowing
  echo 'fail narrowing.clob' >old-list
  assert_exit_status 0 clobber run in --known old-list
  assert_output_matches '^Warn: 3$'
  assert_output_matches 'symptom: +a conversion to a signed type does not wrap'

  write_kernel_scenario later-failure.clob '*n = convert_char(*n);' 'read n' \
    'buffer a size=8 data=count(uchar)' 'read a offset=3 size=4'
  CLOBBER_FAULT+=,read-offset assert_exit_status 1 clobber run later-failure.clob
  assert_output_matches 'command: +read a offset=3'
}

test_a_device_is_held_to_its_version() {
  local pitch_statements=('buffer a size=64 data=count(uchar)' 'read_rect a region=2,2 slice_pitch=5 invalid=fields')
  write_scenario pitch.clob "${pitch_statements[@]}"
  CLOBBER_FAULT=accepted-slice-pitch assert_exit_status 0 clobber run pitch.clob
  assert_output_matches '^Warn: 1$'
  CLOBBER_FAULT=accepted-slice-pitch,version-3.1 assert_exit_status 1 clobber run pitch.clob
  write_scenario later-failure.clob "${pitch_statements[@]}" 'read a offset=3 size=4'
  CLOBBER_FAULT=accepted-slice-pitch,read-offset assert_exit_status 1 clobber run later-failure.clob
  assert_output_matches 'command: +read a offset=3'

  write_scenario callback.clob 'buffer a size=8' 'fill a event=e' 'callback e state=running'
  CLOBBER_FAULT=completed-callback assert_exit_status 1 clobber run callback.clob
  CLOBBER_FAULT=completed-callback,version-1.2 assert_exit_status 0 clobber run callback.clob
  assert_output_matches '^Warn: 1$'
}

test_a_warning_does_not_end_the_repetitions() {
  write_scenario rare.clob 'buffer a size=64' 'read_rect a region=2,2 slice_pitch=5 invalid=fields' 'fill a pattern_size=8'
  CLOBBER_FAULT=accepted-slice-pitch,rare assert_exit_status 1 clobber run rare.clob --repeat 60
  assert_output_matches 'written by: +fill a'
}

run_tests "$@"
