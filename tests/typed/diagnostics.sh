#!/bin/sh
# A typed table leaves the compiler's diagnostics for the rest of the file as the user set them.
set -eu
checked=0

careless='int *from_other_pointer(long *pointer) { return pointer; }
int *from_integer(long number) { return number; }'

# Usage: diagnose DECLARATION FLAG...
diagnose() {
	declaration=$1
	shift
	printf '%s\n' "$declaration" '#line 1' "$careless" |
		"$compiler" -x c -I"${srcdir:-.}/include" -fsyntax-only "$@" - 2>&1 || echo refused
}

# Usage: require_unchanged FLAG...
require_unchanged() {
	expected=$(diagnose '' "$@")
	for macro in HANTAB_TYPED HANTAB_TYPED_VALUES; do
		found=$(diagnose "$(printf '#include <hantab.h>\n%s(number, int);' $macro)" "$@")
		[ "$found" = "$expected" ] || {
			printf '%s\n' "$compiler $*: after $macro:" "$found" \
				"Without it:" "$expected" >&2
			exit 1
		}
	done
}

for compiler in gcc clang; do
	command -v $compiler >/dev/null || continue
	[ -n "$(diagnose '')" ]
	require_unchanged
	require_unchanged -Wno-incompatible-pointer-types -Wno-int-conversion
	checked=$((checked + 1))
done
[ "$checked" -gt 0 ] || exit 77
