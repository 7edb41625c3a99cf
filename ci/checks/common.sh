# shellcheck shell=bash
# Helpers for the slow checks, which require root and are not part of ci/test.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../tools/setup.sh"
cd "$source_root"
work_directory=$source_root/build-checks
minimal_root=$work_directory/minimal-root
mkdir -p "$work_directory"

# assert_succeeds DESCRIPTION COMMAND...
assert_succeeds() {
  local description=$1
  shift
  if "$@"; then echo "ok: $description"; else echo "FAILED: $description" >&2 && exit 1; fi
}

# test_json FILTER FILE...: succeeds if the jq FILTER is true of the array of the files' contents.
test_json() { jq --exit-status --slurp "$@" >/dev/null; }

# Creates $minimal_root, a Debian 12 root without a compiler or OpenCL, from apt's configured mirror.
create_minimal_root() {
  [[ ! -d $minimal_root ]] || return 0
  local mirror_url
  # shellcheck disable=SC2016 # apt expands the field
  mirror_url=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Origin: Debian' | sed -n 1p)
  debootstrap --variant=minbase bookworm "$minimal_root.part" "$mirror_url" >"$work_directory/debootstrap.log"
  mv "$minimal_root.part" "$minimal_root"
}

# run_in_chroot ROOT COMMAND...: runs COMMAND in ROOT/tmp, as a user who can write only there.
run_in_chroot() {
  # shellcheck disable=SC2016 # the inner shell expands the variables
  unshare --mount sh -ec 'for directory in dev proc sys; do mount --rbind "/$directory" "$0/$directory"; done
    exec chroot --userspec=nobody:nogroup "$0" env -i -C /tmp PATH=/usr/bin:/bin "$@"' "$@"
}
