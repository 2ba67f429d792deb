#!/bin/bash
# Each static probe fires under gdb, and the shrink's has the right argument.
set -euo pipefail

command -v gdb >/dev/null || exit 77
program=tests/hosts/probed
"$program"

probes=(grace_start grace_end drain pause grow shrink)
commands=(-ex start)
for probe in "${probes[@]}"; do
	commands+=(-ex "tbreak -probe-stap hantab:$probe")
done
commands+=(-ex continue)
for probe in "${probes[@]}"; do
	commands+=(-ex "print \$_probe_arg1" -ex continue)
done
output=$(gdb -nx -batch "${commands[@]}" -ex 'info breakpoints' "$program" 2>&1)
echo "$output"
grep -q 'exited normally' <<<"$output"
grep -q '^No breakpoints' <<<"$output"
# The shrink comes last, and leaves no slots.
grep -qx "\$${#probes[@]} = 0" <<<"$output"
