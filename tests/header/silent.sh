#!/bin/sh
# The headers and their macros draw no warning, in any standard from C99 and C++11 on.
set -eu
top=${srcdir:-.}
uses=$top/tests/header/uses.c
checked=0

compile() {
	"$compiler" -x "$language" -I"$top/include" -Werror \
		-Wall -Wextra -Wconversion -Wcast-qual -pedantic "$@" || {
		echo "Not silent: $compiler $*" >&2
		exit 1
	}
}

# Usage: check COMPILER LANGUAGE STANDARD...
check() {
	command -v "$1" >/dev/null || return 0
	compiler=$1 language=$2
	shift 2
	for standard; do
		compile "-std=$standard" -fsyntax-only "$uses"
		compile "-std=$standard" -fsyntax-only -DHANTAB_NO_INLINE "$uses"
	done
	for header in "$top"/include/*.h; do
		compile "-std=$1" -fsyntax-only -include "$header" /dev/null
	done
	# Some warnings come only from the optimiser, and some only where size_t is narrow.
	compile "-std=$1" -O2 -S -o /dev/null "$uses"
	if "$compiler" -x "$language" -m32 -fsyntax-only /dev/null 2>/dev/null; then
		compile "-std=$1" -fsyntax-only -m32 -ffreestanding "$uses"
	fi
	checked=$((checked + 1))
}

check gcc c c99 c11 c17 c2x
check g++ c++ c++11 c++14 c++17 c++20
check clang c c99 c11 c17 c2x
check clang++ c++ c++11 c++14 c++17 c++20
[ "$checked" -gt 0 ] || exit 77
