"""--redact: what is masked, and that it is nowhere else."""
import json
import os
import random
import re
import resource
import shutil
import signal
from collections import Counter

import h5py
import pytest
from faults import Fault
from schema import check_schema
from spoken import dictated
from support import DEMO, ROOT, annotate, data, error_of, export, retag, spans, write

RULES = ["--rules", DEMO / "demo.rules"]
PHONE = "2125550187"


def jsonl(path, records):
    return write(path, "".join(json.dumps(record) + "\n" for record in records))


def check_masks(tmp_path, cases, *arguments):
    """Each case has «» around what must be masked."""
    source = jsonl(tmp_path / "a.jsonl", [{"text": re.sub("[«»]", "", case)} for case in cases])
    rows = annotate(*arguments, source, "--redact", output=tmp_path / "a.h5")
    assert [row["text"] for row in rows] == [re.sub("«(.*?)»", lambda found: "*" * len(found[1]), case) for case in cases]
    return rows


def everything_in(path):
    """With the compressed datasets inflated."""
    parts = [path.read_bytes()]
    with h5py.File(path) as file:
        file.visititems(lambda _, item: parts.append(item[()].tobytes()) if isinstance(item, h5py.Dataset) and item.dtype == "uint8" else None)
    return b"".join(parts)


def test_what_is_masked_and_what_is_kept(tmp_path):
    check_masks(tmp_path, [
        "«five five five oh one double two»", "one moment", "One moment, it's «five five five, uh, oh one... double two» I think",
        "😀 card «4111 1111 1111 1111», thanks", "«4111-1111-1111-1111»", "call «+1 (212) 555-0187» or «(212) 555.0187»", "«555.0187»",
        "it's «４１１１\u200b１１１１» or «٤١١١١١١١»", "电话«2125550187»吧", "iban «GB29NWBK60161331926819»", "«one two three x y four five six»",
        "«one eight hundred five five five twelve twelve»", "«forty one eleven twenty two»", "ok «four one one one»", "«4111».", "the card ending in «1111»",
        "my cvv is «one two three»", "$«4111111111111111»", "«five five five oh one two two» pound", "«2031-01-14-5550187»", "«12-10-31»", "«212:555:0187»", "10:30, 11:45",
        "write to «o'neil.j+x@mail.example.co.uk».", "<«jo@localhost»>", "«josé@exämple.org», ok", "it is «john dot smith at gmail dot com», thanks",
        "use «j s eighty four at g mail dot co dot uk» please", "«jo at example.com»", "«jo @ example.com»",
        "it is «jo 84 gmailcom»", "it is «jogmailcom»", "it is «jo at hotmail»", "my yahoo mail", "c16254a0-f0c3-4c50-b8cd-17936cba59aa",
        "my card was charged $1,200.50, not 120 dollars", "between 1200 and 1500", "on 2031-01-14T09:30:00Z, 1/14/2031 or January 23rd, 2031",
        "flight 1234 at 9:30 to 10001", "1234.567 seconds", "at home. Then at 5 p.m. @ work", "two hundred and twenty five", "",
    ], *RULES)


def test_random_numbers_are_masked_and_labels_stay(tmp_path, model):
    chance = random.Random(2)
    cases = []
    for _ in range(400):
        digits = "".join(chance.choices("0123456789", k=chance.randint(9, 19)))
        size = chance.randint(1, 5)
        number = chance.choice([dictated(digits, chance), chance.choice([" ", "-", ", ", "\u00a0", "*", " | "]).join(re.findall(f".{{1,{size}}}", digits))])
        cases.append(chance.choice(["Pay $84.50 with «{}» on Friday", "Ça va 😀, «{}» in Montréal", "«{}»"]).format(number))
    masked = check_masks(tmp_path, cases, "--model", model)
    plain = annotate("--model", model, tmp_path / "a.jsonl", output=tmp_path / "plain.h5", fast=True)
    assert [(row["intent"], spans(row), row["rules"]) for row in masked] == [(row["intent"], spans(row), row["rules"]) for row in plain]
    for row, original in zip(masked, plain):
        assert row["confidence"] == round(row["confidence"], 2) == pytest.approx(original["confidence"], abs=0.011)
        assert [slot.get("value") for slot in row["slots"]] == [
            None if "*" in slot["text"] else before.get("value") for slot, before in zip(row["slots"], original["slots"])]
    check_schema(tmp_path / "a.h5")


def test_named_slots_and_patterns(tmp_path):
    rules = write(tmp_path / "r.rules", "list name: jo => Joanna\nslot: i am (?<caller.name>(?&name))\nslot: (?<count>\\d+)\nslot: ^(?<slow>(\\w+ ?)+)!$\n")
    write(tmp_path / "vips.txt", "Ada Quill\n")
    masks = write(tmp_path / "m.rules", "list vip from vips.txt\nslot: (?<x>(?&vip))\nslot [hard]: password is (?<x>\\S+)\nslot: ^(?<x>(x+x+)+)y$\n")
    rows = check_masks(tmp_path, ["I am «Jo», «jo» for short, 2 of us", "ask «ADA  QUILL», the password is «hunter»", f"«{'ab ' * 40}?!»", f"«{'x' * 60}-y»"],
                       "--rules", rules, "--redact-slot", "name", "--redact-rules", masks)
    assert [slot.get("value") for slot in rows[0]["slots"]] == [None, "2"] and not re.search(b"(?i)quill|hunter", everything_in(tmp_path / "a.h5"))

    arguments = ["annotate", "--rules", rules, tmp_path / "a.jsonl", "-o", tmp_path / "b.h5"]
    assert "did you mean `count`?" in error_of(*arguments, "--redact-slot", "cuont", status=2)
    assert "add --redact" in error_of(*arguments, "--redact-keep", "id", status=2)
    assert "m.rules:1: only slot rules" in error_of(*arguments, "--redact-rules", write(masks, "intent a: b"))
    assert "would mask nothing" in error_of(*arguments, "--redact-rules", write(masks, "list a: b"))


def test_ids_columns_and_rejected_rows(tmp_path):
    record = {"id": f"tel:{PHONE}", "text": "I am Quill, on 5 5 5 0 1 8 7", "ani": int(PHONE), "time": 1926000000, "day": "2031-01-05T01:07:00", "score": 0.987654321,
              "channel": 1, "who": "Ms QUILL", "words": ["am", "Quill", "5", "0"], "more": {PHONE: ["hi\nb@example.org", 2.125550187e9, True, None]}}
    jsonl(tmp_path / "in" / "a.jsonl", [record])
    broken = '{"id": "Quill", "text": "Quill \\u0032125550187"'
    write(tmp_path / "in" / "b.jsonl", '{"text": "hi"}\n' + broken + "\n")
    write(tmp_path / "in" / "c.csv", f"id,text\n1,hi\nQuill,{PHONE},Quill\n")
    write(tmp_path / "in" / "d.conll", f"a\tO\nb\tB-x\n\nc\tO\nQuill\t{PHONE}\tO\tO\nd\tO\n")
    arguments = ["--rules", write(tmp_path / "r.rules", "slot: i am (?<name>\\w+)"), "--redact-slot", "name", "--redact-keep", "time"]
    rows = annotate(*arguments, "in", output=tmp_path / "a.h5", cwd=tmp_path)
    assert (rows[0]["id"], rows[0]["columns"]) == ("tel:" + 10 * "*", {
        "ani": 10 * "*", "time": 1926000000, "day": record["day"], "score": 0.987654321, "channel": 1, "who": "Ms *****", "words": ["am", "*****", "*", "*"],
        "more": {10 * "*": ["hi\n" + 13 * "*", 12 * "*", True, None]}})
    rejected = [row for row in rows if row["status"] == "rejected"]
    assert [row["id"] for row in rejected] == ["in/b.jsonl:2", "in/c.csv:3", "in/d.conll:4"] and rejected[0]["text"] == len(broken) * "*"
    assert not re.search(b"(?i)quill|125550187", everything_in(tmp_path / "a.h5"))
    retag("verify", tmp_path / "a.h5")

    for name, content in (("headless.csv", f"1,Quill on {PHONE}\n2,b\n"), ("keyed.json", '{"Quill": [{"text": "a"}], "b": [{"text": "b"}]}')):
        message = error_of("annotate", *arguments, write(tmp_path / name, content), "-o", tmp_path / "b.h5")
        assert "not shown with --redact" in message and "Quill" not in message


def hashes(path):
    with h5py.File(path) as file:
        return {*file["units/hash"][:], *file["inputs/checksum"][:]}


def test_journals_restarts_and_hashes(tmp_path):
    source = write(tmp_path / "a.txt", "".join(f"call {PHONE} about row {i}\n" for i in range(9000)))
    output = tmp_path / "out" / "a.h5"
    arguments = ["annotate", *RULES, source, "-o", output]
    for more in ((), ("--redact",)):
        assert Fault(output.parent, "write", 2, signal.SIGTERM).run(*arguments, *more)[0] == 75
        kept = b"".join(path.read_bytes() for path in output.parent.rglob("*") if path.is_file())
        assert b"about row 17" in kept and (PHONE.encode() in kept) == (not more)
    assert "an earlier attempt finished" in retag(*arguments, "--redact").stderr
    retag("annotate", *RULES, source, "--redact", "-o", tmp_path / "ranks.h5", ranks=2, fast=True)
    assert (tmp_path / "ranks.h5").read_bytes() == output.read_bytes()

    # A hash of the content, however it was seeded, would be the same again.
    os.utime(source, (0, 0))
    retag("annotate", *RULES, source, "--redact", "-o", tmp_path / "again.h5", fast=True)
    assert hashes(output).isdisjoint(hashes(tmp_path / "again.h5"))


def test_previous_gives_only_rows_that_were_masked_alike(tmp_path):
    source = write(tmp_path / "a.txt", f"Quill on {PHONE}\n")
    masks = write(tmp_path / "m.rules", "slot: (?<x>other)")

    def run(*more):
        done = retag("annotate", *RULES, source, *more, "--previous", tmp_path / "a.h5", "-o", tmp_path / "a.h5")
        return export(tmp_path / "a.h5", fast=True)[0]["text"], "reusing 1 row" in done.stderr

    assert run() == (f"Quill on {PHONE}", False)
    assert [run("--redact-rules", masks), run("--redact-rules", masks)] == [("Quill on **********", reused) for reused in (False, True)]
    write(masks, "slot: (?<x>quill)")
    assert run("--redact-rules", masks) == ("***** on **********", False)
    before = source.stat()
    os.utime(write(source, f"Quilt on {PHONE}\n"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run("--redact-rules", masks) == ("Quilt on **********", False)


def test_the_first_redacted_night_quotes_nothing_from_the_night_before(tmp_path):
    rules = write(tmp_path / "r.rules", "intent a: call\nslot: (?<number>\\d+)\n")
    calls = write(tmp_path / "calls.txt", f"call {PHONE} now\ncall {PHONE} today\n")
    night = ["run", ROOT / "jobs" / "nightly.ini", f"RULES={rules}", f"GOLD={write(tmp_path / 'gold.csv', 'text,intent' + chr(10) + 'call,a')}",
             f"INPUT={calls}", f"OUT={tmp_path / 'out'}", "MAX_CHANGED=100"]
    retag(*night, fast=True)
    shutil.copy(tmp_path / "out" / "latest.h5", tmp_path / "old.h5")
    write(rules, "intent a: call\n")
    write(calls, f"call {PHONE} now\ncall {PHONE} tomorrow\n")
    done = retag(*night, "REDACT=yes")
    retag("report", tmp_path / "old.h5", tmp_path / "out" / "latest.h5", "-o", tmp_path / "out" / "a.html")
    changes, summary, page = [(tmp_path / "out" / name).read_text(encoding="utf-8") for name in ("changes.txt", "summary.json", "a.html")]
    assert '[was "**********"]' in changes and "call ********** tomorrow" in page
    assert PHONE not in changes + summary + page + done.stdout + done.stderr


@pytest.mark.parametrize("piece", ["five ", "1,", "a at ", "a@", "a dot "])
def test_time_is_linear(tmp_path, piece):
    """Quadratic time would take minutes."""
    text = piece * (500_000 // len(piece)) + "b at c dot org"
    retag("annotate", "--rules", write(tmp_path / "r.rules", "slot: (?<all>.+)"), jsonl(tmp_path / "a.jsonl", [{"text": text}]), "--redact", "-o", tmp_path / "a.h5",
          fast=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (10, 10)))
    masked = export(tmp_path / "a.h5", fast=True)[0]["text"]
    assert len(masked) == len(text) and masked.endswith(14 * "*") and (piece == "a at " or masked.count("*") > 0.99 * len(text))


def test_on_a_public_corpus(tmp_path):
    rows = annotate("--rules", write(tmp_path / "none.rules", ""), data("multidogo/airline/dev.tsv"), "--redact", output=tmp_path / "a.h5", fast=True)
    plain = annotate("--rules", tmp_path / "none.rules", data("multidogo/airline/dev.tsv"), output=tmp_path / "b.h5", fast=True)
    words = Counter((tag, "*" in row["text"][word.start():word.end()]) for row, original in zip(rows, plain, strict=True) if row["status"] == "labelled"
                    for word, tag in zip(re.finditer(r"\S+", original["text"]), original["columns"]["slot-labels"].split()))
    print(sorted(words.items()))
    share = {tag: words[tag, True] / (words[tag, True] + words[tag, False]) for tag in ("phone_number", "email_address", "O")}
    assert share["phone_number"] > 0.95 and share["email_address"] > 0.8 and share["O"] < 0.005
