"""Inputs as users have them: any language, any format, any way of saving, and past the limits."""
import gzip
import json
import re
import resource
import zlib
from typing import Callable

import pytest
from support import ROOT, TINY, annotate, data, error_of, export, retag, scores, spans, write


def test_offsets_point_into_the_original_in_any_script(tmp_path):
    rules = write(tmp_path / "r.rules", "list city: 杭州 | new york | bursa | izmir | 東京 | กรุงเทพ | دبي | मुंबई | miami | zürich | disney+\n"
                  "slot: (?<city>(?&city))\nslot: (?<bill>\\b账单\\b)\nslot: order (?<order>[a-z]\\d{5})\nslot: (?<has>'s)\n")
    cases = {
        "帮我查杭州的账单": [("city", 3, 5), ("bill", 6, 8)],
        "cancel disney+ today": [("city", 7, 14)],
        "İzmir to Bursa": [("city", 0, 5), ("city", 9, 14)],
        "Miami’s": [("city", 0, 5), ("has", 5, 7)],
        "fly to new  york": [("city", 7, 16)],
        "明日東京へ": [("city", 2, 4)],
        "ไปกรุงเทพวันนี้": [("city", 2, 9)],
        "رحلة إلى دبي": [("city", 9, 12)],
        "मेरा बिल मुंबई": [("city", 9, 14)],
        "👨\u200d👩\u200d👧 ＭＩＡＭＩ": [("city", 6, 11)],
        "ﬁne zu\u0308rich": [("city", 4, 11)],
        "um " * 5000 + "order a12345": [("order", 15006, 15012)],
    }
    rows = annotate("--rules", rules, write(tmp_path / "a.txt", "\n".join(cases)), output=tmp_path / "a.h5")
    assert {row["text"]: spans(row) for row in rows} == cases


def test_tokens_keep_their_marks(tmp_path):
    annotate("--rules", write(tmp_path / "r.rules", ""), write(tmp_path / "a.txt", "मेरा बिल Miami’s 👍🏽🇩🇪🇫🇷 ½"), output=tmp_path / "a.h5")
    lines = retag("export", tmp_path / "a.h5", "--format", "conll").stdout.split("\n")[2:-2]
    assert [line.split()[0] for line in lines] == ["मेरा", "बिल", "Miami", "’s", "👍🏽", "🇩🇪", "🇫🇷", "½"]


def test_marked_spans_are_where_they_were_written(tmp_path):
    gold = write(tmp_path / "a.txt", "when did [he](who) call\n[Okafor](name)'s bill\n")
    rules = write(tmp_path / "r.rules", "slot: did (?<who>he)\nslot: (?<name>okafor)\n")
    assert scores("--rules", rules, gold)["slot"]["f1"] == 100
    write(tmp_path / "b.txt", "[Okafor](name)'s bill\nthe [Okafor](name)s\n")
    warnings = retag("train", "--train", tmp_path / "b.txt", *TINY, "--set", "epochs=1", "-o", tmp_path / "m.h5").stderr
    assert "b.txt:2: the slot name" in warnings and "b.txt:1" not in warnings


def test_one_row_trains_a_model_and_blank_rows_do_not(tmp_path):
    assert "no labelled rows" in error_of("train", "--train", write(tmp_path / "a.csv", "text,intent\n,\n\n ,x\n"), "-o", tmp_path / "m.h5")
    one = write(tmp_path / "b.csv", "text,intent\nfly to [rome](city),fly\n")
    retag("train", "--train", one, *TINY, "-o", tmp_path / "m.h5", fast=True)
    assert scores("--model", tmp_path / "m.h5", one)["frame_accuracy"] == 100


def test_bad_training_rows_are_named(tmp_path):
    rows = "text,tags,intent\n" + "to rome,O B-city,fly\n" * 40 + "one two three,O O,fly\nhi,O,Fly.\n"
    marked = write(tmp_path / "b.txt", '[savings]("account")\n')
    done = retag("eval", "--rules", write(tmp_path / "r.rules", ""), write(tmp_path / "a.csv", rows), marked)
    assert "a.csv:42: row skipped: 3 words have 2 tags" in done.stderr and "b.txt:1: row skipped: the slot markup" in done.stderr
    assert 'a.csv:43: the label "Fly." is not the same as "fly"' in done.stderr


def test_rules_lists_jobs_and_data_may_be_saved_in_any_usual_way(tmp_path):
    files = {
        "r.rules": "list city\u00a0from cities.txt\nintent café: crème\nslot: (?<city>(?&city))\n",
        "cities.txt": "zürich\nsão paulo\n",
        "a.csv": 'text,intent\n"crème “à”\n[Zürich](city)",café\ncrème [São Paulo](city),café\n',
        "job.ini": "# Café\n[eval]\nrules = r.rules\ndata = a.csv\njson = yes\n",
    }
    for encoding, end in ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-32", "\n"), ("utf-8", "\r"):
        for name, text in files.items():
            write(tmp_path / name, text.replace("\n", end).encode(encoding))
        done = retag("run", tmp_path / "job.ini")
        assert (json.loads(done.stdout)["frame_accuracy"], json.loads(done.stdout)["rows"]) == (100, 2), encoding
        assert ("Windows-1252" in done.stderr) == (encoding == "cp1252")


def test_ranks_share_documents_selections_and_standard_input(tmp_path):
    calls = [{"call_id": call, "turns": [{"speaker": ["agent", "caller"][turn % 2], "text": f"t{call}.{turn}"} for turn in range(7)]} for call in range(1500)]
    write(tmp_path / "in" / "a.json", json.dumps({"calls": calls}))
    write(tmp_path / "in" / "b.json", json.dumps(calls, indent=1).encode("utf-16"))
    piped = gzip.compress("".join(json.dumps(call) + "\n" for call in calls).encode())
    rules = write(tmp_path / "r.rules", "")
    for ranks in None, 3:
        retag("annotate", "--rules", rules, tmp_path / "in", "-", "--where", "speaker=Caller", "-o", tmp_path / f"{ranks}.h5", ranks=ranks, input=piped, fast=True)
    rows = export(tmp_path / "3.h5", fast=True)
    assert rows == export(tmp_path / "None.h5", fast=True) and len({row["id"] for row in rows}) == len(rows)
    assert [(row["text"], row["columns"]["call_id"]) for row in rows] == 3 * [(f"t{call}.{turn}", call) for call in range(1500) for turn in (1, 3, 5)]


def test_training_reads_standard_input_on_every_rank(tmp_path):
    table = b"text,intent\n" + b"hello there,greet\ngoodbye,leave\n" * 20
    retag("train", "--train", "-", *TINY, "--set", "epochs=1", "-o", tmp_path / "a.h5", input=table, ranks=2, fast=True)
    retag("train", "--train", write(tmp_path / "a.csv", table), *TINY, "--set", "epochs=1", "-o", tmp_path / "b.h5", fast=True)
    assert (tmp_path / "a.h5").read_bytes() == (tmp_path / "b.h5").read_bytes()


def test_another_selection_is_not_reused(tmp_path):
    log = write(tmp_path / "a.csv", "who,text\na,one\nb,two\n")
    run = ["--rules", write(tmp_path / "r.rules", ""), log, "--previous", tmp_path / "a.h5"]
    for who, text in ("a", "one"), ("b", "two"):
        assert [row["text"] for row in annotate(*run, "--where", f"who={who}", output=tmp_path / "a.h5")] == [text]


def test_a_rasa_project_gives_examples_and_rules(tmp_path):
    write(tmp_path / "data" / "stories.yml", "version: '3.1'\nstories:\n- story: a\n  steps:\n  - intent: greet\n")
    write(tmp_path / "data" / "nlu.yml", """nlu:
- intent: greet
  examples: |
    - heyyy [12345](zip-code) from [New York](city) or [a|b](city)
- regex: greet
  examples: |
    - hey[^\\s]*
- regex: zip-code
  examples: |
    - (?P<digit>\\u0031)[0-9]{,4}
    - (unclosed
- lookup: city
  examples: |
    - new york
    - a|b
""")
    write(tmp_path / "data" / "more.json", json.dumps({"rasa_nlu_data": {"lookup_tables": [{"name": "city", "elements": ["rome", "\0"]}]}}))
    done = retag("rules", "import", tmp_path / "data", "-o", tmp_path / "r.rules")
    assert "nlu.yml:11: written as a comment" in done.stderr
    assert "list city_1: rome | new york\n" in (tmp_path / "r.rules").read_text()
    result = scores("--rules", tmp_path / "r.rules", tmp_path / "data")
    assert (result["frame_accuracy"], result["rows"]) == (100, 1)
    assert "no regex, look-up table or synonym" in error_of("rules", "import", tmp_path / "data" / "stories.yml")


def bomb(start, filler):
    """A gzip file of 4 GiB."""
    return gzip.compress(start) + zlib.compress(filler * (2**24 // len(filler)), 9, wbits=31) * 256


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}, *a{i}]\n" for i in range(40))
PAST_LIMITS: dict[str, tuple[Callable[[], bytes], str]] = {
    "line.txt.gz": (lambda: bomb(b"", b"a"), "more than 128 MiB"),
    "quote.csv.gz": (lambda: bomb(b'id,text\n1,"', b"a"), "more than 128 MiB"),
    "string.json.gz": (lambda: bomb(b'{"text":"', b"a"), "larger than 128 MiB"),
    "values.json": (lambda: b'{"a":[' + b"0," * 8_000_001 + b"0]}", "more than 8000000 values"),
    "scalar.yml.gz": (lambda: bomb(b"a: ", b"a"), "larger than 128 MiB"),
    "deep.json": (lambda: b'{"a":' * 100_000, "nested more than 100 deep"),
    "deep.yml": (lambda: b"[" * 100_000, "nested more than 100 deep"),
    "laughs.yml": (LAUGHS.encode, "aliases make it more than 10 times as large"),
    "wide.csv": (lambda: b"text" + b",a" * 20_000, "16384 columns"),
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=[pytest.mark.full] * (name in ("values.json", "string.json.gz"))) for name in PAST_LIMITS])
def test_a_file_past_a_limit_is_refused_in_little_memory(tmp_path, name):
    content, cause = PAST_LIMITS[name]
    inputs = [write(tmp_path / name, content()), write(tmp_path / "good.txt", "hi\n")]
    done = retag("annotate", "--rules", write(tmp_path / "r.rules", ""), *inputs, "-o", tmp_path / "a.h5", status=3, fast=True, preexec_fn=capped)
    assert cause in done.stderr and name in done.stderr
    assert export(tmp_path / "a.h5", fast=True)[-1]["text"] == "hi"


def test_a_row_of_a_mebibyte_is_labelled(tmp_path, model):
    end = "the order number is TK-48213"
    text = "é um " * 174_758 + end
    assert len(text.encode()) == 2**20
    log = write(tmp_path / "a.jsonl", json.dumps({"text": text}) + "\n" + json.dumps({"text": text + "!"}))
    whole, longer = annotate("--model", model, log, output=tmp_path / "a.h5", fast=True, preexec_fn=capped)
    assert whole["slots"][-1]["text"] == "TK-48213" and "longer than 1 MiB" in longer["reason"]


CORPORA = {
    "atis/train": 4478, "atis-iob/atis.test.iob": 893, "snips/test": 700, "snips-json": 2400, "cais/train": 7995,
    "multidogo/airline/train.tsv": 13500, "banking77/train.csv": 10003, "clinc150/data_full.json#train": 15000, "slurp": 2033,
    "xsid": 900, "rasa": 2724, "conlleval/output.txt": 40,
}
LOGS = {"evi-calls": 12663, "aws-transcribe": 37, "whisper": 55}


def test_public_corpora_load_as_published(tmp_path):
    rules = write(tmp_path / "r.rules", "")
    for name, rows in CORPORA.items():
        assert scores("--rules", rules, data(name.split("#")[0]).with_name(name.split("/")[-1]), fast=True)["rows"] == rows, name
    for name, count in LOGS.items():
        logged = annotate("--rules", rules, data(name), output=tmp_path / "a.h5", fast=True)
        assert len(logged) == count and all(row["status"] != "rejected" for row in logged)
    assert [row["text"] for row in logged] == 5 * [row["text"] for row in logged[:11]]  # one recording in five formats


def chunks(table, column):
    """As conlleval finds them in BIO."""
    tags = [line.split(" ")[column] if line else "O" for line in table.split("\n")]
    starts = [i for i, tag in enumerate(tags) if tag.startswith("B-")]
    return {(start, next(end for end in range(start + 1, len(tags)) if not tags[end].startswith("I-")), tags[start]) for start in starts}


def test_the_four_copies_of_atis_agree(tmp_path):
    rules = ROOT / "conf" / "atis.rules"
    copies = [data(name) for name in ("atis/test", "atis-iob/atis.test.w-intent.iob", "atis-conll/test.txt", "atis-rasa-json/test.json")]
    # This copy's intents lack the prefix atis_.
    bare = write(tmp_path / "bare.rules", re.sub(r"^(intent |default: )atis_", r"\1", rules.read_text(), flags=re.M))
    tags, results = [], []
    for copy in copies:
        retag("annotate", "--rules", rules, copy, "-o", tmp_path / "a.h5", fast=True)
        tags.append(retag("export", tmp_path / "a.h5", "--gold", copy, fast=True).stdout)
        results.append(scores("--rules", bare if copy.suffix == ".json" else rules, copy, fast=True))
    assert tags[0].count("\n\n") == 893 and tags == 4 * tags[:1]
    assert results[0]["intent"]["accuracy"] > 50 and results == 4 * results[:1]
    gold, predicted = chunks(tags[0], 1), chunks(tags[0], 2)
    assert 200 * len(gold & predicted) / (len(gold) + len(predicted)) == pytest.approx(results[0]["slot"]["f1"], abs=1e-3)


@pytest.mark.full
def test_chinese_with_default_settings(tmp_path):
    retag("train", "--train", data("cais/train"), "--dev", data("cais/valid"), "-o", tmp_path / "m.h5", fast=True, timeout=3600)
    result = scores("--model", tmp_path / "m.h5", data("cais/test"), fast=True)
    assert result["intent"]["accuracy"] >= 93 and result["slot"]["f1"] >= 83


def test_a_short_escape_in_a_rasa_regex_does_not_cut_a_character(tmp_path):
    source = write(tmp_path / "nlu.yml", "nlu:\n- regex: a\n  examples: |\n    - \\u003é\n    - b\n")
    converted = retag("rules", "import", source).stdout
    assert "# define a_1: \\x{003é}\n" in converted
    assert "1 rule" in retag("rules", "test", write(tmp_path / "r.rules", converted)).stdout
