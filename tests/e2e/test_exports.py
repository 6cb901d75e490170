"""export: filters, spreadsheets, conlleval, reading back, and the documented recipes."""
import csv
import io
import json
import os
import re
import subprocess
import sys

import pytest
from support import DEMO, ROOT, annotate, error_of, export, retag, scores, spans, write

TEXTS = ["=1+1 to Rome", "+49 to ROME", "-x", "@all to Ｒome ½", "'=quoted", "'plain", 'a;"b",\nto rome', "# 帮我查杭州", "[a](b) to rome", ""]
RULES = "intent fly#far: ROME$\nintent fly: rome\nintent sign: ^[-+=']\ndefault: other\nslot: to (?<to.city>rome)\nslot: (?<place>杭州)\n"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("result")
    lines = [json.dumps({"id": f"-{i:03}", "who": "ab"[i % 2], "text": text}) for i, text in enumerate(TEXTS)]
    retag("annotate", "--rules", write(folder / "r.rules", RULES), write(folder / "a.jsonl", "\n".join([*lines, "=broken"])), "-o", folder / "a.h5")
    return folder / "a.h5"


def test_a_spreadsheet_finds_no_formula(result):
    text = retag("export", result, "--format", "csv").stdout
    assert text == "\ufeff" + retag("export", result, "--format", "csv", "--no-bom").stdout
    rows = list(csv.DictReader(io.StringIO(text[1:], newline="")))
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert [row["text"] for row in rows[3:7]] == ["'" + TEXTS[3], "'" + TEXTS[4], TEXTS[5], TEXTS[6]]


@pytest.mark.parametrize("suffix", ["h5", "jsonl", "csv", "conll"])
def test_a_result_reads_back(tmp_path, result, suffix):
    copy = result if suffix == "h5" else tmp_path / f"copy.{suffix}"
    if suffix != "h5":
        retag("export", result, "-o", copy)
    rules = result.with_name("r.rules")
    scored = scores("--rules", rules, copy)
    assert (scored["frame_accuracy"], scored["rows"]) == (100, len(TEXTS) - 1)
    before, after = export(result), annotate("--rules", rules, copy, output=tmp_path / "b.h5")
    if suffix == "conll":
        assert [(row["id"], row["text"], spans(row)) for row in after[:-1]] == [(row["id"], row["text"].replace("\n", " "), spans(row)) for row in before[:-1]]
        return
    assert [{**row, "file": 0, "line": 0} for row in after] == [{**row, "file": 0, "line": 0} for row in before]
    chosen = annotate("--rules", rules, copy, "--where", "who=a", "--where", "intent=sign", output=tmp_path / "b.h5")
    assert [row["text"] for row in chosen] == ["-x", "'=quoted", "=broken"]


def test_filters(tmp_path, result, model):
    def kept(*options):
        return [row["line"] - 1 for row in export(result, *options)]

    assert kept("--intent", "fly") == [0, 1, 3, 6, 8] and kept("--intent", "far", "--intent", "other") == [0, 1, 6, 7, 8]
    assert kept("--slot", "place") == [7] and kept("--slot", "city", "--intent", "far") == [0, 1, 6, 8]
    assert kept("--status", "rejected", "--status", "empty") == [9, 10]
    assert "did you mean `sign`" in error_of("export", result, "--intent", "sing", status=2)
    rows = annotate("--model", model, DEMO / "calls.csv", output=tmp_path / "a.h5", fast=True)
    low, high = sorted(row["confidence"] for row in rows)[50:151:100]
    assert export(tmp_path / "a.h5", "--min-confidence", low, "--max-confidence", high) == [row for row in rows if low <= row["confidence"] <= high]


def test_gold_tags_stand_beside_predicted_ones(tmp_path, result):
    gold = write(tmp_path / "gold.conll", "to O\nrome B-to.city\n\n# O\nto O\nrome B-to.city\ntown I-to.city\n\nto O\nrome B-name\n")
    retag("annotate", "--rules", result.with_name("r.rules"), gold, "-o", tmp_path / "a.h5")
    assert retag("export", tmp_path / "a.h5", "--gold", gold).stdout == (
        "to O O\nrome B-to.city B-to.city\n\n# O O\nto O O\nrome B-to.city B-to.city\ntown I-to.city O\n\nto O O\nrome B-name B-to.city\n\n")
    assert "annotate that same data" in error_of("export", result, "--gold", gold)


def run_recipe(python, library, result, folder, check):
    if subprocess.run([python, "-c", f"import {library}"], capture_output=True).returncode != 0:
        pytest.skip(f"needs {library}")
    [recipe] = [code for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "exports.md").read_text(), re.S) if f"import {library}" in code]
    retag("export", result, "-o", folder / "labels.jsonl")
    return json.loads(subprocess.run([python, "-c", f"{recipe}\nimport json\nprint(json.dumps({check}))"], cwd=folder, stdout=subprocess.PIPE, check=True).stdout)


def test_the_pandas_recipe(tmp_path, result):
    texts, who, slots = run_recipe(sys.executable, "pandas", result, tmp_path, "[list(rows.text), rows['columns.who'][1], slots[['id', 'text']].values.tolist()]")
    assert (texts[:-1], who) == (TEXTS, "b")
    assert slots == [[row["id"], slot["text"]] for row in export(result) for slot in row["slots"]]


@pytest.mark.full
def test_the_arrow_recipe(tmp_path, result):
    rows = run_recipe(os.environ.get("ARROW_PYTHON", sys.executable), "pyarrow", result, tmp_path, "pyarrow.parquet.read_table('labels.parquet').to_pylist()")
    keys = "id", "text", "intent", "confidence", "slots", "status"
    expected = [{**row, "slots": [{"value": None, **slot} for slot in row["slots"]]} for row in export(result)]
    assert [[row[key] for key in keys] for row in rows] == [[row[key] for key in keys] for row in expected]
