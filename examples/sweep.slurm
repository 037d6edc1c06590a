#!/usr/bin/env bash
# A sweep on a Slurm cluster, with a rank for each GPU:
#   sbatch examples/sweep.slurm SPEC DIR                  one job, which hands out cells as ranks come free
#   sbatch --array=0-7 examples/sweep.slurm SPEC DIR      eight jobs, a shard each; then: mixula report DIR
# Submit it again to go on after the time limit.
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --gpus-per-node=4
#SBATCH --time=4:00:00
set -euo pipefail

shard=()
if [[ -v SLURM_ARRAY_TASK_ID ]]; then
  shard=(--shard "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))/$SLURM_ARRAY_TASK_COUNT")
fi
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" mixula sweep "${1:?give a spec}" --out "${2:?give a folder}" "${shard[@]}"
