#!/usr/bin/env bash
# Sweeps a range of seeds as a Slurm job array, waits for it, and merges the shards.
# Usage: recipes/slurm.sh SCENARIO A..B SHARDS DIR [SBATCH OPTION]...
# Every node needs `liveops` on its PATH, and must see SCENARIO and DIR.
set -euo pipefail

if [[ ${SLURM_ARRAY_TASK_ID:-} ]]; then
    status=0
    liveops sweep "$1" --seeds "$2" --shard "$SLURM_ARRAY_TASK_ID/$3" \
        --jobs "${SLURM_CPUS_PER_TASK:-1}" --out "$4/shard-$SLURM_ARRAY_TASK_ID" || status=$?
    # A shard that found a bug has done its job; the merge gives the verdict.
    exit $((status == 1 ? 0 : status))
fi

scenario=$1 seeds=$2 shards=$3 out=$4
mkdir -p "$out"
sbatch --wait --array="0-$((shards - 1))" --job-name=liveops-sweep --output="$out/shard-%a.log" \
    "${@:5}" "$0" "$scenario" "$seeds" "$shards" "$out"
liveops merge "$out"/shard-*/ --out "$out"
