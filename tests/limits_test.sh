#!/usr/bin/env bash
# Scenarios that exceed the limits of the model, or come close to them.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"

# write_loop_scenario FILE LOOP_HEADERS
write_loop_scenario() {
  write_scenario "$1" 'program p {' "kernel void k(global uint* o) { uint s = 0u; $2 ++s; o[0] = s; }" '}' \
    'kernel k p.k' 'buffer b size=4' 'launch k(b)'
}

# The limit on CPU time is independent of the machine's load.
test_excessive_work_is_rejected_before_it_is_done() {
  local subcommand
  write_loop_scenario launch.clob 'for (uint i = 0u; i < 16000000u; ++i) for (uint j = 0u; j < 16000000u; ++j)'
  write_scenario copies.clob 'buffer a size=16000000' 'buffer b size=16000000' 'repeat 1000000' 'copy a b' 'end'
  ulimit -t 10
  for subcommand in run export reduce; do
    assert_exit_status 2 clobber "$subcommand" launch.clob
    assert_output_matches 'launch.clob:7: launch needs at least [0-9]{16,} operations.*limit'
    assert_exit_status 2 clobber "$subcommand" copies.clob
    assert_output_matches '999998 more iterations .* exceed the limit of 68719476736'
  done
}

test_export_of_a_large_buffer_needs_bounded_memory() {
  write_scenario large.clob 'buffer b size=100000000 data=random(1)'
  write_scenario larger.clob 'buffer b size=1000000000 data=random(1)'
  ulimit -v 600000
  assert_exit_status 0 clobber export large.clob
  assert_output_matches 'EXPECT_CHECKSUM'
  assert_exit_status 2 clobber export larger.clob
  assert_output_matches 'larger.clob:2: the model exceeds the memory limit'
}

# Succeeds if $clobber_pid has used half a second of CPU time, and so is running the model.
is_running_the_model() { (($(cut -d ' ' -f 14 "/proc/$clobber_pid/stat") >= 50)); }

test_export_obeys_signals() {
  local signal
  # No static bound applies to these loops, so only a signal ends the export within `ulimit -t`.
  write_loop_scenario slow.clob 'while (s != 0xffffffffu) for (uint j = 0u; j < 1000u; ++j)'
  ulimit -t 10
  for signal in TERM INT; do
    start_clobber export slow.clob --out repro.c
    wait_until is_running_the_model
    assert_clobber_exits 2 "$signal"
    assert_output_matches interrupted
    assert_fails test -e repro.c
  done
}

run_tests "$@"
