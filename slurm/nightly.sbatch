#!/bin/bash
# Runs a job file now, and again every night. The arguments are those of `retag run`. See docs/nightly.md.
#
#   sbatch --ntasks=64 slurm/nightly.sbatch jobs/nightly.ini MODEL=model.h5 RULES=calls.rules \
#       GOLD=gold.csv INPUT=calls OUT=results
#
#SBATCH --job-name=retag-nightly
#SBATCH --ntasks=8
#SBATCH --time=04:00:00
#SBATCH --output=%x-%j.log
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
set -u
words=(run "$@")

# Slurm does not pass a job's options on to one that it submits.
schedule_next() {
    local options=(--begin="${RETAG_BEGIN:-02:00}" --job-name="$SLURM_JOB_NAME" --comment="after-$SLURM_JOB_ID"
        --dependency="afterany:$SLURM_JOB_ID" --ntasks="$SLURM_NTASKS" --partition="$SLURM_JOB_PARTITION"
        --time="$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%l)"
        ${SLURM_JOB_ACCOUNT:+"--account=$SLURM_JOB_ACCOUNT"} ${SLURM_JOB_QOS:+"--qos=$SLURM_JOB_QOS"}
        ${SLURM_MEM_PER_CPU:+"--mem-per-cpu=$SLURM_MEM_PER_CPU"} ${SLURM_MEM_PER_NODE:+"--mem=$SLURM_MEM_PER_NODE"})
    # This job's own variables would describe the wrong allocation tomorrow.
    for name in "${!SLURM_@}"; do
        [[ $name = SLURM_CONF || $name = SLURM_MPI_TYPE ]] || unset "$name"
    done
    sbatch "${options[@]}" "$0" "$@"
}

# The next night comes first, so that no crash ends the chain. A requeued job has one waiting already.
if [ "${RETAG_BEGIN:-}" != never ] && ! squeue --noheader --me --format=%k | grep -qx "after-$SLURM_JOB_ID"; then
    (schedule_next "$@") || echo "The next night could not be scheduled. Submit this job again." >&2
fi

# The rest is the same in train, annotate and nightly.sbatch, so that each can be copied on its own.
if [ "${RETAG_LAUNCHER:-srun}" = mpirun ]; then
    mpirun "${RETAG:-retag}" "${words[@]}" &
else
    srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit=1 "${RETAG:-retag}" "${words[@]}" &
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
