#!/usr/bin/env bash
# The build's own checks: minimum tool versions and include layers.
# shellcheck source=tests/harness.sh
source "$(dirname "$0")/harness.sh"
source_root=$(realpath "$(dirname "$0")/..")

# CMake wraps its messages, so this joins the lines of ./output.
unwrap_output() { tr -s '\n ' ' ' <output >unwrapped && mv unwrapped output; }

# Overrides the version macro, so that the test needs no old compiler to be installed.
test_old_compiler_is_rejected() {
  printf '#!/bin/sh\nexec g++ -U__GNUC__ -D__GNUC__=12 "$@"\n' >g++-old
  chmod +x g++-old
  CXX=$PWD/g++-old assert_exit_status 1 cmake -S "$source_root" -B build -G Ninja
  unwrap_output
  assert_output_matches 'requires GCC 16 or Clang 22, or later, but .*g\+\+-old is GNU 12\.'
}

test_old_cmake_is_rejected() {
  local version
  for version in 3.29.2 4.3.9 4.4.0 4.10.1; do
    mkdir "$version"
    printf '#!/bin/sh\necho cmake version %s\n' "$version" >"$version/cmake"
    chmod +x "$version/cmake"
  done
  # shellcheck disable=SC2016 # the inner shell expands $0
  local command=(bash -c 'source "$0/tools/setup.sh" && "$@"' "$source_root")
  for version in 3.29.2 4.3.9; do
    PATH=$PWD/$version:$PATH assert_exit_status 2 "${command[@]}" configure_preset ci
    assert_output_matches "requires CMake 4.4 or later; found $version"
  done
  for version in 4.4.0 4.10.1; do
    PATH=$PWD/$version:$PATH assert_exit_status 0 "${command[@]}" require_cmake_version
  done
}

test_layers_reject_upward_and_sibling_includes() {
  local command=(cmake "-DSOURCE_ROOT=$PWD" -P "$source_root/cmake/layers.cmake")
  mkdir base reference
  printf '#include "base/a.h"\n#include "reference/b.h"\n' >reference/c.cc
  assert_exit_status 0 "${command[@]}"
  echo '#include "scenario/d.h"' >base/a.h
  echo '#include "driver/e.h"' >reference/b.h
  assert_exit_status 1 "${command[@]}"
  unwrap_output
  assert_output_matches 'base/a.h: #include "scenario/d.h" is not from base/ or a lower layer'
  assert_output_matches 'reference/b.h: #include "driver/e.h" is not from reference/'
}

run_tests "$@"
