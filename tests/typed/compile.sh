#!/bin/sh
# Each wrong use of a typed table is an error with no flag given. tests/header has the right uses.
set -eu
# shellcheck source=tests/common/mistakes.sh
. "$(dirname "$0")/../common/mistakes.sh"
checked=0

# Usage: check COMPILER LANGUAGE
check() {
	command -v "$1" >/dev/null || return 0
	require_errors "${srcdir:-.}/tests/typed/mistakes.c" "$1" -x "$2"
	checked=$((checked + 1))
}

check gcc c
check g++ c++
check clang c
check clang++ c++
[ "$checked" -gt 0 ] || exit 77
