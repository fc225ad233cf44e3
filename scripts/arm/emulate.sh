#!/usr/bin/env bash
# Runs a command as if this were an Arm machine: Arm programs start through qemu-aarch64, and `cc` links for Arm.
#
#   scripts/arm/emulate.sh COMMAND [ARGUMENT]...
#
# On its PATH, `monobox` is scripts/arm/monobox.sh.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
folder=$here/../../target/arm/machine
if [[ ! $folder/bin -nt $here/exec.c ]]; then
    rm -rf "$folder"
    for processor in x86_64 aarch64; do
        mkdir -p "$folder/$processor"
        $processor-linux-gnu-gcc -O2 -Wall -shared -fPIC -DEMULATOR="\"$(command -v qemu-aarch64)\"" "$here/exec.c" \
            -o "$folder/$processor/libexec.so"
    done
    mkdir "$folder/bin"
    ln -s "$(command -v aarch64-linux-gnu-gcc)" "$folder/bin/cc"
    ln -s "$here/monobox.sh" "$folder/bin/monobox"
fi

# Each dynamic linker passes over the library of the other processor.
export LD_PRELOAD=libexec.so LD_LIBRARY_PATH=$folder/x86_64:$folder/aarch64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export PATH=$folder/bin:$PATH QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
# This shell has not loaded the library, so another program starts the command.
exec env "$@"
