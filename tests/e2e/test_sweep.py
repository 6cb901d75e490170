"""Sweeps: the grid, sharing it, continuing it, and its tables and plots."""
import csv
import fcntl
import math
import os
import re
import shutil
import signal
import statistics
import subprocess
import time
from xml.etree import ElementTree

import h5py
import pytest
from schema import check_schema
from support import DEMO, ROOT, TINY, command, environment, error_of, retag, scores, write

DATA = ["--train", DEMO / "train.csv", "--test", DEMO / "test.csv"]
RULES = ["--rules", DEMO / "demo.rules"]
QUICK = [*TINY, "--set", "steps=150", "--set", "batch=8", "--set", "learning_rate=0.05", "--set", "word_dropout=0"]
GRID = [*DATA, *RULES, *QUICK, "--presets", "baseline", "both", "--heads", "intent,slot", "--shots", "4", "2",
        "--seeds", "1-3"]
GRID_CELLS = 2 * 2 * 2 * 3 + 1
ONE = [*DATA, *QUICK, "--shots", "2"]
SVG = "{http://www.w3.org/2000/svg}"


def cells(path):
    with h5py.File(path) as file:
        columns = {name: list(d.asstr() if d.dtype == object else d) for name, d in file["cells"].items()}
    return [dict(zip(columns, values)) for values in zip(*columns.values())]


def sweep(*arguments, output, **more):
    """Returns the number of cells that a single rank ran."""
    return len(re.findall(r"cell \d+ of", retag("sweep", *arguments, "-o", output, **more).stderr))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The folder of one undisturbed run of GRID."""
    folder = tmp_path_factory.mktemp("whole")
    done = retag("sweep", *GRID, "-o", folder / "s.h5", "--tables", folder / "s.md", "--csv", folder / "s.csv",
                 "--plot", folder / "s.svg", fast=True)
    assert done.stdout == (folder / "s.md").read_text(encoding="utf-8")
    return folder


def test_the_file_follows_its_schema_and_holds_the_grid(whole):
    check_schema(whole / "s.h5")
    assert [(c["heads"], c["preset"], c["shots"], c["seed"]) for c in cells(whole / "s.h5")] == [
        (heads, preset, shots, seed) for heads in ("intent", "slot") for preset in ("baseline", "both")
        for shots in (4, 2) for seed in (1, 2, 3)] + [("both", "", 0, 0)]


def test_a_cell_scores_as_train_and_eval_do(whole, tmp_path):
    found = cells(whole / "s.h5")
    for cell in (found[1], found[9], found[14], found[18], found[-1]):
        source = RULES
        if cell["preset"]:
            source = ["--model", tmp_path / "m.h5"]
            retag("train", "--train", DEMO / "train.csv", *RULES, *QUICK, "--preset", cell["preset"], "--set",
                  f"heads={cell['heads']}", "--shots", cell["shots"], "--seed", cell["seed"], "-o", source[1], fast=True)
        expected = scores(*source, "--precision", "fp32", DEMO / "test.csv", fast=True)
        for name in ("intent_accuracy", "intent_macro_f1", "slot_f1", "slot_macro_f1"):
            head, score = name.split("_", 1)
            if cell["heads"] in (head, "both"):
                assert cell[name] == pytest.approx(expected[head][score], abs=1e-4) and cell[name] > 0
            else:
                assert math.isnan(cell[name])


def test_dev_data_and_joined_intents_reach_the_cells(tmp_path):
    joined = write(tmp_path / "joined.csv", re.sub(r"(?m)(_\w+)$", r"\1#more", (DEMO / "test.csv").read_text()))
    common = ["--train", DEMO / "train.csv", "--dev", joined, *RULES, *QUICK, "--shots", "2"]
    sweep(*common, "--test", joined, "--vary", "joined=keep,first", output=tmp_path / "s.h5", fast=True)
    retag("train", *common, "--set", "joined=first", "-o", tmp_path / "m.h5", fast=True)
    keep, first, rules_keep, rules_first = (cell["intent_accuracy"] for cell in cells(tmp_path / "s.h5"))
    expected = scores("--model", tmp_path / "m.h5", "--precision", "fp32", joined, fast=True)
    assert first == pytest.approx(expected["intent"]["accuracy"], abs=1e-4)
    assert keep < first and rules_keep < rules_first


def test_tables_give_the_mean_and_spread_over_seeds(whole):
    found = cells(whole / "s.h5")
    rows = list(csv.DictReader((whole / "s.csv").open(newline="")))
    assert len(rows) == 3 * 2 * 4
    for row in rows:
        values = [c[row["score"]] for c in found if not math.isnan(c[row["score"]]) and
                  (c["preset"] or "rules alone") == row["preset"] and c["shots"] in (0, int(row["shots"]))]
        assert [float(row[key]) for key in ("runs", "mean", "min", "max")] == pytest.approx(
            [len(values), statistics.mean(values), min(values), max(values)], abs=1e-4)
        assert row["sd"] == (f"{statistics.stdev(values):.4f}" if len(values) > 1 else "")

    intents, slots = (whole / "s.md").read_text(encoding="utf-8").split("\n\n")
    assert intents.startswith("| Intent model | accuracy, 2 shots | accuracy, 4 shots | macro-F1, 2 shots |")
    samples = [[c[score] for c in found if (c["preset"], c["heads"], c["shots"]) == ("both", "slot", shots)]
               for score in ("slot_f1", "slot_macro_f1") for shots in (2, 4)]
    assert "| both | " + " | ".join(f"{statistics.mean(s):.1f} ± {statistics.stdev(s):.1f}" for s in samples) in slots
    assert f"| rules alone | {found[-1]['slot_f1']:.1f} | {found[-1]['slot_f1']:.1f} |" in slots
    assert slots in retag("info", whole / "s.h5").stdout


def test_the_plot_puts_each_mean_at_its_place_on_the_scale(whole):
    """Reads the first curve of the first panel back through the tick labels."""
    root = ElementTree.parse(whole / "s.svg").getroot()
    ticks = [(float(t.attrib["y"]) - 4, float(t.text or "")) for t in root.iter(SVG + "text") if t.get("text-anchor") == "end"]
    (low_y, low), (next_y, following) = ticks[:2]
    curve = next(group for group in root.iter(SVG + "g") if group.get("stroke-width"))
    heights = [float(found[1]) for path in curve if (found := re.match(r"M\S+ ([\d.]+)m", path.attrib["d"]))]
    means = [statistics.mean(c["intent_accuracy"] for c in cells(whole / "s.h5")[start:start + 3]) for start in (3, 0)]
    assert [low + (y - low_y) * (following - low) / (next_y - low_y) for y in heights] == pytest.approx(means, abs=0.1)


@pytest.mark.parametrize("shots", ["1", "1,all"])
def test_odd_names_are_escaped(tmp_path, shots):
    name = 'a<b>&"c|.ini'
    sweep(*DATA, *TINY, "--set", "epochs=1", "--shots", shots, "--presets", write(tmp_path / name, "preset = feat\n"),
          "--plot", tmp_path / "s.svg", "--csv", tmp_path / "s.csv", "--tables", tmp_path / "s.md", output=tmp_path / "s.h5")
    assert name in [text.text for text in ElementTree.parse(tmp_path / "s.svg").iter(SVG + "text")]
    assert {row["preset"] for row in csv.DictReader((tmp_path / "s.csv").open(newline=""))} == {name}
    assert '| a\\<b>&"c\\|.ini |' in (tmp_path / "s.md").read_text(encoding="utf-8")


def test_ranks_give_the_same_bytes(whole, tmp_path):
    sweep(*GRID, output=tmp_path / "s.h5", ranks=3, fast=True)
    assert (tmp_path / "s.h5").read_bytes() == (whole / "s.h5").read_bytes()
    assert [path.suffix for path in (tmp_path / "s.h5.cells").iterdir()] == [".cell"] * GRID_CELLS


def array_task(number, first, last, step, count):
    return {f"SLURM_ARRAY_TASK_{name}": str(value) for name, value in
            {"ID": number, "MIN": first, "MAX": last, "STEP": step, "COUNT": count}.items()}


def test_array_tasks_share_the_cells_and_the_last_assembles(whole, tmp_path):
    output = tmp_path / "s.h5"
    ran = [sweep(*GRID, output=output, env=array_task(9, 5, 9, 2, 3), fast=True),
           sweep(*GRID, "--task", "1/3", output=output, env=array_task(9, 5, 9, 2, 3), fast=True)]
    assert not output.exists()
    ran.append(sweep(*GRID, output=output, env=array_task(7, 5, 9, 2, 3), fast=True))
    assert ran == [8, 9, 8] and output.read_bytes() == (whole / "s.h5").read_bytes()
    assert "gaps" in error_of("sweep", *GRID, "-o", output, env=array_task(2, 1, 9, 1, 3), status=2)


@pytest.mark.parametrize("sent, status", [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 75)])
def test_an_interrupted_sweep_continues(whole, tmp_path, sent, status):
    """Its log goes to a pipe with room for a few lines only, so it cannot end before the signal."""
    output = tmp_path / "s.h5"
    reading, writing = os.pipe()
    os.write(writing, bytes(fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 1) - 800))
    with subprocess.Popen(command("sweep", *GRID, "-o", output, fast=True), env=environment(), stderr=writing) as process:
        os.close(writing)
        while len(list(tmp_path.glob("*/*.cell"))) < 3 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(sent)
        with open(reading, "rb") as log:
            log.read()
    assert process.returncode == status and not output.exists()
    finished = sorted((tmp_path / "s.h5.cells").glob("*.cell"))
    write(finished[0], finished[0].read_bytes()[:-1])
    write(finished[1], finished[2].read_bytes())
    assert sweep(*GRID, output=output, fast=True) == GRID_CELLS - len(finished) + 2
    assert output.read_bytes() == (whole / "s.h5").read_bytes()


def test_a_cell_is_reused_only_while_nothing_that_decides_it_has_changed(tmp_path):
    here = shutil.copytree(DEMO, tmp_path / "here")
    shutil.copy(here / "test.csv", here / "dev.csv")
    write(here / "p.ini", "preset = feat\n")
    write(here / "v.txt", "my 1 0\nbill 0 1\n")

    def run(*more):
        return sweep("--train", "train.csv", "--dev", "dev.csv", "--test", "test.csv", "--rules", "demo.rules", "--presets",
                     "p.ini", *TINY, "--set", "epochs=1", "--set", "vectors=v.txt", "--shots", "1", *more,
                     output="s.h5", cwd=here, fast=True)

    assert (run(), run()) == (2, 0)
    here = here.rename(tmp_path / "moved")
    assert (run(), run("--seeds", "1,2"), run("2"), run("--set", "dropout=0.1")) == (0, 1, 1, 1)
    for name, old, new, stale in [
        ("train.csv", "(device)", "(gadget)", 2), ("test.csv", " my ", " our ", 2), ("dev.csv", ",track_order", ",other", 2),
        ("demo.rules", "\nintent ", "\nintent x", 2), ("cities.txt", "\n", "\natlantis\n", 2),
        ("p.ini", "feat", "logit", 1), ("v.txt", "1 0", "1 1", 1),
    ]:
        write(here / name, (here / name).read_text().replace(old, new, 1))
        assert run() == stale, name


def test_a_diverged_cell_is_recorded_and_the_rest_go_on(tmp_path):
    arguments = [*ONE, "--vary", "learning_rate=1e30,0.05", "--plot", tmp_path / "s.svg"]
    done = retag("sweep", *arguments, "-o", tmp_path / "s.h5")
    assert "1 cell diverged" in done.stderr and "| learning_rate=1e30 | diverged | diverged |" in done.stdout
    assert [(c["diverged"], math.isnan(c["slot_f1"])) for c in cells(tmp_path / "s.h5")] == [(1, True), (0, False)]
    assert "nan" not in (tmp_path / "s.svg").read_text()
    assert sweep(*arguments, output=tmp_path / "s.h5") == 0


def test_any_other_failure_names_its_cell_and_writes_nothing(tmp_path):
    intents = write(tmp_path / "intents.csv", "text,intent\nhello,greet\nbye,leave\n")
    message = error_of("sweep", "--train", intents, "--test", intents, *QUICK, "--heads", "intent", "slot",
                       "-o", tmp_path / "s.h5", ranks=2)
    assert message.startswith("default, slot head, seed 1: ") and not (tmp_path / "s.h5").exists()


@pytest.mark.parametrize("arguments, expected", [
    ("--presets baseline,bth", 'unknown preset "bth"'), ("--presets feat,", "extra comma"), ("--shots 0", "or all"),
    ("--seeds 5-1", "a range such as"), ("--seeds 1-60000 --heads intent slot", "120000 cells"), ("--heads all", "both|intent"),
    ("--vary cell", "cell=lstm,gru"), ("--vary cell=lstm,rnn", '"rnn"'), ("--vary cell=gru --vary cell=lstm", "twice"),
    ("--vary heads=slot", "--heads"), ("--task 0/2", "from 1"), ("--task 3/2", "from 1"), ("--csv s.h5", "both name"),
])
def test_a_bad_grid_is_refused_before_any_work(tmp_path, arguments, expected):
    assert expected in error_of("sweep", *DATA, *arguments.split(), "-o", "s.h5", status=2, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("job", sorted((ROOT / "jobs").glob("study-*.ini")), ids=lambda path: path.stem)
def test_a_study_job_runs_on_another_corpus(tmp_path, job):
    write(tmp_path / "few.csv", "".join((DEMO / "train.csv").read_text().splitlines(keepends=True)[:17]))
    write(tmp_path / "v.txt", "my 1 0\nbill 0 1\n")
    retag("run", job, "DATA=.", "TRAIN=few.csv", "DEV=few.csv", "TEST=few.csv", "VECTORS=v.txt", f"RULES={DEMO}/demo.rules",
          f"SIMPLE_RULES={write(tmp_path / 'simple.rules', 'intent pay_bill: pay')}", "SEEDS=1", "SHOTS=1", "SET=epochs=1",
          "OUT=out", cwd=tmp_path, fast=True)
    outputs = list((tmp_path / "out").glob("*.h5"))
    assert len(outputs) == job.read_text().count("[sweep]") > 0
    for output in outputs:
        assert all(output.with_suffix(suffix).exists() for suffix in (".md", ".csv", ".svg"))
        trained = [c for c in cells(output) if c["preset"]]
        assert trained and all("joined = first" in c["settings"] and c["heads"] != "both" for c in trained)


def test_a_file_of_version_1_still_opens():
    path = ROOT / "tests" / "fixtures" / "sweep-1.h5"
    first, second, rules = (cell["slot_f1"] for cell in cells(path))
    text = retag("info", path).stdout
    assert "retag-sweep, version 1" in text and f"| default | {(first + second) / 2:.1f} ±" in text
    assert f"| rules alone | {rules:.1f} |" in text
