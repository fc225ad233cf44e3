#!/usr/bin/env bash
# Measures the suite on a Slurm cluster: an array job with one task for each shard, and a job that merges them.
#
#   scripts/slurm.sh SHARDS DIR [ARGUMENTS OF `monobox bench`...]
#
# Every node must see DIR and `monobox`, which comes from the PATH unless MONOBOX names it. The report is
# DIR/merged/index.html. sbatch's own variables choose the nodes, as in SBATCH_PARTITION and SBATCH_CONSTRAINT.
set -euo pipefail
if (($# < 2)); then
    echo "usage: $0 SHARDS DIR [ARGUMENTS OF monobox bench...]" >&2
    exit 2
fi
shards=$1
out=$(realpath -m "$2")
shift 2
monobox=$(realpath "$(command -v "${MONOBOX:-monobox}")")
mkdir -p "$out"
touch "$out/submitted"

# A node is held whole, since another job on it would disturb the times. --exclusive gives its cores, and --mem=0 its memory.
array=$(
    sbatch --parsable --job-name=monobox --array="1-$shards" --exclusive --mem=0 \
        --output="$out/shard-%a.log" --open-mode=append /dev/stdin "$monobox" "$out" "$shards" "$@" <<'JOB'
#!/bin/bash
monobox=$1 submitted=$2/submitted out=$2/shard-$SLURM_ARRAY_TASK_ID shard=$SLURM_ARRAY_TASK_ID/$3
shift 3
# A requeued task keeps what it saved. It starts afresh if it saved nothing, or if it is refused, as on another CPU.
for saved in "$out"/runs/*/results.json; do
    if [[ $saved -nt $submitted ]]; then
        "$monobox" bench --shard "$shard" --out "$out" --resume "$@"
        status=$?
        ((status == 2)) || exit "$status"
        break
    fi
done
exec "$monobox" bench --shard "$shard" --out "$out" "$@"
JOB
)

# It runs after a failed shard too: the report then names what is missing.
merge=$(
    sbatch --parsable --job-name=monobox-merge --dependency="afterany:${array%%;*}" --output="$out/merge.log" \
        /dev/stdin "$monobox" "$out" <<'JOB'
#!/bin/bash
exec "$1" report "$2"/shard-*/results.json --out "$2/merged"
JOB
)
echo "Submitted the shards as job $array, and their merge as job $merge. The report will be $out/merged/index.html."
