#!/bin/sh
# HANTAB_DEBUG=1 prints addresses, so a setuid program must ignore it.
set -eu

program=tests/process/double-remove
copy=$program-setuid

skip() {
	echo "skipped: $1"
	exit 77
}

[ "$(id -u)" = 0 ] || skip "only root can give a program to another user"
trap 'rm -f "$copy"' EXIT
cp "$program" "$copy"
HANTAB_DEBUG=1 "$copy" 2>&1 | grep 'double remove'

chown nobody "$copy" || skip "cannot give a program to the user nobody"
chmod 4500 "$copy"
output=$(HANTAB_DEBUG=1 "$copy" 2>&1) || {
	status=$?
	[ $status != 127 ] || skip "the user nobody cannot load the libraries: $output"
	exit $status
}
echo "$output"
case $output in
*ordinary) skip "setuid has no effect here" ;;
esac
[ "$output" = secure ]
