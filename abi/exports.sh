#!/bin/sh
# The shared library exports exactly what the version script lists, and neither library has a
# global name that could clash with a program's.
set -eu
shared=.libs/libhantab.so static=.libs/libhantab.a

# Prints "name@@node" for each symbol.
listed() {
	awk '/^HANTAB_/ { node = $1 } /^\t[a-z0-9_]+;$/ { sub(/;/, ""); print $1 "@@" node }' \
		"${srcdir:-.}/src/hantab.map"
}

# Leaves out the version nodes, and the compiler's own helpers, whose names have a dot.
defined() {
	nm --defined-only --extern-only "$@" |
		awk 'NF == 3 && $2 != "A" && $3 !~ /^[^@]*\./ { print $3 }'
}

# Usage: require_none PROBLEM NAMES
require_none() {
	if [ -n "$2" ]; then
		printf '%s\n' "$1:" "$2" >&2
		exit 1
	fi
}

# Usage: require_prefix LIBRARY NAMES
require_prefix() {
	[ -n "$2" ]
	require_none "$1 has globals without the prefix" "$(echo "$2" | sed '/^hantab_/d')"
}

[ -e $shared ] || [ -e $static ]
if [ -e $shared ]; then
	exported=$(defined --dynamic $shared)
	require_prefix $shared "$exported"
	require_none "$shared and src/hantab.map disagree about" \
		"$(printf '%s\n' "$exported" "$(listed)" | sort | uniq -u)"
fi
if [ -e $static ]; then
	require_prefix $static "$(defined $static)"
fi
