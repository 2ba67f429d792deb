#!/bin/sh
# AddressSanitizer, in the program alone, reports a read of a copy that the library has reclaimed.
set -eu
# LeakSanitizer cannot run where ptrace is denied, and leaks are not the subject.
export ASAN_OPTIONS=detect_leaks=0

program=tests/memory/reclaimed_copy

for kind in heap heapless; do
	"$program" "$kind" timely
	if ! "$program" "$kind" late 2>&1 | grep 'AddressSanitizer: use-after-poison'; then
		echo "a late read in a $kind table was not reported" >&2
		exit 1
	fi
done
