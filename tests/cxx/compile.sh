#!/bin/sh
# hantab.hpp draws no warning in any standard from C++17 on, and each wrong use of it is an error.
set -eu
# shellcheck source=tests/common/mistakes.sh
. "$(dirname "$0")/../common/mistakes.sh"
top=${srcdir:-.}
uses=$top/tests/cxx/uses.cpp
checked=0

silently() {
	"$compiler" -I"$top/include" -Werror -Wall -Wextra -pedantic -Wcast-align -Wcast-qual \
		-Wconversion -Wextra-semi -Wnon-virtual-dtor -Wold-style-cast -Wshadow \
		-Wsign-conversion -Wundef -Wzero-as-null-pointer-constant "$@" "$uses" ||
		fail "Not silent: $compiler $*"
}

# Usage: check COMPILER
check() {
	compiler=$1
	echo '#include <optional>' | "$compiler" -xc++ -std=c++2b -E - >/dev/null 2>&1 || return 0
	# Some warnings come only from the optimiser.
	silently -std=c++17 -O2 -S -o /dev/null
	silently -std=c++20 -fsyntax-only -fno-exceptions -fno-rtti -DHANTAB_NO_INLINE
	silently -std=c++2b -fsyntax-only
	require_errors "$uses" "$compiler" -std=c++17
	checked=$((checked + 1))
}

check g++
check clang++
[ "$checked" -gt 0 ] || exit 77
