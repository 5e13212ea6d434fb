#!/usr/bin/env bash
# Makes a Debian 13 root with Wine 10 in the folder $1, unless it is there. It needs root and debootstrap.
set -euo pipefail
[ -e "$1/.complete" ] && exit 0
rm -rf --one-file-system "$1"
debootstrap --variant=minbase --include=wine,wine64,ca-certificates,procps trixie "$1" > /dev/null
touch "$1/.complete"
