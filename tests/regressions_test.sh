#!/usr/bin/env bash
# The real bugs of docs/bugs.md, on Debian 12's PoCL.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"
corpus_directory=$(realpath "$(dirname "$0")/../corpus")

test_pocl_failures_match_known_list() {
  assert_exit_status 0 clobber run "$corpus_directory/regressions" --known "$corpus_directory/known/pocl-3.1.txt" --hang-time 5s
  assert_output_matches 'ExpectedFail.*red-image-alpha'
}

# Debian's PoCL skips these scenarios. The bug is a race, so both verdicts are possible, but no skip.
test_spirv_regressions_are_checked() {
  local files driver=${CLOBBER_SPIRV_DRIVER:-$corpus_directory/../build-spirv-driver/etc/OpenCL/vendors/pocl.icd}
  [[ -f $driver ]] || fail_test "$driver not found; run ci/test, or set CLOBBER_SPIRV_DRIVER to a driver that accepts SPIR-V"
  mapfile -t files < <(grep -lE 'via=(spirv|cxx)' "$corpus_directory"/regressions/*.clob)
  assert_exit_status '0|1' clobber run --driver "$driver" --jobs 1 "${files[@]}"
  assert_succeeds test "$(grep -cE '^(Pass|Warn|Fail) ' output)" -eq "${#files[@]}"
}

test_starting_corpus_is_valid() {
  local file
  for file in "$corpus_directory"/{image,args,unary,constant,commands,kernel,api}/*.clob; do
    assert_exit_status 0 clobber export "$file" --out repro.c
  done
}

run_tests "$@"
