#!/bin/sh
# A program that destroys its tables leaves LeakSanitizer nothing to report.
# shellcheck source=tests/process/leak_check.sh
. "$(dirname "$0")/leak_check.sh"

program=tests/process/tidy-lsan

[ -x "$program" ] || skip "the compiler cannot link with -fsanitize=leak"
check_leaks "detected memory leaks" env LSAN_OPTIONS="exitcode=$reported" "$program"
