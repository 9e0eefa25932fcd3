#!/bin/bash
#SBATCH --nodes=4 --ntasks-per-node=4 --gpus-per-node=4 --exclusive
#SBATCH --time=24:00:00 --signal=B:TERM@60

# A worker inside a Slurm allocation, with srun as its launcher. This set-up has not been run.
#
# A job with "runtime": {"ranks": 16} fills the allocation. Run one such job at a time, since the worker does not know
# which GPUs of other hosts are busy. A rank that sees one GPU takes it, and ranks that see several take them in turn.
# The signal a minute before the time limit lets the job save and go back to the queue.
# Slurm lists each attempt as a cancelled job step, because the worker ends the ranks once rank 0 has reported.

export DATABASE_URL=$(cat ~/.nodewise-database) NODEWISE_DATA_DIR=/shared/nodewise/data
# Use --mpi=pmix for Open MPI. The launcher must belong to the MPI whose mpicxx compiled the addon.
export NODEWISE_MPI_LAUNCHER="srun --mpi=pmi2 --cpu-bind=none --kill-on-bad-exit --input=0 --unbuffered"
# On InfiniBand, UCX_MEM_EVENTS=yes gives UCX its registration cache back. Its memory hooks can crash a rank at its start.
exec node /shared/nodewise/app/dist/cli/main.js worker
