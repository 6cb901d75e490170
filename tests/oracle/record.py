"""Records what PyTorch computes for small networks on corpus/, for tests/unit/test_oracle.c.

    python tests/oracle/record.py      (needs torch; rewrites the .txt files beside this script)

The networks follow the method's equations as they are written, a sentence at a time and in double
precision, with none of the rearrangements that src/model/network.c makes. Only `Record` calls know
retag's names and its inputs-by-outputs layout. A line of a fixture is: kind, name, then the values.
"""
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

HERE = Path(__file__).parent
EMBEDDING, HIDDEN, BETA = 4, 3, 2.0
WIDTH = 2 * HIDDEN

SENTENCES = (HERE / "corpus/seq.in").read_text().splitlines()
GOLD_TAGS = [line.split() for line in (HERE / "corpus/seq.out").read_text().splitlines()]
GOLD_INTENTS = (HERE / "corpus/label").read_text().split()
WORDS = sorted({word for sentence in SENTENCES for word in sentence.split()})
INTENTS = sorted(set(GOLD_INTENTS))
SLOTS = sorted({tag[2:] for tags in GOLD_TAGS for tag in tags if tag != "O"})
TAGS = ["O"] + [f"{prefix}-{slot}" for prefix in "BI" for slot in SLOTS]
RULES = re.findall(r"^(intent|slot) ?(\w*)( \[against\])?: (.*)$", (HERE / "corpus.rules").read_text(), re.M)

Encoder = Callable[[Tensor], Tensor]  # [words, inputs] to [words, WIDTH]


@dataclass
class Weight:
    parameter: Tensor
    arrange: Callable[[Tensor], Tensor]


class Record:
    def __init__(self) -> None:
        self.weights: dict[str, Weight] = {}

    def keep(self, name: str, parameter: Tensor, arrange: Callable[[Tensor], Tensor] = lambda x: x.t()) -> Tensor:
        nn.init.uniform_(parameter, -0.8, 0.8)
        parameter.data = parameter.data.round(decimals=3)
        self.weights[name] = Weight(parameter, arrange)
        return parameter

    def new(self, name: str, *shape: int) -> Tensor:
        return self.keep(name, nn.Parameter(torch.empty(shape)))

    def write(self, path: Path, logits: list[Tensor], loss: Tensor) -> None:
        loss.backward()
        lines = [("weight", name, w.arrange(w.parameter)) for name, w in self.weights.items()]
        lines += [("logits", str(i), values) for i, values in enumerate(logits)] + [("loss", "all", loss)]
        for name, weight in self.weights.items():
            assert weight.parameter.grad is not None
            lines.append(("gradient", name, weight.arrange(weight.parameter.grad)))
        path.write_text("".join(
            f"{kind} {name} {' '.join(f'{v:.7g}' for v in values.flatten().tolist())}\n" for kind, name, values in lines))


def torch_encoder(record: Record, kind: Callable[..., nn.Module], layers: int) -> Encoder:
    """retag has one bias a gate, so PyTorch's second is zero."""
    module = kind(EMBEDDING, HIDDEN, num_layers=layers, bidirectional=True)
    for layer in range(layers):
        for direction, suffix in (("forward", ""), ("backward", "_reverse")):
            for ours, theirs in (("input", "weight_ih"), ("recurrent", "weight_hh"), ("bias", "bias_ih")):
                record.keep(f"layer{layer + 1}/{direction}/{ours}", getattr(module, f"{theirs}_l{layer}{suffix}"))
            nn.init.zeros_(getattr(module, f"bias_hh_l{layer}{suffix}"))
    return lambda x: module(x)[0]


def states(record: Record, encoder: Encoder) -> list[Tensor]:
    table = record.keep("words", nn.Parameter(torch.empty(1 + len(WORDS), EMBEDDING)), lambda x: x)
    return [encoder(table[[1 + WORDS.index(word) for word in sentence.split()]]) for sentence in SENTENCES]


def words_in(sentence: str, span: tuple[int, int]) -> set[int]:
    return {i for i, word in enumerate(re.finditer(r"\S+", sentence)) if word.start() < span[1] and word.end() > span[0]}


def attention_loss(alpha: Tensor, targets: set[int]) -> Tensor:
    return -alpha[sorted(targets)].log().mean() if targets else torch.zeros(())


def tag_loss(logits: list[Tensor]) -> Tensor:
    gold = torch.tensor([TAGS.index(tag) for tags in GOLD_TAGS for tag in tags])
    return nn.functional.cross_entropy(torch.cat(logits), gold, reduction="sum")


def tagger(record: Record, kind: Callable[..., nn.Module]) -> tuple[list[Tensor], Tensor]:
    w, b = record.new("slot/output", len(TAGS), WIDTH), record.new("slot/bias", len(TAGS))
    logits = [h @ w.t() + b for h in states(record, torch_encoder(record, kind, 2))]
    return logits, tag_loss(logits)


def clue_words(sentence: str, intent: str, side: str) -> set[int]:
    words: set[int] = set()
    for kind, label, against, pattern in RULES:
        is_for = label == intent and not against
        is_against = label == intent if against else label != intent
        match = re.search(pattern, sentence) if kind == "intent" else None
        if match and (is_for if side == "positive" else is_against):
            for group in range(1, match.re.groups + 1) or [0]:
                words |= words_in(sentence, match.span(group))
    return words


def intent_both(record: Record) -> tuple[list[Tensor], Tensor]:
    """The negative side's attention loss is a mean over the intents, and its bias is zero."""
    count = len(INTENTS)
    sides = {side: (record.keep(f"intent/{side}/project", nn.Parameter(torch.empty(WIDTH, WIDTH)), lambda x: x),
                    record.new(f"intent/{side}/context", count, WIDTH), record.new(f"intent/{side}/output", count, WIDTH))
             for side in ("positive", "negative")}
    b = record.new("intent/bias", count)
    logits, loss = [], torch.zeros(())
    for sentence, gold, h in zip(SENTENCES, GOLD_INTENTS, states(record, torch_encoder(record, nn.LSTM, 1))):
        logit: dict[str, list[Tensor]] = {"positive": [], "negative": []}
        for side, (w_a, c, w) in sides.items():
            for k, intent in enumerate(INTENTS):
                alpha = torch.stack([h_i @ w_a @ c[k] for h_i in h]).softmax(0)
                s_k = (alpha[:, None] * h).sum(0)
                logit[side].append(w[k] @ s_k + (b[k] if side == "positive" else 0))
                share = 1 if side == "positive" else 1 / count
                loss = loss + BETA * share * attention_loss(alpha, clue_words(sentence, intent, side))
        logits.append(torch.stack(logit["positive"]) - torch.stack(logit["negative"]))
        loss = loss + nn.functional.cross_entropy(logits[-1], torch.tensor(INTENTS.index(gold)))
    return logits, loss


def slot_targets(sentence: str, word: int, side: str) -> set[int]:
    own: set[int] = set()
    others: set[int] = set()
    for kind, _, _, pattern in RULES:
        for match in re.finditer(re.sub(r"\?<.*?>", "", pattern), sentence) if kind == "slot" else []:
            tagged = any(word in words_in(sentence, match.span(g + 1)) for g in range(match.re.groups))
            (own if tagged else others).update(words_in(sentence, match.span()))
    return set() if not own else own - {word} if side == "positive" else others - own


def slot_both(record: Record) -> tuple[list[Tensor], Tensor]:
    """The attention loss is a mean over a sentence's words. The negative side's weights on h_i and bias are zero."""
    count = len(TAGS)
    on_h, b = record.new("slot/output", count, WIDTH), record.new("slot/bias", count)
    w_a = {side: record.new(f"slot/{side}/project", WIDTH, WIDTH) for side in ("positive", "negative")}
    w = {"positive": torch.cat([record.new("slot/positive/output", count, WIDTH), on_h], 1),
         "negative": torch.cat([record.new("slot/negative/output", count, WIDTH), torch.zeros(count, WIDTH)], 1)}
    logits, loss = [], torch.zeros(())
    for sentence, h in zip(SENTENCES, states(record, torch_encoder(record, nn.LSTM, 1))):
        rows = []
        for i, h_i in enumerate(h):
            logit = {}
            for side in w:
                alpha = torch.stack([h_j @ w_a[side] @ h_i for h_j in h]).softmax(0)
                logit[side] = w[side] @ torch.cat([(alpha[:, None] * h).sum(0), h_i])
                loss = loss + BETA * attention_loss(alpha, slot_targets(sentence, i, side)) / len(h)
            rows.append(logit["positive"] + b - logit["negative"])
        logits.append(torch.stack(rows))
    return logits, loss + tag_loss(logits)


NETWORKS: dict[str, Callable[[Record], tuple[list[Tensor], Tensor]]] = {
    "elman": lambda record: tagger(record, nn.RNN),
    "lstm": lambda record: tagger(record, nn.LSTM),
    "gru": lambda record: tagger(record, nn.GRU),
    "intent-both": intent_both,
    "slot-both": slot_both,
}


def main() -> None:
    torch.set_default_dtype(torch.float64)
    for name, network in NETWORKS.items():
        torch.manual_seed(1)
        record = Record()
        record.write(HERE / f"{name}.txt", *network(record))


if __name__ == "__main__":
    main()
