"""Kills, signals, full disks, hangs and second runs. Each ends in the right output or a clear error."""
import gzip
import itertools
import os
import random
import re
import shutil
import signal
import subprocess

import h5py
import pytest
from faults import Fault, calls, finish, names
from support import DEMO, TINY, command, environment, error_of, export, retag, unit_rows, write

RULES = ["--rules", DEMO / "demo.rules"]
ROWS = 12388


class Job:
    """An annotation of three files of a few units each, with what an undisturbed run writes."""

    def __init__(self, folder, rows=ROWS, source=RULES):
        self.inputs, self.folder, self.output = folder / "in", folder / "out", folder / "out" / "labels.h5"
        write(self.inputs / "a.txt", calls(rows, 1))
        write(self.inputs / "b.txt.gz", gzip.compress(calls(rows, 2).encode(), 1))
        write(self.inputs / "c.txt", calls(rows, 3))
        self.arguments = ["annotate", *source, self.inputs, "-o", self.output]
        self.expected = self.undisturbed()
        self.units = unit_rows(self.inputs.with_name("undisturbed.h5"))
        write(self.output, "earlier")

    def undisturbed(self, *more):
        path = self.inputs.with_name("undisturbed.h5")
        retag(*self.arguments[:-1], path, *more, fast=True)
        return path.read_bytes()

    def complete(self, *more, **options):
        """Runs to the end, and returns how many rows it took over."""
        stderr = retag(*self.arguments, *more, **{"fast": True, **options}).stderr
        assert self.output.read_bytes() == self.expected and names(self.folder) == ["labels.h5"]
        write(self.output, "earlier")
        return sum(map(int, re.findall(r"an earlier attempt finished (\d+) row", stderr)))

    def fault(self, *arguments, **more):
        return Fault(self.folder, *arguments, **more)

    def kill_after(self, units):
        """The first write is the lock's."""
        assert self.fault("write", units + 2, signal.SIGKILL).run(*self.arguments)[0] == -signal.SIGKILL

    def is_untouched(self):
        return self.output.read_bytes() == b"earlier"


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


@pytest.mark.parametrize("kills", [6, pytest.param(50, marks=pytest.mark.full)])
def test_killed_at_seeded_moments_on_changing_ranks(tmp_path, model, kills):
    job = Job(tmp_path, source=["--model", model] if kills == 50 else RULES)
    choice = random.Random(kills)
    while kills > 0:
        ranks = choice.randint(1, 4)
        rank = choice.randrange(ranks)
        kinds, most = choice.choice([("write", 4), ("read", 60)] + [("write", 100), ("sync rename remove", 5)] * (rank == 0))
        fault = job.fault(kinds, choice.randint(1, most), signal.SIGKILL, rank)
        status, stderr = fault.run(*job.arguments, ranks=ranks if ranks > 1 else None)
        assert (status != 0) == fault.happened(), stderr
        assert job.output.read_bytes() in ([b"earlier", job.expected] if fault.happened() else [job.expected])
        kills -= fault.happened()
        if choice.random() < 0.3:
            job.complete()
    job.complete(fast=False)


def test_killed_on_4_ranks_and_restarted_on_3(job):
    assert job.fault("rename", 1, signal.SIGKILL).run(*job.arguments, ranks=4)[0] != 0
    assert job.is_untouched() and any(name.endswith(".draft") for name in names(job.folder))
    assert job.complete(ranks=3, fast=False) == 3 * ROWS


def test_a_kill_loses_only_the_unit_under_way(job):
    job.kill_after(2)
    job.kill_after(1)
    assert job.complete(fast=False) == sum(job.units[:3])


def test_a_damaged_journal_is_trusted_only_up_to_the_damage(job):
    job.kill_after(3)
    [journal] = job.folder.glob(".*.work/*.journal")
    content = bytearray(journal.read_bytes())
    content[content.index(b"ref1x%d" % (job.units[0] + 9))] ^= 1
    journal.write_bytes(content)
    assert job.complete(fast=False) == job.units[0]


def test_a_changed_file_does_not_discard_the_others(job):
    job.kill_after(8)
    write(job.inputs / "a.txt", calls(ROWS, 1).replace("ref", "reg"))
    write(job.inputs / "0-new.txt", "hello\n")
    job.expected = job.undisturbed()
    assert job.complete() == sum(job.units[:8]) - ROWS > 0


@pytest.mark.parametrize("change", ["list", "option", "model"])
def test_stale_work_is_never_mixed_in(tmp_path, model, change):
    shutil.copytree(DEMO, tmp_path / "demo")
    shutil.copy(model, tmp_path / "m.h5")
    job = Job(tmp_path, 300, ["--model", tmp_path / "m.h5", "--rules", tmp_path / "demo" / "demo.rules"])
    job.kill_after(2)
    more = ["--threshold", "0.9"] if change == "option" else []
    if change == "list":
        write(tmp_path / "demo" / "cities.txt", "my\n")
    if change == "model":
        retag("train", "--train", DEMO / "train.csv", *TINY, "--set", "epochs=1", "-o", tmp_path / "m.h5", fast=True)
    job.expected = job.undisturbed(*more)
    assert job.complete(*more) == 0


def fail_each_call(job, kinds, action, steps, **more):
    """Returns how many runs failed."""
    failures = 0
    for at in steps:
        fault = job.fault(kinds, at, action, quick_clock=True)
        status, stderr = fault.run(*job.arguments, **more)
        if not fault.happened():
            assert status == 0 and job.output.read_bytes() == job.expected
            break
        if status != 0:  # a folder that cannot be flushed is no failure
            assert status == 1 and stderr.count("retag: error: ") == 1, stderr
            assert re.search(f"cannot write {job.folder}/.*No space left on device; free some space", stderr), stderr
            assert job.is_untouched() and not list(job.folder.rglob("*.draft"))
            failures += 1
        else:
            assert job.output.read_bytes() == job.expected
        job.complete()
    return failures


@pytest.mark.parametrize("kinds, action, stride, least", [
    ("write", "fill", 11, 5), ("sync", "fail", 1, 2), ("rename", "fail", 1, 1),
    pytest.param("write", "fail", 1, 50, marks=pytest.mark.full)])
def test_the_nth_call_fails(tmp_path, kinds, action, stride, least):
    assert fail_each_call(Job(tmp_path, 20), kinds, action, itertools.count(1, stride), fast=stride == 1 and kinds == "write") >= least


def test_the_disk_fills_under_several_ranks(job):
    assert fail_each_call(job, "write", "fill", [3, 30], ranks=3) == 2
    status, stderr = job.fault("write", 1, "fill", rank=2).run(*job.arguments, ranks=3)
    assert status == 1 and stderr.count("No space left") == 1 and job.is_untouched()
    assert job.complete() > 0


def test_an_unwritable_folder(tmp_path):
    folder = write(tmp_path / "out" / "labels.h5", "earlier").parent
    folder.chmod(0o555)
    ordinary = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = subprocess.run([*ordinary, *command("annotate", *RULES, DEMO / "calls.csv", "-o", folder / "labels.h5")],
                          env=environment(), capture_output=True, text=True)
    assert done.returncode == 1 and "labels.h5: Permission denied; check the permissions" in done.stderr
    assert (folder / "labels.h5").read_text() == "earlier"


@pytest.mark.parametrize("number, ranks", [(signal.SIGTERM, None), (signal.SIGUSR1, 3)])
def test_a_signal_stops_annotation(job, number, ranks):
    """One rank alone gets it."""
    status, stderr = job.fault("write", 1 if ranks else 2, number, rank=1 if ranks else 0).run(*job.arguments, ranks=ranks, fast=False)
    assert status == 75 and stderr.count("stopped by a signal; run the same command again") == 1, stderr
    assert job.is_untouched() and job.complete() >= job.units[0]


def test_a_signal_stops_a_command_that_has_nothing_to_save(tmp_path, model):
    assert Fault(model.parent, "read", 1, signal.SIGTERM).run("info", model)[0] == 75


@pytest.mark.parametrize("action, rank", [(signal.SIGSTOP, 1), pytest.param("pause", 0, marks=pytest.mark.full)])
def test_a_rank_that_hangs(job, action, rank):
    fault = job.fault("write", 1 if rank else 2, action, rank)
    status, stderr = fault.run(*job.arguments, "--stall-timeout", 3, ranks=2)
    assert status == 75 and "no rank has made progress for 3 s" in stderr, stderr
    assert job.is_untouched()
    job.complete()


@pytest.mark.parametrize("no_locks", [False, True])
def test_a_second_run_on_the_same_output_is_refused(job, no_locks):
    fault = job.fault("write", 3, "pause", no_locks=no_locks)
    with fault.pausing(*job.arguments) as first:
        status, stderr = job.fault("", 0, "", no_locks=no_locks).run(*job.arguments, ranks=2)
    assert status == 1 and f"another run (process {first.pid} on " in stderr
    assert finish(first)[0] == 0 and job.output.read_bytes() == job.expected


def test_a_file_system_without_locks(job):
    assert job.fault("write", 4, signal.SIGKILL, no_locks=True).run(*job.arguments)[0] == -signal.SIGKILL
    assert job.complete(env=job.fault("", 0, "", no_locks=True).env) == sum(job.units[:2])


@pytest.mark.parametrize("change, message", [("vanishes", "an input vanished"), ("shrinks", "was rewritten")])
def test_a_file_is_lost_during_the_run(job, change, message):
    with job.fault("write", 2, "pause").pausing(*job.arguments) as process:
        (job.inputs / "c.txt").unlink()
        if change == "shrinks":
            write(job.inputs / "c.txt", "hello\n")
    status, stderr = finish(process)
    assert status == 1 and re.search(f"error: .*{message}", stderr) and "c.txt" in stderr and job.is_untouched()
    job.expected = job.undisturbed()
    assert job.complete() == 2 * ROWS


def test_a_file_grows_during_the_run(job):
    with job.fault("write", 2, "pause").pausing(*job.arguments) as process, open(job.inputs / "c.txt", "a") as log:
        print("late", file=log)
    status, stderr = finish(process)
    assert status == 0 and "c.txt grew by 5 bytes during the run" in stderr and job.output.read_bytes() == job.expected


def test_one_truncated_gzip_among_30_files(tmp_path):
    for day in range(30):
        content = gzip.compress(calls(200, day).encode())
        write(tmp_path / "in" / f"{day:02}.txt.gz", content[:len(content) // 2] if day == 7 else content)
    done = retag("annotate", *RULES, tmp_path / "in", "-o", tmp_path / "out.h5", ranks=2, status=3)
    assert "07.txt.gz: the gzip data is cut short" in done.stderr and "07.txt.gz" in retag("info", tmp_path / "out.h5").stdout.split("Problems")[1]
    with h5py.File(tmp_path / "out.h5") as file:
        assert [day for day, rows in enumerate(file["inputs/rows"]) if rows != 200] == [7]
    assert names(tmp_path) == ["in", "out.h5"]


def test_columns_differ_and_the_output_lies_among_the_inputs(tmp_path):
    write(tmp_path / "a.csv", "id,text,agent\n1,pay my bill,x\n")
    write(tmp_path / "b.csv", "queue,utterance\nq,cancel my plan\n")
    arguments = ["annotate", *RULES, tmp_path, "-o", tmp_path / "results" / "out.h5"]
    retag(*arguments)
    assert Fault(tmp_path, "rename", 1, signal.SIGKILL).run(*arguments)[0] != 0
    retag(*arguments)
    assert [(row["text"], row["columns"]) for row in export(arguments[-1])] == [
        ("pay my bill", {"agent": "x"}), ("cancel my plan", {"queue": "q"})]


def test_a_copy_that_believes_it_is_alone(tmp_path):
    """What each task sees when srun starts Open MPI 5 without PMIx."""
    alone = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "1", "OMPI_MCA_ess_singleton_isolated": "1"}
    message = error_of("annotate", *RULES, DEMO / "calls.csv", "-o", tmp_path / "out.h5", env=alone, fast=True)
    assert "started 4 copies" in message and "srun --mpi=pmix" in message and names(tmp_path) == []


@pytest.mark.full
def test_200000_files_of_one_call(tmp_path):
    for number, line in enumerate(calls(200_000).splitlines()):
        write(tmp_path / "in" / f"{number // 1000:03}" / f"{number:06}.txt", line)
    arguments = ["annotate", *RULES, tmp_path / "in", "-o", tmp_path / "out.h5"]
    assert Fault(tmp_path, "write", 50_000, signal.SIGKILL).run(*arguments)[0] != 0
    assert "finished 49998 rows" in retag(*arguments, ranks=2, fast=True).stderr
    with h5py.File(tmp_path / "out.h5") as file:
        assert list(file["rows/file"][:]) == list(range(200_000))
    shutil.rmtree(tmp_path / "in")


@pytest.mark.full
def test_offsets_past_2_to_the_31(tmp_path):
    """Rows that are not JSON are kept whole but not tokenised, which saves time."""
    size, count = 1_000_000, 2200
    path = write(tmp_path / "big.jsonl.gz", gzip.compress(b'{"text":"hi"}\n') + gzip.compress(b"x" * size + b"\n") * count
                 + gzip.compress(b'{"text":"pay $40 on my bill"}\n'))
    arguments = ["annotate", *RULES, path, "-o", tmp_path / "out.h5"]
    assert Fault(tmp_path, "rename", 1, signal.SIGKILL).run(*arguments)[0] != 0
    assert max(journal.stat().st_size for journal in tmp_path.glob(".*.work/*.journal")) > 2**31
    assert f"finished {count + 2} rows" in retag(*arguments, ranks=2, fast=True).stderr
    retag("verify", tmp_path / "out.h5", fast=True)
    with h5py.File(tmp_path / "out.h5") as file:
        start = file["rows/text/offsets"][count + 1]
        assert start == 2 + size * count > 2**31 and file["rows/text/values"][start:].tobytes() == b"pay $40 on my bill"


class Training:
    """Dev data, early stopping and a memory give it every kind of state."""

    def __init__(self, folder, *more):
        self.folder, self.output = folder, folder / "model.h5"
        self.arguments = ["train", "--train", DEMO / "train.csv", "--dev", DEMO / "test.csv", *RULES, *TINY, "--set", "epochs=12",
                          "--set", "batch=48", "--set", "patience=3", *more, "-o", self.output]
        retag(*self.arguments, fast=True)
        self.expected = self.output.read_bytes()
        self.output.unlink()

    def complete(self, **more):
        """Runs to the end, and returns the step that it continued from."""
        stderr = retag(*self.arguments, fast=True, **more).stderr
        assert self.output.read_bytes() == self.expected and names(self.folder) == ["model.h5"]
        return sum(map(int, re.findall(r"checkpoint after step (\d+)", stderr)))


@pytest.mark.parametrize("settings", [[], ["--preset", "mem"], ["--set", "learning_rate=0.1"]], ids=["default", "memory", "early stop"])
def test_training_continues_after_signals_to_the_same_bytes(tmp_path, settings):
    training = Training(tmp_path, *settings)
    for at, number, ranks in [(9, signal.SIGTERM, None), (45, signal.SIGUSR1, 3), (24, signal.SIGUSR1, None)]:
        status, stderr = Fault(tmp_path, "clock", at, number).run(*training.arguments, ranks=ranks)
        assert status == 75 and not training.output.exists(), stderr
    assert training.complete(ranks=2) > 20


def test_training_continues_after_a_kill_or_a_full_disk(tmp_path):
    training = Training(tmp_path, "--set", "patience=12")  # long enough for three checkpoints
    assert Fault(tmp_path, "rename", 3, signal.SIGKILL, quick_clock=True).run(*training.arguments, ranks=2)[0] != 0
    status, stderr = Fault(tmp_path, "write", 3, "fill", quick_clock=True).run(*training.arguments, fast=False)
    assert status == 1 and "No space left on device" in stderr, stderr
    assert training.complete() > 0


@pytest.mark.parametrize("change", ["seed", "label", "damage"])
def test_a_stale_or_damaged_checkpoint_is_not_used(tmp_path, change):
    training = Training(tmp_path / "out")
    other = write(tmp_path / "other.csv", (DEMO / "train.csv").read_text().replace(",pay_bill", ",cancel_service", 1))
    arguments = [other if (word, change) == (DEMO / "train.csv", "label") else word for word in training.arguments]
    assert Fault(tmp_path, "clock", 40, signal.SIGTERM).run(*arguments, "--seed", 2 if change == "seed" else 1)[0] == 75
    if change == "damage":
        os.truncate(next(tmp_path.rglob("checkpoint.h5")), 5000)
    assert training.complete() == 0
