#!/bin/bash
# One run as a Slurm job array: each task takes a shard, and a last job merges them.
# From the evaluation folder, on a file system that the nodes share:
#
#     sbatch --array=1-8 slurm-array.sh NAME [options of `evalsuite run`]
#
# The result is reports/NAME. If tasks were cut short, submit the same line again: every shard goes on where it stopped.
#
#SBATCH --job-name=evalsuite
#SBATCH --array=1-4
#SBATCH --cpus-per-task=2
#SBATCH --time=08:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

set -euo pipefail

name=${1:?give the run a name}
shift
evalsuite=${EVALSUITE:-evalsuite}
count=$SLURM_ARRAY_TASK_COUNT
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))

if [[ $shard == 1 ]]; then
    # The merge starts only if every shard finished its share. A requeued task replaces the merge that it left waiting.
    merge=evalsuite-merge-$SLURM_ARRAY_JOB_ID
    scancel --name="$merge"
    sbatch --job-name="$merge" --time=00:15:00 \
        --dependency="afterok:$SLURM_ARRAY_JOB_ID" --kill-on-invalid-dep=yes \
        /dev/stdin "$evalsuite" "reports/$name" <<'MERGE'
#!/bin/sh
exec "$1" merge "$2".shards/* --out "$2"
MERGE
fi

# With `exec`, Slurm's SIGTERM at the time limit reaches evalsuite, which writes its summary before it ends.
exec "$evalsuite" run --shard "$shard/$count" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --resume --out "reports/$name.shards/$shard" "$@"
