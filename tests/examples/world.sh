#!/bin/sh
# One process saves, and another loads and finds the same rivals alive and dead.
set -eu
file=$(mktemp)
trap 'rm -f "$file"' EXIT

saved=$(examples/world save "$file")
loaded=$(examples/world load "$file")
echo "$loaded"
[ "$(echo "$loaded" | head -n 1)" = "$saved" ]
