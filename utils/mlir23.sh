#!/usr/bin/env bash
# Builds this checkout with MLIR 23 and runs the tests, or another command.
#
#   utils/mlir23.sh [--accept-stale-index] [COMMAND...]
#
# Only Debian unstable has MLIR 23, and its packages must not be mixed with the system's.
# So all of it happens in a root of its own, which needs administrator rights and 6 GB.
# POOL_MLIR23_ROOT says where, and deleting that folder undoes everything.
#
# apt refuses an index that is over a week old, since it may hide security updates. If your
# mirror is that old, --accept-stale-index takes it anyway. Its signature is still checked.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

# These are made before sudo, so that they belong to the user.
mkdir -p .cache .venv build
((EUID == 0)) || exec sudo --preserve-env=POOL_MLIR23_ROOT,http_proxy,https_proxy utils/mlir23.sh "$@"

root=$(realpath -m "${POOL_MLIR23_ROOT:-.cache/mlir23}")
if [[ ! -e $root/complete ]]; then
  install_system_packages ca-certificates debian-archive-keyring debootstrap
  echo "Making a root of Debian unstable in $root"
  mkdir -p "$root"
  debootstrap --variant=minbase --include=ca-certificates sid "$root" >/dev/null
  touch "$root/complete"
fi

stale_setting=$root/etc/apt/apt.conf.d/99accept-stale-index
rm -f "$stale_setting"
if [[ ${1:-} == --accept-stale-index ]]; then
  echo 'Acquire::Check-Valid-Until "false";' >"$stale_setting"
  shift
fi
(($#)) || set -- utils/test.sh --compiler-only

# The root reaches the network in the same way as the system.
for file in /etc/hosts /etc/resolv.conf /etc/ssl/certs/ca-certificates.crt; do
  cp --remove-destination "$file" "$root$file"
done

# The root sees this checkout at its usual path, but with its own build and Python packages.
mount_and_run() {
  local root=$1 folder
  shift
  mkdir -p "$root$PWD"
  mount --bind "$PWD" "$root$PWD"
  for folder in build .venv; do
    mkdir -p "$root/own/$folder"
    mount --bind "$root/own/$folder" "$root$PWD/$folder"
  done
  mount -t proc proc "$root/proc"
  mount --rbind /dev "$root/dev"
  mount --rbind /sys "$root/sys"
  exec chroot "$root" env --chdir="$PWD" --unset=LLVM_PREFIX --unset=POOL_NO_APT HOME=/root \
    LC_ALL=C.UTF-8 PATH=/usr/sbin:/usr/bin POOL_LLVM_VERSION=23 \
    PYTHONPYCACHEPREFIX=/own/pycache PYTEST_ADDOPTS="-o cache_dir=/own/pytest" \
    bash -c 'source utils/environment.sh && exec "$@"' bash "$@"
}
export -f mount_and_run
# The mounts are private to this namespace, and end with it.
exec unshare --mount bash -euc 'mount_and_run "$@"' bash "$root" "$@"
