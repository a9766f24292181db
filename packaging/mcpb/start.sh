#!/bin/sh
# A manifest cannot choose by processor, and Claude Desktop on macOS unpacks files without their execute bit.
set -eu
case $(uname -s) in Darwin) os=darwin ;; *) os=linux ;; esac
case $(uname -m) in arm64 | aarch64) arch=arm64 ;; *) arch=amd64 ;; esac
binary=$(dirname "$0")/porthole-$os-$arch
[ -x "$binary" ] || chmod u+x "$binary"
exec "$binary" "$@"
