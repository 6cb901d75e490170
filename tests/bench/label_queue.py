"""Do 300 queued rows teach a model more than 300 random ones?

    python3 tests/bench/label_queue.py --data DIR [--corpus banking77|sgd-travel|airline] [--split dev|test] [--seeds N]

Each seed starts from 10 examples an intent, and the rest of train is the pool. The corpus's own labels stand in
for the person who would correct the queue. sgd-travel has its first rule file, with a default intent.
It exits with 1 unless the queue's mean intent accuracy is the best.
"""
import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean, stdev

ROOT = Path(__file__).resolve().parents[2]
SHOTS, ROWS = 10, 300
RULES = {"sgd-travel": ["--rules", ROOT / "jobs" / "accuracy" / "sgd-travel-first.rules"]}


def read_airline(path):
    """Leaves out rows whose tags do not fit their words, and training rows with several intents."""
    with open(path, newline="") as file:
        rows = [{"text": row["utterance"], "tags": row["slot-labels"], "intent": row["intent"]} for row in csv.DictReader(file, delimiter="\t")]
    return [row for row in rows if len(row["text"].split()) == len(row["tags"].split()) and not (path.stem == "train" and "<div>" in row["intent"])]


def read_banking(path):
    with open(path, newline="") as file:
        return [{"text": row["text"], "intent": row["category"]} for row in csv.DictReader(file)]


def read_travel(path):
    turns = map(json.loads, path.read_text().splitlines())
    return [{"text": turn["text"], "intent": turn["intent"]} for turn in turns if turn["speaker"] == "customer"]


def load(data, corpus, split):
    """banking77 has no dev set, so 2,000 rows of train serve as one."""
    if corpus == "airline":
        return [read_airline(data / "multidogo" / "airline" / f"{name}.tsv") for name in ("train", split)]
    if corpus == "sgd-travel":
        return [read_travel(data / corpus / f"{name}.jsonl") for name in ("train", split)]
    train = read_banking(data / "banking77" / "train.csv")
    if split == "test":
        return [train, read_banking(data / "banking77" / "test.csv")]
    random.Random(0).shuffle(train)
    return [train[2000:], train[:2000]]


class Loop:
    """One seed's first examples and pool."""

    def __init__(self, program, folder, train, held_out, seed, rules):
        self.program, self.folder, self.seed, self.rules = program, folder, seed, rules
        self.first: list[dict] = []
        self.pool: list[dict] = []
        counts: Counter[str] = Counter()
        for row in random.Random(seed).sample(train, len(train)):
            counts[row["intent"]] += 1
            (self.first if counts[row["intent"]] <= SHOTS else self.pool).append(row)
        self.write("first.csv", self.first)
        self.write("held-out.csv", held_out)
        self.write("pool.csv", [{"id": index, "text": row["text"]} for index, row in enumerate(self.pool)])

    def write(self, name, rows):
        with open(self.folder / name, "w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)

    def retag(self, *arguments):
        done = subprocess.run([self.program, *map(str, arguments)], cwd=self.folder, capture_output=True, encoding="utf-8-sig")
        if done.returncode != 0:
            sys.exit(done.stderr)
        return done.stdout

    def score(self, added, model="model.h5"):
        """The blend keeps its usual weights, which halves the time."""
        self.write("train.csv", self.first + added)
        self.retag("train", "--train", "train.csv", *self.rules, "--seed", self.seed, "--set", "blend_folds=1", "-o", model)
        scores = json.loads(self.retag("eval", "--model", model, "held-out.csv", "--json"))
        return scores["intent"]["accuracy"], scores["slot"]["f1"]

    def queued(self):
        table = self.retag("queue", "--model", "first.h5", "pool.csv", "-n", ROWS, "--train", "first.csv", "--seed", self.seed)
        return [self.pool[int(row["id"])] for row in csv.DictReader(table.splitlines(keepends=True))]

    def drawn(self, distinct):
        """`distinct` passes over repeated texts, as a person would."""
        seen = {row["text"] for row in self.first}
        rows = []
        for row in random.Random(-self.seed - 100).sample(self.pool, len(self.pool)):
            if not distinct or row["text"] not in seen:
                rows.append(row)
            seen.add(row["text"])
        return rows[:ROWS]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--corpus", choices=["banking77", "sgd-travel", "airline"], default="banking77")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "retag")
    options = parser.parse_args()
    train, held_out = load(options.data, options.corpus, options.split)
    results = []
    for seed in range(1, options.seeds + 1):
        with tempfile.TemporaryDirectory() as folder:
            loop = Loop(options.program.resolve(), Path(folder), train, held_out, seed, RULES.get(options.corpus, []))
            results.append({"none": loop.score([], "first.h5"), "random": loop.score(loop.drawn(False)), "queued": loop.score(loop.queued())})
            if options.corpus == "airline":  # banking77 hardly repeats a text
                results[-1]["distinct"] = loop.score(loop.drawn(True))
        print(f"seed {seed}:", ", ".join(f"{name} {accuracy:.1f} / {f1:.1f}" for name, (accuracy, f1) in results[-1].items()), flush=True)
    means = {}
    for name in results[0]:
        accuracies, f1s = zip(*(result[name] for result in results))
        means[name] = mean(accuracies)
        print(f"{name:9} intent accuracy {mean(accuracies):.1f} (sd {stdev(accuracies):.1f}), slot F1 {mean(f1s):.1f} (sd {stdev(f1s):.1f})")
    sys.exit(0 if max(means, key=lambda name: means[name]) == "queued" else 1)


if __name__ == "__main__":
    main()
