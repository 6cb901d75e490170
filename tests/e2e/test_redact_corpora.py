"""Prints the figures of docs/redaction.md. The rules were chosen on the parts called train."""
import csv
import re

import pytest
from support import annotate, data, write

SECRET_TAGS = {"ssn", "account_id", "phone_number", "booking_confirmation_number"}


def table(name, delimiter):
    with open(data(name), newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def multidogo(part):
    """Each of these gives turns as (call, text, a kind for each word): secret, ordinary or neither."""
    for row in table(f"multidogo/airline/{part}.tsv", "\t") + table(f"multidogo/media/{part}.tsv", "\t"):
        words, tags = row["utterance"].split(), row["slot-labels"].split()
        kinds = ["secret" if tag in SECRET_TAGS and re.search(r"\d", word) else "ordinary" if tag == "O" else "" for word, tag in zip(words, tags)]
        yield row["conversationId"], row["utterance"], kinds if len(words) == len(tags) else []


def evi(part, asked):
    """Its logs lack the questions, which `asked` puts back. Every numeral in a postcode or a date is secret."""
    questions = {"postcode": "What is your postcode?", "name": "What is your full name?", "dob": "What is your date of birth?"}
    for row in table("evi-calls/dialogues.en.tsv", "\t"):
        if (row["dialogue_id"] < "CA8") == (part == "train"):
            if asked:
                yield row["dialogue_id"], questions[row["item"]], ["ordinary"] * len(questions[row["item"]].split())
            yield row["dialogue_id"], row["transcription"], ["secret" if row["item"] != "name" and re.search(r"\d", word) else "" for word in row["transcription"].split()]


def star(part):
    """In a bank's chats, the customer's numbers of four digits or more, but for dollars and years."""
    for row in table(f"star/{part}.csv", ","):
        gives = row["reason"].startswith("bank") and row["speaker"] == "customer"
        yield row["call_id"], row["text"], ["secret" if gives and re.search(r"^[^$]*\d{4}", word) else "ordinary" for word in row["text"].split()]


def measure(turns, folder):
    """The share of chats with a secret that keep a digit of one, and of ordinary words that are masked."""
    with open(folder / "a.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("call_id", "text")] + [turn[:2] for turn in turns])
    rows = annotate("--rules", write(folder / "none.rules", ""), folder / "a.csv", "--redact", output=folder / "a.h5", fast=True)
    words = [(call, kind, row["text"][word.start():word.end()], word[0]) for (call, text, kinds), row in zip(turns, rows, strict=True)
             for word, kind in zip(re.finditer(r"\S+", text), kinds)]
    holding = {call for call, kind, _, _ in words if kind == "secret"}
    keeping = {call for call, kind, after, _ in words if kind == "secret" and re.search(r"\d", after)}
    ordinary = [after != before for _, kind, after, before in words if kind == "ordinary"]
    secret = [bool(re.search(r"\d", after)) for _, kind, after, _ in words if kind == "secret"]
    print(f"{len(keeping)} of {len(holding)} chats and {sum(secret)} of {len(secret)} secret words keep a digit; {sum(ordinary)} of {len(ordinary)} ordinary words are masked")
    return len(keeping) / len(holding), sum(ordinary) / max(len(ordinary), 1)


@pytest.mark.full
@pytest.mark.parametrize("turns", [lambda: multidogo("test"), lambda: star("test"), lambda: evi("test", True), lambda: evi("test", False)],
                         ids=["multidogo", "star", "evi-asked", "evi"])
def test_secrets_kept_and_ordinary_words_masked(tmp_path, turns):
    kept, masked = measure(list(turns()), tmp_path)
    assert kept <= 0.05 and masked <= 0.005
