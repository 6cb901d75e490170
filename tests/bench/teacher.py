"""Times the teacher's encoder beside sentence-transformers on one pinned core. docs/teacher.md has the method."""
import argparse
import csv
import ctypes
import json
import os
import random
import subprocess
import time
from pathlib import Path

import teachers
import torch
from sentence_transformers import SentenceTransformer

BATCH_SIZES = (32, 128)
TRIM_THRESHOLD, MMAP_THRESHOLD = -1, -3


def time_retag(build: Path, folder: Path, texts: list[str]) -> dict[str, float]:
    done = subprocess.run([build / "encode", "time", folder], input=json.dumps(texts), text=True, check=True, capture_output=True)
    return json.loads(done.stdout.splitlines()[-1])


def time_peer(model: SentenceTransformer, texts: list[str], batch_size: int) -> float:
    started = time.process_time()
    model.encode(texts, batch_size=batch_size)
    return time.process_time() - started


def time_network(model: SentenceTransformer, texts: list[str]) -> float:
    """PyTorch with every advantage: the texts are already numbers, and a batch has one length and no padding."""
    by_length: dict[int, list[list[int]]] = {}
    for ids in model.tokenizer(texts, truncation=True, max_length=model.max_seq_length)["input_ids"]:
        by_length.setdefault(len(ids), []).append(ids)
    batches = [batch for rows in by_length.values() for batch in torch.tensor(rows).split(max(BATCH_SIZES))]
    started = time.process_time()
    with torch.inference_mode():
        for batch in batches:
            model[0].auto_model(input_ids=batch)
    return time.process_time() - started


def compare(build: Path, name: str, kinds: dict[str, list[str]], rounds: int) -> None:
    folder = teachers.download(name)
    model = SentenceTransformer(str(folder), device="cpu")
    for kind, texts in kinds.items():
        model.encode(texts[:8])
        ours, library, network = [], [], []
        for _ in range(rounds):  # interleaved, so that a slow spell of the machine hits them all
            ours.append(time_retag(build, folder, texts))
            library += [time_peer(model, texts, size) for size in BATCH_SIZES]
            network.append(time_network(model, texts))
        best = min(times["encode"] for times in ours)
        print(f"{name:38} {kind:5} {len(texts) / best:6.1f} texts/s, {min(library) / best:.2f}x sentence-transformers, "
              f"{min(network) / best:.2f}x its network alone; loads in {min(times['load'] for times in ours):.2f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(teachers.PUBLISHERS))
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--texts", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    ctypes.CDLL(None).mallopt(TRIM_THRESHOLD, 1 << 30)  # PyTorch keeps the memory that it frees
    ctypes.CDLL(None).mallopt(MMAP_THRESHOLD, 32 << 20)
    with open(arguments.data / "banking77" / "train.csv", newline="", encoding="utf-8") as file:
        short = random.Random(1).sample([row["text"] for row in csv.DictReader(file)], arguments.texts)
    long = [" ".join(short[start : start + 16]) for start in range(0, len(short) // 2, 16)]
    for name in arguments.names:
        compare(arguments.build, name, {"short": short, "long": long}, arguments.rounds)


if __name__ == "__main__":
    main()
