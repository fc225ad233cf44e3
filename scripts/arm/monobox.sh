#!/bin/sh
# Stands for monobox on Arm. What only writes files is left to the cross compiler, which is far faster than the emulator.
case $1 in
build | compile) exec "$MONOBOX_CROSS" "$@" --target aarch64 ;;
link | translate) exec "$MONOBOX_CROSS" "$@" ;;
*) exec "$MONOBOX_ARM" "$@" ;;
esac
