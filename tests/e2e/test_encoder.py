"""The teacher's encoder, through encode.c: against sentence-transformers, and on folders that are wrong."""
import json
import os
import random
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import CHECKED, FAST, ROOT, environment, write
from teachers import PUBLISHERS, teacher

ORACLE = ROOT / "tests" / "oracle"
TINY = ROOT / "tests" / "fixtures" / "teacher"
MULTILINGUAL = "paraphrase-multilingual-MiniLM-L12-v2"
TEXTS = ["pay my bills", "", "Päy [SEP] 账", "my " * 40]


def run(folder, texts=TEXTS, mode="vectors", fast=False, **env):
    program = Path(FAST if fast else CHECKED).with_name("encode")
    return subprocess.run([program, mode, folder], input=json.dumps(texts), env=environment(**env), capture_output=True, text=True, errors="replace", timeout=600)


def encode(*arguments, **more):
    """The teacher's width and checksum, and a row a text."""
    done = run(*arguments, **more)
    assert done.returncode == 0, done.stderr
    facts, *rows = map(json.loads, done.stdout.splitlines())
    return facts, rows


def refusal(folder):
    done = run(folder)
    assert done.returncode == 1 and str(folder) in done.stderr, done.stderr
    return done.stderr


def texts_of(records):
    return [record["piece"] * record["times"] for record in records]


def check_vectors(folder, records, fast):
    for row, record in zip(encode(folder, texts_of(records), fast=fast)[1], records, strict=True):
        assert row["tokens"] == record["tokens"], record["piece"]
        error = np.abs(np.array(row["vector"][:: record["every"]]) - record["vector"]).max()
        assert error < 2e-5 * np.abs(row["vector"]).max(), record["piece"]


def recorded():
    return [json.loads(line) for line in (ORACLE / "teacher.jsonl").read_text().splitlines()]


def test_tokens_and_vectors_are_the_recorded_ones():
    records = recorded()
    assert [row["tokens"] for row in encode(teacher(), texts_of(records), "tokens")[1]] == [record["tokens"] for record in records]
    check_vectors(teacher(), records, fast=True)


def test_a_vector_has_the_same_bits_in_any_company():
    texts = texts_of(recorded())[:-1]
    together = encode(teacher(), texts, fast=True)[1]
    assert encode(teacher(), texts, "singly", fast=True)[1] == together
    assert encode(teacher(), texts[::-1], fast=True, RETAG_ISA="avx2" if os.uname().machine == "x86_64" else "")[1] == together[::-1]


# A tiny teacher with random weights, which needs no download.


def edit(path, **changes):
    write(path, json.dumps({**json.loads(path.read_text()), **changes}))


def draw_weights(config):
    width, inner = config["hidden_size"], config["intermediate_size"]
    shapes: dict[str, tuple[int, ...]] = {f"embeddings.{name}_embeddings.weight": (config[size], width)
              for name, size in [("word", "vocab_size"), ("position", "max_position_embeddings"), ("token_type", "type_vocab_size")]}
    layers = {"embeddings.LayerNorm": (width,)} | {f"encoder.layer.{layer}.{name}": shape for layer in range(config["num_hidden_layers"]) for name, shape in [
        *((f"attention.{name}", (width, width)) for name in ("self.query", "self.key", "self.value", "output.dense")),
        ("attention.output.LayerNorm", (width,)), ("intermediate.dense", (inner, width)), ("output.dense", (width, inner)), ("output.LayerNorm", (width,))]}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    generator = np.random.default_rng(1)
    weights = {name: (generator.integers(-64, 64, shape) / 64).astype("<f4") for name, shape in shapes.items()}  # exact in every type
    weights["embeddings.word_embeddings.weight"][:, 0] = 2.0**-16  # subnormal in F16
    return weights


def save_weights(folder, weights, dtype="F32", prefix=""):
    header: dict = {"__metadata__": {"format": "pt"}}
    data = b""
    for name, values in weights.items():
        stored = {"F16": values.astype("<f2"), "BF16": (values.view("<u4") >> 16).astype("<u2")}.get(dtype, values).tobytes()
        header[prefix + name] = {"dtype": dtype, "shape": values.shape, "data_offsets": [len(data), len(data) + len(stored)]}
        data += stored
    text = json.dumps(header).encode()
    write(folder / "model.safetensors", struct.pack("<Q", len(text)) + text + data)


WEIGHTS = draw_weights(json.loads((TINY / "config.json").read_text()))


@pytest.fixture
def tiny(tmp_path):
    folder = shutil.copytree(TINY, tmp_path / "tiny")
    save_weights(folder, WEIGHTS)
    return folder


def test_every_stored_type_and_the_plain_kernels_give_the_same_bits(tiny):
    expected = encode(tiny)[1]
    assert len({tuple(row["vector"]) for row in expected}) == len(TEXTS)
    assert encode(tiny, RETAG_ISA="plain")[1] == expected
    for dtype, prefix in [("F16", ""), ("BF16", ""), ("F32", "bert.")]:
        save_weights(tiny, WEIGHTS, dtype, prefix)
        assert encode(tiny)[1] == expected


def test_the_checksum_follows_the_content_and_not_the_place(tiny, tmp_path):
    def checksum(folder):
        return encode(folder, [])[0]["checksum"]

    seen = [checksum(tiny)]
    assert checksum(shutil.copytree(tiny, tmp_path / "moved")) == seen[0]
    for path in sorted(tiny.rglob("*.json")):
        write(path, path.read_text() + " ")
        seen.append(checksum(tiny))
    save_weights(tiny, WEIGHTS | {"embeddings.LayerNorm.bias": -WEIGHTS["embeddings.LayerNorm.bias"]})
    assert len({*seen, checksum(tiny)}) == len(seen) + 1


def test_the_length_limit_never_passes_the_positions(tiny):
    assert len(encode(tiny)[1][-1]["tokens"]) == 24
    edit(tiny / "sentence_bert_config.json", max_seq_length=1000)
    assert len(encode(tiny)[1][-1]["tokens"]) == 32


@pytest.mark.parametrize("file", ["sentence_bert_config.json", "1_Pooling/config.json", "config.json", "tokenizer.json", "model.safetensors"])
def test_a_missing_or_cut_file_or_a_pointer_is_refused(tiny, file):
    whole = (tiny / file).read_bytes()
    for size in (0, 5, 20, len(whole) - 3):
        write(tiny / file, whole[:size])
        assert all(part in refusal(tiny) for part in [file, "download the teacher again"])
    write(tiny / file, f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 90868376\n")
    assert "git lfs pull" in refusal(tiny)
    (tiny / file).unlink()
    assert f"{file} is missing; download" in refusal(tiny)


def test_what_is_no_teacher_is_refused(tiny):
    assert "retag downloads nothing" in refusal(tiny / "sentence-transformers/all-MiniLM-L6-v2")
    assert "has no modules.json" in refusal(tiny.parent)
    save_weights(tiny, WEIGHTS, "I32")
    assert "not F32, F16 or BF16" in refusal(tiny)
    for dtype in ("F32", "F16", "BF16"):
        save_weights(tiny, WEIGHTS | {"embeddings.LayerNorm.bias": WEIGHTS["embeddings.LayerNorm.bias"] + np.inf}, dtype)
        assert "not finite" in refusal(tiny)
    (tiny / "model.safetensors").rename(tiny / "pytorch_model.bin")
    assert "download model.safetensors" in refusal(tiny)
    write(tiny / "config_sentence_transformers.json", '{"prompts": {"query": "query: "}, "default_prompt_name": "query"}')
    assert "default prompt" in refusal(tiny)
    write(tiny / "modules.json", (tiny / "modules.json").read_text().replace("models.Normalize", "models.Dense"))
    assert "models.Dense" in refusal(tiny)


@pytest.mark.parametrize("file, changes, said", [
    ("config.json", {"model_type": "roberta"}, "not bert or mpnet; choose a teacher"),
    ("config.json", {"hidden_act": "relu"}, "not gelu"),
    ("config.json", {"position_embedding_type": "relative_key"}, "not absolute"),
    ("config.json", {"num_attention_heads": 7}, "do not fit"),
    ("config.json", {"num_hidden_layers": 3}, "lacks encoder.layer.2."),
    ("config.json", {"hidden_size": 1 << 40}, "hidden_size is not a number from 1 to"),
    ("config.json", {"vocab_size": 99}, "is not 99 by 18"),
    ("1_Pooling/config.json", {"pooling_mode_lasttoken": True}, "pooling is not just one of"),
    ("tokenizer.json", {"model": {"type": "BPE"}}, "not WordPiece or Unigram"),
    ("tokenizer.json", {"model": {"type": "Unigram", "unk_id": 0, "vocab": [["a", 0]] * 17}}, "more than the model's 16"),
    ("tokenizer.json", {"normalizer": {"type": "NFKC"}}, '"NFKC" is not supported'),
    ("tokenizer.json", {"normalizer": {"type": "Precompiled", "precompiled_charsmap": "/////w=="}}, "malformed"),
    ("tokenizer.json", {"pre_tokenizer": {"type": "ByteLevel"}}, '"ByteLevel" is not supported'),
    ("tokenizer.json", {"post_processor": None}, "on each side"),
    ("tokenizer.json", {"added_tokens": [{"id": 16, "content": "x"}]}, "not among the model's 16"),
])
def test_an_unsupported_model_is_refused(tiny, file, changes, said):
    edit(tiny / file, **changes)
    assert said in refusal(tiny)


def spoil(value, generator):
    """Replaces one value somewhere in a JSON tree."""
    if not isinstance(value, (dict, list)) or not value or generator.random() < 0.1:
        odd: list[object] = [None, True, -1, 0, 1, 3, 2**31, 2**63 - 1, 2**64, 0.5, "", "x", [], {}, [[]], [0, 2**62]]
        return generator.choice(odd)
    key = generator.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = spoil(value[key], generator)
    return value


@pytest.mark.parametrize("rounds", [4, pytest.param(60, marks=pytest.mark.full)])
def test_no_malformed_file_crashes_it(tiny, rounds):
    generator = random.Random(rounds)
    statuses = set()
    for path in [*sorted(tiny.rglob("*.json")), *[tiny / "model.safetensors"] * 3] * rounds:
        whole = path.read_bytes()
        if path.suffix == ".json":
            write(path, json.dumps(spoil(json.loads(whole), generator)))
        else:
            end = 8 + struct.unpack_from("<Q", whole)[0]
            header = json.dumps(spoil(json.loads(whole[8:end]), generator)).encode()
            write(path, struct.pack("<Q", generator.choice([len(header)] * 8 + [0, 2**64 - 1])) + header + whole[end:])
        done = run(tiny)
        assert done.returncode in (0, 1), done.stderr
        statuses.add(done.returncode)
        write(path, whole)
    assert statuses == {0, 1}


# Against the library itself.


def ask_library(folder, tmp_path, more=()):
    python = Path(os.environ.get("PEERS") or ROOT / "build" / "peers") / "bin" / "python"
    if not python.exists():
        pytest.skip("needs micromamba, or PEERS=DIR: an environment with sentence-transformers")
    done = subprocess.run([python, "-B", ORACLE / "record_teacher.py", folder, "--every", "1", "--more", write(tmp_path / "more.json", json.dumps(more))], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def check_live(folder, tmp_path):
    """The awkward texts, and for tokens also random splices of them."""
    generator = random.Random(1)
    source = " ".join(record["piece"] for record in recorded())
    splices = ["".join(source[start : start + generator.randint(1, 9)] for start in generator.choices(range(len(source)), k=6)) for _ in range(2000)]
    records = ask_library(folder, tmp_path, splices)
    for row, record, text in zip(encode(folder, texts_of(records), "tokens")[1], records, texts_of(records), strict=True):
        assert row["tokens"] == record["tokens"], ascii(text)
    check_vectors(folder, records[: -len(splices)], fast=True)


@pytest.mark.full
@pytest.mark.parametrize("name", PUBLISHERS)
def test_a_teacher_agrees_with_the_library(name, tmp_path):
    check_live(teacher(name), tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("pooling, lower_first", [("cls_token", False), ("max_tokens", True), ("mean_sqrt_len_tokens", False)])
def test_other_poolings_and_a_cased_tokenizer_agree_with_the_library(tiny, tmp_path, pooling, lower_first):
    edit(tiny / "1_Pooling/config.json", **{"pooling_mode_mean_tokens": False, f"pooling_mode_{pooling}": True})
    edit(tiny / "tokenizer_config.json", do_lower_case=False)
    edit(tiny / "sentence_bert_config.json", do_lower_case=lower_first)
    write(tiny / "modules.json", json.dumps(json.loads((tiny / "modules.json").read_text())[:2]))
    check_vectors(tiny, ask_library(tiny, tmp_path), fast=False)


@pytest.mark.full
def test_the_newer_form_of_a_unigram_tokenizer_agrees_with_the_library(tmp_path):
    folder = shutil.copytree(teacher(MULTILINGUAL), tmp_path / "newer", copy_function=os.symlink)
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokenizer["normalizer"] = {"type": "Sequence", "normalizers": [tokenizer["normalizer"], {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}]}
    tokenizer["pre_tokenizer"] = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
    (folder / "tokenizer.json").unlink()
    write(folder / "tokenizer.json", json.dumps(tokenizer))
    check_live(folder, tmp_path)
