#!/bin/sh
# Fails if the module's exported Go API would break a program written for the commit in scripts/last-release.
set -eu
cd "$(dirname "$0")/.."
release=$(cat scripts/last-release)
module=$(go list -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

if ! git archive -o "$work/release.tar" "$release"; then
  echo "The last release, $release, is not in this clone. Run: git fetch --unshallow" >&2
  exit 1
fi
mkdir "$work/release"
tar -xf "$work/release.tar" -C "$work/release"

GOBIN=$work go install golang.org/x/exp/cmd/apidiff@v0.0.0-20261121134650-e1094eeca1b5

# apidiff names each internal package that it skips, and exits with 0 whatever changes it finds.
apidiff() { "$work/apidiff" -m "$@" 2>"$work/log" || { cat "$work/log" >&2; exit 1; }; }
(cd "$work/release" && apidiff -w "$work/release.api" "$module")
apidiff -incompatible "$work/release.api" "$module" >"$work/broken"
if [ -s "$work/broken" ]; then
  echo "These changes break the API of the last release, $release:" >&2
  cat "$work/broken" >&2
  exit 1
fi
echo "apidiff: the API of $release is kept"
