# shellcheck shell=bash
# The set-up that tools/quickstart and ci/test share. Source it; it writes only to standard error.

source_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages GROUP...: installs the missing packages of those groups of tools/packages.txt.
install_packages() {
  local group package _purpose missing_packages=() sudo_prefix=()
  while read -r group package _purpose; do
    [[ " $* " == *" $group "* ]] || continue
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing_packages+=("$package")
  done <"$source_root/tools/packages.txt"
  ((${#missing_packages[@]})) || return 0

  if ! command -v apt-get >/dev/null; then
    echo "apt-get is not available; assuming that the system provides: ${missing_packages[*]}" >&2
    return 0
  fi
  echo "Installing: ${missing_packages[*]}" >&2
  ((EUID == 0)) || sudo_prefix=(sudo)
  local apt=("${sudo_prefix[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  # One unreachable source fails the update, although the others may have every package.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing_packages[@]}" >&2
}

# Installs conda-forge's PoCL 7.1 for the tests, because Debian's PoCL accepts no SPIR-V. Does nothing
# if CLOBBER_SPIRV_DRIVER names another driver.
install_spirv_driver() {
  local prefix=$source_root/build-spirv-driver package=pocl-cpu=7.1
  local icd_file=$prefix/etc/OpenCL/vendors/pocl.icd
  [[ -z ${CLOBBER_SPIRV_DRIVER-} ]] || return 0
  # The .icd file holds an absolute path, which is stale if the checkout has moved.
  [[ -f $prefix/.installed && -f $icd_file && -f $(head -n 1 "$icd_file") ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on the PATH; the SPIR-V tests need it to install $package." \
      "Install micromamba, or set CLOBBER_SPIRV_DRIVER to the .icd file of PoCL 7.1 or Intel's CPU runtime." >&2
    return 2
  fi
  echo "Installing: $package" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2 &&
    touch "$prefix/.installed"
}

# An older CMake fails on CMakePresets.json before it reads cmake_minimum_required.
require_cmake_version() {
  local minimum_version=4.4 actual_version
  actual_version=$(cmake --version 2>/dev/null | sed -n '1s/^cmake version //p') || true
  printf '%s\n' "$minimum_version" "$actual_version" | sort --version-sort --check=quiet && return
  echo "clobber requires CMake $minimum_version or later; found ${actual_version:-none} on the PATH" >&2
  return 2
}

# configure_preset PRESET [CMAKE_OPTION...]: sets $build_directory, and configures it with that preset
# of CMakePresets.json unless it is already configured with a supported compiler.
configure_preset() {
  build_directory=$source_root/build-$1
  [[ $1 != release ]] || build_directory=$source_root/build
  require_cmake_version || return
  [[ -f $build_directory/build.ninja ]] &&
    grep -qs '^HAS_SUPPORTED_LIBSTDCXX:.*=1' "$build_directory/CMakeCache.txt" && return
  echo "Configuring $build_directory; the first build takes a few minutes." >&2
  cmake -S "$source_root" --fresh --preset "$@" >/dev/null
}

# build_preset PRESET [CMAKE_OPTION...]: builds $build_target, or all targets if that is unset.
build_preset() {
  configure_preset "$@" || return
  cmake --build "$build_directory" --target "${build_target:-all}" >&2
}
