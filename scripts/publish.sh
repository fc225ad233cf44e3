#!/usr/bin/env bash
# Makes reports/published again: the whole suite with its sweeps and rebuild costs. It needs a quiet machine.
set -euo pipefail
cd "$(dirname "$0")/.."
monobox=target/release/monobox
out=reports/published

cargo bench
"$monobox" bench --rebuild --out target/rebuild

rm -rf "$out"
"$monobox" report target/monobox target/rebuild --format md,json --out "$out"
