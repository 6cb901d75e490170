"""Ranks share the first pass over one large file, and find the units that one rank finds."""
import csv
import gzip
import io
import json
import random
import re
from collections.abc import Callable

import pytest
from support import retag, unit_rows, write

ROWS = 110000
WORDS = "pay my bill cancel it hello yes no thanks the card was lost".split()


def texts(count=ROWS):
    choice = random.Random(1)
    return [" ".join(choice.choices(WORDS, k=choice.randint(3, 10))) for _ in range(count)]


def table(rows, header=("call_id", "speaker", "text")):
    out = io.StringIO()
    csv.writer(out).writerows([header, *rows])
    return out.getvalue()


def turns(call_of, count=ROWS):
    return [(f"c{call_of(i)}", "agent" if i % 2 else "customer", text) for i, text in enumerate(texts(count))]


def cells_that_look_like_rows():
    """A rank that starts inside one of these takes its lines for rows, and makes cuts of its own."""
    rows = turns(lambda i: i // 9, 30000)
    inner = "\n".join(f"x{i},agent,{text}" for i, text in enumerate(texts(15000)))
    return table([row if i % 6000 else ("long", "agent", inner) for i, row in enumerate(rows)])


def transcripts():
    rows = turns(lambda i: i // 9, 54000)
    return "".join(json.dumps({"id": rows[i][0], "turns": [{"speaker": row[1], "text": row[2]} for row in rows[i:i + 9]]}) + "\n"
                   for i in range(0, len(rows), 9))


CASES: dict[str, tuple[Callable[[], str], list[str]]] = {
    "lines.txt": (lambda: "\n".join(texts()), []),
    "same.txt": (lambda: "hello again, and again, and again\n" * ROWS, []),
    "old-mac.txt": (lambda: "\r".join(texts()), []),
    "grouped.csv": (lambda: "\ufeff" + table(turns(lambda i: i // 9, 75000)), []),
    "masked.csv": (lambda: table(turns(lambda i: i // 9, 75000)), ["--redact"]),
    "interleaved.csv.gz": (lambda: table(turns(lambda i: i // 900 * 100 + i % 100, 75000)), []),
    "late.csv": (lambda: table([(call, "agent" if i < 60000 else who, text) for i, (call, who, text) in enumerate(turns(lambda i: i // 9, 75000))]),
                 ["--where", "speaker=customer"]),
    "quoted.csv": (cells_that_look_like_rows, []),
    "nested.jsonl": (transcripts, []),
}


@pytest.fixture
def rules(tmp_path):
    return ["--rules", write(tmp_path / "a.rules", "intent pay: pay\nflag late: intent.pay in last 2 turns\n")]


def warnings_of(done):
    return re.findall("warning: .*", done.stderr)


@pytest.mark.parametrize("name", CASES)
def test_the_same_bytes_and_warnings_on_three_ranks(tmp_path, rules, name):
    make, options = CASES[name]
    content = make().encode()
    assert len(content) > 3 << 20
    arguments = ["annotate", *rules, *options, write(tmp_path / name, gzip.compress(content, 1) if name.endswith(".gz") else content)]
    one = retag(*arguments, "-o", tmp_path / "one.h5", fast=True)
    three = retag(*arguments, "-o", tmp_path / "three.h5", ranks=3, fast=name not in ("quoted.csv", "interleaved.csv.gz"))
    assert len(unit_rows(tmp_path / "one.h5")) > 6
    assert (tmp_path / "one.h5").read_bytes() == (tmp_path / "three.h5").read_bytes()
    assert warnings_of(one) == warnings_of(three)
    assert not list(tmp_path.glob(".*"))


def test_a_large_cut_off_archive_gives_the_same_rows(tmp_path, rules):
    whole = gzip.compress("\n".join(texts()).encode(), 1)
    arguments = ["annotate", *rules, write(tmp_path / "a.txt.gz", whole[:len(whole) * 3 // 4])]
    retag(*arguments, "-o", tmp_path / "one.h5", fast=True, status=3)
    assert "cut short" in retag(*arguments, "-o", tmp_path / "two.h5", ranks=2, fast=True, status=3).stderr
    assert (tmp_path / "one.h5").read_bytes() == (tmp_path / "two.h5").read_bytes()
