#!/bin/bash
# Shares the cells of a job file's sweeps among the tasks of an array. The arguments are those of
# `retag run`, and RETAG names the program.
#
#   sbatch --array=1-30 slurm/sweep.sbatch jobs/study-few-shot.ini DATA=data OUT=results
#
# The last task to finish writes the results. Every finished cell is kept, so after a time limit or a
# failed node the same command continues, with any number of tasks.
#
#SBATCH --job-name=retag-sweep
#SBATCH --array=1-4
#SBATCH --ntasks=1
#SBATCH --time=04:00:00
#SBATCH --output=%x-%A-%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
set -u
unset SLURM_STEP_NUM_TASKS # inherited, if this was submitted from a shell within a step
exec "${RETAG:-retag}" run "$@"
