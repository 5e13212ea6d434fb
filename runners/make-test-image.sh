#!/usr/bin/env bash
# Makes the image that the tests use, with no registry: Debian with python3, and no `python` or pip.
# It needs root and debootstrap, and does nothing if the image exists.
set -euo pipefail
image=spawnlab-test:bookworm
docker image inspect "$image" > /dev/null 2>&1 && exit 0

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
debootstrap --variant=minbase --include=python3 bookworm "$root" > /dev/null
rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/lib/apt/lists/* "$root"/usr/share/doc
tar -C "$root" -c . | docker import - "$image"
