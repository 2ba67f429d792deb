#!/bin/sh
exec tests/examples/echo_clients examples/echo
