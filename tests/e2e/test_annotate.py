"""annotate and export: every row comes out, in order, at any rank count."""
import csv
import gzip
import io
import json

import pytest
from support import DEMO, annotate, export, retag, spans, write


def many_texts(count):
    with open(DEMO / "calls.csv", encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    return [f'{texts[i % len(texts)]}\n"{i}"' if i % 7 == 0 else texts[i % len(texts)] for i in range(count)]


def as_table(texts, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([("id", "text", "n")] + [(f"r{i}", t, i) for i, t in enumerate(texts)])
    return out.getvalue().encode()


def test_a_row_is_as_the_interface_says(tmp_path):
    write(tmp_path / "travel.rules", "intent book: leave\nslot [name=from]: leave (?<origin>\\w+)\n")
    write(tmp_path / "calls.csv", "speaker,text\ncaller,Leave Taipei on November 2nd\n")
    retag("annotate", "--rules", "travel.rules", "calls.csv", "-o", "out.h5", cwd=tmp_path)
    assert export(tmp_path / "out.h5") == [{
        "id": "calls.csv:2", "file": "calls.csv", "line": 2, "columns": {"speaker": "caller"},
        "text": "Leave Taipei on November 2nd", "status": "labelled", "intent": "book", "confidence": 1,
        "slots": [{"label": "origin", "start": 6, "end": 12, "text": "Taipei"}], "rules": ["travel.rules:1", "from"],
        "speaker": "caller",
    }]


def test_every_format_and_rank_count_gives_the_same_file(tmp_path, model):
    texts = many_texts(9000)  # three units a file
    jsonl = "".join(json.dumps({"id": f"r{i}", "text": t, "n": str(i)}) + "\n" for i, t in enumerate(texts)).encode()
    lines = "".join(text.replace("\n", " ") + "\n" for text in texts).encode()
    for name, content in {"a.csv": as_table(texts, ","), "b.tsv": as_table(texts, "\t"), "c.jsonl": jsonl, "d.txt": lines}.items():
        write(tmp_path / "in" / name, content)
        write(tmp_path / "in" / (name + ".gz"), gzip.compress(content[:5000], 1) + gzip.compress(content[5000:], 1))
    for ranks in (None, 2, 3):
        retag("annotate", "--model", model, tmp_path / "in", "-o", tmp_path / f"{ranks}.h5", ranks=ranks, fast=ranks != 2)
    assert (tmp_path / "None.h5").read_bytes() == (tmp_path / "2.h5").read_bytes() == (tmp_path / "3.h5").read_bytes()

    rows = export(tmp_path / "3.h5", fast=True)
    files = [rows[start:start + len(texts)] for start in range(0, len(rows), len(texts))]
    labels = [[(row["intent"], row["confidence"], spans(row)) for row in file] for file in files]
    assert len(files) == 8 and all(file == labels[0] for file in labels)
    for file in files[:6]:
        assert [(row["id"], row["text"], row["columns"]) for row in file] == [(f"r{i}", t, {"n": str(i)}) for i, t in enumerate(texts)]
    assert files[1][-1]["line"] == 1 + sum(1 + text.count("\n") for text in texts[:-1]) + 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["2.h5", "3.h5", "None.h5", "in"]


def test_many_small_files_come_in_bytewise_order(tmp_path, model):
    names = [f"{folder}/{i}.txt" for folder in ("B", "a", "a-b") for i in range(200)]
    for name in names:
        write(tmp_path / "in" / name, name + "\n")
    rows = annotate("--model", model, tmp_path / "in", output=tmp_path / "out.h5", ranks=3)
    assert [row["text"] for row in rows] == sorted(names)


def test_a_row_does_not_depend_on_its_batch(tmp_path, model):
    alone = annotate("--model", model, write(tmp_path / "a.txt", "yes\n"), output=tmp_path / "a.h5")
    among = annotate("--model", model, write(tmp_path / "b.txt", "pay my bill " * 67 + "\nno\nyes\nokay then\n"), output=tmp_path / "b.h5")
    assert [(r["intent"], r["confidence"], r["slots"]) for r in alone] == [(r["intent"], r["confidence"], r["slots"]) for r in among[2:3]]


def test_a_slot_is_found_at_the_end_of_a_long_row(tmp_path, model):
    text = "um " * 5000 + "the order number is TK-48213"
    [row] = annotate("--model", model, write(tmp_path / "a.txt", text), output=tmp_path / "a.h5")
    assert [(slot["label"], slot["text"]) for slot in row["slots"]] == [("order_id", "TK-48213")]


@pytest.mark.parametrize("content, statuses", [("", []), ("hi\n", ["labelled"]), ("hi\n\nbye", ["labelled", "empty", "labelled"])])
def test_few_rows_on_many_ranks(tmp_path, model, content, statuses):
    rows = annotate("--model", model, write(tmp_path / "a.txt", content), output=tmp_path / "a.h5", ranks=4)
    assert [row["status"] for row in rows] == statuses
    assert f"{len(statuses)} row" in retag("info", tmp_path / "a.h5").stdout


def test_bad_rows_are_kept(tmp_path, model):
    lines = [b'{"text":"one"}', b'{"text":"cut', b'{"text":"a\xffb"}', b'{"text":"a\\u0000b"}', b'{"text":"' + b"x" * 2**21 + b'"}', b'{"text":"last"}']
    done = retag("annotate", "--model", model, write(tmp_path / "a.jsonl", b"\n".join(lines)), "-o", tmp_path / "a.h5")
    rows = export(tmp_path / "a.h5")
    assert [row["status"] for row in rows] == ["labelled", "rejected", "labelled", "labelled", "rejected", "labelled"]
    assert [rows[i]["text"] for i in (1, 2, 3, 5)] == ['{"text":"cut', "a\ufffdb", "a\0b", "last"]
    assert "JSON" in rows[1]["reason"] and "1 MiB" in rows[4]["reason"]
    assert "2 rejected" in done.stderr and "U+FFFD in 1 row" in done.stderr


def test_edited_rules_take_effect_without_training(tmp_path, model):
    texts = write(tmp_path / "a.txt", "zzz qqq\n")
    for intent in ("pay_bill", "cancel_service"):
        rules = write(tmp_path / "new.rules", f"intent {intent}: zzz\nintent pay_bil: never\n")
        assert 'new.rules:2: the model has no label "pay_bil"' in retag("annotate", "--model", model, "--rules", rules, texts, "-o", tmp_path / "a.h5").stderr
        assert export(tmp_path / "a.h5")[0]["intent"] == intent
    assert annotate("--model", model, "--rules", write(tmp_path / "empty.rules", ""), texts, output=tmp_path / "a.h5")[0]["rules"] == []


def test_a_threshold_withholds_the_intent(tmp_path, model):
    rows = annotate("--model", model, "--threshold", "0.8", DEMO / "calls.csv", output=tmp_path / "a.h5")
    assert {(row["intent"] is None, row["confidence"] < 0.8) for row in rows} == {(True, True), (False, False)}


def test_a_runaway_rule_is_named(tmp_path):
    rules = write(tmp_path / "r.rules", "intent slow: (\\w+ ?)+$\nintent fine: a\n")
    done = retag("annotate", "--rules", rules, write(tmp_path / "a.txt", "a" * 5000 + "!"), "-o", tmp_path / "a.h5")
    [row] = export(tmp_path / "a.h5")
    assert "r.rules:1 gave up on 1 row" in done.stderr
    assert (row["intent"], row["gave_up"]) == ("fine", ["r.rules:1"])


def test_a_task_of_many_files_with_long_paths_reaches_its_rank(tmp_path):
    """Its message is too long to be sent before the other rank listens, and some ranks get none."""
    folder = tmp_path.joinpath(*["d" * 200] * 3)
    folder.mkdir(parents=True)
    for i in range(900):
        write(folder / f"{i:03}.txt", f"row {i}\n")
    arguments = ["annotate", "--rules", write(tmp_path / "a.rules", "intent odd: [13579]$\n"), folder]
    for ranks in (None, 2, 5):
        retag(*arguments, "-o", tmp_path / f"{ranks}.h5", ranks=ranks, fast=True)
        assert (tmp_path / f"{ranks}.h5").read_bytes() == (tmp_path / "None.h5").read_bytes()
    assert [(row["text"], row["intent"] == "odd") for row in export(tmp_path / "5.h5")] == [(f"row {i}", i % 2 == 1) for i in range(900)]
