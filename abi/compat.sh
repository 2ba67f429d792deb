#!/bin/sh
# The steps of make check-compat that are too long for a recipe.
set -eu

# Usage: print_main SUITE...
print_main() {
	echo '#include "tests/support/fixture.h"'
	printf 'Suite *%s_suite(void);\n' "$@"
	echo 'int main(void) { return run_suites((Suite *const[]){'
	printf '%s_suite(),\n' "$@"
	echo 'NULL }); }'
}

# Usage: require_old_headers OBJECT DEPENDENCY-FILE
# With today's headers the tests would pass, and show nothing. Private headers include them too.
require_old_headers() {
	wrong=$(tr ' ' '\n' <"$2" | grep -E '(^|/)hantab[a-z_]*\.h$' |
		grep -v 'abi/1\.0/include/[^/]*$') || return 0
	printf '%s\n' "$1 was compiled with headers that are not those of 1.0.0:" "$wrong" >&2
	rm -f "$1"
	return 1
}

# Usage: run_test NAME COMMAND...
run_test() {
	name=$1 log=$(echo "$1" | tr / -).log status=0
	shift
	"$@" >"$log" 2>&1 || status=$?
	case $status in
	0) echo "PASS: $name$(sed -n 's/.*Checks: \([0-9]*\).*/, \1 tests/p' "$log")" ;;
	77) echo "SKIP: $name" ;;
	*)
		cat "$log"
		echo "FAIL: $name, built for 1.0.0, with exit status $status"
		return 1
		;;
	esac
}

"$@"
