# shellcheck shell=bash
# Helpers for the end-to-end tests, which run the clobber command on PoCL with injected faults.
set -euo pipefail

build_directory=$(realpath "${1:?usage: $0 BUILD_DIRECTORY [TEST_NAME...]}")
shift
scratch_directory=$(mktemp -d)
trap 'rm -rf "$scratch_directory"' EXIT
export PATH=$build_directory/bin:$PATH
export OCL_ICD_VENDORS=$scratch_directory/vendors OPENCL_LAYERS=$build_directory/lib/libfault_layer.so
unset CLOBBER_DRIVER CLOBBER_FAULT POCL_CACHE_DIR
mkdir "$OCL_ICD_VENDORS"
cp /etc/OpenCL/vendors/pocl.icd "$OCL_ICD_VENDORS"

fail_test() {
  printf 'FAILED: %s\n' "$*" >&2
  tail -n 60 output >&2
  exit 1
}

# assert_exit_status STATUS_REGEX COMMAND...: writes the command's output to ./output.
assert_exit_status() {
  local status=0
  "${@:2}" >output 2>&1 || status=$?
  last_exit_status=$status
  [[ $status =~ ^($1)$ ]] || fail_test "exit status is $status; expected $1: ${*:2}"
}

assert_output_matches() { grep -qE -- "$1" output || fail_test "the output does not match: $1"; }
assert_succeeds() { "$@" >/dev/null || fail_test "expected exit status 0: $*"; }
assert_fails() { ! "$@" >/dev/null || fail_test "expected a nonzero exit status: $*"; }

# assert_no_new_failure_matches TITLE_REGEX: checks the output and status of the last fuzz run. Any run
# may meet a real bug of the driver, so status 1 is accepted if and only if it lists another new failure.
assert_no_new_failure_matches() {
  local expected_status=0 prefix='^ *new\?? +'
  assert_fails grep -E "$prefix($1)" output
  ! grep -qE "$prefix" output || expected_status=1
  ((last_exit_status == expected_status)) || fail_test "exit status is $last_exit_status; expected $expected_status"
}

# write_scenario FILE STATEMENT...
write_scenario() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' 'clobber 1' "${@:2}" >"$1"
}

# start_clobber ARGUMENT...: starts clobber in the background, and sets $clobber_pid.
start_clobber() {
  clobber "$@" >output 2>&1 &
  clobber_pid=$!
  trap 'kill -9 "$clobber_pid" 2>/dev/null || true' EXIT
}

# assert_clobber_exits STATUS_REGEX [SIGNAL]: sends SIGNAL to $clobber_pid, and waits for it.
assert_clobber_exits() {
  local status=0
  (($# == 1)) || kill "-$2" "$clobber_pid"
  wait "$clobber_pid" 2>/dev/null || status=$?
  last_exit_status=$status
  trap - EXIT
  [[ $status =~ ^($1)$ ]] || fail_test "exit status is $status; expected $1"
}

# wait_until COMMAND...: polls until the command succeeds. The timeout only ends a failing test.
wait_until() {
  local timeout_seconds=${TIMEOUT_SECONDS:-240}
  local deadline=$((SECONDS + timeout_seconds))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || fail_test "timed out after $timeout_seconds s waiting for: $*"
    sleep 0.2
  done
}

# get_finding_directory OUTPUT_DIRECTORY TITLE_REGEX: prints the first matching finding's directory.
get_finding_directory() {
  local record_file
  record_file=$(grep -lE "^  \"title\": \"$2" "$1"/findings/*/finding.json | head -n 1) &&
    dirname "$record_file"
}

# Writes a known list that restricts the fuzzer to buffers, which need no builds and where PoCL has
# few bugs.
write_buffers_only_list() {
  printf '%s\n' 'skip all but buffers' 'when program' 'when image' 'when sub_buffer' \
    'when barrier' 'when callback' 'when buffer [backing=svm]' 'when copy_rect [one object]' \
    'when sampler [form=null_properties]' >buffers-only
}

# run_tests [TEST_NAME...]: runs those functions, or all named test_*, each in an empty directory.
run_tests() {
  local test_name start_seconds
  # shellcheck disable=SC2046  # the names are single words
  (($#)) || set -- $(compgen -A function test_)
  for test_name; do
    start_seconds=$SECONDS
    mkdir -p "$scratch_directory/$test_name/tmp"
    (
      cd "$scratch_directory/$test_name"
      export TMPDIR=$PWD/tmp
      : >output
      "$test_name"
    )
    echo "passed: $test_name ($((SECONDS - start_seconds)) s)"
  done
}
