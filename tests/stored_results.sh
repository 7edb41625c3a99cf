# shellcheck shell=bash
# Extends the harness with helpers that prepare stored results and a second driver.
golden_directory=$(realpath "$(dirname "${BASH_SOURCE[0]}")/golden")
# shellcheck source=tests/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

# edit_json FILE JQ_ARGUMENT...
edit_json() { jq "${@:2}" "$1" >edited && mv edited "$1"; }

# Copies the golden output directory without its pending failures.
copy_output_directory() { cp -r "$golden_directory/output" "$1" && rm -r "$1/pending"; }

# set_device DIRECTORY [DEVICE_JSON]: the default is the device that the tests run on.
set_device() {
  local file device=${2:-$(clobber devices --json | jq -c '.[0]')}
  while read -r file; do
    edit_json "$file" ".device += $device"
  done < <(find "$1" -name summary.json -o -name finding.json)
}

# link_driver DIRECTORY: makes PoCL loadable as DIRECTORY/driver.so. CLOBBER_FAULT=NAME@DIRECTORY/
# then applies only to this driver.
link_driver() {
  local library
  library=$(clobber devices --json | jq -r '.[0].library')
  mkdir -p "$1"
  ln -s "$library" "$1/driver.so"
  # PoCL searches for its device libraries relative to the path by which it was loaded.
  ln -s "$(dirname "$library")/pocl" "$1/pocl"
}
