#!/bin/sh
command -v python3 >/dev/null || exit 77
exec python3 "${srcdir:-.}/tests/hosts/python_workers.py" .libs/libhantab.so
