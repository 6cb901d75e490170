"""Compares teachers by the regression that training fits to their vectors, on banking77's train split alone."""
import argparse
import csv
import json
import random
import resource
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import teachers

SHOTS = 5


def encode(build: Path, name: str, texts: list[str]) -> tuple[np.ndarray, float]:
    """Centred vectors of length 1, and the processor seconds that they took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    done = subprocess.run([build / "encode", "vectors", teachers.download(name)], input=json.dumps(texts), text=True, check=True, capture_output=True)
    vectors = np.array([json.loads(line)["vector"] for line in done.stdout.splitlines()[1:]])
    vectors -= vectors.mean(axis=0)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(teachers.PUBLISHERS))
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--texts", type=int, default=500, help="how many other rows are scored")
    arguments = parser.parse_args()
    with open(arguments.data / "banking77" / "train.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    random.Random(1).shuffle(rows)
    counts: Counter[str] = Counter()
    examples = []
    for row in rows[arguments.texts :]:
        counts[row["category"]] += 1
        examples += [row] * (counts[row["category"]] <= SHOTS)
    rows = examples + rows[: arguments.texts]
    labels = np.unique([row["category"] for row in rows], return_inverse=True)[1]
    known = len(examples)
    for name in arguments.names:
        vectors, seconds = encode(arguments.build, name, [row["text"] for row in rows])
        kernel = np.exp(vectors @ vectors[:known].T - 1)
        scores = kernel[known:] @ np.linalg.solve(kernel[:known] + 0.1 * np.eye(known), np.eye(len(counts))[labels[:known]])
        print(f"{name:38} accuracy {100 * np.mean(scores.argmax(axis=1) == labels[known:]):.1f}, {len(rows) / seconds:.0f} texts/s", flush=True)


if __name__ == "__main__":
    main()
