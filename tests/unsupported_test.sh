#!/usr/bin/env bash
# Targets, profiles and features that a device cannot run.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"

test_named_source_that_cannot_run_is_an_error() {
  CLOBBER_FAULT=no-images assert_exit_status 2 clobber fuzz commands image --time 5s --out out
  assert_output_matches 'cannot run target .image.: the device does not support images'
  CLOBBER_FAULT=no-compiler assert_exit_status 2 clobber fuzz kernel --time 5s --out out
  assert_output_matches 'cannot run target .kernel.: the device has no compiler'
  CLOBBER_FAULT=no-compiler assert_exit_status 2 clobber stress builds --time 5s --out out
  assert_output_matches 'cannot run profile .builds.: the device has no compiler'
  assert_fails test -e out
}

test_standalone_target_that_cannot_run_is_an_error() {
  CLOBBER_FAULT=no-images assert_exit_status 2 fuzz_image -runs=1
  assert_output_matches 'cannot run target .image.'
}

# The known list excludes every program, so `unary` has nothing to check.
test_named_target_that_checks_nothing_is_an_error() {
  write_buffers_only_list
  assert_exit_status 2 clobber fuzz unary --jobs 1 --time 2s --known buffers-only --out out
  assert_output_matches 'nothing was checked for .unary.'
}

test_device_without_compiler_gets_no_build_failure() {
  write_scenario program.clob 'program p {' 'kernel void k() {}' '}'
  write_scenario buffer.clob 'buffer a size=4 data=uint(1)'
  assert_exit_status 0 clobber export program.clob --out repro.c
  assert_succeeds cc repro.c -o repro -lOpenCL -lm -lpthread
  export CLOBBER_FAULT=no-compiler
  assert_exit_status 77 ./repro
  assert_exit_status 0 clobber run --jobs 1 program.clob buffer.clob
  assert_output_matches 'requires a compiler'
  assert_output_matches 'Pass: 1, Skip: 1'

  start_clobber fuzz --jobs 1 --out out
  wait_until jq -e '.scenarios > 0' out/summary.json
  assert_clobber_exits '0|1' INT
  assert_output_matches '^not tested: programs and kernels: the device has no compiler'
  assert_output_matches '^not tested: target .kernel.'
  assert_fails grep -rE '^program |build-failure' out
}

run_tests "$@"
