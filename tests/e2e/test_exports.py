"""export: filters, spreadsheets, conlleval, reading back, and the documented recipes."""
import csv
import gzip
import io
import json
import random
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


def table(text, separator=","):
    assert text[0] == "\ufeff"
    return list(csv.reader(io.StringIO(text[1:], newline=""), delimiter=separator))


def test_a_spreadsheet_finds_no_formula(result):
    text = retag("export", result, "--format", "csv").stdout
    assert text == "\ufeff" + retag("export", result, "--format", "csv", "--no-bom").stdout
    rows = list(csv.DictReader(io.StringIO(text[1:], newline="")))
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert [row["text"] for row in rows[3:7]] == ["'" + TEXTS[3], "'" + TEXTS[4], TEXTS[5], TEXTS[6]]


@pytest.mark.parametrize("suffix", ["h5", "jsonl", "csv", "tsv", "conll", "csv.gz", "jsonl.zst"])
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


def test_the_suffix_chooses_the_format(tmp_path, result):
    printed = {kind: retag("export", result, "--format", kind).stdout for kind in ("jsonl", "csv", "tsv")}
    assert table(printed["tsv"], "\t") == table(printed["csv"])
    for name, kind, *more in [("a.TSV", "tsv"), ("a.json", "jsonl"), ("a", "jsonl"), ("a.txt", "jsonl"), ("a.csv.2031-01-14", "jsonl"),
                              ("a.xlsx/b", "jsonl"), ("a.xls", "csv", "--format", "csv"), ("a.gz", "jsonl"), ("a.dat.gz", "csv", "--format", "csv")]:
        retag("export", result, "-o", tmp_path / name, *more)
        written = (tmp_path / name).read_bytes()
        assert (gzip.decompress(written) if name.endswith(".gz") else written).decode() == printed[kind], name


@pytest.mark.parametrize("name, more, message", [
    ("a.xlsx", [], "no .xlsx format"), ("a.ORC.gz", [], "no .ORC format"), ("a.csv.bz2", [], "use .gz or .zst"),
    ("a.xz", ["--format", "csv"], "use .gz or .zst"), ("a.tar.gz", [], "does not make .tar"), ("a.parquet.gz", [], "compressed within"),
    ("a.conll", ["--flat"], "no columns for --flat"),
])
def test_a_name_that_would_mislead_is_refused(tmp_path, result, name, more, message):
    assert message in error_of("export", result, "-o", tmp_path / name, *more, status=2) and not any(tmp_path.iterdir())


def test_other_programs_decompress_an_export(tmp_path, result):
    chance = random.Random(1)
    texts = write(tmp_path / "a.txt", "\n".join(chance.randbytes(chance.choice([10, 200_000])).hex() for _ in range(8)))
    retag("annotate", "--rules", result.with_name("r.rules"), texts, "-o", tmp_path / "a.h5", fast=True)
    for more in map(str.split, ["", "--status rejected"]):
        plain = retag("export", tmp_path / "a.h5", *more).stdout.encode()
        for program, name in ("gzip", "a.jsonl.gz"), ("zstd", "a.jsonl.zst"):
            retag("export", tmp_path / "a.h5", *more, "-o", tmp_path / name)
            assert subprocess.run([program, "-dc", tmp_path / name], stdout=subprocess.PIPE, check=True).stdout == plain


def test_flat_rows(tmp_path):
    rules = write(tmp_path / "r.rules", "type amount: money\nintent pay [name=a]: pay\nintent pay [name=b]: now\nslot: (?<amount>(?&money))\n"
                                        "slot: to (?<queue>\\w+)\nslot: (?<unseen>zzz)")
    records = [{"text": "pay $5 or ten euros now", "queue": "=cmd()", "speaker": "a", "status": 1, "meta": {"a": [1]}},
               {"text": "=to Rome", "@late": True, "speaker": "b"}]
    retag("annotate", "--rules", rules, write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records))), "-o", tmp_path / "a.h5")
    header, *rows = table(retag("export", tmp_path / "a.h5", "--flat").stdout)
    assert header[:12] == ["id", "file", "line", "text", "status", "reason", "intent", "confidence", "rules", "call", "speaker", "turn"]
    assert {name: [row[place] for row in rows] for place, name in enumerate(header) if place >= 12} == {
        "queue": ["'=cmd()", ""], "columns.status": ["1", ""], "meta": ['{"a":[1]}', ""], "'@late": ["", "true"],
        "amount": ["5; 10", ""], "amount.currency": ["USD; EUR", ""], "slots.queue": ["", "Rome"], "unseen": ["", ""]}
    assert (rows[0][8], rows[1][3], rows[1][10]) == ("a; b; r.rules:4", "'=to Rome", "b")
    assert table(retag("export", tmp_path / "a.h5", "--flat", "--slot", "queue", "--format", "tsv").stdout, "\t") == [header, rows[1]]
    first = export(tmp_path / "a.h5", "--flat", "--format", "jsonl")[0]
    assert (first["meta"], first["columns.status"], first["@late"], first["amount"]) == ({"a": [1]}, 1, None, "5; 10")


def test_flat_calls(tmp_path):
    retag("annotate", "--rules", DEMO / "centre.rules", DEMO / "night-1.csv", "-o", tmp_path / "a.h5", fast=True)
    retag("export", tmp_path / "a.h5", "--calls", "--flat", "-o", tmp_path / "a.tsv.gz")
    header, *rows = table(gzip.decompress((tmp_path / "a.tsv.gz").read_bytes()).decode(), "\t")
    calls = export(tmp_path / "a.h5", "--calls")
    assert len(rows) == len(calls) and any(call["flags"] for call in calls) and any(call["slots"] for call in calls)
    for row, call in zip(rows, calls):
        expected = {**{key: str(call[key] or "") for key in ("call", "file", "turns", "start", "seconds", "reason")}, **call["columns"],
                    "confidence": str(call["confidence"]), "intents": "; ".join(call["intents"]),
                    "flags": "; ".join(flag["name"] for flag in call["flags"]), **{label: "; ".join(values) for label, values in call["slots"].items()}}
        assert dict(zip(header, row, strict=True)) == dict.fromkeys(header, "") | expected


def test_a_flat_table_reads_back_and_has_a_limit(tmp_path, result):
    rules = result.with_name("r.rules")
    retag("export", result, "--flat", "--status", "labelled", "-o", tmp_path / "flat.csv")
    assert [row["text"] for row in annotate("--rules", rules, tmp_path / "flat.csv", output=tmp_path / "a.h5")] == TEXTS[:-1]
    wide = write(tmp_path / "wide.jsonl", "\n".join(json.dumps({"text": "a", **{f"k{row}.{i}": 1 for i in range(100)}}) for row in range(170)))
    retag("annotate", "--rules", rules, wide, "-o", tmp_path / "a.h5", fast=True)
    assert "over 16384 columns" in error_of("export", tmp_path / "a.h5", "--flat")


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


def test_the_pandas_recipe(tmp_path, result):
    [recipe] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "exports.md").read_text(), re.S)
    check = "print(json.dumps([list(rows.text), rows['columns.who'][1], slots[['id', 'text']].values.tolist()]))"
    retag("export", result, "-o", tmp_path / "labels.jsonl")
    texts, who, slots = json.loads(subprocess.run([sys.executable, "-c", recipe + check], cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout)
    assert (texts[:-1], who) == (TEXTS, "b")
    assert slots == [[row["id"], slot["text"]] for row in export(result) for slot in row["slots"]]
