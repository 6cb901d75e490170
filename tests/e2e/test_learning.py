"""Few labels: the fitted blend, a teacher, learning from unlabelled logs, and knowing when not to answer."""
import csv
import os
import random
import re
import shutil
import signal
import subprocess

import h5py
import numpy
import pytest
from support import DEMO, ROOT, TINY, annotate, command, data, environment, error_of, parse_json, retag, scores, write
from teachers import teacher

RULES = ["--rules", DEMO / "demo.rules"]
ATIS_FILE = ROOT / "conf" / "atis.rules"
ATIS_RULES = ["--rules", ATIS_FILE]
SMALL = ["--set", "hidden=24", "--set", "embedding=24", "--set", "buckets=256"]
FOLDED = [*TINY, "--set", "blend_folds=3"]


@pytest.fixture
def log(tmp_path):
    """The demo's training texts, without their labels."""
    with open(DEMO / "train.csv", encoding="utf-8", newline="") as file:
        texts = [re.sub(r"\[(.*?)\]\(.*?\)", r"\1", row["text"]) for row in csv.DictReader(file)]
    return write(tmp_path / "log.txt", "".join(f"{text}\n" for text in texts))


def both(result):
    return numpy.array([result["intent"]["accuracy"], result["slot"]["f1"]])


def trained(tmp_path, test, *arguments, name="m.h5"):
    retag("train", *arguments, "-o", tmp_path / name, fast=True, timeout=3000)
    return both(scores("--model", tmp_path / name, test, fast=True))


def test_rules_and_a_log_make_a_model_that_outlives_the_rules(tmp_path, log):
    alone = both(scores(*RULES, DEMO / "test.csv"))
    assert trained(tmp_path, DEMO / "test.csv", *RULES, "--unlabelled", log)[0] > alone[0] + 3
    without = both(scores("--model", tmp_path / "m.h5", "--rules", write(tmp_path / "none.rules", ""), DEMO / "test.csv"))
    assert without[0] > alone[0] + 3 and without[1] > alone[1] / 2


def test_the_same_bytes_at_any_rank_count_from_a_sample_of_several_files(tmp_path, log):
    lines = log.read_text().splitlines(keepends=True)
    parts = [write(tmp_path / f"logs/{i}.txt", "".join(lines[i::3])) for i in range(3)]

    def train(ranks, seed=1):
        retag("train", "--train", DEMO / "train.csv", "--shots", 2, *RULES, *FOLDED, "--unlabelled", parts[0].parent, "--seed", seed,
              "--set", "epochs=1", "--set", "unlabelled_rows=100", "-o", tmp_path / "m.h5", ranks=ranks)
        return (tmp_path / "m.h5").read_bytes()

    assert train(None) == train(2) != train(None, seed=2)
    with h5py.File(tmp_path / "m.h5") as file:
        assert 16 + 60 < file.attrs["examples"] < 16 + 140


def test_a_stop_in_a_later_round_continues_to_the_same_bytes(tmp_path, log):
    arguments = ["train", "--train", DEMO / "train.csv", "--shots", 2, *RULES, *FOLDED, "--unlabelled", log, "--set", "epochs=40", "-o"]
    retag(*arguments, tmp_path / "whole.h5", fast=True)
    with subprocess.Popen(command(*arguments, tmp_path / "m.h5", fast=True), env=environment(), stderr=subprocess.PIPE, text=True) as run:
        assert run.stderr is not None
        next(line for line in run.stderr if "round 2 of 2" in line)
        run.send_signal(signal.SIGTERM)
        run.stderr.read()
    assert run.returncode == 75 and not (tmp_path / "m.h5").exists()
    assert "epoch 2 of 40" not in retag(*arguments, tmp_path / "m.h5", fast=True).stderr.split("round 2 of 2")[0]
    assert (tmp_path / "m.h5").read_bytes() == (tmp_path / "whole.h5").read_bytes()


def test_nothing_to_learn_from_is_explained(tmp_path, log):
    output = ["-o", tmp_path / "m.h5"]
    assert "--rules and --unlabelled" in error_of("train", "--unlabelled", log, *output, status=2)
    assert "add --train" in error_of("train", "--unlabelled", log, "--rules", write(tmp_path / "r.rules", "intent a: xyzzy\n"), *output)
    assert "gone.txt" in error_of("train", "--unlabelled", tmp_path / "gone.txt", *RULES, *output, ranks=2)
    assert not (tmp_path / "m.h5").exists()


def test_a_rule_that_the_examples_refute_loses_its_trust(tmp_path):
    wrong = "intent pay_bill: \\b(cancel)\\b"
    shutil.copytree(DEMO, tmp_path / "demo")
    rules = write(tmp_path / "demo" / "r.rules", wrong + "\n" + (DEMO / "demo.rules").read_text())
    retag("train", "--train", DEMO / "train.csv", "--shots", 20, "--rules", rules, *SMALL, "-o", tmp_path / "m.h5", fast=True)
    with h5py.File(tmp_path / "m.h5") as file:
        trust = dict(zip(file["trust/rule"].asstr(), file["trust/value"]))
    assert trust.pop(wrong) < 0.25 and numpy.median(list(trust.values())) == 1
    [row] = annotate("--model", tmp_path / "m.h5", write(tmp_path / "a.txt", "please cancel my service\n"), output=tmp_path / "a.h5")
    assert row["intent"] == "cancel_service"


def test_info_and_explain_put_the_weights_in_words(model):
    described = retag("info", model).stdout
    with h5py.File(model) as file:
        assert f"fitted to {file.attrs['blend_intent_rows']} labelled rows" in described and file.attrs["blend_intent_rows"] > 0
        assert f"{file['blend'][0]:.2f}  times the network's scores" in described
    found = parse_json(retag("explain", "--model", model, "--json", "the weather").stdout)
    best, second = (intent["probability"] for intent in found["intents"][:2])
    assert second == pytest.approx(best * numpy.exp(-sum(part["lead"] for part in found["blend"])), rel=0.05, abs=0.001) and second > 0


def test_confidence_comes_from_rows_that_were_not_learnt(tmp_path):
    """The labels are drawn by lot, so any model knows its own by heart, and half of all others."""
    chance = random.Random(1)
    texts = [" ".join(f"w{chance.randrange(150)}" for _ in range(4)) for _ in range(700)]
    labelled = [f"{text},{chance.choice('ab')}\n" for text in texts]
    train, test = (write(tmp_path / f"{name}.csv", "text,intent\n" + "".join(rows)) for name, rows in [("a", labelled[:200]), ("b", labelled[500:])])
    logs = ["--unlabelled", write(tmp_path / "log.txt", "\n".join(texts[:500]))]

    def error(*more):
        retag("train", "--train", train, *FOLDED, *more, "-o", tmp_path / "m.h5", fast=True)
        return scores("--model", tmp_path / "m.h5", test, fast=True)["confidence"]["calibration_error"]

    assert max(error(), error(*logs)) < 15 < 25 < error("--set", "blend_folds=1")


def test_logs_teach_with_their_calls(tmp_path):
    """No example is in a call, and only the question before tells the two answers apart."""
    rules = write(tmp_path / "r.rules", "cue asks [speaker=agent]: cancel\nintent cancel [speaker=customer, after=asks]: yes\n"
                                        "intent agree [speaker=customer]: yes\n")
    calls = "".join(f"c{i},agent,shall i {['cancel it', 'go on'][i % 2]}\nc{i},customer,yes\n" for i in range(60))
    log = write(tmp_path / "log.csv", "call_id,speaker,text\n" + calls)
    retag("train", "--rules", rules, "--unlabelled", log, *TINY, "--set", "rounds=1", "-o", tmp_path / "m.h5")
    rows = annotate("--model", tmp_path / "m.h5", "--rules", write(tmp_path / "none.rules", ""), log, output=tmp_path / "a.h5")
    assert [row["intent"] for row in rows[:4]] == [None, "cancel", None, "agree"]


def test_a_teacher_gives_the_logs_what_words_alone_cannot(tmp_path):
    kinds = {"animal": "dog cat horse cow sheep goat rabbit tiger lion wolf monkey bear",
             "vehicle": "car bus truck train bicycle tram taxi van scooter motorcycle lorry jeep"}
    rows = [f"{word},{kind}\n" for pair in zip(*(words.split() for words in kinds.values())) for word, kind in zip(pair, kinds)]
    train, rest = (write(tmp_path / f"{name}.csv", "text,intent\n" + "".join(part)) for name, part in [("a", rows[:6]), ("b", rows[6:] * 3)])
    common = ["--train", train, "--unlabelled", rest, *FOLDED]
    taught = [*common, "--teacher", shutil.copytree(teacher(), tmp_path / "teacher", copy_function=os.symlink)]
    retag("train", *taught, "-o", tmp_path / "ranks.h5", ranks=2, fast=True)
    assert trained(tmp_path, rest, *taught)[0] > 90 > trained(tmp_path, rest, *common, name="plain.h5")[0]
    assert (tmp_path / "m.h5").read_bytes() == (tmp_path / "ranks.h5").read_bytes()
    assert (tmp_path / "m.h5").stat().st_size < 2 * (tmp_path / "plain.h5").stat().st_size
    assert "add --unlabelled" in retag("train", "--train", train, *TINY, *taught[-2:], "-o", tmp_path / "m.h5", fast=True).stderr
    assert "retag downloads nothing" in error_of("train", *common, "--teacher", tmp_path / "gone", "-o", tmp_path / "n.h5")


@pytest.mark.full
def test_a_sweep_cell_with_a_teacher_is_the_same_after_another_cell(tmp_path, log):
    """The seeds sample the logs differently, so the second cell finds some of its texts encoded, in other places."""
    def scores_of(seeds):
        retag("sweep", "--train", DEMO / "train.csv", "--test", DEMO / "test.csv", "--unlabelled", log, "--teacher", teacher(), *TINY,
              "--shots", 2, "--set", "unlabelled_rows=150", "--set", "epochs=3", "--seeds", seeds, "--csv", tmp_path / "s.csv",
              "-o", tmp_path / f"{seeds}.h5", fast=True)
        with open(tmp_path / "s.csv", encoding="utf-8-sig", newline="") as file:
            return numpy.array([float(row["mean"]) for row in csv.DictReader(file)])

    assert scores_of("1-2") == pytest.approx((scores_of("1") + scores_of("2")) / 2, abs=0.011)


def test_a_sweep_sees_any_change_in_its_logs(tmp_path, log):
    def cells():
        retag("sweep", *RULES, *TINY, "--unlabelled", log, "--set", "epochs=1", "--set", "unlabelled_rows=20", "--test", DEMO / "test.csv",
              "-o", tmp_path / "s.h5", fast=True)
        return len(list((tmp_path / "s.h5.cells").iterdir()))

    write(log, log.read_text() * 20)
    first = cells()
    assert cells() == first
    write(log, log.read_text()[:-2] + "#\n")
    assert cells() > first


def test_a_sweep_cell_is_train_then_eval(tmp_path, log):
    common = [*RULES, *TINY, "--unlabelled", log, "--set", "epochs=3"]
    none = write(tmp_path / "none.rules", "")
    retag("train", *common, "-o", tmp_path / "m.h5", fast=True)
    found = set()
    for swept, scored in (([], []), (["--test-rules", none], ["--rules", none])):
        retag("sweep", *common, *swept, "--test", DEMO / "test.csv", "--csv", tmp_path / "s.csv", "-o", tmp_path / "s.h5", fast=True)
        with open(tmp_path / "s.csv", encoding="utf-8-sig", newline="") as file:
            [mean] = [float(row["mean"]) for row in csv.DictReader(file) if (row["preset"], row["score"]) == ("default", "intent_accuracy")]
        assert mean == pytest.approx(both(scores("--model", tmp_path / "m.h5", "--precision", "fp32", *scored, DEMO / "test.csv"))[0], abs=0.01)
        found.add(mean)
    assert len(found) == 2


def test_a_strange_text_gets_no_intent_under_a_threshold(tmp_path):
    retag("train", "--train", data("atis/train"), "--shots", 20, *ATIS_RULES, "-o", tmp_path / "m.h5", fast=True)
    texts = write(tmp_path / "a.txt", "my dog is barking\nshow me flights from boston to denver\n")
    rows = annotate("--model", tmp_path / "m.h5", "--threshold", 0.5, texts, output=tmp_path / "a.h5")
    assert [row["intent"] for row in rows] == [None, "atis_flight"]


def spoiled(rules, seed):
    """Points a fifth of the rules at another rule's label."""
    chance = random.Random(seed)
    lines = [line for line in rules.split("\n") if not re.match(r"\s*(yes|no):", line)]
    patterns = {"intent": r"(?<=^intent )[^\s:]+", "slot": r"(?<=\(\?<)[a-z][^>]*(?=>)"}
    chosen = [i for i, line in enumerate(lines) if line.startswith(tuple(patterns))]
    for i in chance.sample(chosen, len(chosen) // 5):
        pattern = patterns[re.split(r"\W", lines[i])[0]]
        labels = sorted(set(re.findall(pattern, rules, re.M)) - set(re.findall(pattern, lines[i])))
        lines[i] = re.sub(pattern, lambda _: chance.choice(labels), lines[i])
    return "\n".join(lines)


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.full) for seed in (2, 3))])
def test_bad_rules_are_no_worse_than_none(tmp_path, seed):
    common = [data("atis/dev"), "--train", data("atis/train"), "--shots", 20, "--seed", seed]
    rules = write(tmp_path / "bad.rules", spoiled(ATIS_FILE.read_text(), seed))
    assert both(scores("--rules", rules, data("atis/dev"), fast=True)).sum() < both(scores(*ATIS_RULES, data("atis/dev"), fast=True)).sum() - 5
    assert all(trained(tmp_path, *common, "--rules", rules) >= trained(tmp_path, *common))


@pytest.mark.full
@pytest.mark.parametrize("seed", [2, 4])
def test_one_example_of_a_joined_intent_does_not_take_the_rows_of_its_parts(tmp_path, seed):
    train, dev = data("atis/train"), data("atis/dev")
    accuracy = trained(tmp_path, dev, "--train", train, "--unlabelled", train, "--shots", 1, "--seed", seed, *ATIS_RULES)[0]
    assert accuracy >= both(scores(*ATIS_RULES, dev, fast=True))[0] - 1


@pytest.mark.full
def test_first_rules_and_a_log_beat_either_part(tmp_path):
    train, dev = data("multidogo/airline/train.tsv"), data("multidogo/airline/dev.tsv")
    rules = ["--rules", ROOT / "jobs" / "accuracy" / "airline-first.rules"]
    common = [dev, "--train", train, "--shots", 10]
    whole = trained(tmp_path, *common, *rules, "--unlabelled", train)
    assert all(whole >= both(scores(*rules, dev, fast=True)) + 3) and all(whole >= trained(tmp_path, *common) + 3)


@pytest.mark.full
def test_memory_does_not_grow_with_the_log(tmp_path, log):
    def peak(copies):
        large = write(tmp_path / "large.txt", log.read_text() * copies)
        timed = ["/usr/bin/time", "-f", "%M", *command("train", *RULES, *TINY, "--unlabelled", large, "--set", "unlabelled_rows=2000",
                                                       "--set", "epochs=1", "-o", tmp_path / "m.h5", fast=True)]
        return int(subprocess.run(timed, env=environment(), capture_output=True, text=True, check=True).stderr.split()[-1])

    assert peak(10000) < 1.2 * peak(500)
