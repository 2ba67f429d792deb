#!/bin/sh
# hantab.hpp draws no warning in any standard from C++17 on, and each wrong use of it is an error.
set -eu
top=${srcdir:-.}
uses=$top/tests/cxx/uses.cpp
picks=$(grep -n '^	.*PICK(' "$uses" | cut -d: -f1)
checked=0

fail() {
	echo "$*" >&2
	exit 1
}

silently() {
	"$compiler" -I"$top/include" -Werror -Wall -Wextra -pedantic -Wcast-align -Wcast-qual \
		-Wconversion -Wextra-semi -Wnon-virtual-dtor -Wold-style-cast -Wshadow \
		-Wsign-conversion -Wundef -Wzero-as-null-pointer-constant "$@" "$uses" ||
		fail "Not silent: $compiler $*"
}

# Usage: check COMPILER ERROR-FLAG
check() {
	compiler=$1
	echo '#include <optional>' | "$compiler" -xc++ -std=c++2b -E - >/dev/null 2>&1 || return 0
	# Some warnings come only from the optimiser.
	silently -std=c++17 -O2 -S -o /dev/null
	silently -std=c++20 -fsyntax-only -fno-exceptions -fno-rtti -DHANTAB_NO_INLINE
	silently -std=c++2b -fsyntax-only

	errors=$(LC_ALL=C "$compiler" -std=c++17 -I"$top/include" -fsyntax-only -DMISTAKES "$2" \
		"$uses" 2>&1) && fail "$compiler: wrong uses compile"
	for line in $picks; do
		echo "$errors" | grep -q "uses\.cpp:$line:[0-9]*: error" ||
			fail "$compiler: no error for line $line"
	done
	checked=$((checked + 1))
}

# The error flags only make a compiler report every error, and at the line of the call.
check g++ -ftrack-macro-expansion=0
check clang++ -ferror-limit=0
[ "$checked" -gt 0 ] || exit 77
