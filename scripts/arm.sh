#!/usr/bin/env bash
# Builds monobox for 64-bit Arm on an x86-64 machine, and tests it under qemu-user; see docs/testing.md.
#
#   scripts/arm.sh                          The conformance programs, a build by units and the sampler
#   scripts/arm.sh all [FILTER]             The same, with each program under every strategy in every way
#   scripts/arm.sh random [SEED] [COUNT]    Random programs, with the options of scripts/differential.sh
#   scripts/arm.sh cargo test ...           Any command of Cargo's, for Arm
#
# It needs Debian's qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
RUSTC=$(scripts/arm/toolchain.sh)
export RUSTC

profile=emulated
cases=()
case ${1:-} in
all) profile=emulated-long cases=(--include-ignored --skip suite:: "${@:2}") ;;
cargo) profile=emulated-long ;;
esac

cargo_for_arm() {
    cargo "$1" --config scripts/arm/config.toml --profile $profile --target-dir target/arm "${@:2}"
}

if [[ ${1:-} == cargo ]]; then
    cargo_for_arm "${@:2}"
    exit
fi

cargo_for_arm build --bin monobox
# With a test, its libraries have the features that `cargo test` built them with.
cargo build --bin monobox --test conformance
export MONOBOX_ARM=$root/target/arm/aarch64-unknown-linux-gnu/$profile/monobox
export MONOBOX_CROSS=${MONOBOX_CROSS:-${CARGO_TARGET_DIR:-$root/target}/debug/monobox}
export MONOBOX_EMULATED=$root/scripts/arm/monobox.sh
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER=$root/scripts/arm/emulate.sh

if [[ ${1:-} == random ]]; then
    cargo run --example differential -- --monobox "$MONOBOX_EMULATED" --emulated "${@:2}"
    exit
fi

cargo test --test conformance -- "${cases[@]}"

# What follows has pages of 64 KiB and 39 bits of address space, and does all its work on Arm.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
on_arm() {
    QEMU_PAGESIZE=65536 QEMU_RESERVED_VA=$((1 << 39)) scripts/arm/emulate.sh "$@"
}
garbage=workloads/conformance/garbage
on_arm "$MONOBOX_ARM" build $garbage.gen --incremental "$scratch/objects" -o "$scratch/program"
on_arm "$scratch/program" | diff - $garbage.out

sample=(bench identity -n 1000 -s 'mono,erased,reified' --quick)
on_arm "$MONOBOX_ARM" "${sample[@]}" --out "$scratch/arm"
"$MONOBOX_CROSS" "${sample[@]}" --out "$scratch/here" >/dev/null
grep --quiet '"architecture": *"aarch64"' "$scratch/arm/results.json"
"$MONOBOX_CROSS" compare "$scratch/here" "$scratch/arm"
