#!/usr/bin/env bash
# `features`, `generate`, --focus and --exclude.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"

assert_trace_has() { grep -qE -- "$1" trace || fail_test "the trace does not match: $1"; }
assert_trace_lacks() {
  ! grep -E -m 3 -- "$1" trace >&2 || fail_test "the trace matches the excluded pattern: $1"
}

test_features_lists_the_names() {
  local name
  assert_exit_status 0 clobber features
  for name in barrier atomics images svm invalid-calls fma read_imagef vload convert_int; do
    assert_output_matches "^  $name +[^ ]"
  done
  for name in sub-groups half printf usm command-buffers; do
    assert_output_matches "^  $name .*\[not generated\]"
  done
  assert_exit_status 0 clobber features --json
  assert_output_matches '"name": "vload4"'
}

test_an_impossible_selection_exits_2() {
  assert_exit_status 2 clobber fuzz --focus barriers
  assert_output_matches "unknown feature 'barriers'.*such as barrier"
  assert_exit_status 2 clobber stress --exclude svm,nothing
  assert_output_matches "--exclude: unknown feature 'nothing'"
  assert_exit_status 2 clobber fuzz --exclude ,
  assert_exit_status 2 clobber generate --seed 1 --count 1 --out suite --focus printf
  assert_output_matches "'printf' is not generated"
  assert_exit_status 2 clobber fuzz commands --focus barrier
  assert_output_matches 'expected one of unary, constant, kernel'
  assert_exit_status 2 clobber stress --focus multiple-devices
  assert_output_matches 'requires two devices in one context, which the device lacks'
  assert_fails test -e suite -o -e clobber-out
}

test_generate_is_reproducible() {
  assert_exit_status 0 clobber generate --seed 7 --count 40 --out first --exclude usm,svm
  MALLOC_PERTURB_=85 assert_exit_status 0 \
    clobber generate --seed 7 --count 40 --out second --exclude ' SVM ' --exclude usm
  assert_succeeds diff -r first second
  assert_succeeds test "$(find first -type f -name '*.clob' | wc -l)" = 40
  assert_exit_status 0 clobber generate --seed 7 --count 40 --out first --exclude svm
  assert_exit_status 2 clobber generate --seed 8 --count 4 --out first
  assert_output_matches 'not part of this suite'
  assert_succeeds diff -r first second
}

test_a_suite_passes_with_its_known_list_and_detects_a_fault() {
  assert_exit_status 0 clobber generate commands --seed 1 --count 30 --out suite --focus copy \
    --exclude kernels,images,queues,callbacks,user-events,svm,copy-rect
  assert_succeeds test "$(grep -l '^copy ' suite/* | wc -l)" = 30
  assert_exit_status '0|1' clobber run suite --jobs 1 --write-known known.txt
  assert_exit_status 0 clobber run suite --jobs 1 --known known.txt
  CLOBBER_FAULT=copy-offset assert_exit_status 1 clobber run suite --jobs 1 --known known.txt
}

# has_run_scenarios OUTPUT_DIRECTORY COUNT
has_run_scenarios() {
  (($(grep -m 1 -oP '"scenarios": \K[0-9]+' "$1/summary.json") >= $2))
}

readonly HOST_FEATURES=images,svm,sub-buffers,invalid-calls,out-of-order-queues,callbacks,copy
# Only invalid calls return CL_INVALID_CONTEXT, _COMMAND_QUEUE or _EVENT_WAIT_LIST.
readonly HOST_PATTERN='^cl.*(Image|Sampler|SVM|SubBuffer|Callback| returned -(34|36|57)$)|^clEnqueueCopyBuffer$|OUT_OF_ORDER'

# The trace would show each feature, so its absence in the other tests is significant.
test_the_trace_records_calls_and_sources() {
  write_scenario all.clob 'program p { kernel void f() { barrier(CLK_LOCAL_MEM_FENCE); } }' \
    'buffer a size=256' 'buffer b size=256 backing=svm' 'sub_buffer s a size=4' 'image i size=1' \
    'queue q out_of_order' 'on_destroy a' 'read a invalid=null_owner' 'buffer c size=256' 'copy a c'
  CLOBBER_TRACE=trace assert_exit_status 0 clobber run all.clob --jobs 1
  local pattern
  for pattern in 'barrier\(' Image SVM SubBuffer Callback ' returned -36$' '^clEnqueueCopyBuffer$' \
    OUT_OF_ORDER; do
    assert_trace_has "$pattern"
  done
}

# The first run leaves a corpus and a pending failure that use the excluded features. In the second,
# a fault triggers triage.
test_an_exclusion_holds_in_a_resumed_run_and_in_triage() {
  mkdir empty
  start_clobber fuzz api --jobs 1 --time 10m --seed 1 --corpus empty --exclude kernels --out run
  wait_until has_run_scenarios run 1
  wait_until grep -rq '^image ' run/corpus
  assert_clobber_exits '0|1' INT
  write_scenario run/pending/old/scenario.clob 'image i size=2,2' 'fill_image i origin=0,1'
  printf '{"format": 1, "title": "crash: old (unreduced)", "state": "waiting", "failure": {"kind": "crash"}}' \
    >run/pending/old/pending.json

  CLOBBER_TRACE=trace CLOBBER_FAULT=refused-fill start_clobber fuzz api --jobs 1 --time 10m \
    --seed 1 --focus fill --exclude "kernels,$HOST_FEATURES" --out run
  wait_until get_finding_directory run 'wrong-status: fill'
  assert_clobber_exits '0|1' INT
  assert_trace_has '^clEnqueueFillBuffer returned'
  assert_trace_lacks "$HOST_PATTERN|Program"
  assert_succeeds grep -q '"state": "waiting"' run/pending/old/pending.json
}

test_kernels_have_the_focus_and_lack_the_exclusions() {
  CLOBBER_TRACE=trace start_clobber fuzz --jobs 1 --time 10m --seed 1 --focus rhadd \
    --exclude barrier,atomics,double,images,loops,linking --out run
  wait_until grep -q '^clEnqueueNDRangeKernel' trace
  assert_clobber_exits '0|1|2' INT
  assert_trace_lacks 'barrier\(|\batom(ic)?_|double|image|\b(for|while) \(|clLinkProgram'
  assert_succeeds test "$(grep -c 'rhadd(' trace)" -ge "$(grep -c '^kernel ' trace)"
  assert_trace_has '^kernel '
}

test_stress_honors_the_selection() {
  CLOBBER_TRACE=trace start_clobber stress churn threads --threads 2 --time 10m --seed 1 \
    --focus migrate --exclude "kernels,$HOST_FEATURES" --out run
  wait_until has_run_scenarios run 10
  assert_clobber_exits '0|1' INT
  assert_trace_has '^clEnqueueMigrateMemObjects'
  assert_trace_lacks "$HOST_PATTERN|Program"
}

run_tests "$@"
