"""Every script in slurm/, under a real Slurm of three nodes in a network namespace of its own."""
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from faults import Fault, calls, wait_until
from support import DEMO, FAST, ROOT, TINY, environment, export, retag, write

RULES = ["--rules", DEMO / "demo.rules"]
ENDED = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL"}


class Slurm:
    def __init__(self, folder, namespace):
        self.folder, self.namespace = folder, namespace

    def run(self, *arguments, env=None, stdout=subprocess.PIPE, **more):
        settings = {"SLURM_CONF": str(self.folder / "slurm.conf"), "RETAG": FAST, "OMPI_MCA_btl": "self,tcp",
                    "OMPI_MCA_btl_tcp_if_include": "lo", **(env or {})}
        done = subprocess.run(["nsenter", f"--target={self.namespace}", "--net", *map(str, arguments)], check=True, text=True,
                              env=environment(2, **settings), stdout=stdout, timeout=600, **more)
        return (done.stdout or "").strip()

    def submit(self, options, script, *arguments, **more):
        return self.run("sbatch", "--parsable", *options.split(), ROOT / "slurm" / script, *arguments, **more)

    def field(self, job, name):
        return re.findall(rf"\b{name}=(\S*)", self.run("scontrol", "show", "job", job))

    def start_now(self, job):
        self.run("scontrol", "update", f"JobId={job}", "StartTime=now")

    def wait(self, job):
        """The exit status of the job, or the worst of an array's."""
        wait_until(lambda: set(self.field(job, "JobState")) <= ENDED)
        return max(int(code.split(":")[0]) for code in self.field(job, "ExitCode"))

    def waiting(self):
        return self.run("squeue", "--noheader", "--states=PENDING", "--format=%i").split()


@pytest.fixture(scope="module")
def cluster():
    if os.geteuid() != 0 or not shutil.which("slurmctld") or subprocess.run(["unshare", "--net", "true"]).returncode:
        pytest.skip("needs Slurm's daemons, and root for a network namespace")
    script = "ip link set lo up && ip addr add 127.0.0.2/8 dev lo && echo && exec cat"
    with tempfile.TemporaryDirectory(prefix="retag-slurm-", ignore_cleanup_errors=True) as folder, subprocess.Popen(
            ["unshare", "--net", "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout is not None and holder.stdout.readline()
        slurm = Slurm(Path(folder), holder.pid)
        try:
            slurm.run(ROOT / "tests" / "slurm.sh", folder, 3)
            yield slurm
        finally:
            for path in Path(folder).glob("run/*.pid"):
                with contextlib.suppress(OSError):
                    os.kill(int(path.read_text()), signal.SIGTERM)


@pytest.fixture
def slurm(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield cluster
    cluster.run("scancel", "--user=root")
    wait_until(lambda: cluster.run("squeue", "--noheader") == "")


def log_of(job):
    return next(Path().glob(f"retag-*-{job}.log")).read_text()


def holding(fault):
    """Variables that apply the fault to a job's first attempt only."""
    script = write(Path("first-attempt").absolute(), f'#!/bin/sh\n[ -n "$SLURM_RESTART_COUNT" ] && unset LD_PRELOAD\nexec "{FAST}" "$@"\n')
    script.chmod(0o755)
    return {**fault.env, "RETAG": str(script)}


def test_the_scripts_launch_and_requeue_alike():
    tails = {(ROOT / "slurm" / f"{name}.sbatch").read_text().split("# The rest is the same")[1] for name in ("train", "annotate", "nightly")}
    assert len(tails) == 1


@pytest.mark.full
def test_training_on_two_nodes_through_a_requeue(slurm, tmp_path):
    arguments = ["--train", DEMO / "train.csv", *RULES, *TINY, "--set", "epochs=4", "-o"]
    retag("train", *arguments, "alone.h5", fast=True)
    fault = Fault(tmp_path, "clock", 30, "await")
    job = slurm.submit("--nodes=2", "train.sbatch", *arguments, "two nodes.h5", env={**holding(fault), "RETAG_LAUNCHER": "mpirun"})
    wait_until(fault.happened)
    slurm.run("scancel", "--batch", "--signal=USR1", job)
    assert slurm.wait(job) == 0 and slurm.field(job, "NumNodes") == ["2"]
    assert "on 2 ranks" in log_of(job) and "continuing from the checkpoint" in log_of(job)
    assert Path("two nodes.h5").read_bytes() == Path("alone.h5").read_bytes()


def start_annotating(slurm, tmp_path, *more, action="await", **env):
    """Returns a job that is held part of the way through."""
    arguments = [*RULES, *more, write(tmp_path / "calls.txt", calls(100_000)), "-o"]
    retag("annotate", *arguments, "alone.h5", fast=True)
    fault = Fault(tmp_path / "out", "write", 2, action)
    job = slurm.submit("--nodes=3 --ntasks=3", "annotate.sbatch", *arguments, tmp_path / "out" / "labels.h5", env={**holding(fault), **env})
    wait_until(fault.happened)
    return job


@pytest.mark.full
@pytest.mark.parametrize("cause", ["time limit", "pre-emption"])
def test_annotation_through_a_requeue(slurm, tmp_path, cause):
    job = start_annotating(slurm, tmp_path)
    if cause == "time limit":
        slurm.run("scancel", "--batch", "--signal=USR1", job)
    else:
        slurm.run("sbatch", "--partition=high", "--nodes=3", "--exclusive", "--wrap=true")
    assert slurm.wait(job) == 0 and slurm.field(job, "Restarts") == ["1"]
    assert "stopped by a signal" in log_of(job) and "an earlier attempt finished" in log_of(job)
    assert Path("out/labels.h5").read_bytes() == Path("alone.h5").read_bytes()


@pytest.mark.full
def test_a_hang_ends_in_a_requeue(slurm, tmp_path):
    job = start_annotating(slurm, tmp_path, "--stall-timeout", 3, action=signal.SIGSTOP)
    assert slurm.wait(job) == 0 and "no rank has made progress" in log_of(job)
    assert Path("out/labels.h5").read_bytes() == Path("alone.h5").read_bytes()


@pytest.mark.full
def test_requeues_are_bounded_and_a_cancelled_job_stays_so(slurm, tmp_path):
    job = start_annotating(slurm, tmp_path, RETAG_REQUEUES="0")
    slurm.run("scancel", "--batch", "--signal=USR1", job)
    assert slurm.wait(job) == 75 and "Not requeued" in log_of(job)
    shutil.rmtree(tmp_path / "out")
    job = start_annotating(slurm, tmp_path)
    slurm.run("scancel", job)
    slurm.wait(job)
    assert slurm.field(job, "JobState") == ["CANCELLED"] and slurm.field(job, "Restarts") == ["0"]


@pytest.mark.full
def test_a_launcher_without_pmix_gets_the_remedy(slurm):
    job = slurm.submit("--ntasks=2", "annotate.sbatch", *RULES, DEMO / "calls.csv", "-o", "out.h5", env={"SLURM_MPI_TYPE": "none"})
    assert slurm.wait(job) != 0 and "`srun --mpi=pmix`" in log_of(job) and not Path("out.h5").exists()


@pytest.mark.full
def test_a_sweep_as_an_array(slurm, tmp_path):
    ini = write(tmp_path / "sweep.ini", f"[sweep]\ntrain = {DEMO}/train.csv\ntest = {DEMO}/test.csv\nshots = 2 4\nseeds = 1-3\n"
                "set = hidden=8 embedding=8 buckets=64 epochs=2\noutput = ${OUT}\n")
    assert slurm.wait(slurm.submit("--array=1-3", "sweep.sbatch", ini, "OUT=array.h5")) == 0
    assert all("2 left for task" in log.read_text() for log in tmp_path.glob("*.log")) and len(list(tmp_path.glob("*.log"))) == 3
    retag("run", ini, "OUT=alone.h5", fast=True)
    assert Path("array.h5").read_bytes() == Path("alone.h5").read_bytes()


@pytest.mark.full
def test_two_nights_in_a_row_and_a_crash_between(slurm, tmp_path, model):
    write(tmp_path / "calls" / "1.txt", calls(500, 1))
    first = slurm.submit("--nodes=2 --ntasks=3 --time=77", "nightly.sbatch", ROOT / "jobs" / "nightly.ini", f"MODEL={model}",
                         f"RULES={DEMO}/demo.rules", f"GOLD={DEMO}/test.csv", "INPUT=calls", "OUT=the results", "MIN_ACCURACY=30",
                         env={"RETAG_BEGIN": "now+1hour", **holding(fault := Fault("the results", "rename", 4, "await"))})
    wait_until(fault.happened)
    [second] = slurm.waiting()
    slurm.run("scancel", "--batch", "--signal=USR1", first)
    assert slurm.wait(first) == 0 and slurm.waiting() == [second] and slurm.field(second, "TimeLimit") == ["01:17:00"]

    write(tmp_path / "first-attempt", f'#!/bin/sh\n[ -n "$SLURM_STEP_ID" ] && kill -HUP $$\nunset LD_PRELOAD\nexec "{FAST}" "$@"\n')
    slurm.start_now(second)
    assert slurm.wait(second) != 0 and json.loads(Path("the results/summary.json").read_text())["status"] == "running"
    [third] = slurm.waiting()

    write(tmp_path / "first-attempt", f'#!/bin/sh\nunset LD_PRELOAD\nexec "{FAST}" "$@"\n')
    write(tmp_path / "calls" / "2.txt", calls(20, 2))
    slurm.start_now(third)
    assert slurm.wait(third) == 0 and len(slurm.waiting()) == 1
    assert "reusing 500 rows" in log_of(third) and "on 3 ranks" in log_of(third)
    assert len(export("the results/latest.h5")) == 520 and len(list(Path("the results").glob("2*.h5"))) == 2
    assert json.loads(Path("the results/summary.json").read_text())["status"] == "ok"


@pytest.mark.full
def test_the_next_night_has_the_options_of_the_first(slurm, tmp_path):
    job = write(tmp_path / "job.ini", f"[rules test]\nrules = {DEMO}/demo.rules\n")
    first = slurm.submit("--nodes=2 --ntasks=2 --cpus-per-task=2 --constraint=fast&new --exclude=n3 --output=out-%j --error=err-%j --exclusive "
                         "--mail-type=END,FAIL --mail-user=night --comment=mine --nice=3 --mem=50 --time=9 --job-name=calls",
                         "nightly.sbatch", job, env={"RETAG_BEGIN": "now+1hour"})
    assert slurm.wait(first) == 0
    [second] = slurm.waiting()
    slurm.start_now(second)
    assert slurm.wait(second) == 0 and "tests passed" in Path(f"out-{second}").read_text() and "step 1" in Path(f"err-{second}").read_text()
    for name in "NumNodes NumTasks CPUs/Task Features ExcNodeList OverSubscribe MailType MailUser Comment Nice MinMemoryNode TimeLimit JobName".split():
        assert slurm.field(first, name) == slurm.field(second, name) != [], name


@pytest.mark.full
def test_a_slow_rank_does_not_hide_the_exit_code(slurm, tmp_path):
    slow = write(tmp_path / "slow", f'#!/bin/sh\n"{FAST}" "$@"\nstatus=$?\nsleep $((2 * SLURM_PROCID))\nexit $status\n')
    slow.chmod(0o755)
    job = slurm.submit("--nodes=2 --ntasks=2", "annotate.sbatch", *RULES, DEMO / "calls.csv", write(tmp_path / "cut.txt.gz", b"\x1f\x8b\x08"),
                       "-o", "out.h5", env={"RETAG": str(slow)})
    assert slurm.wait(job) == 3 and slurm.field(job, "Restarts") == ["0"] and "on 2 ranks" in log_of(job)


@pytest.mark.full
@pytest.mark.parametrize("tasks, mpi", [(4, "none"), (1, "none"), (2, "pmix")])
def test_a_shell_from_srun(slurm, tmp_path, tasks, mpi):
    line = f"{FAST} annotate --rules {DEMO}/demo.rules {DEMO}/calls.csv -o out.h5"
    shell = write(tmp_path / "shell", f'[ "$SLURM_PROCID" = 0 ] || exit 0\nset -e\ntest -t 0\nexec >log 2>&1\n{line}\n{line} --ranks 2\necho done\n')
    terminal, child = os.openpty()
    slurm.run("timeout", "--signal=KILL", 60, "srun", f"--ntasks={tasks}", f"--mpi={mpi}", "--pty", "bash", shell, stdin=child, stdout=child)
    os.close(child)
    os.close(terminal)
    assert re.findall(r"on \d ranks?|done", Path("log").read_text()) == ["on 1 rank", "on 2 ranks", "done"]
