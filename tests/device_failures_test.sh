#!/usr/bin/env bash
# A failing device never gives exit status 0, and a working one that resembles it always does.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"

fuzz=(fuzz commands --jobs 1 --seed 1 --known buffers-only --out out)

write_device_scenarios() {
  write_buffers_only_list
  write_scenario trigger.clob 'buffer a size=256' 'fill a pattern_size=128'
  write_scenario valid.clob 'buffer a size=256' 'fill a'
}

assert_trigger_is_saved() { assert_succeeds grep -r 'pattern_size=128' "$@"; }

test_broken_context_is_a_finding() {
  local directory
  export CLOBBER_FAULT=broken-context
  write_device_scenarios
  assert_exit_status 1 clobber run trigger.clob valid.clob --jobs 1
  assert_output_matches 'Pass: 1, Fail: 1'
  start_clobber "${fuzz[@]}"
  wait_until get_finding_directory out 'wrong-status: .*fill.*broken context'
  assert_clobber_exits 1 INT
  directory=$(get_finding_directory out 'wrong-status: .*fill.*broken context')
  assert_trigger_is_saved "$directory/scenario.clob"
  assert_exit_status 0 cc "$directory/repro.c" -lOpenCL -lm -lpthread
  assert_exit_status 1 ./a.out
  assert_exit_status 1 clobber recheck "$directory"
  CLOBBER_FAULT='' assert_exit_status 0 clobber recheck "$directory"
  CLOBBER_FAULT=lost-device assert_exit_status 2 clobber recheck "$directory"
  assert_output_matches 'device lost'
}

test_lost_device_stops_every_command() {
  export CLOBBER_FAULT=lost-device CLOBBER_FAULT_FILE=$PWD/is-lost
  write_device_scenarios
  assert_exit_status 2 clobber run valid.clob trigger.clob --jobs 1
  assert_output_matches 'device lost'
  rm is-lost
  assert_exit_status 2 clobber reduce trigger.clob
  assert_output_matches 'device lost'
  rm is-lost
  assert_exit_status 2 clobber "${fuzz[@]}" --time 1m
  assert_output_matches 'device lost'
  assert_trigger_is_saved out/pending

  rm is-lost
  start_clobber stress arguments --threads 2 --known buffers-only --time 2m --out stressed
  wait_until jq -e '.scenarios > 0' stressed/summary.json
  touch is-lost
  assert_clobber_exits 2
  assert_output_matches 'device lost'
}

test_failing_launches_are_a_lost_device() {
  export CLOBBER_FAULT=failing-launches
  write_device_scenarios
  write_scenario launch.clob 'program p { kernel void f() {} }' 'kernel k p.f' 'launch k()'
  assert_exit_status 2 clobber run valid.clob launch.clob --jobs 1
  assert_output_matches 'device lost: a new process cannot launch'
}

test_persistent_error_in_small_scenario_is_a_failure() {
  export CLOBBER_FAULT=failing-fill
  write_device_scenarios
  assert_exit_status 1 clobber reduce trigger.clob
  assert_output_matches 'clEnqueueFillBuffer returns CL_OUT_OF_HOST_MEMORY'
  # A launch probe that cannot be built does not show a lost device.
  CLOBBER_FAULT=failing-fill,failing-builds assert_exit_status 1 clobber run trigger.clob
}

test_shortage_on_working_device_is_no_failure() {
  local form
  write_device_scenarios
  for form in usual null_error_code; do
    write_scenario once.clob "buffer a size=77 form=$form"
    CLOBBER_FAULT=one-shortage CLOBBER_FAULT_FILE=$PWD/$form assert_exit_status 0 clobber run once.clob
    assert_succeeds test -e "$form"
    assert_output_matches 'Pass: 1'
    write_scenario large.clob "buffer a size=9000000 form=$form"
    CLOBBER_FAULT=small-memory assert_exit_status 2 clobber run large.clob valid.clob
    assert_output_matches 'Pass: 1, Missing: 1'
  done
  echo 'expected-skip large.clob' >known
  CLOBBER_FAULT=small-memory assert_exit_status 0 clobber run large.clob valid.clob --known known
}

test_uninterruptible_wait_is_a_hang() {
  write_device_scenarios
  CLOBBER_FAULT=blocked-fill assert_exit_status 1 timeout 200 clobber run trigger.clob --hang-time 2s
  assert_output_matches '^Timeout'
  assert_output_matches 'after clEnqueueFillBuffer began, .*state D'
}

test_repeated_kills_save_the_scenario() {
  export CLOBBER_FAULT=killed-fill
  write_device_scenarios
  assert_exit_status 2 clobber run trigger.clob valid.clob
  start_clobber "${fuzz[@]}" --time 2m
  wait_until grep -r 'killed repeatedly by SIGKILL' out/pending
  assert_clobber_exits 1 INT
  assert_trigger_is_saved out/pending
}

test_hang_at_deadline_is_reported() {
  write_device_scenarios
  # The idle timeout, 10 s, cannot expire before the deadline.
  CLOBBER_FAULT=migrate-hang assert_exit_status 1 clobber "${fuzz[@]}" --time 8s --hang-time 80s
  assert_output_matches 'new +hang: migrate'
  assert_succeeds grep '^migrate' out/pending/hang*/scenario.clob
}

test_slow_call_at_deadline_is_only_announced() {
  write_device_scenarios
  CLOBBER_FAULT=slow-call assert_exit_status '0|1' clobber "${fuzz[@]}" --time 8s --hang-time 10m
  assert_no_new_failure_matches 'hang: fill'
  assert_output_matches 'checked nothing for 1[0-9] s: .*clEnqueueFillBuffer'
  assert_trigger_is_saved out/stalled/commands.clob
}

test_target_that_stops_checking_fails_the_run() {
  export CLOBBER_FAULT=erratic-shortage CLOBBER_FAULT_FILE=$PWD/is-failing
  write_device_scenarios
  start_clobber "${fuzz[@]}" --time 2m
  wait_until jq -e '.scenarios > 0' out/summary.json
  touch is-failing
  wait_until grep 'commands. has checked nothing in .* attempts' output
  assert_clobber_exits 2 INT
  assert_output_matches 'checking stopped before the end of the run'
  assert_succeeds test -s out/stalled/commands.clob
}

test_callback_timeout_follows_hang_time() {
  export CLOBBER_FAULT=late-callback
  write_scenario late.clob 'marker event=e' 'callback e'
  assert_exit_status 0 clobber run late.clob
  assert_exit_status 0 clobber export late.clob --out repro.c
  assert_exit_status 0 cc repro.c -lOpenCL -lm -lpthread
  assert_exit_status 0 ./a.out
  write_scenario lost.clob 'marker event=e' 'callback e state=running'
  CLOBBER_FAULT=lost-callback assert_exit_status 1 clobber run lost.clob --hang-time 2s
  assert_output_matches 'a callback is not called'
}

run_tests "$@"
