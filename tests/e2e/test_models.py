"""Every cell, input, vector format and preset, from train to eval."""
import gzip
import re
from collections import Counter

import h5py
import numpy
import pytest
from schema import check_schema
from support import DEMO, ROOT, TINY, annotate, data, error_of, retag, scores, spans, write

PRESETS = sorted(path.stem for path in (ROOT / "conf" / "presets").glob("*.ini"))
DEMO_TRAINING = ["--train", DEMO / "train.csv", "--rules", DEMO / "demo.rules", *TINY]


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


REQUESTS = {"book": "book a trip to [{}](city)", "cancel": "cancel my trip to [{}](city) [today](day)", "weather": "rain in [{}](city)"}


def check_whole_path(tmp_path, arguments, shown):
    model = tmp_path / "m.h5"
    rows = [f"{request.format(city)},{intent}\n" for intent, request in REQUESTS.items() for city in ("rome", "oslo", "new york")]
    source = write(tmp_path / "t.csv", "".join(["text,intent\n", *rows]))
    rules = write(tmp_path / "r.rules", "intent book: (book) a\nintent weather: rain\nslot: to (?<city>rome|oslo)\n")
    retag("train", "--train", source, "--rules", rules, *arguments, *TINY,
          *settings("learning_rate=0.02", "dropout=0.1", "memory_keys=64"), "-o", model, fast=True)
    check_schema(model)
    info = retag("info", model, fast=True).stdout
    assert all(f"  {line}\n" in info for line in shown) and "<- kept" in info
    [row] = annotate("--model", model, write(tmp_path / "a.txt", "Rain in New York\n"), output=tmp_path / "a.h5", fast=True)
    assert (row["intent"], spans(row)) == ("weather", [("city", 8, 16)])
    assert scores("--model", model, source)["frame_accuracy"] == 100


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_learns(tmp_path, preset):
    check_whole_path(tmp_path, ["--preset", preset], [f"memory = {'on' if preset.startswith('mem') else 'off'}"])


@pytest.mark.parametrize("shape", [
    "cell=feedforward", "cell=elman directions=1", "cell=jordan", "cell=jordan layers=2 directions=1", "cell=lstm layers=2",
    "cell=gru", "input=onehot", "input=other", "input=hashing"])
def test_every_cell_and_input_learns(tmp_path, shape):
    check_whole_path(tmp_path, ["--preset", "baseline", *settings(*shape.split())], [word.replace("=", " = ") for word in shape.split()])


COLOURS = {"red": [1, 0, 0.5], "blue": [-1, 0.25, 0], "crimson": [0.9, 0.1, 0.5], "navy": [-0.9, 0.2, 1e-05]}
GLOVE = "".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in COLOURS.items())
FORMATS = {
    "glove.txt": GLOVE,
    "word2vec.txt": "4 3\n" + GLOVE,
    "fasttext.vec": "4 3\n" + GLOVE.replace("\n", " \n"),
    "fasttext.vec.gz": gzip.compress(("4 3\n" + GLOVE).encode()),
    "windows.txt": "\ufeff" + GLOVE.replace("\n", "\r\n") + "\r\n",
}


def colour_training(tmp_path, vectors, *more):
    source = write(tmp_path / "colours.csv", "text,intent\n" + "paint it red,warm\npaint it blue,cold\n" * 8)
    return ["train", "--train", source, *TINY, *settings(f"vectors={vectors}", "steps=60", *more), "-o", tmp_path / "m.h5"]


def vectors_in(model):
    with h5py.File(model) as file:
        return dict(zip(file["vocabulary"].asstr()[:], file["weights/words"][1:]))


def test_every_vector_format_gives_the_same_model(tmp_path):
    models = set()
    for name, content in FORMATS.items():
        retag(*colour_training(tmp_path, write(tmp_path / name, content)))
        models.add((tmp_path / "m.h5").read_bytes())
    [model] = models
    assert tmp_path.name.encode() not in model
    check_schema(tmp_path / "m.h5")
    assert "  embedding = 3\n" in retag("info", tmp_path / "m.h5").stdout
    assert scores("--model", tmp_path / "m.h5", tmp_path / "colours.csv")["intent"]["accuracy"] == 100


@pytest.mark.parametrize("mode, cell", [("frozen", "lstm"), ("tuned", "gru")])
def test_a_word_that_only_the_file_knows_gets_its_vector(tmp_path, mode, cell):
    vectors = write(tmp_path / "v.txt", GLOVE)
    retag(*colour_training(tmp_path, vectors, f"vectors_mode={mode}", f"cell={cell}"))
    vectors.unlink()
    rows = annotate("--model", tmp_path / "m.h5", write(tmp_path / "a.txt", "paint it Crimson\npaint it navy\n"), output=tmp_path / "a.h5")
    assert [row["intent"] for row in rows] == ["warm", "cold"]
    kept = vectors_in(tmp_path / "m.h5")
    unchanged = {word for word, vector in COLOURS.items() if (kept[word] == numpy.array(vector, "float32")).all()}
    assert unchanged == (set(COLOURS) if mode == "frozen" else {"crimson", "navy"})


def test_file_words_are_normalised_and_limited(tmp_path):
    lines = ["ＮＡＶＹ 1 1", "navy 2 2", ". . . 3 3", "new_york! 4 4", "’s 5 5", "late 6 6", "Blue 7 7"]
    retag(*colour_training(tmp_path, write(tmp_path / "v.txt", "\n".join(lines)), "vectors_limit=2"))
    kept = vectors_in(tmp_path / "m.h5")
    assert set(kept) == {"paint", "it", "red", "navy", "'s", "blue"}
    assert [kept[word][0] for word in ("navy", "'s", "blue")] == [1, 5, 7]


@pytest.mark.parametrize("content, expected", [
    ("red 1 2\nblue nan 2\n", 'v.txt:2: "nan" is not a finite number'),
    ("2 2\nred 1 2\nblue 1 1e39\n", 'v.txt:3: "1e39" is not a finite number'),
    ("red 1 2\n\nblue 1\n", "v.txt:3: this vector has 1 number, and the first line calls for 2"),
    ("2 2\nred 1 2 3\n", "v.txt:2: this vector has 3 numbers"),
    ("red\nblue\n", "v.txt:1: a vector needs from 1 to"),
    (b"1 2\nred \x00\x00\x80\x3f\x00\x00\x80\x3f\n", "v.txt:2: this is not text"),
    (gzip.compress(GLOVE.encode())[:-12], "cut short"),
    ("", "has no vector"),
], ids=["nan", "overflow", "short", "long", "bare", "binary", "cut", "empty"])
def test_a_bad_vector_file_is_refused(tmp_path, content, expected):
    assert expected in error_of(*colour_training(tmp_path, write(tmp_path / "v.txt", content), "vectors_limit=1"))
    assert not (tmp_path / "m.h5").exists()


def test_a_vector_file_is_neither_optional_nor_overwritten(tmp_path):
    assert "absent.txt" in error_of(*colour_training(tmp_path, tmp_path / "absent.txt"))
    assert "would replace" in error_of(*colour_training(tmp_path, write(tmp_path / "m.h5", GLOVE)), status=2)


@pytest.mark.parametrize("line, variables", [
    ('set = steps=2 vectors="my v.txt"', []), ("set = vectors=${V}", ["V=job/my v.txt"]), ("preset = more/p.ini", [])])
def test_a_vector_path_is_relative_to_the_file_that_names_it(tmp_path, line, variables):
    write(tmp_path / "job" / "my v.txt", GLOVE)
    write(tmp_path / "job" / "more" / "p.ini", "vectors = ../my v.txt\n")
    write(tmp_path / "job" / "t.csv", "text,intent\nred,warm\n")
    write(tmp_path / "job" / "j.ini", f"[train]\ntrain = t.csv\nset = hidden=2 epochs=1\n{line}\noutput = m.h5\n")
    retag("run", "job/j.ini", *variables, cwd=tmp_path)
    assert "navy" in vectors_in(tmp_path / "job" / "m.h5")


@pytest.mark.parametrize("mode, ranks", [("frozen", 2), ("tuned", 3)])
def test_memory_and_vectors_give_the_same_bytes_on_any_ranks(tmp_path, mode, ranks):
    vectors = write(tmp_path / "v.txt", GLOVE + "my 1 2 3\nbill 0.5 0 -1\n")
    arguments = [*DEMO_TRAINING, "--dev", DEMO / "test.csv", "--preset", "mem-both",
                 *settings(f"vectors={vectors}", f"vectors_mode={mode}", "feat=on", "memory_keys=96", "epochs=2", "batch=70")]
    retag("train", *arguments, "-o", tmp_path / "one.h5")
    retag("train", *arguments, "-o", tmp_path / "many.h5", ranks=ranks)
    assert (tmp_path / "one.h5").read_bytes() == (tmp_path / "many.h5").read_bytes()
    with h5py.File(tmp_path / "one.h5") as file:
        for head in ("intent", "slot"):
            memory = file[f"weights/{head}/memory"]
            assert len(set(memory["labels"][0])) > 2 and numpy.allclose(numpy.linalg.norm(memory["keys"], axis=1), 1)


def test_a_memory_model_labels_a_row_alike_in_any_batch(tmp_path):
    retag("train", *DEMO_TRAINING, "--preset", "mem", *settings("epochs=2"), "-o", tmp_path / "m.h5", fast=True)
    alone, among = (annotate("--model", tmp_path / "m.h5", write(tmp_path / "a.txt", text), output=tmp_path / "a.h5")[0]
                    for text in ("pay my bill\n", "pay my bill\n" + "where is my order\n" * 40))
    assert alone == among


@pytest.mark.parametrize("row, heads", [("{word},{label}", "both"), ("[{word}]({label}),x", "slot")])
def test_the_commonest_labels_get_more_shots(tmp_path, row, heads):
    sizes = {"a": 4, "b": 9, "c": 1, "d": 5, "e": 12}
    rows = [row.format(word=f"{label}{i}", label=label) for label, size in sizes.items() for i in range(size)]
    retag("train", "--train", write(tmp_path / "t.csv", "\n".join(["text,intent", *rows])), *TINY, "--shots", 2,
          *settings(f"heads={heads}", "common_intents=2", "common_shots=10", "epochs=1"), "-o", tmp_path / "m.h5")
    assert Counter(word[0] for word in vectors_in(tmp_path / "m.h5")) == {"a": 2, "b": 9, "c": 1, "d": 2, "e": 10}


def test_the_model_page_agrees_with_help():
    page, usage = (ROOT / "docs" / "model.md").read_text(), retag("train", "--help").stdout
    listed = re.findall(r"^  (\w+)=(\S*) +(.*?)(?: \((\w+(?:\|\w+)+)\))?$", usage.split("Settings, with their defaults:")[1], re.M)
    expected = [f"| `{name}` | {default or 'none'} | {choices.replace('|', ', ')} | {text} |".replace("|  |", "| |")
                for name, default, text, choices in listed]
    assert len(expected) > 30 and re.findall(r"^\| `.*", page.split("## Settings")[1], re.M) == expected
    assert [preset for preset in PRESETS if f"`{preset}`" not in page] == []


@pytest.mark.full
@pytest.mark.parametrize("cell", ["elman", "jordan", "gru"])
def test_the_default_settings_suit_other_cells_on_atis(tmp_path, cell):
    retag("train", "--train", data("atis/train"), *settings(f"cell={cell}"), "-o", tmp_path / "m.h5", fast=True)
    assert scores("--model", tmp_path / "m.h5", data("atis/dev"), fast=True)["slot"]["f1"] > 90


@pytest.mark.full
def test_rules_help_at_five_shots_on_atis(tmp_path):
    def dev_scores(preset):
        retag("train", "--train", data("atis/train"), "--rules", ROOT / "conf" / "atis.rules", "--preset", preset, "--shots", 5,
              *settings("joined=first"), "-o", tmp_path / "m.h5", fast=True)
        return scores("--model", tmp_path / "m.h5", data("atis/dev"), fast=True)

    baseline = dev_scores("baseline")
    assert dev_scores("both")["intent"]["accuracy"] >= baseline["intent"]["accuracy"] + 10
    assert dev_scores("feat")["slot"]["f1"] >= baseline["slot"]["f1"] + 3
