"""What diff pairs, what it counts, and what it blames."""
import collections
import json
import random
import subprocess

import pytest
from support import DEMO, FAST, annotate, error_of, retag, spans, write

RULES = """list city from cities.txt
define place: (?&city)
intent pay: \\bpay\\b
intent cancel [name=leaving]: \\bcancel\\b
intent move: \\bmove\\b
slot: to (?<to>(?&place))
slot: (?<amount>\\d+)
default: other
"""
TEXTS = "pay 40\ncancel it\npay or cancel\nmove to oslo\nmove to lima\nsettle up\nhello 7 euro\n"


def result(tmp_path, name, inputs, rules=RULES, cities="oslo\n", *more):
    """Both results of a test read the same paths, as two nights do."""
    write(tmp_path / "cities.txt", cities)
    paths = [write(tmp_path / path, content) for path, content in inputs.items()]
    retag("annotate", "--rules", write(tmp_path / "r.rules", rules), *paths, *more, "-o", tmp_path / name, fast=True)
    return tmp_path / name


def diff(old, new, **more):
    return json.loads(retag("diff", old, new, "--json", **more).stdout)


def counts(report):
    return report["rows"], report["changed"], report["added"], report["removed"]


def causes(report):
    return [(cause.get("change", cause["cause"]), cause.get("rule"), cause["count"]) for cause in report["causes"]]


def swapped(first, second):
    return RULES.replace(first, "@").replace(second, first).replace("@", second)


@pytest.mark.parametrize("rules, expected", [
    ("# a comment\n\n" + RULES, []),
    ("intent pay: settle\n" + RULES, [("added", "r.rules:1", 1)]),
    (RULES.replace("intent move: \\bmove\\b\n", ""), [("removed", "r.rules:5", 2)]),
    (RULES.replace("pay: \\bpay\\b", "pay: zzz\nintent pay: \\bpay\\b|settle"), [("edited", "r.rules:4", 1)]),
    (RULES.replace("cancel [name=leaving]: \\bcancel\\b", "quit [name=leaving]: cancel"), [("edited", "leaving", 1)]),
    (RULES.replace("intent move:", "intent relocate:"), [("edited", "r.rules:5", 2)]),
    (swapped("intent pay: \\bpay\\b", "intent cancel [name=leaving]: \\bcancel\\b"), [("reordered", "leaving", 1)]),
    (RULES.replace("default: other", "default: chat"), [("edited", "r.rules:8", 2)]),
    (RULES.replace("\\d+", "\\d+(?: euro)?") + "intent move: euros", [("edited", "r.rules:7", 1)]),
    (RULES.replace("intent pay: \\bpay\\b\n", "") + "intent late: or", [("removed", "r.rules:3", 2)]),
], ids=["shifted", "added", "removed", "edited", "named", "relabelled", "reordered", "default", "slot", "bystander"])
def test_the_rule_is_blamed(tmp_path, rules, expected):
    report = diff(result(tmp_path, "old.h5", {"a.txt": TEXTS}), result(tmp_path, "new.h5", {"a.txt": TEXTS}, rules))
    if expected and expected[0][0] == "reordered":  # either of two may be said to have moved
        expected = [("reordered", report["rule_changes"][0]["rule"], 1)]
    assert causes(report) == expected and counts(report) == (7, sum(cause[2] for cause in expected), 0, 0)
    assert bool(report["rule_changes"]) == bool(expected)


def test_a_list_entry_is_traced_through_a_definition(tmp_path):
    old, new = result(tmp_path, "old.h5", {"a.txt": TEXTS}), result(tmp_path, "new.h5", {"a.txt": TEXTS}, RULES, "oslo\nlima\n")
    report = diff(old, new)
    assert causes(report) == [("edited", "r.rules:6", 1)] and report["causes"][0]["through"] == "place"
    assert report["slot_changes"] == [{"change": "added", "from": None, "to": "to", "count": 1, "examples": [
        {"id": f"{tmp_path}/a.txt:5", "text": "move to lima", "old": None, "new": "lima"}]}]
    text = retag("diff", old, new).stdout
    assert text.startswith("7 rows: 1 changed (14.29% of the 7 in both), 0 added, 0 removed\n")
    assert "rule r.rules:6 was edited through (?&place)" in text and 'move to lima  [now "lima"]' in text


def test_every_kind_of_slot_change(tmp_path):
    row = {"a.txt": "é a b c d e\n"}
    old = result(tmp_path, "old.h5", row, "slot: (?<gone>a) (?<wide>b) c (?<x>d)")
    new = result(tmp_path, "new.h5", row, "slot: (?<wide>b c) (?<y>d) (?<fresh>e)")
    assert [(c["change"], c["from"], c["to"], c["examples"][0]["old"], c["examples"][0]["new"]) for c in diff(old, new)["slot_changes"]] == [
        ("added", None, "fresh", None, "e"), ("removed", "gone", None, "a", None), ("moved", "wide", "wide", "b", "b c"),
        ("relabelled", "x", "y", "d", "d")]


@pytest.mark.parametrize("old, new, expected", [
    ({"a.txt": "pay\nmove\n", "b.txt": "pay\n"}, {"a.txt": "pay\ncancel\nmove\n"}, (3, 0, 1, 1)),
    ({"a.txt": "pay\nmove\nhi\n"}, {"a.txt": "pay\ncancel\nhi\n"}, (3, 1, 0, 0)),
    ({"a.txt": "pay 1\nmove 1\nhi\n"}, {"a.txt": "move 2\ncancel\npay 2\n"}, (3, 0, 3, 3)),
    ({"a.txt": "pay\nmove\n", "a.1.txt": "hi\npay 1\n"}, {"a.txt": "move 2\ncancel\n", "a.1.txt": "pay\nmove\n"}, (4, 0, 2, 2)),
    ({"a.csv": "id,text\n1,pay\n1,move\n2,pay\n"}, {"a.csv": "id,text\n2,pay\n1,cancel\n1,pay\n1,move\n"}, (4, 0, 1, 0)),
    ({"a.csv": "id,text\n1,pay\n1,move\n1,hi\n"}, {"a.csv": "id,text\n1,pay\n1,cancel\n1,hi there\n"}, (3, 1, 0, 0)),
    ({"a.csv": "id,text\n1,pay\n2,move\n3,hi\n"}, {"b.csv": "id,text\n2,cancel\n1,pay\n4,hi\n"}, (3, 1, 1, 1)),
    ({"1.csv": "id,text\n1,pay\n", "2.csv": "id,text\n1,move\n"}, {"2.csv": "id,text\n1,move\n", "3.csv": "id,text\n1,cancel\n"}, (2, 0, 1, 1)),
    ({"a.csv": "id,text\n1,pay\n", "b.csv": "id,text\n2,move\n"}, {"a.csv": "id,text\n1,pay\n2,move\n"}, (2, 0, 0, 0)),
    ({"a.txt": ""}, {"a.txt": "pay\n"}, (1, 0, 1, 0)),
], ids=["a line put in", "a line edited", "a file replaced", "files rotated", "a turn put in", "a turn edited", "another file", "ids restart daily", "a call moved", "no rows"])
def test_pairing(tmp_path, old, new, expected):
    report = diff(result(tmp_path, "old.h5", old), result(tmp_path, "new.h5", new))
    assert counts(report) == expected and causes(report) == [("text", None, 1)] * expected[1]


@pytest.mark.parametrize("ids", [False, True])
def test_a_turn_pairs_only_with_its_like(tmp_path, ids):
    """The same answer has another label after another question."""
    rules = "cue asks: zip\nslot [after=asks]: (?<zip>\\d+)\nintent pay: pay\n"

    def night(name, *calls):
        rows = [f"{turn if ids else ''},{call},{speaker},{text}\n" for call, question in calls
                for turn, (speaker, text) in enumerate([("agent", question), ("customer", "10027")])]
        return result(tmp_path, f"{name}.h5", {f"{name}.csv": "id,call_id,speaker,text\n" + "".join(rows)}, rules)

    first = night("first", ("a", "your zip"), ("b", "pay how much"))
    assert counts(diff(first, night("other", ("c", "pay what"), ("d", "which zip")))) == (4, 0, 4, 4)
    assert counts(diff(first, night("moved", ("b", "pay how much"), ("a", "your zip")))) == (4, 0, 0, 0)


def test_the_model_or_an_option_is_blamed(tmp_path, model):
    old, new = tmp_path / "old.h5", tmp_path / "new.h5"
    before = annotate("--model", model, DEMO / "calls.csv", output=old, fast=True)
    for arguments, cause in ((["--rules", DEMO / "demo.rules"], "model"), (["--model", model, "--threshold", "0.99"], "options")):
        pairs = list(zip(before, annotate(*arguments, DEMO / "calls.csv", output=new, fast=True), strict=True))
        changed = sum((a["intent"], spans(a)) != (b["intent"], spans(b)) for a, b in pairs)
        report = diff(old, new)
        assert changed > 0 and causes(report) == [(cause, None, changed)]
        assert {(move["from"], move["to"]): move["count"] for move in report["intent_moves"]} == collections.Counter(
            (a["intent"], b["intent"]) for a, b in pairs if a["intent"] != b["intent"])


def test_the_gates(tmp_path):
    old = result(tmp_path, "old.h5", {"a.txt": "pay\n" * 5})
    new = result(tmp_path, "new.h5", {"a.txt": "pay\n" * 3 + "move\n"})
    retag("diff", old, new, "--max-changed", 25, "--max-removed", 20)
    assert "1 of 4 rows changed, which is 25%" in error_of("diff", old, new, "--max-changed", 24.9, status=4)
    assert diff(old, new)["changed"] == json.loads(retag("diff", old, new, "--json", "--max-changed", 0, status=4).stdout)["changed"]
    assert "1 of 5 rows are gone" in error_of("diff", old, new, "--max-removed", 19, status=4)
    assert "cannot read" in error_of("diff", tmp_path / "none.h5", new) and "two results" in error_of("diff", old, status=2)
    (tmp_path / "dangling.h5").symlink_to("none.h5")
    assert "cannot read" in error_of("diff", tmp_path / "dangling.h5", new)
    assert "warning: cannot read" in retag("diff", tmp_path / "dangling.h5", new, "--allow-missing").stderr
    assert retag("diff", tmp_path / "none.h5", new, "--allow-missing").stderr == ""


@pytest.mark.parametrize("count", [150_000, pytest.param(2_000_000, marks=pytest.mark.full)])
def test_shuffled_rows_in_bounded_memory(tmp_path, count):
    """More rows than the sorter holds. Holding just their hashes in memory would take 190 MB of the larger."""
    lines = [f"{number // 3},{'move' if number % 4 else 'pay'} n{number}\n" for number in range(count)]
    old = result(tmp_path, "old.h5", {"a.csv": "id,text\n" + "".join(lines)}, "intent a: pay")
    random.Random(1).shuffle(lines)
    new = result(tmp_path, "new.h5", {"a.csv": "id,text\n" + "".join(lines[5:])}, "intent b: pay")
    limit = ["sh", "-c", 'ulimit -d 160000 && exec "$@"', "sh"]
    done = subprocess.run([*limit, FAST, "diff", old, new, "--json"], capture_output=True, check=True, env={"OPENBLAS_NUM_THREADS": "1"})
    assert counts(json.loads(done.stdout)) == (count - 5, sum("pay" in line for line in lines[5:]), 0, 5)
    assert "TMPDIR" in error_of("diff", old, new, env={"TMPDIR": str(tmp_path / "none")}, fast=count > 10**6)


def test_no_text_or_label_sends_the_terminal_a_command(tmp_path):
    commands = "\x1b\x7f\x9b"
    inputs = {"a.txt": f"pay {commands}\u202e now\n"}
    old, new = result(tmp_path, "old.h5", inputs), result(tmp_path, "new.h5", inputs, "intent a\x9b2J: pay\n")
    shown = [retag("diff", old, new).stdout, retag("info", new).stdout, error_of("info", tmp_path / f"x{commands}.h5")]
    assert "pay  \\x7f\\x9b\\u202e now" in shown[0] and "a\\x9b2J" in shown[1] and "x   .h5" in shown[2]
    assert not set(commands) & set("".join(shown))
