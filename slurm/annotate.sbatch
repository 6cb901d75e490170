#!/bin/bash
# Labels a corpus. The arguments are those of `retag annotate`; docs/cluster.md has the variables.
#
#   sbatch --ntasks=64 slurm/annotate.sbatch --model model.h5 calls/ -o labels.h5
#
#SBATCH --job-name=retag-annotate
#SBATCH --ntasks=8
#SBATCH --time=04:00:00
#SBATCH --output=%x-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
set -u
words=(annotate "$@")

# The rest is the same in train, annotate and nightly.sbatch, so that each can be copied on its own.
if [ "${RETAG_LAUNCHER:-srun}" = mpirun ]; then
    mpirun "${RETAG:-retag}" "${words[@]}" &
else
    # Killing the other ranks as soon as one exits with 3, say, would turn that code into 137.
    srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit=0 --wait=30 "${RETAG:-retag}" "${words[@]}" &
fi
launcher=$!

# Both launchers pass USR1 on to the ranks, whereas TERM makes them kill the ranks.
signalled=no
trap 'signalled=yes; kill -USR1 "$launcher" 2>/dev/null' USR1 TERM
while kill -0 "$launcher" 2>/dev/null; do wait "$launcher"; done
wait "$launcher"
status=$?
[ "$signalled" = yes ] && [ "$status" -gt 128 ] && status=75
# After a hang srun has to kill the ranks that are stuck, and reports that instead.
[ "$status" = 137 ] && status=75

# A job that is no longer RUNNING was cancelled, or Slurm is requeueing it already.
if [ "$status" = 75 ] && [ "$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T)" = RUNNING ]; then
    if [ "${SLURM_RESTART_COUNT:-0}" -lt "${RETAG_REQUEUES:-10}" ]; then
        scontrol requeue "$SLURM_JOB_ID"
    else
        echo "Not requeued, since RETAG_REQUEUES is used up. Submit the same command to continue." >&2
    fi
fi
exit "$status"
