#!/usr/bin/env bash
# Times `shape` and `witness` against C++ that spells out the same mechanisms, on a sort, a map and a matrix product.
# A ratio is the geometric mean over rounds in which the two run in turn. MONOBOX names the binary to use.
set -euo pipefail
cd "$(dirname "$0")"
rounds=${ROUNDS:-10}
if [[ -z ${MONOBOX:-} ]]; then
    cargo build --quiet --release --bin monobox
    MONOBOX=../../target/release/monobox
fi
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
g++ -std=c++20 -O2 -march=x86-64-v3 -ffp-contract=off -fwrapv -fno-strict-aliasing -Wall -Wextra -Werror \
    kernels.cpp -o "$scratch/kernels"

printf '%-8s %-7s %10s %10s %6s\n' strategy kernel 'monobox ms' 'C++ ms' ratio
for strategy in shape witness; do
    for kernel in sort map matrix; do
        n=$(sed -n 's/^#\[bench(n = \([0-9]*\))\]/\1/p' "$kernel.gen")
        "$MONOBOX" build "$kernel.gen" -s "$strategy" -o "$scratch/gen"
        for ((round = 0; round < rounds; round++)); do
            { "$scratch/gen" "$n" 20 && "$scratch/kernels" "$strategy" "$kernel" "$n" 20; } | paste -s
        done | awk -v strategy="$strategy" -v kernel="$kernel" '
            $1 "" != $3 "" { print "the checksums of " kernel " differ" > "/dev/stderr"; wrong = 1; exit 1 }
            { ours += log($2); theirs += log($4) }
            END {
                if (wrong) exit 1
                printf "%-8s %-7s %10.2f %10.2f %6.2f\n", strategy, kernel,
                    exp(ours / NR) / 1e6, exp(theirs / NR) / 1e6, exp((ours - theirs) / NR)
            }'
    done
done
