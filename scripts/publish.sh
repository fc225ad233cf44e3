#!/usr/bin/env bash
# Makes reports/published again: the whole suite with its sweeps and rebuild costs, and then the run against real
# toolchains. It takes about half an hour, and needs a quiet machine with g++, clang++ and a JDK.
set -euo pipefail
cd "$(dirname "$0")/.."
monobox=target/release/monobox
out=reports/published

cargo bench
"$monobox" bench --rebuild --out target/rebuild
"$monobox" bench -s mono,erased,g++,g++-O0,clang++,rustc,java --out target/peers

rm -rf "$out"
"$monobox" report target/monobox target/rebuild --format md,json --out "$out"
"$monobox" report target/peers --format md,json --out "$out/peers"
