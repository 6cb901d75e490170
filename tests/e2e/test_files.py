"""Model and result files, seen from outside retag."""
import ast
import random
import re
import struct
import subprocess
import sys

import h5py
import pytest
from schema import check_schema
from support import DEMO, ROOT, annotate, error_of, export, retag, seal, write, xxh3

FIXTURES = ROOT / "tests" / "fixtures"


def test_files_follow_their_schemas(tmp_path, model):
    check_schema(model)
    for inputs in (DEMO / "calls.csv", write(tmp_path / "none.txt", "")):
        for source in (["--model", model], ["--rules", DEMO / "demo.rules"]):
            retag("annotate", *source, inputs, "-o", tmp_path / "out.h5")
            check_schema(tmp_path / "out.h5")


def test_the_documented_h5py_lines_agree_with_export(tmp_path, model):
    wide = write(tmp_path / "wide.txt", "😀 İ pay $40 in Montréal\n")
    rows = annotate("--model", model, DEMO / "calls.csv", wide, output=tmp_path / "labels.h5")
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "files.md").read_text(), re.S)
    printed = subprocess.run([sys.executable, "-X", "utf8", "-c", code], cwd=tmp_path, check=True, capture_output=True).stdout
    assert [ast.literal_eval(line) for line in printed.decode().splitlines()] == [
        (row["text"], row["intent"], [(slot["label"], slot["text"]) for slot in row["slots"]]) for row in rows]
    assert "$40" in [slot["text"] for slot in rows[-1]["slots"]]


def test_a_result_records_what_made_it(tmp_path, model):
    retag("annotate", "--model", model, DEMO / "calls.csv", "-o", tmp_path / "out.h5")
    with h5py.File(tmp_path / "out.h5") as file:
        assert file.attrs["model"] == str(model) and file.attrs["model_checksum"] in retag("info", model).stdout
        assert file.attrs["retag_version"] == retag("--version").stdout.split()[1]
        assert list(file["rule_files/content"].asstr()) == [(DEMO / name).read_text() for name in ("demo.rules", "cities.txt")]
        assert (file["inputs/size"][0], file["inputs/rows"][0]) == ((DEMO / "calls.csv").stat().st_size, 300)


@pytest.mark.parametrize("damage", ["half", "weight", "seal", "empty"])
def test_a_damaged_model_is_refused_before_any_output(tmp_path, model, damage):
    content = bytearray(model.read_bytes())
    with h5py.File(model) as file:
        weight = file["weights/slot/output"].id.get_offset()
    if damage in ("weight", "seal"):
        content[weight if damage == "weight" else 300] ^= 1
    else:
        del content[len(content) // 2 if damage == "half" else 0:]
    bad = write(tmp_path / "bad.h5", bytes(content))
    message = error_of("annotate", "--model", bad, DEMO / "calls.csv", "-o", tmp_path / "out.h5", ranks=2)
    assert str(bad) in message and "damaged" in message
    assert list(tmp_path.iterdir()) == [bad]


def test_ranks_write_and_seal_a_long_result_in_parts(tmp_path):
    chance = random.Random(1)
    texts = [chance.randbytes(400).hex() for _ in range(24000)]
    arguments = ["annotate", "--rules", write(tmp_path / "a.rules", "intent beef: beef\n"), write(tmp_path / "a.txt", "\n".join(texts))]
    for ranks in (1, 2, 5):
        retag(*arguments, "-o", tmp_path / f"{ranks}.h5", ranks=ranks, fast=ranks != 2)
    content = (tmp_path / "1.h5").read_bytes()
    assert content == (tmp_path / "2.h5").read_bytes() == (tmp_path / "5.h5").read_bytes()
    with h5py.File(tmp_path / "5.h5") as file:
        assert file["rows/text/values"][:].tobytes().decode() == "".join(texts)

    part = 4 << 20
    hashes = [xxh3(content[max(start, 512):start + part]) for start in range(0, len(content), part)]
    assert len(hashes) == 3 and content[:512] == seal(2, len(content), xxh3(struct.pack("3Q", *hashes)), " parts")
    for at in (part - 1, part, len(content) - 1):
        assert "checksum" in error_of("info", write(tmp_path / "bad.h5", content[:at] + bytes([content[at] ^ 1]) + content[at + 1:]), fast=True)
    whole = write(tmp_path / "old.h5", seal(1, len(content), xxh3(content[512:])) + content[512:])
    assert "24000" in retag("info", whole, fast=True).stdout.replace(",", "")


def test_the_wrong_kind_of_file_is_named(model):
    assert "is a model file, but a result file is needed" in error_of("export", model)


def test_files_of_version_1_still_open(tmp_path):
    """The result was made from the model with: annotate --model model-1.h5 --precision fp32 rows-1.csv"""
    old = export(FIXTURES / "result-1.h5")
    assert retag("export", FIXTURES / "result-1.h5").stdout == (FIXTURES / "result-1.jsonl").read_text(encoding="utf-8")
    new = annotate("--model", "model-1.h5", "--precision", "fp32", "rows-1.csv", output=tmp_path / "out.h5", cwd=FIXTURES)
    assert [row.pop("speaker", None) for row in new] == ["caller", "caller", "caller", None, "caller"]
    assert new == [{**row, "confidence": pytest.approx(row["confidence"], abs=1e-4)} for row in old]
    assert "retag-model, version 1" in retag("info", FIXTURES / "model-1.h5").stdout


def test_files_of_version_2_still_open(tmp_path):
    """make-2.sh made them."""
    for name, options in {"result-2.jsonl": ["--format=jsonl"], "calls-2.jsonl": ["--calls"]}.items():
        assert retag("export", FIXTURES / "result-2.h5", *options).stdout == (FIXTURES / name).read_text(encoding="utf-8")
    annotate("--model", "model-2.h5", "--precision", "fp32", "rows-2.csv", output=tmp_path / "out.h5", cwd=FIXTURES)
    for options in (["--format=jsonl"], ["--calls"]):
        old = export(FIXTURES / "result-2.h5", *options)
        assert export(tmp_path / "out.h5", *options) == [{**row, "confidence": pytest.approx(row["confidence"], abs=1e-4)} for row in old]
    assert "retag-model, version 2" in retag("info", FIXTURES / "model-2.h5").stdout
