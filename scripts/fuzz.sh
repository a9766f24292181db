#!/usr/bin/env bash
# Runs every Fuzz function of the module for FUZZTIME (default 30s) each.
set -euo pipefail
cd "$(dirname "$0")/.."

targets=$(go test -list '^Fuzz' ./... | awk '/^Fuzz/ { names[n++] = $1 } /^ok/ { for (i = 0; i < n; i++) print $2, names[i]; n = 0 }')
[ -n "$targets" ] || { echo "no Fuzz function was found" >&2; exit 1; }

failed=
while read -r package name; do
  if output=$(go test -run '^$' -fuzz "^$name\$" -fuzztime "${FUZZTIME:-30s}" "$package" 2>&1 </dev/null); then
    echo "ok    $name in $package: $(grep -o 'execs: [0-9]*' <<<"$output" | tail -n 1)"
  else
    printf '%s\nFAIL  %s in %s\n' "$output" "$name" "$package"
    failed=1
  fi
done <<<"$targets"
[ -z "$failed" ]
