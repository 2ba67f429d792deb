#!/bin/sh
# The compiler catches each wrong use of a typed table. tests/header has the right uses.
set -eu
# shellcheck source=tests/common/mistakes.sh
. "$(dirname "$0")/../common/mistakes.sh"
here=${srcdir:-.}/tests/typed
checked=0

# Usage: check COMPILER LANGUAGE
check() {
	command -v "$1" >/dev/null || return 0
	require_errors "$here/wrong_handles.c" "$1" -x "$2"
	if [ "$2" = c ]; then
		# At least a warning with no flag given, and an error with the manual's flags.
		require_errors "$here/wrong_pointers.c" "$1" -x c -Werror
		require_errors "$here/wrong_pointers.c" "$1" -x c \
			-Werror=incompatible-pointer-types -Werror=int-conversion
	else
		require_errors "$here/wrong_pointers.c" "$1" -x "$2"
	fi
	checked=$((checked + 1))
}

check gcc c
check g++ c++
check clang c
check clang++ c++
[ "$checked" -gt 0 ] || exit 77
