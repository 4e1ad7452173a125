#!/bin/sh
# One run with a worker for each Slurm task, from a folder that all the nodes share:
#   sbatch --ntasks=8 deploy/slurm.sh SCENARIO [options of `motewatch run`]
#SBATCH --job-name=motewatch
# A run cannot be resumed, and a second start would find the first one's results in its way.
#SBATCH --no-requeue
set -eu

program=${MOTEWATCH:-motewatch}
port=${MOTEWATCH_PORT:-$((20000 + SLURM_JOB_ID % 10000))}
host=${MOTEWATCH_HOST:-$(hostname)}
interface=${MOTEWATCH_BIND:-0.0.0.0}
# Without --ntasks Slurm does not set the first, and gives each node one task.
workers=${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}

credentials=motewatch-$SLURM_JOB_ID.pem
"$program" credentials "$credentials" >/dev/null
trap 'rm -f "$credentials"' EXIT
# When the job is cancelled, the coordinator is told too: let it write its results.
trap : TERM

# A node's own name may mean loopback there, hence --bind.
srun --ntasks="$workers" "$program" worker "$host:$port" --credentials "$credentials" --bind "$interface:0" &
"$program" run "$@" --workers "$workers" --accept "$interface:$port" --credentials "$credentials"
wait $!
