"""[hard], [veto] and shape, with a model and without."""
import csv
import random
import re

import pytest
from support import DEMO, annotate, retag, spans, write


def label(tmp_path, rules, *texts, model=None, more=()):
    """With a model, the rules stand before those that it was trained with."""
    write(tmp_path / "cities.txt", (DEMO / "cities.txt").read_bytes())
    path = write(tmp_path / "r.rules", rules + ("\n" + (DEMO / "demo.rules").read_text() if model else ""))
    return annotate(*(["--model", model] if model else []), "--rules", path, *more, write(tmp_path / "t.txt", "\n".join(texts) + "\n"),
                    output=tmp_path / "a.h5")


@pytest.mark.parametrize("with_model", [False, True])
def test_a_hard_rule_gives_a_label_that_the_model_never_saw(tmp_path, model, with_model):
    rules = "intent dispute [hard, name=d]: chargeback\nintent other [hard]: charge\nslot [hard, name=c]: case#(?<case>\\d\\d)"
    row, = label(tmp_path, rules, "pay the chargeback bill, case#123", model=model if with_model else None, more=["--threshold", "0.9999"])
    assert (row["intent"], row["confidence"], row["constraints"]) == ("dispute", 1, ["d", "c"])
    assert ("case", 30, 32) in spans(row)


def test_after_a_veto_the_next_best_intent_is_given(tmp_path, model):
    texts = ["I want to pay my bill", "I don't want to pay my bill"]
    assert [row["intent"] for row in label(tmp_path, "", *texts, model=model)] == ["pay_bill"] * 2
    free, bound = label(tmp_path, "intent pay_bill [veto, name=v]: don't want to pay", *texts, model=model)
    assert free["intent"] == "pay_bill" and "constraints" not in free
    assert bound["intent"] not in ("pay_bill", None) and bound["constraints"] == ["v"]


def test_a_veto_beats_a_hard_rule_which_beats_a_shape(tmp_path):
    rules = """intent a#z [hard]: x
intent b: x
intent a [veto, name=no-a]: y
intent b [veto]: z
intent c [veto]: w
default: c
slot: (?<n>\\d+ \\d+)
slot: (?<digit>\\d)
slot [hard]: id (?<n>\\w+)
slot [veto, name=no-n]: (?<n>none)
shape n [name=two]: \\d\\d \\d\\d|1
    yes: 12 34
    no: 12 345
"""
    rows = label(tmp_path, rules, "x", "x y", "x y z", "x y z w", "12 34", "1 2", "id abc", "id none")
    assert [row["intent"] for row in rows[:4]] == ["a#z", "b", "c", None]
    assert [spans(row) for row in rows[4:]] == [[("n", 0, 5)], [("digit", 0, 1), ("digit", 2, 3)], [("n", 3, 6)], []]
    assert [rows[i].get("constraints") for i in (1, 4, 5, 7)] == [["no-a"], None, ["two"], ["no-n"]]
    assert "2 of 2 tests passed" in retag("rules", "test", tmp_path / "r.rules").stdout


def test_the_decoder_finds_another_span_that_has_the_shape(tmp_path, model):
    text = "Where is my order TK-48213"
    assert ("order_id", 18, 26) in spans(label(tmp_path, "", text, model=model)[0])
    row, = label(tmp_path, "shape order_id [name=s]: [a-z]+-", text, model=model)
    assert ("order_id", 18, 21) in spans(row) and row["constraints"] == ["s"]
    row, = label(tmp_path, "shape order_id: [a-z]\\d{6}", text, model=model)
    assert "order_id" not in [name for name, _, _ in spans(row)]


def test_the_network_spells_out_a_short_hard_label(tmp_path, model):
    text = "Switch me from Basic to Unlimited Plus"
    row, = label(tmp_path, "slot [hard]: to (?<plan>unlim)", text, model=model)
    assert spans(row)[:2] == [("old.plan", 15, 20), ("new.plan", 24, 29)]
    row, = label(tmp_path, "slot [hard]: to (?<plan>unlimited plus)\nslot [veto]: (?<new.plan>plus)", text, model=model)
    assert spans(row)[-1] in [("old.plan", 24, 38), ("plan", 24, 38)]


def test_a_rule_and_the_network_give_one_span_and_no_constraint_is_named(tmp_path, model):
    row, = label(tmp_path, "slot [hard]: (?<amount>\\$\\d+)\nintent pay_bill [hard]: pay", "I want to pay $40", model=model)
    assert spans(row) == [("amount", 14, 17)] and "constraints" not in row


def test_a_constraint_on_a_misspelt_label_gets_a_warning(tmp_path, model):
    rules = write(tmp_path / "r.rules", "intent pay_bil [veto]: x\nshape amont: x\nintent new [hard]: x\nintent plain: x")
    stderr = retag("annotate", "--model", model, "--rules", rules, write(tmp_path / "t.txt", "x"), "-o", tmp_path / "a.h5").stderr
    assert 'did you mean "pay_bill"' in stderr and 'did you mean "amount"' in stderr and '"new"' not in stderr
    assert re.search(r'r.rules:4: .*"plain".*\[hard\], or train again', stderr)


def stands_for(written, name):
    return name == written or name.endswith("." + written)


def check_row(row, intents, slots, shapes):
    """An independent reading of the rule language, with Python's re."""
    text = row["text"]
    vetoed = {name for force, name, pattern in intents if force == "veto" and re.search(pattern, text, re.I)}
    hard = [name for force, name, pattern in intents if force == "hard" and name not in vetoed and re.search(pattern, text, re.I)]
    assert row["intent"] not in vetoed and (not hard or row["intent"] == hard[0])

    found = [(force, name, *match.span()) for force, name, pattern in slots for match in re.finditer(pattern, text, re.I)]

    def is_vetoed(name, start, end):
        return any(force == "veto" and stands_for(written, name) and a < end and start < b for force, written, a, b in found)

    required: dict[tuple[int, int], str] = {}
    for force, name, start, end in found:
        if force == "hard" and not is_vetoed(name, start, end) and not any(a < end and start < b for a, b in required):
            required[start, end] = name
    given = {(start, end): name for name, start, end in spans(row)}
    assert all(stands_for(name, given.get(place, "")) for place, name in required.items())
    for (start, end), name in given.items():
        assert not is_vetoed(name, start, end)
        assert (start, end) in required or all(re.fullmatch(pattern, text[start:end], re.I) for written, pattern in shapes if stands_for(written, name))
    assert all(before[2] <= after[1] for before, after in zip(spans(row), spans(row)[1:]))


@pytest.mark.parametrize("seed", range(6))
def test_no_output_violates_a_constraint(tmp_path, model, seed):
    generator = random.Random(seed)
    texts = [" ".join(row["text"].split()) for row in csv.DictReader((DEMO / "calls.csv").open(encoding="utf-8-sig")) if row["text"].strip()]
    texts = [text for text in texts if text.isascii()]
    texts += [" ".join(generator.choices(texts, k=count)) + " café $5" for count in [2] * 40 + [60, 90]]
    patterns = [r"\d+", r"\d", r"\bt\w+", r"[a-z]+ [a-z]+", r"\$\d+", "my", r"pay|order", r"\w+day", r"\w{4}", "lus", r"[^ ]+"]
    names = ["amount", "date", "plan", "new.plan", "order_id", "city", "unheard"]
    intents = [(generator.choice(["hard", "veto", "veto"]), generator.choice(["pay_bill", "change_plan", "track_order", "unheard"]),
                generator.choice(patterns)) for _ in range(4)]
    slots = [(generator.choice(["hard", "veto"]), generator.choice(names), generator.choice(patterns[:-1])) for _ in range(4)]
    shapes = [(generator.choice(names), generator.choice(patterns)) for _ in range(3)]
    rules = "\n".join([f"intent {name} [{force}]: {pattern}" for force, name, pattern in intents] +
                      [f"slot [{force}]: (?<{name}>{pattern})" for force, name, pattern in slots] +
                      [f"shape {name}: {pattern}" for name, pattern in shapes])
    if seed % 3 == 0:
        rows = label(tmp_path, rules + "\n" + (DEMO / "demo.rules").read_text(), *texts)
        free = label(tmp_path, (DEMO / "demo.rules").read_text(), *texts)
    else:
        rows, free = label(tmp_path, rules, *texts, model=model), label(tmp_path, "", *texts, model=model)
    for row, other in zip(rows, free, strict=True):
        check_row(row, intents, slots, shapes)
        assert "constraints" in row or (row["intent"], spans(row)) == (other["intent"], spans(other))
    assert sum("constraints" in row for row in rows) > 10
