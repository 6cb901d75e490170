"""Benchmark inputs: rows that are all different, and rule files of any size."""
import collections
import csv
import io
import itertools
import json
import random
import re
from pathlib import Path

Piece = tuple[str, str]  # a slot label, or "" outside slots, and its words


def pieces_of(words: list[str], tags: list[str]) -> list[Piece]:
    pieces: list[Piece] = []
    for word, tag in zip(words, tags):
        if pieces and pieces[-1][0] == tag[2:] and not tag.startswith("B-"):
            pieces[-1] = (tag[2:], f"{pieces[-1][1]} {word}")
        else:
            pieces.append((tag[2:], word))
    return pieces


def distinct_rows(split: Path, count: int) -> list[str]:
    """Swaps slot values between a split's utterances. Repeated rows would let a cache pass for speed."""
    texts, tags = ((split / name).read_text(encoding="utf-8").splitlines() for name in ("seq.in", "seq.out"))
    templates = [pieces_of(text.split(), line.split()) for text, line in zip(texts, tags)]
    values: dict[str, list[str]] = {}
    for label, words in itertools.chain.from_iterable(templates):
        values.setdefault(label, []).append(words)
    generator = random.Random(1)
    rows: dict[str, None] = {}
    while len(rows) < count:
        template = generator.choice(templates)
        rows[" ".join(generator.choice(values[label]) if label else words for label, words in template)] = None
    return list(rows)


def unrepeated(text: str, number: int) -> str:
    """Trailing white space makes a text unique and leaves its tokens as they are."""
    return text + f"{number:b}".translate({48: " ", 49: "\t"})


def copied_calls(path: Path, copies: int, speakers: set[str]) -> str:
    """A table of those speakers' turns, in which no text is repeated."""
    turns = [turn for turn in map(json.loads, path.read_text(encoding="utf-8").splitlines()) if turn["speaker"] in speakers]
    rows = ((f"{i // len(turns)}-{turn['call_id']}", turn["speaker"], unrepeated(turn["text"], i)) for i, turn in enumerate(turns * copies))
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([("call_id", "speaker", "text"), *rows])
    return table.getvalue()


def copy_commonest_labels(split: Path, to: Path, count: int) -> None:
    """Copies a split, turning all but the commonest slot labels into O."""
    lines = [line.split() for line in (split / "seq.out").read_text(encoding="utf-8").splitlines()]
    kept = dict(collections.Counter(tag[2:] for line in lines for tag in line if tag.startswith("B-")).most_common(count))
    to.mkdir(exist_ok=True)
    (to / "seq.out").write_text("".join(" ".join(tag if tag[2:] in kept else "O" for tag in line) + "\n" for line in lines), encoding="utf-8")
    for name in ("seq.in", "label"):
        (to / name).write_bytes((split / name).read_bytes())


def made_up_word(generator: random.Random) -> str:
    return "".join(generator.choice("bdfgklmnprstvz") + generator.choice("aeiou") for _ in range(4))


def with_idle_rules(source: str, count: int) -> str:
    """Adds rules in the usual style, common words and list calls included, that match no row."""
    shapes = [r"intent idle: \b({0}s?|{1})\b.*\b(from|to) (?&city)", r"slot: \b(?:the|a) (?<idle>{0} \d+)",
              r"intent idle: \b(show|list) (?:me )?({0})\b", r"slot: {0} (?:to|from) (?<idle>(?&city))"]
    generator = random.Random(2)
    added = (shapes[i % len(shapes)].format(made_up_word(generator), made_up_word(generator)) for i in range(count))
    return "\n".join([source, *added]) + "\n"


def with_long_list(source: str, count: int) -> str:
    """Lengthens the list of cities by entries of one to three words, some starting with a real word."""
    generator = random.Random(3)
    starts = ["", "", "new ", "san ", "north "]
    entries = (generator.choice(starts) + " ".join(made_up_word(generator) for _ in range(1 + i % 2)) for i in range(count))
    return source.replace("list city: ", "list city: " + " | ".join(entries) + " | ", 1)


def spelt_out(source: str) -> str:
    """Each rule as `i` or `s` and a plain PCRE2 pattern, its lists written as choices."""
    bodies: dict[str, str] = {}
    lines = []

    def expand(pattern: str) -> str:
        return re.sub(r"\(\?&([^)]+)\)", lambda call: bodies[call[1]], re.sub(r"\(\?<[\w.]+>", "(", pattern))

    for keyword, name, body in re.findall(r"^(list|define|intent|slot) ?([^:]*): (.*)$", source, re.M):
        if keyword == "list":
            entries = sorted((entry.strip() for entry in body.split("|")), key=len, reverse=True)
            bodies[name] = r"(?:\b(?:" + "|".join(map(re.escape, entries)) + r")(?!\w))"
        elif keyword == "define":
            bodies[name] = f"(?:{expand(body)})"
        else:
            lines.append(keyword[0] + expand(body) + "\n")
    return "".join(lines)
