#!/bin/sh
# A program that destroys its tables leaves Valgrind nothing to report, not even a reachable block.
# shellcheck source=tests/process/leak_check.sh
. "$(dirname "$0")/leak_check.sh"

program=tests/process/tidy

command -v valgrind >/dev/null || skip "install the Debian package valgrind"
if grep -q '__[almt]san_init' "$program"; then
	skip "Valgrind cannot run a sanitizer build"
fi
if valgrind --tool=none "$program" 2>&1 | grep -q 'debuginfo reader'; then
	skip "this Valgrind cannot read the compiler's debug information: build with -gdwarf-4"
fi
check_leaks "definitely lost" valgrind --quiet --error-exitcode="$reported" --fair-sched=try \
	--leak-check=full --show-leak-kinds=all --errors-for-leak-kinds=all "$program"
