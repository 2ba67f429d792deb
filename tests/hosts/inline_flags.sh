#!/bin/sh
# The assembly in the inline paths is accepted under the flags that change how it is read or linked.
set -eu
top=${srcdir:-.}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
checked=0

cat >"$work/section.c" <<'END'
#include <hantab.h>
void section(void) { hantab_read_lock(); hantab_read_unlock(); }
END

# Usage: check COMPILER LANGUAGE
check() {
	command -v "$1" >/dev/null || return 0
	for flag in -masm=intel -flto; do
		# Not every processor has the flag, nor every linker the plugin.
		"$1" -x "$2" "$flag" -shared -o "$work/empty.so" /dev/null 2>/dev/null || continue
		echo "$1 $flag"
		"$1" -x "$2" -O2 "$flag" -Wall -Werror -fPIC -shared -I"$top/include" \
			-o "$work/section.so" "$work/section.c"
		checked=$((checked + 1))
	done
}

check gcc c
check g++ c++
check clang c
check clang++ c++
[ "$checked" -gt 0 ] || exit 77
