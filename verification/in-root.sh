#!/usr/bin/env bash
# in-root.sh ROOT FOLDER... -- COMMAND...: runs a command in ROOT, which shares these folders and the current one.
set -euo pipefail
# The mounts are private to the command, so that removing ROOT can never reach through one.
[ -n "${IN_ROOT_UNSHARED:-}" ] || IN_ROOT_UNSHARED=1 exec unshare --mount bash "$0" "$@"
root=$1
shift
folders=(/proc /dev "$PWD")
while [ "$1" != -- ]; do folders+=("$1"); shift; done
shift
for folder in "${folders[@]}"; do
  mkdir -p "$root$folder"
  mount --rbind "$folder" "$root$folder"
done
exec chroot "$root" env -u IN_ROOT_UNSHARED -C "$PWD" "$@"
