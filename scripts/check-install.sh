#!/usr/bin/env bash
# Checks the two ways of installing the last commit: from git, and from the packaged crates.
# Each `monobox` must run the suite and build an executable from another folder, with its sources gone.
set -euo pipefail
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
git clone --quiet "$repository" checkout
export CARGO_TARGET_DIR=$scratch/target

cargo install --quiet --locked --git "file://$scratch/checkout" --root from-git

(cd checkout && cargo package --quiet --workspace --no-verify --locked)
mkdir crates
for crate in target/package/*.crate; do tar -xzf "$crate" -C crates; done
# The packages name each other by version alone, so each is put in its published place.
patches=()
for folder in crates/monobox-[a-z]*; do
    name=$(basename "${folder%-*}")
    patches+=(--config "patch.crates-io.$name.path='$scratch/$folder'")
done
cargo install --quiet "${patches[@]}" --path crates/monobox-[0-9]* --root from-crates

rm -rf checkout crates target
for way in from-git from-crates; do
    mkdir "$way/work"
    (
        cd "$way/work"
        ../bin/monobox bench --quick >/dev/null
        test -s monobox-results/index.html
        ../bin/monobox new mine >/dev/null
        for strategy in mono erased reified; do
            ../bin/monobox build mine.gen -s "$strategy" -o mine
            test "$(./mine)" = "$(../bin/monobox run mine.gen -s interp)"
        done
    )
    echo "$way: ok"
done
