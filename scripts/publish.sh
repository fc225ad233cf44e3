#!/usr/bin/env bash
# Makes reports/published again: the suite with its sweeps and rebuild costs, the peers, and the held-out programs.
# It needs a quiet machine, and g++, clang++, a JDK, Go and .NET.
set -euo pipefail
cd "$(dirname "$0")/.."
monobox=target/release/monobox
out=reports/published
native=g++,g++-O3,clang++,rustc
narrow=g++-O3-128,clang++-128,rustc-128

cargo bench
"$monobox" bench --rebuild --out target/rebuild
"$monobox" calibrate --group abstraction,algorithms,applications,containers,mixed,numerics -s $native --rounds 2 \
    --timeout 300 --out target/peer-run
"$monobox" bench signal_filter particles column_scan dense_product matrix_product k_means \
    -s mono,$native,$narrow --rounds 5 --few-compiles --out target/vector-run
"$monobox" calibrate --group holdout -s $native --rounds 2 --out target/holdout-run

rm -rf "$out"
"$monobox" report target/monobox target/rebuild target/peer-run target/vector-run --format md,json --out "$out"
"$monobox" report target/holdout-run --format md,json --out "$out/holdout"
