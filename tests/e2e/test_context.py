"""A model reads each turn in its call, knows whose turns it learnt from, and learns why calls were made."""
import json
import random

import pytest
from schema import check_schema
from support import ROOT, TINY, annotate, data, error_of, export, retag, scores, spans, write

CITIES = ["boston", "denver", "dallas", "miami"]
PLACES = {"where from?": "origin", "where to?": "destination"}
OFFERS = {"shall i book it?": "book", "shall i cancel it?": "cancel"}
REPLIES = {"that is on its way": "order", "that is in the post": "letter"}
OPENINGS = {"travel": "i want a flight", "billing": "my bill is wrong", "lost": "you lost my bag"}
QUICK = [*TINY, "--set", "blend_folds=1"]
NO_CALL, STRANGER = "rows that have no call", "has never met the speaker"


def make_calls(count, seed):
    """Only the question tells what a city or "yes" means, and only the reply what "send it" does."""
    choice = random.Random(seed)
    turns = []
    for call in range(count):
        reason, city = choice.choice(list(OPENINGS)), choice.choice(CITIES)
        place, offer, reply = (choice.choice(list(table)) for table in (PLACES, OFFERS, REPLIES))
        slot = {"label": PLACES[place], "start": 0, "end": len(city)}
        said = [(OPENINGS[reason], "open", []), (place, None, []), (city, "inform", [slot]), (offer, None, []), ("yes", OFFERS[offer], []),
                ("anything else?", None, []), ("send it", REPLIES[reply], []), (reply, None, [])]
        turns += [{"call_id": f"c{call}", "turn": turn, "speaker": "customer" if intent else "agent", "text": text, "intent": intent,
                   "slots": slots, "reason": reason} for turn, (text, intent, slots) in enumerate(said)]
    return turns


def write_turns(path, turns, *keys):
    return write(path, "".join(json.dumps({key: turn[key] for key in keys or turn}) + "\n" for turn in turns))


def write_log(path, turns):
    return write_turns(path, turns, "call_id", "turn", "speaker", "text")


def labels(rows):
    return [(row["intent"], spans(row)) for row in rows]


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return write_turns(tmp_path_factory.mktemp("context") / "train.jsonl", make_calls(40, 1))


@pytest.fixture(scope="module")
def listener(examples):
    retag("train", "--train", examples, *QUICK, "-o", examples.with_name("model.h5"))
    return examples.with_name("model.h5")


@pytest.mark.parametrize("telling", [True, False])
def test_a_few_calls_of_one_speaker_are_heard_only_if_they_help(tmp_path, telling):
    """Either the turn before "yes" tells its intent, or it is drawn by chance and the row tells its own, but for four slips."""
    choice = random.Random(1)
    turns = []
    for call in range(48):
        offer = list(OFFERS)[call % 2]
        own = list(OFFERS)[(call + (call < 4)) % 2]
        said = [(offer if telling else choice.choice(CITIES), None), ("yes" if telling else own, OFFERS[offer])]
        turns += [{"call_id": f"c{call}", "turn": turn, "text": text, "intent": intent} for turn, (text, intent) in enumerate(said)]
    train = ["train", "--train", write_turns(tmp_path / "train.jsonl", turns), *TINY, "--set", "blend_folds=3", "--set", "steps=60"]
    assert ("read alone" in retag(*train, "-o", tmp_path / "one.h5", fast=True).stderr) != telling
    assert f"context = {8 if telling else 0}\n" in retag("info", tmp_path / "one.h5").stdout
    retag(*train, "-o", tmp_path / "two.h5", ranks=2, fast=True)
    assert (tmp_path / "one.h5").read_bytes() == (tmp_path / "two.h5").read_bytes()


def test_one_text_gets_the_labels_of_each_call(tmp_path, listener):
    turns = make_calls(60, 2)
    log = write_log(tmp_path / "log.jsonl", turns)
    assert "warning" not in retag("annotate", "--model", listener, log, "-o", tmp_path / "out.h5").stderr
    rows = export(tmp_path / "out.h5")
    assert labels(rows) == labels(turns)
    assert [call["reason"] for call in export(tmp_path / "out.h5", "--calls")] == [turn["reason"] for turn in turns[::8]]
    check_schema(listener)

    chosen = annotate("--model", listener, log, "--where", "speaker=customer", output=tmp_path / "chosen.h5")
    assert chosen == [row for row in rows if row["speaker"] == "customer"]


def test_a_call_owes_nothing_to_the_rows_around_it(tmp_path, listener):
    """Not to lone rows with its texts, to the order of the file, or to the instruction set."""
    turns = make_calls(12, 3)
    lone = [{**turn, "call_id": None} for turn in turns[:8]]
    mixed = lone + random.Random(1).sample(turns, len(turns)) + lone

    def answers(name, said, **more):
        rows = annotate("--model", listener, write_log(tmp_path / f"{name}.jsonl", said), output=tmp_path / f"{name}.h5", **more)
        return sorted((turn["call_id"] or "", turn["turn"], row["intent"], row["confidence"], spans(row)) for turn, row in zip(said, rows, strict=True))

    assert answers("mixed", mixed, env={"RETAG_ISA": "plain"}) == answers("lone", lone * 2) + answers("calls", turns)


def test_rows_with_no_call_are_labelled_with_one_warning(tmp_path, listener):
    done = retag("annotate", "--model", listener, write(tmp_path / "lone.txt", "my bill is wrong\nboston\n" * 3), "-o", tmp_path / "out.h5", ranks=2)
    assert done.stderr.count(NO_CALL) == 1
    assert [row["intent"] for row in export(tmp_path / "out.h5")] == ["open", "inform"] * 3


def test_a_strange_speaker_is_labelled_with_a_warning_until_the_rules_name_it(tmp_path, listener):
    turns = [{**turn, "speaker": {"agent": "Advisor", "customer": "CUSTOMER"}[turn["speaker"]]} for turn in make_calls(4, 4)]
    command = ["annotate", "--model", listener, write_log(tmp_path / "log.jsonl", turns), "-o", tmp_path / "out.h5"]
    stderr = retag(*command).stderr
    assert stderr.count(STRANGER) == 1 and '"advisor"' in stderr
    assert all(row["intent"] for row in export(tmp_path / "out.h5"))

    rules = "speaker agent: advisor\nintent book: book\nintent closing [speaker=agent]: anything else\n"
    assert STRANGER not in retag(*command, "--rules", write(tmp_path / "a.rules", rules)).stderr
    expected = ["closing" if turn["text"] == "anything else?" else turn["intent"] for turn in turns]
    assert [row["intent"] for row in export(tmp_path / "out.h5")] == expected


def test_the_model_does_not_depend_on_the_ranks_or_on_how_calls_are_interleaved(tmp_path, examples):
    interleaved = write_turns(tmp_path / "train.jsonl", sorted(make_calls(40, 1), key=lambda turn: turn["turn"]))
    for ranks, path in ((None, examples), (2, interleaved)):
        retag("train", "--train", path, *QUICK, "--set", "epochs=2", "-o", tmp_path / f"{ranks}.h5", ranks=ranks)
    assert (tmp_path / "2.h5").read_bytes() == (tmp_path / "None.h5").read_bytes()


def test_context_can_be_turned_off(tmp_path, examples):
    retag("train", "--train", examples, *QUICK, "--set", "context=0", "-o", tmp_path / "model.h5", fast=True)
    rows = annotate("--model", tmp_path / "model.h5", examples, output=tmp_path / "out.h5")
    assert len({row["confidence"] for row in rows if row["text"] == "yes"}) == 1
    assert {row["intent"] for row in rows if row["speaker"] == "agent"} == {None}


def test_calls_need_no_label_but_their_reason(tmp_path):
    keys = ("call_id", "speaker", "text", "reason")
    rules = write(tmp_path / "a.rules", "intent agree: ^yes$\n")
    model = tmp_path / "model.h5"
    retag("train", "--train", write_turns(tmp_path / "train.jsonl", make_calls(20, 5), *keys), "--rules", rules, "-o", model)
    check_schema(model)
    turns = make_calls(10, 6)
    test = write_turns(tmp_path / "test.jsonl", turns, *keys)
    result = scores("--model", model, test)
    assert (result["calls"], result["reason"]["accuracy"]) == (10, 100)

    silent = {"call_id": "silent", "turn": 0, "speaker": "agent", "text": ""}
    log = write_log(tmp_path / "log.jsonl", [*turns, silent])
    rows = annotate("--model", model, log, output=tmp_path / "out.h5")
    assert [row["intent"] for row in rows[:-1]] == ["agree" if turn["text"] == "yes" else None for turn in turns]
    calls = export(tmp_path / "out.h5", "--calls")
    assert [call["reason"] for call in calls] == [*(turn["reason"] for turn in turns[::8]), None]
    assert all(0.5 < call["confidence"] < 1 for call in calls[:-1])
    retag("annotate", "--model", model, log, "--threshold", 1, "-o", tmp_path / "out.h5")
    assert {call["reason"] for call in export(tmp_path / "out.h5", "--calls")} == {None}


def test_a_column_of_free_text_is_not_learnt_as_reasons(tmp_path):
    rows = [{"call_id": i, "text": f"word{i % 2}", "intent": f"i{i % 2}", "reason": f"note {i}"} for i in range(1001)]
    output = ["-o", tmp_path / "model.h5"]
    assert "--reason-column" in error_of("train", "--train", write_turns(tmp_path / "a.jsonl", rows, "call_id", "text", "reason"), *output)
    done = retag("train", "--train", write_turns(tmp_path / "b.jsonl", rows), *QUICK, "--set", "epochs=1", *output, fast=True)
    assert "no reason is learnt" in done.stderr


def test_a_released_model_labels_a_turn_as_it_does_a_lone_row(tmp_path):
    command = ["--model", ROOT / "tests" / "fixtures" / "model-1.h5", write_log(tmp_path / "log.jsonl", make_calls(3, 7))]
    assert "warning" not in retag("annotate", *command, "-o", tmp_path / "calls.h5").stderr
    lone = annotate(*command, "--call-column", "none", "--speaker-column", "none", output=tmp_path / "lone.h5")
    keys = ("intent", "confidence", "slots")
    assert [[row[key] for key in keys] for row in export(tmp_path / "calls.h5")] == [[row[key] for key in keys] for row in lone]


@pytest.mark.full
def test_accuracy_on_travel_calls(tmp_path):
    model, test = tmp_path / "model.h5", data("sgd-travel/test.jsonl")
    retag("train", "--train", data("sgd-travel/train.jsonl"), "--dev", data("sgd-travel/dev.jsonl"), "-o", model, fast=True)
    whole = scores("--model", model, test, fast=True)
    assert whole["intent"]["accuracy"] > 97.5 and whole["slot"]["f1"] > 85 and whole["reason"]["accuracy"] > 96
    assert scores("--model", model, test, "--call-column", "none", "--where", "speaker=customer", fast=True)["intent"]["accuracy"] > 88


@pytest.mark.full
@pytest.mark.parametrize("shots, least", [([], 99), (["--shots", 3], 98)])
def test_accuracy_of_reasons(tmp_path, shots, least):
    """One draw of three calls a reason may be several points off, so this takes the mean that the manual gives."""
    accuracies = []
    for seed in range(1, 11 if shots else 2):
        retag("train", "--train", data("star/train.csv"), *shots, "--seed", seed, "-o", tmp_path / "model.h5", fast=True)
        accuracies.append(scores("--model", tmp_path / "model.h5", data("star/test.csv"), fast=True)["reason"]["accuracy"])
    assert sum(accuracies) / len(accuracies) > least
