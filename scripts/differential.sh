#!/usr/bin/env bash
# Compares every strategy with the interpreter on random programs; see docs/testing.md.
#
#   scripts/differential.sh [FIRST_SEED] [COUNT] [--only TEXT] [--keep-going] [--show]
#
# It builds and tests the release executable, or tests the one that MONOBOX names.
# It uses all cores, or RAYON_NUM_THREADS of them.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
release=(--manifest-path "$root/Cargo.toml" --release --locked)
if [[ -z ${MONOBOX:-} ]]; then
    cargo build "${release[@]}" --package monobox
    MONOBOX=${CARGO_TARGET_DIR:-$root/target}/release/monobox
fi
exec cargo run "${release[@]}" --package monobox-differential --example differential -- --monobox "$MONOBOX" "$@"
