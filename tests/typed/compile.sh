#!/bin/sh
# Each wrong use of a typed table is an error with no flag given. tests/header has the right uses.
set -eu
top=${srcdir:-.}
source=$top/tests/typed/mistakes.c
picks=$(grep -n '^	.*PICK(' "$source" | cut -d: -f1)
checked=0

fail() {
	echo "$*" >&2
	exit 1
}

# Usage: check COMPILER LANGUAGE ERROR-FLAG
check() {
	command -v "$1" >/dev/null || return 0
	compiler=$1 language=$2 error_flag=$3
	errors=$(LC_ALL=C "$compiler" -x "$language" -I"$top/include" -fsyntax-only -DMISTAKES \
		"$error_flag" "$source" 2>&1) && fail "$compiler: wrong uses compile"
	for line in $picks; do
		echo "$errors" | grep -q "mistakes\.c:$line:[0-9]*: error" ||
			fail "$compiler: no error for line $line"
	done
	checked=$((checked + 1))
}

# The error flags only make a compiler report every error, and at the line of the call.
check gcc c -ftrack-macro-expansion=0
check g++ c++ -ftrack-macro-expansion=0
check clang c -ferror-limit=0
check clang++ c++ -ferror-limit=0
[ "$checked" -gt 0 ] || exit 77
