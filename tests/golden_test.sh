#!/usr/bin/env bash
# The subcommands accept the files of format 1 in tests/golden/.
# shellcheck source=tests/stored_results.sh
source "$(dirname "$0")/stored_results.sh"

copy_golden_files() { cp -r "$golden_directory" golden; }

test_scenarios_run_and_export() {
  local name
  copy_golden_files
  assert_exit_status 0 clobber run golden/scenarios/{buffers,images,kernels,optional}.clob --jobs 1
  assert_output_matches '^Pass: 3, Skip: 1$'
  for name in buffers images kernels; do
    assert_exit_status 0 clobber export "golden/scenarios/$name.clob"
  done
}

test_output_directory_is_merged_reported_and_rechecked() {
  copy_golden_files
  assert_exit_status 1 clobber merge golden/output --out merged
  assert_succeeds jq -e '.findings == 3 and .pending == 3 and .scenarios == 2991' merged/summary.json
  assert_exit_status 0 clobber report golden/output --out report.html
  assert_succeeds grep 'alt="difference: 2 of 2 texels"' report.html
  assert_succeeds grep 'not-reproduced, 1 hit' report.html
  assert_exit_status 0 clobber recheck golden/output/findings/*
  CLOBBER_FAULT=fill-image-row,refused-fill assert_exit_status 1 clobber recheck golden/output/findings/*
  assert_output_matches '^1 fixed, 2 failing'
}

test_known_list_is_applied_and_preserved() {
  copy_golden_files
  CLOBBER_FAULT=fill-image-row,refused-fill assert_exit_status 0 clobber run --jobs 1 \
    golden/output/findings/wrong-* golden/scenarios/optional.clob --known golden/known.txt
  assert_output_matches '^Skip: 1, ExpectedFail: 2$'
  assert_exit_status 0 clobber known golden/output --known golden/known.txt --out known.txt
  assert_succeeds cmp golden/known.txt known.txt
  rm -r golden/output/pending
  assert_exit_status 0 clobber merge golden/output --known golden/known.txt --out merged
}

test_benchmark_result_is_compared_and_reported() {
  copy_golden_files
  assert_exit_status 0 clobber compare golden/bench.json golden/bench.json
  assert_exit_status 0 clobber report golden/bench.json --out report.html
  assert_succeeds grep 'create/sampler' report.html
}

run_tests "$@"
