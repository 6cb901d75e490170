#!/bin/bash
# Runs a job file now, and again every night. The arguments are those of `retag run`. See docs/nightly.md.
#
#   sbatch --ntasks=64 slurm/nightly.sbatch jobs/nightly.ini MODEL=model.h5 RULES=calls.rules INPUT=calls OUT=results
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

# Adds --OPTION=VALUE to the options, unless Slurm says that there is no value.
carry() {
    [[ $2 = "" || $2 = "(null)" || $2 = N/A ]] || options+=("--$1=$2")
}

# Slurm does not pass a job's options on to one that it submits, so they are read back. squeue gives values
# whole, and patterns such as %j as they were written; scontrol has the rest.
schedule_next() {
    local options=(--begin="${RETAG_BEGIN:-02:00}" --dependency="afterany:$SLURM_JOB_ID") pair shown
    for pair in job-name=Name time=TimeLimit partition=Partition account=Account qos=QOS nodes=NumNodes \
        constraint=Feature reservation=Reservation licenses=Licenses output=StdOut error=StdErr comment=Comment \
        nice=Nice; do
        carry "${pair%=*}" "$(squeue --noheader --jobs="$SLURM_JOB_ID" --Format="${pair#*=}:")"
    done
    shown=$(scontrol show job "$SLURM_JOB_ID")
    for pair in mail-user=MailUser mail-type=MailType nodelist=ReqNodeList exclude=ExcNodeList; do
        [[ $shown =~ [[:space:]]${pair#*=}=([^[:space:]]*) ]] && carry "${pair%=*}" "${BASH_REMATCH[1]}"
    done
    [[ $shown = *" OverSubscribe=NO "* ]] && options+=(--exclusive)
    carry ntasks "$SLURM_NTASKS"
    carry ntasks-per-node "${SLURM_NTASKS_PER_NODE:-}"
    carry cpus-per-task "${SLURM_CPUS_PER_TASK:-}"
    carry mem-per-cpu "${SLURM_MEM_PER_CPU:-}"
    carry mem "${SLURM_MEM_PER_NODE:-}"
    # This job's own variables would describe the wrong allocation tomorrow.
    for name in "${!SLURM_@}"; do
        [[ $name = SLURM_CONF || $name = SLURM_MPI_TYPE ]] || unset "$name"
    done
    sbatch "${options[@]}" "$0" "$@"
}

# The next night comes first, so that no crash ends the chain. A requeued job has one waiting already.
if [ "${RETAG_BEGIN:-}" != never ] &&
    ! squeue --noheader --me --name="$SLURM_JOB_NAME" --format=%E | grep -qw "afterany:$SLURM_JOB_ID"; then
    (schedule_next "$@") || echo "The next night could not be scheduled. Submit this job again." >&2
fi

# If the ranks never start, the summary must not go on saying that last night was fine.
env -u SLURM_STEP_NUM_TASKS -u PMI_SIZE "${RETAG:-retag}" run --announce "$@"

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
