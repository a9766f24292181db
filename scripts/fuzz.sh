#!/usr/bin/env bash
# Runs every Fuzz function of the module for FUZZTIME (default 30s) each.
set -euo pipefail
cd "$(dirname "$0")/.."

targets=$(go test -list '^Fuzz' ./... | awk '/^Fuzz/ { names[n++] = $1 } /^ok/ { for (i = 0; i < n; i++) print $2, names[i]; n = 0 }')
[ -n "$targets" ] || { echo "no Fuzz function was found" >&2; exit 1; }

fuzz() { output=$(go test -run '^$' -fuzz "^$2\$" -fuzztime "${FUZZTIME:-30s}" -fuzzminimizetime 200x "$1" 2>&1 </dev/null); }

# On a busy machine Go can report the end of the fuzzing time as a failure, with no failing input.
hit_own_deadline() { grep -qx ' *context deadline exceeded' <<<"$output" && ! grep -q 'Failing input' <<<"$output"; }

failed=
while read -r package name; do
  if fuzz "$package" "$name" || { hit_own_deadline && fuzz "$package" "$name"; }; then
    echo "ok    $name in $package: $(grep -o 'execs: [0-9]*' <<<"$output" | tail -n 1)"
  else
    printf '%s\nFAIL  %s in %s\n' "$output" "$name" "$package"
    failed=1
  fi
done <<<"$targets"
[ -z "$failed" ]
