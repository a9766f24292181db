#!/bin/sh
# Installs a folder's npm packages by its lockfile, unless they are installed already.
set -eu
cd "$(dirname "$0")/../$1"
stamp=node_modules/.porthole-lock
cmp -s package-lock.json $stamp && exit
npm ci --ignore-scripts --no-audit --no-fund
cp package-lock.json $stamp
