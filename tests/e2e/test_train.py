"""train and eval."""
import csv
import os
import re

import h5py
import pytest
from support import DEMO, FAST, ROOT, TINY, annotate, data, error_of, retag, scores, spans, write

RULES = ["--rules", DEMO / "demo.rules"]


def demo_rows():
    with open(DEMO / "train.csv", encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def write_table(path, header, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def test_the_model_beats_its_rules_on_new_phrasings(model):
    learned, alone = scores("--model", model, DEMO / "test.csv"), scores(*RULES, DEMO / "test.csv")
    assert learned["rows"] == 120
    assert learned["intent"]["accuracy"] > alone["intent"]["accuracy"] + 10 and learned["slot"]["f1"] > 85


def test_the_same_bytes_at_any_rank_count_and_from_any_split_of_files(tmp_path):
    rows = demo_rows()
    parts = [write_table(tmp_path / f"{i}.csv", ["text", "intent"], rows[i * 150:i * 150 + 150]) for i in range(3)]
    common = [*RULES, *TINY, "--dev", DEMO / "test.csv", "--set", "epochs=2", "--set", "batch=70"]

    def train(*arguments, ranks=None):
        retag("train", *common, *arguments, "-o", tmp_path / "model.h5", ranks=ranks)
        return (tmp_path / "model.h5").read_bytes()

    alone = train("--train", DEMO / "train.csv")
    assert train("--train", DEMO / "train.csv", ranks=2) == alone
    assert train("--train", *parts, ranks=3) == alone
    assert train("--train", *parts, "--seed", 2) != alone


def test_idle_ranks_are_pointed_out(tmp_path):
    done = retag("train", "--train", DEMO / "train.csv", *TINY, "--set", "epochs=1", "-o", tmp_path / "m.h5", ranks=3)
    assert done.stderr.count("--set batch=48") == 1


def test_intents_only_and_slots_only(tmp_path):
    plain = [(re.sub(r"\[(.*?)\]\(.*?\)", r"\1", text), intent) for text, intent in demo_rows()]
    intents = write_table(tmp_path / "intents.csv", ["text", "intent"], plain)
    slots = write_table(tmp_path / "slots.csv", ["text"], [row[:1] for row in demo_rows()])
    for source, learned, absent in ((intents, ("intent", "accuracy"), ("slot", "f1")), (slots, ("slot", "f1"), ("intent", "accuracy"))):
        retag("train", "--train", source, "-o", tmp_path / "m.h5", fast=True)
        result = scores("--model", tmp_path / "m.h5", DEMO / "train.csv")
        assert result[learned[0]][learned[1]] > 90 and result[absent[0]][absent[1]] == 0


def test_shots_keep_k_examples_an_intent(tmp_path):
    vocabularies = []
    for seed in (1, 2):
        retag("train", "--train", DEMO / "train.csv", *TINY, "--shots", 3, "--seed", seed, "--set", "epochs=1", "-o", tmp_path / "m.h5")
        with h5py.File(tmp_path / "m.h5") as file:
            assert file.attrs["examples"] == 3 * 8
            vocabularies.append(set(file["vocabulary"]))
    assert vocabularies[0] != vocabularies[1]


def test_the_best_epoch_on_dev_is_kept(tmp_path):
    """Dev labels are shifted, so that later epochs get worse on them."""
    rows = demo_rows()
    dev = write_table(tmp_path / "dev.csv", ["text", "intent"], [(re.sub(r"[][()]", " ", t), rows[0][1]) for t, i in rows if i != rows[0][1]])
    retag("train", "--train", DEMO / "train.csv", "--dev", dev, *TINY, "--set", "epochs=30", "--set", "patience=8", "--set", "heads=intent", "--set", "ngrams=0", "-o", tmp_path / "m.h5", fast=True)
    with h5py.File(tmp_path / "m.h5") as file:
        curve, best = file["history/dev_accuracy"][:], file.attrs["best_epoch"]
    assert best < len(curve) < 30 and curve[best - 1] == max(curve) > curve[-1]
    assert scores("--model", tmp_path / "m.h5", "--precision", "fp32", dev)["intent"]["accuracy"] == pytest.approx(max(curve), abs=1e-3)


def test_one_row_makes_a_working_model_and_blank_rows_do_not(tmp_path):
    one = write(tmp_path / "one.csv", "text,intent\nwhen did [he](who) call,ask\n")
    retag("train", "--train", one, *TINY, "-o", tmp_path / "m.h5")
    [row] = annotate("--model", tmp_path / "m.h5", write(tmp_path / "a.txt", "when did he call"), output=tmp_path / "a.h5")
    assert (row["intent"], spans(row)) == ("ask", [("who", 9, 11)])
    assert "no labelled rows" in error_of("train", "--train", write(tmp_path / "blank.csv", "text,intent\n,\n ,x\n"), "-o", tmp_path / "m.h5")


def test_a_label_that_only_rules_name_is_given_where_they_fire(tmp_path):
    rules = write(tmp_path / "r.rules", "intent fraud: stolen\nintent pay_bil: never ever\nslot: pin (?<pin>\\d+ \\d+)\n")
    done = retag("train", "--train", DEMO / "train.csv", "--rules", rules, "-o", tmp_path / "m.h5", fast=True)
    assert 'r.rules:2: no example has the label "pay_bil"; did you mean "pay_bill"?' in done.stderr
    rows = annotate("--model", tmp_path / "m.h5", write(tmp_path / "a.txt", "pay my stolen bill, pin 12 34\npay my bill\n"), output=tmp_path / "a.h5")
    assert [(row["intent"], spans(row)) for row in rows] == [("fraud", [("pin", 24, 29)]), ("pay_bill", [])]


def test_a_span_inside_a_word_is_kept_with_a_warning(tmp_path):
    source = write(tmp_path / "t.csv", "text,intent\n[Okafor](name)'s bill,a\nun[paid](state) bill,a\n")
    stderr = retag("train", "--train", source, *TINY, "--set", "epochs=1", "-o", tmp_path / "m.h5").stderr
    assert "t.csv:3: the slot state" in stderr and "t.csv:2" not in stderr


@pytest.mark.parametrize("epochs", [1, 5])
def test_a_run_that_diverges_saves_nothing(tmp_path, epochs):
    message = error_of("train", "--train", DEMO / "train.csv", *TINY, "--shots", 1, "--set", f"epochs={epochs}", "--set", "learning_rate=1e30", "-o", tmp_path / "m.h5", ranks=2)
    assert "diverged" in message and "learning_rate" in message and not (tmp_path / "m.h5").exists()


def test_a_label_that_training_never_saw_is_counted_wrong(tmp_path, model):
    test = write(tmp_path / "t.csv", "text,intent\npay my bill,pay_bill\npay the bill,new\npay it,new\npay up,newer\n")
    done = retag("eval", "--model", model, test)
    assert "accuracy 25.00" in done.stdout and done.stderr.count("warning") == 1 and "new, newer" in done.stderr


def atis_scores(tmp_path, seed):
    done = retag("run", ROOT / "jobs" / "atis.ini", f"DATA={data('atis').parent}", f"OUT={tmp_path}", f"SEED={seed}", ranks=2, fast=True, timeout=3000)
    assert '"rows":893' in done.stdout
    result = scores("--model", tmp_path / "atis.h5", data("atis/test"), fast=True)
    return result["intent"]["accuracy"], result["slot"]["f1"]


@pytest.mark.full
def test_atis_is_learned(tmp_path):
    accuracy, f1 = atis_scores(tmp_path, 1)
    assert accuracy >= 96 and f1 >= 95


@pytest.mark.full
def test_atis_over_three_seeds(tmp_path):
    accuracies, f1s = zip(*(atis_scores(tmp_path, seed) for seed in (1, 2, 3)))
    assert sum(accuracies) / 3 >= 96.5 and sum(f1s) / 3 >= 95.5


def test_long_rows_take_no_more_memory_than_short_ones(tmp_path):
    def peak(rows, words):
        examples = write(tmp_path / f"{words}.txt", "".join(f"[w{row}](x)" + " go" * words + "\n" for row in range(rows)))
        arguments = ["train", "--train", examples, "--set", "epochs=1", "--set", "blend_folds=1", "-o", tmp_path / f"{words}.h5"]
        _, status, usage = os.wait4(os.posix_spawn(FAST, [FAST, *arguments], os.environ), 0)
        assert status == 0
        return usage.ru_maxrss

    assert peak(8, 4000) < 1.5 * peak(1600, 20)
