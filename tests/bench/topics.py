"""How well discover recovers the labels of public corpora, finds a new intent, and keeps quiet about nothing.

    make bench-topics DATA=dir [ONLY='--teacher DIR --split dev groups strays news quiet']

`dev` draws a set like the test set from the train split. Choose on that. It exits with 1 if a target is missed.
"""
import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

ROOT = Path(__file__).resolve().parents[2]
TRIES, NEW_ROWS, ALARM_RATE = 12, 25, 0.02
# With words alone, and with all-MiniLM-L6-v2.
GROUPS = {"banking77": [(47, 67), (66, 82)], "clinc150": [(60, 80), (77, 90)], "star": [(90, 95), (90, 95)]}
FOUND = {"banking77": [7, 11], "clinc150": [11, 12]}


def read_table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def load(data, corpus, split, seed=0):
    """Pairs of a label and its rows: one, or the turns of a call."""
    part = "test" if split == "test" else "train"
    if corpus == "banking77":
        items, each = [(row["category"], [{"text": row["text"]}]) for row in read_table(data / corpus / f"{part}.csv")], 40
    elif corpus == "clinc150":
        items, each = [(label, [{"text": text}]) for text, label in json.loads((data / corpus / "data_full.json").read_text())[part]], 30
    else:
        calls = defaultdict(list)
        for row in read_table(data / corpus / f"{part}.csv"):
            calls[row.pop("reason"), row["call_id"]].append(row)
        items, each = [(reason, turns) for (reason, _), turns in calls.items()], 8
    if split == "test":
        return items
    taken: Counter[str] = Counter()
    kept = []
    for item in random.Random(seed).sample(items, len(items)):
        taken[item[0]] += 1
        kept += [item] * (taken[item[0]] <= each)
    return kept


class Discoverer:
    def __init__(self, program, folder, options):
        self.program, self.folder, self.options = program, folder, options

    def retag(self, *arguments):
        done = subprocess.run([self.program, *map(str, arguments)], cwd=self.folder, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(done.stderr)
        return done.stdout

    def write(self, name, items):
        with open(self.folder / name, "w", newline="") as file:
            writer = csv.DictWriter(file, list(items[0][1][0]))
            writer.writeheader()
            writer.writerows(row for _, rows in items for row in rows)
        return name

    def run(self, present, *options, earlier=None):
        """The topics, and each item's topic."""
        against = ["--against", self.write("earlier.csv", earlier)] if earlier else []
        found = self.retag("discover", self.write("present.csv", present), *against, *options, *self.options, "--json", "-o", "topics.h5")
        rows = iter(map(json.loads, self.retag("export", "topics.h5").splitlines()))
        return json.loads(found)["topics"], [max([next(rows)["intent"] or "" for _ in turns]) for _, turns in present]


def agreement(labels, names):
    """Best one-to-one accuracy, and normalised mutual information."""
    table = contingency_matrix(labels, names)
    return 100 * table[linear_sum_assignment(-table)].sum() / len(labels), 100 * normalized_mutual_info_score(labels, names)


def score_groups(discoverer, items):
    labels = [label for label, _ in items]
    return agreement(labels, discoverer.run(items, "--topics", len(set(labels)))[1])


def score_strays(discoverer, data, items, split):
    """The percentages left without a topic: of 100 rows that are out of scope, and of the rows of 30 intents."""
    chance = random.Random(3)
    kept = chance.sample(sorted({label for label, _ in items}), 30)
    strays = chance.sample(json.loads((data / "clinc150" / "data_full.json").read_text())["oos_test" if split == "test" else "oos_train"], 100)
    names = discoverer.run([(label, [{"text": text}]) for text, label in strays] + [item for item in items if item[0] in kept])[1]
    return [100 * part.count("") / len(part) for part in (names[:len(strays)], names[len(strays):])]


def deal(items, chance):
    """A quarter for the present, and the rest for earlier logs."""
    items = chance.sample(items, len(items))
    return items[:len(items) // 4], items[len(items) // 4:]


def try_new_intents(discoverer, items):
    """For each try, whether a topic that is new or rising has mostly the new rows; and whether one is new and has most of them too."""
    chance = random.Random(1)
    sizes = Counter(label for label, _ in items)
    for new in chance.sample(sorted(label for label in sizes if sizes[label] >= NEW_ROWS), TRIES):
        present, earlier = deal([item for item in items if item[0] != new], chance)
        present += chance.sample([item for item in items if item[0] == new], NEW_ROWS)
        topics, names = discoverer.run(present, earlier=earlier)
        held = Counter(names[-NEW_ROWS:])
        found = [topic for topic in topics if topic["trend"] in ("new", "rising") and 2 * held[topic["name"]] > topic["rows"]]
        yield bool(found), any(topic["trend"] == "new" and 2 * held[topic["name"]] > NEW_ROWS for topic in found)


def count_alarms(discoverer, items, nights):
    chance = random.Random(2)
    deals = (deal(items, chance) for _ in range(nights))
    return sum(any(topic["trend"] != "steady" for topic in discoverer.run(present, earlier=earlier)[0]) for present, earlier in deals)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["groups", "strays", "news", "quiet"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--teacher", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--nights", type=int, default=34, help="with nothing new, for each corpus")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "retag")
    options = parser.parse_args()
    taught = options.teacher is not None
    met, alarms = [], 0
    with tempfile.TemporaryDirectory() as folder:
        discoverer = Discoverer(options.program.resolve(), Path(folder), ["--teacher", options.teacher.resolve()] if taught else [])
        for corpus, targets in GROUPS.items():
            items = load(options.data, corpus, options.split)
            if "groups" in options.parts:
                scores = score_groups(discoverer, items)
                met += [score >= target for score, target in zip(scores, targets[taught])]
                print(f"{corpus}: accuracy {scores[0]:.1f}, NMI {scores[1]:.1f}; targets {targets[taught]}", flush=True)
            if "strays" in options.parts and corpus == "clinc150":
                scores = score_strays(discoverer, options.data, items, options.split)
                print(f"{corpus}: left out {scores[0]:.0f}% of the strays and {scores[1]:.1f}% of the others", flush=True)
            if "news" in options.parts and corpus in FOUND:
                found, whole = map(sum, zip(*try_new_intents(discoverer, items)))
                met.append(found >= FOUND[corpus][taught])
                print(f"{corpus}: of {TRIES} new intents, {found} found, {whole} of them as new and with most of their rows; target {FOUND[corpus][taught]}", flush=True)
            if "quiet" in options.parts:
                alarms += count_alarms(discoverer, items, options.nights)
    if "quiet" in options.parts:
        met.append(alarms < ALARM_RATE * options.nights * len(GROUPS))
        print(f"{alarms} of {options.nights * len(GROUPS)} nights with nothing new raised an alarm; target under {ALARM_RATE:.0%}")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
