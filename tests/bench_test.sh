#!/usr/bin/env bash
# `clobber bench`, `compare`, and the report on their history. No verdict here depends on a measured time.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"

# write_bench_result FILE DAY TIME: writes 15 samples of about TIME ns for the benchmark `a<b`.
write_bench_result() {
  jq -n --arg day "$2" --argjson time "$3" '{context: {date: "2027-01-\($day)T00:00:00+00:00", device: "d"},
    benchmarks: [range(15) | {name: "a<b", real_time: ($time + .), time_unit: "ns"}]}' >"$1"
}

test_every_benchmark_runs() {
  assert_exit_status 0 clobber bench --processes 1 --out all.json
  assert_fails grep -q Skip output
  assert_succeeds jq -e '(.benchmarks | length > 60 and all(.real_time > 0)) and .context.driver_build_id != ""' all.json
  assert_exit_status 2 clobber compare all.json all.json
  assert_output_matches 'too few processes'
}

test_wrong_result_fails_benchmark() {
  CLOBBER_FAULT=wide-argument,no-images assert_exit_status 1 clobber bench --filter 'vector|/read/4KiB' --processes 2 --out r.json
  assert_output_matches 'Skip: image/read'
  assert_succeeds jq -e '[.benchmarks[] | select(.name == "buffer/read/4KiB")] | length == 2' r.json
  assert_succeeds jq -e '[.benchmarks[] | select(.error_occurred).name] == ["set_argument/vector"]' r.json
}

test_baseline_is_sampled_alternately() {
  assert_exit_status 125 clobber bench --filter create/sampler --processes 2 --baseline pocl --bisect --out r.json
  assert_succeeds jq -e '.benchmarks | length == 10' r.baseline.json
}

test_compare_and_history() {
  mkdir history
  write_bench_result history/c.json 01 1000
  write_bench_result history/b.json 02 1010
  write_bench_result history/a.json 03 2000
  assert_exit_status 0 clobber compare history/c.json history/b.json
  assert_exit_status 0 clobber compare history/a.json history/b.json
  assert_exit_status 1 clobber compare history/b.json history/a.json
  assert_output_matches 'x1.97 \(1.9[0-9] to 1.9[0-9]\)'
  jq '.context.device = "e" | .benchmarks[].name = "z"' history/a.json >other.json
  assert_exit_status 2 clobber compare history/a.json other.json
  assert_output_matches 'device differs'
  assert_output_matches '1 missing'
  assert_exit_status 0 clobber report history --github github.json
  assert_succeeds test "$(grep -o '<title>run [^<]*' history/report.html)" = '<title>run 3: slower'
  assert_fails grep -q 'a<b' history/report.html
  assert_succeeds jq -e '.[0].value == 2007' github.json
}

test_invalid_input_is_rejected() {
  echo '{}' >empty.json
  assert_exit_status 2 clobber compare empty.json empty.json
  assert_output_matches 'empty.json: .*clobber bench'
  assert_exit_status 2 clobber bench --filter '(' --out r.json
  assert_exit_status 2 clobber bench --filter nothing --out r.json
}

test_lost_benchmark_fails_comparison() {
  write_bench_result missing.json 02 1000
  jq '.benchmarks += (.benchmarks | map(.name = "z"))' missing.json >old.json
  jq '.benchmarks += [{name: "z", error_occurred: true, error_message: "SIGSEGV"}]' missing.json >failing.json
  assert_exit_status 1 clobber compare old.json failing.json
  assert_output_matches 'z +SIGSEGV'
  assert_exit_status 0 clobber compare failing.json failing.json
  assert_output_matches '1 still failing'
  assert_exit_status 2 clobber compare old.json missing.json
  assert_output_matches 'incomplete: 1 missing'
  assert_exit_status 0 clobber compare old.json missing.json --filter '^a'
}

test_lost_feature_differs_from_narrower_filter() {
  local arguments=(bench --processes 5 --filter)
  assert_exit_status 0 clobber "${arguments[@]}" 'create/(sampler|user_event)' --out full.json
  assert_exit_status 0 clobber "${arguments[@]}" create/user_event --out narrow.json
  CLOBBER_FAULT=no-images assert_exit_status 0 clobber "${arguments[@]}" 'create/(sampler|user_event)' --out masked.json
  for file in full narrow masked; do
    jq '.benchmarks[].real_time = 100' "$file.json" >"constant-$file.json"
  done
  assert_exit_status 0 clobber compare constant-full.json constant-narrow.json
  assert_output_matches '1 not selected'
  assert_exit_status 1 clobber compare constant-full.json constant-masked.json
  assert_output_matches '^1 skipped:'
  assert_exit_status 0 clobber report constant-full.json constant-masked.json
  assert_succeeds grep 'create/sampler: skipped: .*IMAGE_SUPPORT' report.html
  assert_succeeds grep 'last: skipped' report.html
}

# Succeeds once it has killed a worker that has loaded the driver.
kill_worker() {
  local worker_pids worker_pid
  read -ra worker_pids < <(cat /proc/"$clobber_pid"/task/*/children) || true
  for worker_pid in "${worker_pids[@]}"; do
    grep -q libpocl "/proc/$worker_pid/maps" && kill -KILL "$worker_pid" && return
  done
  return 1
}

has_samples() { jq -e --argjson count "$2" '[.benchmarks[] | select(.name == "create/sampler")] | length >= $count' "$1"; }

test_samples_survive_killed_worker_and_interrupt() {
  start_clobber bench --filter create/ --processes 64 --out r.json
  wait_until has_samples r.json 1
  wait_until kill_worker
  local sample_count
  sample_count=$(jq '[.benchmarks[] | select(.name == "create/sampler")] | length' r.json)
  wait_until has_samples r.json "$((sample_count + 2))"
  assert_clobber_exits 2 INT
  assert_succeeds has_samples r.json "$((sample_count + 2))"
  assert_succeeds jq -e '.context.incomplete == "interrupted" and .unmeasured == []' r.json
  assert_exit_status 2 clobber compare r.json r.json
  assert_output_matches 'ended early: interrupted'
}

test_samples_survive_lost_device() {
  ln -s "$(clobber devices --json | jq -r '.[0].library')" driver.so
  # PoCL resolves its device modules relative to the path by which it was loaded.
  ln -s "$(dirname "$(readlink driver.so)")/pocl" pocl
  start_clobber bench --driver ./driver.so --filter create/ --processes 64 --out r.json
  wait_until has_samples r.json 1
  rm driver.so
  assert_clobber_exits 2
  assert_succeeds has_samples r.json 1
  assert_succeeds jq -e '.context.incomplete | contains("driver.so")' r.json
}

test_list_needs_no_driver() {
  OCL_ICD_VENDORS=tmp assert_exit_status 0 clobber bench --list --filter barrier_
  assert_succeeds test "$(cat output)" = kernel/barrier_reduction
  assert_exit_status 2 clobber bench
  assert_output_matches '--out is required'
}

test_copied_executable_needs_no_cxx_library() {
  cp "$build_directory/bin/clobber" .
  assert_exit_status 0 ./clobber bench --filter create/sampler --processes 1 --label 'v1 <b>' --out r.json
  assert_succeeds jq -e '.context.label == "v1 <b>" and .context.num_cpus > 0' r.json
  assert_exit_status 0 ldd ./clobber
  assert_fails grep -E 'libstdc|libbenchmark' output
}

test_user_scenarios() {
  # Each iteration changes the buffer, so the expected result depends on the iteration count.
  write_scenario suite/loop/count.clob 'program p { kernel void k(global uint* v) { v[0] += 1; } }' \
    'kernel k p.k' 'buffer a size=4' 'repeat 50' 'launch k(a)' 'end' 'finish'
  write_scenario suite/fill.clob 'buffer a size=64' 'fill a offset=32 pattern_size=32 data=count(uint)'
  CLOBBER_FAULT=slow-launch assert_exit_status 0 clobber bench suite --processes 1 --out r.json
  assert_succeeds jq -e '.benchmarks | map(select(.name | startswith("machine/") | not)) |
    map(.name) == ["scenario/fill", "scenario/loop/count"] and .[0].real_time > 0 and .[1].real_time >= 20000' r.json
  CLOBBER_FAULT=fill-pattern assert_exit_status 1 clobber bench suite/fill.clob --processes 1 --out r.json
  assert_output_matches 'Fail: scenario/fill'

  write_scenario undefined.clob 'buffer a size=4' 'read b'
  assert_exit_status 2 clobber bench undefined.clob --out r.json
  assert_output_matches 'undefined.clob:3: '
  assert_exit_status 2 clobber bench suite suite/fill.clob --list
  assert_output_matches "both have the benchmark name 'scenario/fill'"
}

test_compare_formats_and_threshold() {
  write_bench_result a.json 01 1000
  write_bench_result b.json 02 1100
  jq '.benchmarks[] |= (.name = "x|*y*" | .bytes_per_second = 4096e9 / .real_time)' a.json >old.json
  jq '.benchmarks[] |= (.name = "x|*y*" | .bytes_per_second = 4096e9 / .real_time) | .context.label = "<i>"' b.json >new.json
  assert_exit_status 0 clobber compare old.json new.json
  assert_output_matches '4.07 GB/s -> 3.7 GB/s'
  assert_exit_status 1 clobber compare old.json new.json --threshold 5% --json
  assert_succeeds jq -e '.regression and .complete and .new_label == "<i>" and
    (.benchmarks[0] | .change == "slower" and .new.median_ns == 1107 and .ratio.lower_bound > 1.05)' output
  assert_exit_status 1 clobber compare old.json new.json --threshold 5 --markdown
  assert_succeeds grep -F '| x\|\*y\* | slower | 1.01 us | 1.11 us |' output
  assert_succeeds grep -F '**\<i\>**' output
  for threshold in 0 -1 nan 5x; do
    assert_exit_status 2 clobber compare old.json new.json "--threshold=$threshold"
    assert_output_matches 'is not a percentage'
  done
  jq '.benchmarks |= .[:2]' a.json >short.json
  assert_exit_status 2 clobber compare short.json short.json
  assert_output_matches 'needs about 5 processes'
}

test_history_shows_labels_and_changes_across_gaps() {
  write_bench_result 1.json 01 1000
  write_bench_result slow.json 03 2000
  jq '.benchmarks = [] | .unmeasured = [{name: "a<b", status: "inconclusive", reason: "<killed>"}]' 1.json >2.json
  jq '.context.label = "c0ffee<"' slow.json >3.json
  assert_exit_status 0 clobber report 1.json 2.json 3.json
  assert_succeeds grep -F 'a&lt;b: inconclusive: &lt;killed&gt;' report.html
  assert_succeeds grep -F '<td>c0ffee&lt;<td>' report.html
  assert_succeeds grep -F '<title>c0ffee&lt;: slower' report.html
}

run_tests "$@"
