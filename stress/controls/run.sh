#!/bin/sh
# Checks that ThreadSanitizer reports each mistake in controls.c, and not its correct twin.
# Usage: run.sh CONTROLS [CONTROLS_WITH_RELAXED_RELEASE]
set -eu

controls=$1
relaxed=${2-}
reported=66
# The caller's own options could suppress a report or send it elsewhere.
export TSAN_OPTIONS="exitcode=$reported"

run() {
	status=0
	output=$(timeout 120 "$1" "$2" 2>&1) || status=$?
}

fail() {
	printf '%s\nFAIL: %s (exit status %s)\n' "$output" "$1" "$status" >&2
	exit 1
}

# expect_clean PROGRAM CONTROL
expect_clean() {
	run "$1" "$2"
	[ "$status" -eq 0 ] || fail "$2 should be clean"
	echo "PASS: $2 is clean in ${1##*/}"
}

# expect_race PROGRAM CONTROL FUNCTION: one report must name both read_value and FUNCTION.
expect_race() {
	run "$1" "$2"
	[ "$status" -eq "$reported" ] || fail "$2 should be reported"
	printf '%s\n' "$output" | awk -v other="$3" '
		/WARNING: ThreadSanitizer/ { race = /data race/; reads = 0; writes = 0 }
		$2 == "read_value" { reads = 1 }
		$2 == other { writes = 1 }
		race && reads && writes { found = 1 }
		END { exit !found }' ||
		fail "no report names read_value and $3; for names, install the Debian package llvm"
	echo "PASS: $2 is reported by ${1##*/}: read_value races with $3"
}

expect_clean "$controls" use-in-section
expect_race "$controls" use-after-section free_value
expect_clean "$controls" free-after-grace-period
expect_race "$controls" free-before-grace-period free_value
expect_clean "$controls" publish
[ -z "$relaxed" ] || expect_race "$relaxed" publish write_value
