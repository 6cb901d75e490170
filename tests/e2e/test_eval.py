"""What eval adds to the scores, recomputed here from the rows that annotate gives."""
import csv
import math
import re
from collections import Counter

import pytest
from support import DEMO, TINY, annotate, error_of, read_marked, retag, scores, spans, write

TEST = DEMO / "test.csv"
OUTSIDE = "track_order"


def percent(values):
    values = list(values)
    return pytest.approx(100 * sum(values) / len(values), abs=1e-3)


@pytest.fixture(scope="module")
def rows(model, tmp_path_factory):
    """The model's answers, each with its `gold` intent and `gold_spans`."""
    folder = tmp_path_factory.mktemp("eval")
    gold = read_marked(TEST)
    texts = write(folder / "texts.txt", "".join(text + "\n" for text, _, _ in gold))
    answers = annotate("--model", model, texts, output=folder / "out.h5", fast=True)
    return [{**row, "gold": intent, "gold_spans": marks, "right": row["intent"] == intent} for row, (_, intent, marks) in zip(answers, gold, strict=True)]


@pytest.fixture(scope="module")
def found(model):
    return scores("--model", model, TEST, "--details", "--top", 5, "--wanted-precision", 85)


def test_scores_by_label_and_confusions(rows, found):
    for kind, gold, given in [("intents", lambda row: [(row["gold"],)], lambda row: [(row["intent"],)]), ("slots", lambda row: row["gold_spans"], spans)]:
        wanted, predicted = (Counter(item[0] for row in rows for item in side(row)) for side in (gold, given))
        right = Counter(item[0] for row in rows for item in set(gold(row)) & set(given(row)))
        assert {entry["label"]: (entry["gold"], entry["predicted"], entry["correct"], entry["f1"]) for entry in found[kind]} == {
            label: (wanted[label], predicted[label], right[label], pytest.approx(200 * right[label] / (wanted[label] + predicted[label]), abs=1e-3))
            for label in wanted + predicted}
    assert {(pair["gold"], pair["predicted"]): pair["count"] for pair in found["intent_confusions"]} == Counter(
        (row["gold"], row["intent"]) for row in rows if not row["right"])


def test_the_worst_errors(rows, found):
    wrong = sorted((row for row in rows if not row["right"]), key=lambda row: -row["confidence"])
    assert [error["row"] for error in found["intent_errors"]] == [f"{TEST}:{row['line'] + 1}" for row in wrong[:5]]
    wrong = sorted(rows, key=lambda row: -len(set(spans(row)) ^ set(row["gold_spans"])))
    assert [{(slot["label"], slot["start"], slot["end"]) for slot in error["missed"] + error["spurious"]} for error in found["slot_errors"]] == [
        set(spans(row)) ^ set(row["gold_spans"]) for row in wrong[:5]]


def test_calibration_coverage_and_the_suggested_threshold(rows, found):
    gaps = [0.0] * 15
    for row in rows:
        gaps[min(int(row["confidence"] * 15), 14)] += row["right"] - row["confidence"]
    assert found["confidence"]["calibration_error"] == pytest.approx(100 * sum(abs(gap) for gap in gaps) / len(rows), abs=1e-3)
    leads = [right["confidence"] - wrong["confidence"] for right in rows if right["right"] for wrong in rows if not wrong["right"]]
    assert found["confidence"]["separation"] == pytest.approx(sum((lead > 0) + (lead == 0) / 2 for lead in leads) / len(leads), abs=0.01)  # exports round

    def answered(threshold):
        return [row["right"] for row in rows if row["confidence"] >= threshold]

    suggested = found["confidence"]["suggested"]
    for point in [*found["coverage"], suggested]:
        kept = answered(point["threshold"])
        assert (point["coverage"], point["accuracy"]) == (pytest.approx(100 * len(kept) / len(rows), abs=1e-3), percent(kept) if kept else None)
    precise = [kept for kept in (answered(row["confidence"]) for row in rows) if sum(kept) >= 0.85 * len(kept)]
    assert len(answered(suggested["threshold"])) == max(map(len, precise))


def test_intervals_are_the_binomial_ones(rows, found):
    share = sum(row["right"] for row in rows) / len(rows)
    margin = 1.96 * math.sqrt(share * (1 - share) / len(rows))
    assert found["intervals"]["intent_accuracy"] == pytest.approx({"low": 100 * (share - margin), "high": 100 * (share + margin)}, abs=1.5)
    assert found["intervals"]["slot_f1"]["low"] < found["slot"]["f1"] < found["intervals"]["slot_f1"]["high"]


@pytest.mark.parametrize("named", [True, False])
def test_rows_out_of_scope(tmp_path, model, rows, named):
    data = TEST if named else write(tmp_path / "test.csv", TEST.read_text().replace(OUTSIDE, "oos"))
    result = scores("--model", model, data, "--threshold", 0.6, *(["--out-of-scope", OUTSIDE] if named else []))
    assert result["scope"] == {
        "out_of_scope_rows": 15,
        "in_scope_accuracy": percent(row["right"] and row["confidence"] >= 0.6 for row in rows if row["gold"] != OUTSIDE),
        "out_of_scope_recall": percent(row["confidence"] < 0.6 or (named and row["right"]) for row in rows if row["gold"] == OUTSIDE)}


def test_a_comparison_agrees_with_the_exact_sign_test(tmp_path):
    data = write(tmp_path / "a.csv", "text,intent\n" + "".join(f"{word} {n},a\n" for word, count in [("new", 12), ("old", 4), ("both", 30), ("none", 4)] for n in range(count)))
    new, old = (write(tmp_path / f"{name}.rules", f"intent a: {name}|both") for name in ("new", "old"))
    comparison = scores("--rules", new, "--baseline-rules", old, data, "--details")["comparison"]
    accuracy = comparison["scores"][0]
    assert [accuracy[key] for key in ("baseline", "value", "gain", "rows_better", "rows_worse")] == [68, 84, 16, 12, 4]
    assert accuracy["p"] == pytest.approx(2 * sum(math.comb(16, k) for k in range(5)) / 2**16, abs=0.02)
    margin = 196 * math.sqrt((16 / 50 - 0.16**2) / 50)
    assert (accuracy["low"], accuracy["high"]) == pytest.approx((16 - margin, 16 + margin), abs=2.5)
    assert [error["text"] for error in comparison["intent_errors"]] == [f"old {n}" for n in range(4)]


def test_a_model_is_no_better_than_itself(model):
    compared = scores("--model", model, "--baseline", model, TEST)["comparison"]["scores"]
    assert {tuple(score[key] for key in ("gain", "low", "high", "p")) for score in compared} == {(0, 0, 0, 1)}


def test_faults_of_the_data(tmp_path):
    train = write(tmp_path / "train.csv", "text,intent\nPay  it!,pay\nstop,cancel\n")
    test = write(tmp_path / "test.csv", "text,intent\npay it !,pay\nSTOP,pay\nto [Rome](city),go\nto Rome,go\npay up,pay\n")
    arguments = ["--rules", write(tmp_path / "r.rules", "intent pay: pay"), test, "--train", train]
    data = scores(*arguments, "--details")["data"]
    assert [(entry["row"], entry["other_row"]) for entry in data["conflicts"]] == [(f"{test}:3", f"{train}:3"), (f"{test}:5", f"{test}:4")]
    assert (data["also_in_training"], data["unseen"]["rows"], data["unseen"]["intent_accuracy"]) == (2, 3, percent([0, 0, 1]))
    warnings = retag("eval", *arguments).stderr
    assert "2 of 5 rows are also in the training data" in warnings and "the same text has other labels" in warnings


def test_cross_validation_never_trains_on_a_text_that_it_scores(tmp_path):
    """Half the rows can be learnt. The others each have an intent of their own, twice, so only a leak gets them right."""
    learnable = [(f"{word} {word} {n}", word) for word in ("red", "blue") for n in range(6)]
    with open(tmp_path / "a.csv", "w", newline="") as file:
        csv.writer(file).writerows([("text", "intent"), *learnable, *[(word, word) for word in "ant bee cow dog elk fox".split() * 2]])
    result = scores("--folds", 3, tmp_path / "a.csv", *TINY, "--set", "epochs=40", "--set", "learning_rate=0.02", "--details")
    assert [(fold["rows"], fold["intent_accuracy"]) for fold in result["folds"]] == [(8, 50)] * 3
    assert {entry["label"] for entry in result["intents"] if entry["correct"]} == {"red", "blue"}


def test_the_text_starts_with_the_scores_and_holds_no_escapes(tmp_path):
    data = write(tmp_path / "a.csv", "text,intent\nhi \x1b[2J \u202e there,a\u202e\nyes,b\n")
    done = retag("eval", "--rules", write(tmp_path / "r.rules", "intent b: ."), data, "--details")
    assert re.match(r"rows    2\nintent  accuracy 50\.00", done.stdout) and r"hi \x1b[2J \u202e there" in done.stdout
    assert not set(done.stdout + done.stderr) & {"\x1b", "\u202e"}


@pytest.mark.parametrize("arguments, message", [
    (["--folds", 1], "from 2 to"),
    (["--folds", 500], "give fewer --folds"),
    (["--folds", 2, "--model", "m.h5"], "leave out --model"),
    (["--set", "epochs=1"], "add --folds"),
    (["--out-of-scope", "oos"], "a label of the data"),
])
def test_wrong_usage(arguments, message):
    assert message in error_of("eval", "--rules", DEMO / "demo.rules", TEST, *arguments, status=2)
