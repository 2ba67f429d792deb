#!/bin/sh
# Runs the Python example, where this machine's Python can load what was built.
module=examples/.libs/logs.so

skip() {
	echo "skipped: the Python example $*"
	exit 77
}

command -v python3 >/dev/null || skip "needs python3"
[ -f examples/logs.la ] || skip "needs a native build with shared libraries"
grep -q '__[amt]san_init' "$module" && skip "cannot load a library built with a sanitizer"
output=$(timeout 120 python3 "${srcdir:-.}/examples/logs.py" "$module") || exit
echo "$output"
echo "$output" | grep -q 'closed at exit: 2$'
