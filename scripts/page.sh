#!/bin/sh
# Builds the web page for the binary to embed. Without npm the binary still does all the rest.
set -eu
cd "$(dirname "$0")/.."
if ! command -v npm >/dev/null; then
  echo "npm was not found, so the binary will have no web page. Install Node.js 20.19 or later to get it." >&2
  exit 0
fi
scripts/npm-deps.sh web/page
npm --prefix web/page run --silent build
