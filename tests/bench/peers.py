"""The peers: one joint Bi-LSTM of 100 units a direction, in ONNX Runtime and in PyTorch.

Both get every advantage: words are already numbers, batches hold one length, and freed memory is kept.
"""
import collections
import ctypes
import logging
import random
import time
import warnings
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

SIZE, TAGS, INTENTS = 100, 127, 22
TRIM_THRESHOLD, MMAP_THRESHOLD = -1, -3

warnings.filterwarnings("ignore")
logging.disable(logging.WARNING)
torch.set_num_threads(1)
torch.set_flush_denormal(True)
ctypes.CDLL(None).mallopt(TRIM_THRESHOLD, 1 << 30)
ctypes.CDLL(None).mallopt(MMAP_THRESHOLD, 32 << 20)


class Network(nn.Module):
    def __init__(self, words: int, tags: int, intents: int) -> None:
        super().__init__()
        self.embedding, self.dropout = nn.Embedding(words, SIZE), nn.Dropout(0.5)
        self.lstm = nn.LSTM(SIZE, SIZE, bidirectional=True)
        self.attention = nn.Linear(2 * SIZE, 1, bias=False)
        self.slot, self.intent = nn.Linear(2 * SIZE, tags), nn.Linear(2 * SIZE, intents)

    def forward(self, words: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """From [steps, batch] to logits when training, and else to the best tags and intents."""
        h = self.dropout(self.lstm(self.dropout(self.embedding(words)))[0])
        tags, intents = self.slot(h), self.intent((self.attention(h).softmax(0) * h).sum(0))
        return (tags, intents) if self.training else (tags.argmax(-1), intents.argmax(-1))


class Runtime:
    """ONNX Runtime on some rows, at the best of a few batch sizes. Its weights are random."""

    def __init__(self, rows: list[str], precision: str, folder: Path) -> None:
        numbers: dict[str, int] = {}
        by_length = collections.defaultdict(list)
        for row in rows:
            words = [numbers.setdefault(word, len(numbers)) for word in row.split()]
            by_length[len(words)].append(words)
        self.groups = [np.array(group, dtype=np.int64) for group in by_length.values()]

        path = str(folder / "peer.onnx")
        torch.onnx.export(Network(len(numbers), TAGS, INTENTS).eval(), (torch.zeros(5, 1, dtype=torch.long),), path,
                          input_names=["words"], dynamic_axes={"words": {0: "steps", 1: "batch"}}, opset_version=17, dynamo=False)
        if precision == "int8":
            quantize_dynamic(path, path, weight_type=QuantType.QInt8, op_types_to_quantize=["LSTM", "MatMul"])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        sample = [group[:max(1, len(group) * 8000 // len(rows))] for group in self.groups]
        self.batch = max((32, 64, 128, 256), key=lambda batch: max(self.time(sample, batch) for _ in range(2)))

    def time(self, groups: list[np.ndarray], batch: int) -> float:
        batches = [group[start:start + batch].T.copy() for group in groups for start in range(0, len(group), batch)]
        started = time.perf_counter()
        for words in batches:
            self.session.run(None, {"words": words})
        return sum(map(len, groups)) / (time.perf_counter() - started)

    def rows_a_second(self) -> float:
        return self.time(self.groups, self.batch)


def numbered(lines: list[list[str]]) -> tuple[list[torch.Tensor], int]:
    numbers: dict[str, int] = {}
    return [torch.tensor([numbers.setdefault(item, len(numbers)) for item in line]) for line in lines], len(numbers)


def epoch_seconds(split: Path, batch: int, epochs: int) -> float:
    """PyTorch's best epoch, with batches sorted by length and fused Adam."""
    (words, word_count), (tags, tag_count), (intents, intent_count) = (
        numbered([line.split() for line in (split / name).read_text(encoding="utf-8").splitlines()])
        for name in ("seq.in", "seq.out", "label"))
    network = Network(word_count, tag_count, intent_count)
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    times = []
    for _ in range(epochs):
        started = time.perf_counter()
        order = sorted(random.sample(range(len(words)), len(words)), key=lambda i: len(words[i]))
        batches = [order[start:start + batch] for start in range(0, len(order), batch)]
        random.shuffle(batches)
        for members in batches:
            tag_logits, intent_logits = network(pad_sequence([words[i] for i in members]))
            right_tags = pad_sequence([tags[i] for i in members], padding_value=-100)
            loss = cross_entropy(tag_logits.flatten(0, 1), right_tags.flatten(), reduction="sum")
            loss += cross_entropy(intent_logits, torch.cat([intents[i] for i in members]), reduction="sum")
            optimiser.zero_grad()
            (loss / batch).backward()
            optimiser.step()
        times.append(time.perf_counter() - started)
    return min(times)
