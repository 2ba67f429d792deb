#!/bin/sh
# The example checks its own books; a short run is enough to exercise them.
exec examples/workers 0.3
