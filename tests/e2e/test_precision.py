"""int8 against fp32, and one answer on every instruction set."""
import subprocess

import pytest
from support import DEMO, ROOT, annotate, data, error_of, retag, scores, write


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_the_plain_c_twin_writes_the_same_file(tmp_path, model, precision):
    for name in ("plain", ""):
        retag("annotate", "--model", model, "--precision", precision, DEMO / "calls.csv", "-o", tmp_path / f"{name}-.h5", env={"RETAG_ISA": name})
    assert "(plain kernels)" in retag("--version", env={"RETAG_ISA": "plain"}).stdout
    assert (tmp_path / "plain-.h5").read_bytes() == (tmp_path / "-.h5").read_bytes()


def test_an_unknown_instruction_set_is_refused():
    assert "plain" in error_of("--version", env={"RETAG_ISA": "mmx"}, status=2)


def test_a_repeated_text_gets_the_labels_of_a_fresh_one(tmp_path, model):
    """Enough rows that the memory of texts is emptied, and the table of words too."""
    texts = [f"pay ${i % 50} on Friday" if i % 3 == 0 else f"order w{i} is late" for i in range(120000)]
    rows = annotate("--model", model, write(tmp_path / "a.txt", "\n".join(texts)), output=tmp_path / "a.h5", fast=True)
    picked = [*range(0, 150, 3), *range(119000, 120000)]
    unique = "\n".join(texts[i] + " " * (1 + n % 50) + "\t" * (n // 50) for n, i in enumerate(picked))
    fresh = annotate("--model", model, write(tmp_path / "b.txt", unique), output=tmp_path / "b.h5")
    keys = ("intent", "confidence", "slots", "rules")
    assert [[rows[i][key] for key in keys] for i in picked] == [[row[key] for key in keys] for row in fresh]


def conll_rows(path):
    blocks = retag("export", path, "--format", "conll", fast=True).stdout.split("\n\n")
    lines = [line for block in blocks for line in block.splitlines()]
    return [line for line in lines if line.startswith("# intent")], [line for line in lines if not line.startswith("# ")]


@pytest.mark.full
@pytest.mark.parametrize("corpus, options", [("atis", ["--rules", ROOT / "conf" / "atis.rules"]), ("snips", [])])
def test_int8_changes_almost_nothing(tmp_path, corpus, options):
    held_out = [data(f"{corpus}/dev"), data(f"{corpus}/test")]
    model = tmp_path / "model.h5"
    retag("train", "--train", data(f"{corpus}/train"), "--dev", held_out[0], *options, "-o", model, ranks=2, fast=True, timeout=3000)
    labels, results = [], []
    for precision in ("fp32", "int8"):
        retag("annotate", "--model", model, "--precision", precision, *held_out, "-o", tmp_path / "out.h5", fast=True)
        labels.append(conll_rows(tmp_path / "out.h5"))
        result = scores("--model", model, "--precision", precision, *held_out, fast=True)
        results.append((result["intent"]["accuracy"], result["slot"]["f1"]))
    changed = [(sum(a != b for a, b in zip(exact, quick, strict=True)), len(exact)) for exact, quick in zip(*labels)]
    print(f"{corpus}: changed intents and tags {changed}, scores {results}")
    assert all(total > 1000 and count < 0.002 * total for count, total in changed)
    assert all(exact - quick < 0.1 for exact, quick in zip(*results))


@pytest.mark.full
@pytest.mark.parametrize("goal, sets", [("emulated-kernels", ["avx2", "avx-vnni", "avx512", "avx512-vnni"]), ("arm-kernels", ["neon"])])
def test_sets_that_this_cpu_may_lack(goal, sets):
    done = subprocess.run(["make", "-C", ROOT, goal], capture_output=True, text=True)
    assert done.returncode == 0 and all(f"\n{name}: ok" in done.stdout for name in sets), done.stdout + done.stderr
