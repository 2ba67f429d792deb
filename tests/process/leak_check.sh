# shellcheck shell=sh
# Shared by the tests that run tidy.c under a leak checker.

# What the checker is told to exit with when it has a report.
reported=99

skip() {
	echo "skipped: $1"
	exit 77
}

# Usage: check_leaks TEXT-OF-A-LEAK-REPORT COMMAND...
check_leaks() {
	report=$1
	shift
	"$@" || exit 1
	for leak in forget-table forget-value; do
		output=$("$@" "$leak" 2>&1)
		case $?:$output in
		"$reported":*"$report"*) echo "$leak: reported" ;;
		*)
			printf '%s: not reported\n%s\n' "$leak" "$output"
			exit 1
			;;
		esac
	done
}
