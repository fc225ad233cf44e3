#!/usr/bin/env bash
# Times each command on a kernel, on an application, and on ten applications in one program; see docs/performance.md.
#
#   scripts/time-commands.sh [PATTERN]    only the commands that hold this text
#
# It runs the `monobox` that MONOBOX names, or else the one on the PATH, and prints seconds of wall time.
set -euo pipefail

monobox=$(realpath "$(command -v "${MONOBOX:-monobox}")")
programs=$(realpath "$(dirname "$0")/../workloads/suite/programs")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Copies an application into ten/, with a prefix on the name of each unit, and adds a function that runs it.
copy_application() {
    local application=$1 prefix=$2 root=ten/$2_$1.gen units file n setup
    units=$(basename -s .gen "$programs/$application"/*.gen | paste -sd '|')
    for file in "$programs/$application"/*.gen; do
        sed -E "s/^use ($units);/use ${prefix}_\1;/" "$file" >"ten/${prefix}_$(basename "$file")"
    done
    read -r n setup < <(sed -nE 's/^#\[bench\(n = ([0-9]+), setup = (\w+).*/\1 \2/p' "$root")
    echo "fn run_$prefix(percent: i64) -> i64 { bench($setup($n * percent / 100)) }" >>"$root"
}

mkdir ten
imports='' sum=0
for copy in {business,compiler,database,service,simulation}{1,2}; do
    copy_application "${copy%?}" "$copy"
    imports+="use ${copy}_${copy%?}; " sum+=" + run_$copy(n)"
done
echo "$imports #[bench(n = 10)] fn bench(n: i64) -> i64 { $sum }" >ten/ten.gen

# `@` stands for the program.
commands=(
    'check @' 'run @' 'run @ -s erased' 'run @ -s reified' 'run @ -s guided' 'build @ -o program'
    'build @ --incremental objects -o program' 'emit @ --stage asm' 'emit @ --stage asm --target aarch64' 'census @'
    'translate @ --to cpp -o translation' 'translate @ --to go -o translation' 'translate @ --to csharp --expand -o translation'
    'profile @ -s witness' 'profile @ -s mono,witness' 'explain @ --quick' 'bench @ --quick'
    'report monobox-results/results.json' 'compare monobox-results/results.json monobox-results/results.json'
)
for program in sorting database ten/ten.gen; do
    rm -rf objects monobox-results
    for command in "${commands[@]}"; do
        [[ $command == *"${1:-}"* ]] || continue
        read -ra arguments <<<"${command/@/$program}"
        /usr/bin/time -qf %e -o elapsed "$monobox" "${arguments[@]}" >/dev/null 2>errors || echo "exit $?" >elapsed
        printf '%8s  %s\n' "$(<elapsed)" "${arguments[*]}"
    done
done
