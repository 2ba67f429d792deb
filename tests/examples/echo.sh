#!/bin/sh
# The server as it is, then with its races made likely.
tests/examples/echo_clients examples/echo && tests/examples/echo_clients tests/examples/slow_echo
