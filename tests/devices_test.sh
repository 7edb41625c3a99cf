#!/usr/bin/env bash
# Devices that lack optional features, and the standalone libFuzzer binaries.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"

seed_directory=$(realpath "$(dirname "$0")/../corpus/seeds")

test_unsupported_scenarios_are_skipped() {
  CLOBBER_FAULT=no-images assert_exit_status 0 clobber run "$seed_directory/images" "$seed_directory/constant/core-types.clob"
  assert_output_matches 'Pass: 1, Skip: 1'
  CLOBBER_FAULT=no-int64 assert_exit_status 0 clobber run "$seed_directory/constant"
  assert_output_matches 'Pass: 1, Skip: 2'
  CLOBBER_FAULT=embedded assert_exit_status 0 clobber run "$seed_directory/constant"
  assert_output_matches 'Pass: 2, Skip: 1'
  assert_output_matches CL_DEVICE_MAX_CONSTANT_ARGS
}

# The layer rejects images and 64-bit integers, so a generator that used either would cause a finding.
test_generators_respect_device_capabilities() {
  CLOBBER_FAULT=no-images,no-int64 start_clobber fuzz args unary --jobs 2 --out out
  wait_until jq -e '.kernels > 40' out/summary.json
  assert_clobber_exits '0|1' INT
  assert_fails grep -rE '^image |image[123]d|long[0-9]*[ *]' out/corpus
  assert_fails grep -rE 'build-failure|clCreateImage' out/findings out/pending
}

test_standalone_target_aborts_with_title() {
  write_buffers_only_list
  export CLOBBER_KNOWN=buffers-only CLOBBER_FAULT=refused-fill
  mkdir corpus
  head -c 300 /dev/urandom >corpus/random_bytes
  assert_exit_status 77 fuzz_commands -max_total_time=200 corpus
  assert_output_matches 'DEDUP_TOKEN: wrong-status: fill \(pattern_size\)'
  assert_exit_status 1 clobber run crash-*
  assert_exit_status 1 clobber reduce crash-*
  CLOBBER_FAULT='' assert_exit_status '0|77' fuzz_commands -seed=1 -runs=200 corpus
  # Status 77 is valid only for a real bug of the driver.
  assert_fails grep 'DEDUP_TOKEN: wrong-status: fill' output
  ((last_exit_status == 0)) || assert_output_matches 'DEDUP_TOKEN: '
  assert_output_matches 'ft: [1-9][0-9]'
  CLOBBER_DRIVER=absent assert_exit_status 2 fuzz_commands -runs=1
}

test_standalone_target_saves_crashing_input() {
  write_scenario crash.clob 'program p {' 'kernel void k() {}' '}' 'buffer a size=64' 'copy a a target_offset=8 size=4'
  mkdir corpus
  mv crash.clob corpus
  CLOBBER_FAULT=copy-crash assert_exit_status '1|77' fuzz_commands -runs=0 corpus
  assert_succeeds cmp crash-* corpus/crash.clob
}

run_tests "$@"
