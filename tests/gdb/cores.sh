#!/bin/sh
# gdb finds the installed script by itself, and on a core it gives the library's own answers.
# shellcheck disable=SC2016 # $hantab_get is gdb's
set -eu

skip() {
	echo "skipped: $*"
	exit 77
}

fail() {
	echo "FAIL: $*"
	exit 1
}

gdb -nx -batch -ex 'python import sys; assert sys.version_info >= (3, 7)' >/dev/null 2>&1 ||
	skip "install the Debian package gdb"
programs=$PWD/tests/gdb
if grep -q '__[almt]san_init' "$programs/tables"; then
	skip "the core of a sanitizer build is too large"
fi
gdb -nx -batch -ex 'ptype struct directory' .libs/libhantab.so >/dev/null 2>&1 ||
	skip "the library has no debug information: build with -g"

work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
mkdir "$work/lib"
library=$work/lib/$(basename "$(realpath .libs/libhantab.so)")
cp .libs/libhantab.so "$library"
MAKEFLAGS='' "${MAKE:-make}" -s install-gdb-auto-load DESTDIR= libdir="$work/lib" \
	gdbautoloaddir="$work/auto-load"
cd "$work"
unset DEBUGINFOD_URLS

# Usage: take_core PROGRAM
take_core() {
	program=$programs/$1
	rm -f core
	# Each of malloc's arenas would add 64 MiB to the core.
	gdb -nx -batch -ex "set exec-wrapper env MALLOC_ARENA_MAX=1 LD_PRELOAD=$library" \
		-ex run -ex 'generate-core-file core' "$program" >run.log 2>&1 || true
	if grep -q 'Could not trace\|ptrace: Operation not permitted' run.log; then
		skip "gdb may not trace programs here"
	fi
	if ! grep -q SIGTRAP run.log || [ ! -s core ]; then
		fail "no core of $1: $(cat run.log)"
	fi
}

# Usage: examine GDB-OPTION...
examine() {
	gdb -nx -batch -iex "set auto-load scripts-directory $work/auto-load" \
		-iex "set auto-load safe-path $work/auto-load" \
		-ex 'echo ====\n' "$@" "$program" core 2>&1 | sed '1,/^====$/d'
}

answers_match() {
	[ -s "$1.expected" ] || fail "there are no $1 answers to compare"
	examine -x "$1.gdb" | diff "$1.expected" - ||
		fail "the $1 answers differ"
}

# Usage: says COMMAND ANSWER [COMMAND ANSWER]...
says() {
	: >said.expected
	for _ in $(seq $(($# / 2))); do
		echo "$2" >>said.expected
		set -- "$@" -ex "$1"
		shift 2
	done
	examine "$@" | diff said.expected - || fail "gdb said something else"
}

if [ -x "$programs/classes" ]; then
	take_core classes
	answers_match classes
	says 'hantab readers' 'no grace period is waiting for a reader'
fi

take_core tables
answers_match public
answers_match private

# A core has neither the threads' names nor the time. The library waited for 100 ms or more.
sed 's/ ".*//' readers.expected >threads
examine -ex 'hantab readers' |
	sed "s/: waited for at least [1-9][0-9][0-9][0-9]* ms (gdb's thread [0-9]*)$//" |
	diff threads - || fail "the readers differ"

says 'printf "%d\n", *(int *)$hantab_get(typed_table, typed_handle)' 42 \
	'hantab nonsense' 'usage: hantab explain TABLE HANDLE | entries TABLE | readers' \
	'hantab explain typed_table' 'usage: hantab explain TABLE HANDLE' \
	'hantab entries' 'usage: hantab entries TABLE' \
	'hantab readers 1' 'usage: hantab readers' \
	'output $hantab_get(1)' 'usage: $hantab_get(TABLE, HANDLE)' \
	'hantab entries 0' 'the table is null' \
	'hantab entries 8' 'cannot read the memory at 0x8' \
	'hantab entries 1.5' 'expected a table or its address, not a value of type double' \
	'hantab explain typed_table 1.5' 'expected a handle, not a value of type double' \
	'hantab entries nothing' 'No symbol "nothing" in current context.'
examine -ex 'hantab entries &main' | grep -q '^there is no table at 0x' ||
	fail "code was taken for a table"

strip "$library"
answers_match public
refusal="this table cannot be read without libhantab's debug information: it has HANTAB_DEBUG or"
refusal="$refusal HANTAB_DESTROY_AT_ONCE, runs under ThreadSanitizer, or is unused"
set -- 'hantab readers' "hantab readers needs libhantab's debug information" \
	'hantab explain typed_table 1' "hantab explain needs libhantab's debug information"
while read -r table; do
	set -- "$@" "hantab entries $table" "$refusal" "output \$hantab_get($table, 1)" "$refusal"
done <hidden
says "$@"
