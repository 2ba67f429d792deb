#!/bin/sh
# Sections are inline only where they are safe for a fiber that changes threads. Elsewhere they are
# calls, so that the compiler has no thread-local's address to keep.
set -eu
top=${srcdir:-.}
checked=0
program='#include <hantab.h>
void section(void) { hantab_read_lock(); hantab_read_unlock(); }'

# Usage: check inline|calls COMPILER [FLAG...]
check() {
	expected=$1
	shift
	# The compiler may be missing, or built without this processor.
	"$@" -xc -S -o /dev/null /dev/null 2>/dev/null || return 0
	assembly=$(echo "$program" |
		"$@" -xc -O2 -S -o - -ffreestanding -DHANTAB_STATIC_TLS_=1 -I"$top/include" -)
	case $assembly in
	*hantab_inline_self*) found=inline ;;
	*hantab_read_lock*hantab_read_unlock*) found=calls ;;
	*) found=missing ;;
	esac
	echo "$*: sections are $found"
	[ "$found" = "$expected" ] || exit 1
	checked=$((checked + 1))
}

for target in x86_64-linux-gnu aarch64-linux-gnu; do
	check inline clang --target=$target
done
for target in x86_64-linux-gnux32 i686-linux-gnu armv7-linux-gnueabihf powerpc64le-linux-gnu \
	riscv64-linux-gnu s390x-linux-gnu; do
	check calls clang --target=$target
done
check calls i686-linux-gnu-gcc
[ "$checked" -gt 0 ] || exit 77
