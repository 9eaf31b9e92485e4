#!/bin/sh
# Stands in for a pass of GCC, which looks in COMPILER_PATH however it was started. It adds debug information.
# shellcheck disable=SC2086 # there may be several flags
exec "$(COMPILER_PATH=${COMPILER_PATH#*:} "$COLLECT_GCC" -print-prog-name="${0##*/}")" "$@" $CC_DEBUG_FLAGS
