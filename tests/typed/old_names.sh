#!/bin/sh
# With HANTAB_TYPED_1_0_NAMES the macros declare just the names that they did in release 1.0.
set -eu
top=${srcdir:-.}
compiler=$(command -v gcc || command -v clang) || exit 77

fail() {
	echo "$*" >&2
	exit 1
}

tables='#include <hantab.h>
HANTAB_TYPED(typed_pointer, void);
HANTAB_TYPED_VALUES(typed_copy, int);'

# Usage: declared_names COMPILER-FLAG...
declared_names() {
	echo "$tables" | "$compiler" -x c -E "$@" - | grep -ow 'typed_[a-z]*_[a-z_]*' | sort -u
}

old=$(declared_names -I"$top/abi/1.0/include")
[ "$(declared_names -I"$top/include" -DHANTAB_TYPED_1_0_NAMES)" = "$old" ] ||
	fail "the names differ from those of release 1.0"
[ "$(declared_names -I"$top/include")" != "$old" ] || fail "the later names are never declared"

printf '%s\n' "$tables" 'int typed_pointer_wait, typed_copy_wait_all;' |
	"$compiler" -x c -I"$top/include" -DHANTAB_TYPED_1_0_NAMES -fsyntax-only - ||
	fail "a program cannot use a later name for itself"
