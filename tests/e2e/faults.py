"""Makes a run go wrong at a chosen call, through faults.c. Counting calls, not seconds, keeps tests repeatable."""
import contextlib
import functools
import itertools
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from support import DEMO, command, environment

SCRATCH = tempfile.TemporaryDirectory(prefix="retag-faults-")
MARKS = itertools.count()
PATIENCE = 600  # seconds; only turns a hang into a failure


@functools.cache
def library():
    path = Path(SCRATCH.name) / "faults.so"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", path, Path(__file__).with_suffix(".c"), "-ldl"], check=True)
    return path


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Fault:
    def __init__(self, folder, calls, at, action, rank=0, **more):
        self.mark = Path(SCRATCH.name) / str(next(MARKS))
        self.env = {
            "LD_PRELOAD": str(library()), "FAULT_FOLDER": str(folder), "FAULT_CALLS": calls, "FAULT_AT": str(at),
            "FAULT_ACTION": action if isinstance(action, str) else str(int(action)), "FAULT_RANK": str(rank),
            "FAULT_MARK": str(self.mark), **{f"FAULT_{name.upper()}": "1" for name, on in more.items() if on},
        }

    def happened(self):
        return self.mark.exists()

    def start(self, *arguments, ranks=None, fast=True):
        env = environment(ranks, **self.env)
        env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
        return subprocess.Popen(command(*arguments, ranks=ranks, fast=fast), env=env, text=True,
                                stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def run(self, *arguments, **more):
        """The exit status and the standard error."""
        return finish(self.start(*arguments, **more))

    @contextlib.contextmanager
    def pausing(self, *arguments, **more):
        """Holds the run at the fault for the length of the block."""
        process = self.start(*arguments, **more)
        try:
            wait_until(lambda: self.happened() or process.poll() is not None)
            assert self.happened(), process.communicate()
            yield process
        finally:
            self.mark.unlink(missing_ok=True)


def finish(process):
    try:
        stderr = process.communicate(timeout=PATIENCE)[1]
    finally:
        process.kill()
    return process.returncode, stderr


def calls(count, seed=0):
    """Distinct lines of the demo's kind."""
    texts = [line.split(",", 2)[2].strip('"') for line in (DEMO / "calls.csv").read_text().splitlines()[1:] if line.startswith("call-")]
    choose = random.Random(seed).choice
    return "".join(f"{choose(texts)} ref{seed}x{number}\n" for number in range(count))


def names(folder):
    return sorted(os.listdir(folder))
