# shellcheck shell=sh
# Shared by the tests of what must not compile. With -DMISTAKES, each PICK takes its wrong form.

fail() {
	echo "$*" >&2
	exit 1
}

# Usage: require_errors SOURCE COMPILER FLAG...
# Fails unless the compiler reports an error on each line that has a PICK.
require_errors() {
	source=$1 compiler=$2
	shift 2
	# These only make it report every error, and at the line of the call.
	case $compiler in
	clang*) error_flag=-ferror-limit=0 ;;
	*) error_flag=-ftrack-macro-expansion=0 ;;
	esac
	errors=$(LC_ALL=C "$compiler" "$@" -I"${srcdir:-.}/include" -fsyntax-only -DMISTAKES \
		"$error_flag" "$source" 2>&1) && fail "$compiler: wrong uses compile"
	picks=$(grep -n '^	.*PICK(' "$source" | cut -d: -f1)
	for line in $picks; do
		echo "$errors" | grep -F "${source##*/}:$line:" | grep -q ":$line:[0-9]*: error" ||
			fail "$compiler: no error for line $line"
	done
}
