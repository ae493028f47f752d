#!/bin/bash
# A Slurm job array in which task N does line N of a work file, in the folder task-N:
#
#   sbatch --array=1-20 --gpus=1 llcl.slurm [WORK_FILE [LLCL_OPTION...]]
#
# A task that is pre-empted, or comes near its time limit, saves and is requeued, and then resumes.
# Leave the work file as it is until the array is done. `cat task-*/results.txt` gives the results.
#SBATCH --job-name=llcl
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
set -euo pipefail

dir=task-$SLURM_ARRAY_TASK_ID
if [[ ! -e $dir/worktodo.txt ]]; then
    mkdir -p "$dir"
    sed -n "${SLURM_ARRAY_TASK_ID}p" "${1:-worktodo.txt}" >"$dir/worktodo.new"
    mv "$dir/worktodo.new" "$dir/worktodo.txt"
fi

llcl run --once --dir "$dir" "${@:2}" &
daemon=$! is_late=false
# Slurm requeues a pre-empted task by itself, but not one that runs out of time.
trap 'kill -TERM $daemon' TERM
trap 'is_late=true; kill -TERM $daemon' USR1
# A signal ends the first wait early.
wait $daemon || wait $daemon
if $is_late; then scontrol requeue "$SLURM_JOB_ID"; fi
