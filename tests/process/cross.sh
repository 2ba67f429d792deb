#!/bin/sh
# Stands in for the tests that a cross build leaves out, so that the summary shows a skip.
echo "skipped: the fork, exit, dlopen and leak tests need a native build"
exit 77
