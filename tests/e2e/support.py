"""Runs retag as a user would."""
import csv
import ctypes
import json
import os
import re
import subprocess
from pathlib import Path

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]
DEMO = ROOT / "jobs" / "demo"
CHECKED = os.environ.get("RETAG", str(ROOT / "build" / "checked" / "retag"))  # under ASan and UBSan
FAST = os.environ.get("RETAG_FAST", str(ROOT / "build" / "retag"))  # for real corpora
TINY = ["--set", "hidden=12", "--set", "embedding=10", "--set", "buckets=64", "--set", "tag_embedding=6", "--set", "blend_folds=1"]
SANITISER_EXIT = 99


def environment(ranks=None, **more):
    """Open MPI leaks by design, so leaks are looked for only without it."""
    return {
        **os.environ,
        "ASAN_OPTIONS": f"exitcode={SANITISER_EXIT}:detect_leaks={0 if ranks else 1}",
        "UBSAN_OPTIONS": f"exitcode={SANITISER_EXIT}:print_stacktrace=1",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_MCA_hwloc_base_binding_policy": "none",
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "OMPI_MCA_odls_base_sigkill_timeout": "0",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "^openib,ofi,tcp",
        "OMPI_MCA_oob_tcp_if_include": "lo",
        **more,
    }


def command(*arguments, ranks=None, fast=False):
    launcher = ["mpirun", "-n", str(ranks)] if ranks else []
    return [*launcher, FAST if fast else CHECKED, *map(str, arguments)]


def retag(*arguments, ranks=None, fast=False, status=0, env=None, timeout=600, **more):
    """Runs a command and checks its exit status. The timeout only turns a hang into a failure."""
    if "input" not in more:
        more.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(
        command(*arguments, ranks=ranks, fast=fast),
        env=environment(ranks, **(env or {})), capture_output=True, timeout=timeout, **more,
    )
    result: subprocess.CompletedProcess[str] = subprocess.CompletedProcess(done.args, done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))
    assert result.returncode == status, f"exit {result.returncode}\n{result.stdout}\n{result.stderr}"
    return result


def error_of(*arguments, status=1, **more):
    """The one error message of a command that fails."""
    stderr = retag(*arguments, status=status, **more).stderr
    assert stderr.count("retag: error: ") == 1 and "MPI_ABORT" not in stderr, stderr
    return stderr.split("retag: error: ")[1].split("\n")[0]


def parse_json(text):
    """Python alone takes NaN for JSON, and a list or dict that holds one then equals another."""
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def export(path, *arguments, **more):
    return [parse_json(line) for line in retag("export", path, *arguments, **more).stdout.split("\n")[:-1]]


def annotate(*arguments, output, **more):
    retag("annotate", *arguments, "-o", output, **more)
    return export(output, fast=more.get("fast", False))


def unit_rows(path):
    with h5py.File(path) as file:
        return file["units/rows"][:].tolist()


def scores(*arguments, **more):
    return parse_json(retag("eval", *arguments, "--json", **more).stdout)


def spans(row):
    return [(slot["label"], slot["start"], slot["end"]) for slot in row["slots"]]


def read_marked(path):
    """A table of marked-up text and intents, as (text, intent, spans)."""
    examples = []
    with open(path, newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            text, marks = "", []
            for plain, words, label in re.findall(r"([^[]*)(?:\[(.*?)\]\((.*?)\))?", row["text"]):
                text += plain + words
                marks += [(label, len(text) - len(words), len(text))] if label else []
            examples.append((text, row["intent"], marks))
    return examples


def xxh3(content):
    function = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    function.restype = ctypes.c_uint64
    return function(content, ctypes.c_size_t(len(content)))


def seal(version, size, checksum, kind=""):
    return f"retag result {version} {size} {checksum:016x}{kind}\n".encode().ljust(512, b"\0")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def data(name):
    """A public corpus under DATA; skips the test without it."""
    path = Path(os.environ.get("DATA") or "/nonexistent") / name
    if not path.exists():
        pytest.skip(f"needs {name} under DATA")
    return path
