#!/bin/sh
# The headers include only each other and the standard's freestanding headers.
set -eu
cd "${srcdir:-.}/include"

included=$(sed -n 's/^[[:space:]]*#[[:space:]]*include[[:space:]]*\([^[:space:]]*\).*/\1/p' ./*.h)
[ -n "$included" ]
for name in $included; do
	case $name in
	'<stdbool.h>' | '<stddef.h>' | '<stdint.h>') ;;
	'"hantab.h"' | '"hantab_inline.h"' | '"hantab_typed.h"') ;;
	*)
		echo "A public header includes $name" >&2
		exit 1
		;;
	esac
done
