"""Times retag beside its peers on one pinned core, and prints the ratios. docs/speed.md has the method."""
import argparse
import csv
import json
import os
import random
import subprocess
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import corpus
import peers
import scale
import simulate

ROOT = Path(__file__).resolve().parents[2]
RULES = ROOT / "conf" / "atis.rules"
CPUS = sorted(os.sched_getaffinity(0))
SAMPLE_ROWS = 20000


def show(what: str, ours: float, peer: float, unit: str = "rows/s") -> None:
    ratio = ours / peer if unit == "rows/s" else peer / ours
    figures = f"{ours:,.0f} against {peer:,.0f}" if unit == "rows/s" else f"{ours:.2f} against {peer:.2f}"
    print(f"{what:58} {ratio:5.2f}x  {figures} {unit}", flush=True)


def best_of(rounds: int, *measures: Callable[[], float], pick: Callable[[list[float]], float] = max) -> list[float]:
    """Interleaves the measures, so that a slow spell of the machine hits them all."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [pick(list(column)) for column in zip(*results)]


class Bench:
    def __init__(self, build: Path, data: Path, rows: int) -> None:
        self.build, self.data, self.row_count = build, data, rows
        self.folder = build / "bench"
        self.folder.mkdir(exist_ok=True)

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def retag(self, *arguments: object, ranks: int = 1) -> tuple[float, float]:
        """The seconds from start to exit, and the peak megabytes of a rank."""
        launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
        memory = self.folder / "memory"
        words = ["taskset", "-c", ",".join(map(str, CPUS[:ranks])), "time", "-f", "%M", "-o", memory, *launcher, self.build / "retag", *arguments, "--quiet"]
        started = time.perf_counter()
        subprocess.run(list(map(str, words)), check=True, stdin=subprocess.DEVNULL)
        return time.perf_counter() - started, int(memory.read_text()) / 1024

    def annotate(self, *arguments: object, ranks: int = 1) -> tuple[float, float]:
        return self.retag("annotate", "--model", self.model, *arguments, "-o", self.folder / "out.h5", ranks=ranks)

    def timer(self, *arguments: object) -> float:
        return float(subprocess.run(list(map(str, [self.build / "timer", *arguments])), check=True, capture_output=True).stdout)

    @cached_property
    def model(self) -> Path:
        atis, model = self.data / "atis", self.folder / "default.h5"
        self.retag("train", "--train", atis / "train", "--dev", atis / "dev", "--rules", RULES, "-o", model, ranks=min(2, len(CPUS)))
        return model

    @cached_property
    def rows(self) -> list[str]:
        return corpus.distinct_rows(self.data / "atis" / "train", self.row_count)

    @cached_property
    def rows_file(self) -> Path:
        return self.write("rows.txt", "\n".join(self.rows) + "\n")

    @cached_property
    def sample(self) -> list[str]:
        return random.Random(1).sample(self.rows, min(SAMPLE_ROWS, len(self.rows)))

    @cached_property
    def sample_file(self) -> Path:
        return self.write("sample.txt", "\n".join(self.sample) + "\n")

    def job(self) -> None:
        for precision in ("int8", "fp32"):
            peer = peers.Runtime(self.rows, precision, self.folder)
            ours, theirs = best_of(2, lambda: len(self.rows) / self.annotate(self.rows_file, "--precision", precision)[0], peer.rows_a_second)
            show(f"annotate, {precision} / ONNX Runtime {precision}, network alone", ours, theirs)

    def network(self) -> None:
        """The baseline preset is the peer's network, once it has as many tags: O, and B- and I- of each label."""
        split, model = self.folder / "fewer-labels", self.folder / "baseline.h5"
        corpus.copy_commonest_labels(self.data / "atis" / "train", split, peers.TAGS // 2)
        self.retag("train", "--train", split, "--preset", "baseline", "--set", "epochs=2", "-o", model)
        for precision in ("int8", "fp32"):
            peer = peers.Runtime(self.sample, precision, self.folder)
            ours, theirs = best_of(3, lambda: self.timer("network", self.sample_file, model, precision),
                                   lambda: max(peer.rows_a_second() for _ in range(3)))
            show(f"network alone, {precision} / ONNX Runtime {precision}", ours, theirs)

    def rules(self) -> None:
        source = RULES.read_text(encoding="utf-8")
        plain = self.write("plain.txt", corpus.spelt_out(source))
        usual, peer = best_of(3, lambda: self.timer("rules", self.sample_file, RULES), lambda: self.timer("pcre2", self.sample_file, plain))
        show("rules alone / every rule through PCRE2 JIT", usual, peer)
        count = len(plain.read_text(encoding="utf-8").splitlines())
        for name, text in (("1,000 rules", corpus.with_idle_rules(source, 1000 - count)), ("10,000 rules", corpus.with_idle_rules(source, 10000 - count)),
                           ("a list of 500,000 entries", corpus.with_long_list(source, 500000))):
            path = self.write("scaled.rules", text)
            scaled, usual = best_of(3, lambda: self.timer("rules", self.sample_file, path), lambda: self.timer("rules", self.sample_file, RULES))
            show(f"rules alone, {name} / {count} rules", scaled, usual)

    def epoch_seconds(self, *arguments: object, ranks: int = 1) -> float:
        """The difference between a long run and a short one leaves out starting and saving."""
        common = ["train", "--preset", "baseline", "--set", "balance=0", "--set", "holdout=0", *arguments, "-o", self.folder / "timed.h5"]
        short, long = best_of(3, lambda: self.retag(*common, "--set", "epochs=1", ranks=ranks)[0], lambda: self.retag(*common, "--set", "epochs=4", ranks=ranks)[0], pick=min)
        return (long - short) / 3

    def training(self) -> None:
        split = self.data / "atis" / "train"
        alone = self.epoch_seconds("--train", split)
        show("training epoch, baseline preset / PyTorch", alone, peers.epoch_seconds(split, 32, 6), "s")
        if len(CPUS) > 1:
            show("training epoch, 2 ranks / 1 rank", self.epoch_seconds("--train", split, ranks=2), alone, "s")

    def vocabulary(self) -> None:
        seconds = []
        for size in (200000, 1000):  # the same number of steps and tokens
            words = [f"w{i % size}" for i in range(200000)]
            random.Random(1).shuffle(words)
            rows = (f"[{words[i]}](s{i % 7}) {' '.join(words[i + 1:i + 10])},i{i % 3}\n" for i in range(0, len(words), 10))
            seconds.append(self.epoch_seconds("--train", self.write("words.csv", "text,intent\n" + "".join(rows)), "--set", "word_dropout=0"))
        show("training epoch, 200,000 words / 1,000 words", seconds[0], seconds[1], "s")

    def side_by_side(self) -> float:
        """The seconds of two whole jobs on a core each, which shows how much the cores slow each other."""
        started = time.perf_counter()
        runs = [subprocess.Popen(["taskset", "-c", str(cpu), self.build / "retag", "annotate", "--model", self.model, self.rows_file,
                                  "-o", self.folder / f"out-{cpu}.h5", "--quiet"], stdin=subprocess.DEVNULL) for cpu in CPUS[:2]]
        if any([run.wait() for run in runs]):
            raise RuntimeError("a run failed")
        return time.perf_counter() - started

    def ranks(self) -> None:
        if len(CPUS) > 1:
            two, one, apart = best_of(2, lambda: self.annotate(self.rows_file, ranks=2)[0], lambda: self.annotate(self.rows_file)[0], self.side_by_side, pick=min)
            show("annotate, 2 ranks / 1 rank", len(self.rows) / two, len(self.rows) / one)
            show("annotate, 2 separate runs at once / 1 run", 2 * len(self.rows) / apart, len(self.rows) / one)

    def sharing(self) -> None:
        scale.Scale(self.build / "retag", self.folder, self.rows, CPUS, "--model", self.model).cpu_time()

    def growth(self) -> None:
        scale.Scale(self.build / "retag", self.folder, self.rows, CPUS, "--rules", RULES).memory()

    def files(self) -> None:
        scale.Scale(self.build / "retag", self.folder, self.rows, CPUS, "--rules", RULES).memory_by_rank()

    def repeats(self) -> None:
        with open(self.data / "evi-calls" / "dialogues.en.tsv", encoding="utf-8", newline="") as file:
            texts = [row["transcription"] for row in csv.DictReader(file, delimiter="\t")]
        same = self.write("same.txt", "".join(text + "\n" for text in texts))
        unique = self.write("unique.txt", "".join(corpus.unrepeated(text, i) + "\n" for i, text in enumerate(texts)))
        fixed, cached, uncached = best_of(7, lambda: self.annotate(self.write("one.txt", "yes\n"))[0], lambda: self.annotate(same)[0], lambda: self.annotate(unique)[0], pick=min)
        show(f"evi-calls, {1 - len(set(texts)) / len(texts):.0%} repeats / made unique, less start-up", len(texts) / (cached - fixed), len(texts) / (uncached - fixed))

    def context(self) -> None:
        """The models have no rules, which would add the same time to each."""
        examples = self.data / "sgd-travel" / "train.jsonl"
        plain, full = self.folder / "plain.h5", self.folder / "context.h5"
        for model, options in ((plain, ["--set", "context=0", "--reason-column", "none"]), (full, list[str]())):
            self.retag("train", "--train", examples, "--set", "epochs=2", *options, "-o", model)
        copies = max(self.row_count // 100000, 1)
        tables = [corpus.copied_calls(examples, copies, speakers) for speakers in (set[str](), {"customer"}, {"customer", "agent"})]
        _, own, both = (table.count("\n") - 1 for table in tables)
        paths = [self.write(f"calls-{i}.csv", table) for i, table in enumerate(tables)]

        def job(model: Path, path: Path) -> Callable[[], float]:
            return lambda: self.retag("annotate", "--model", model, path, "-o", self.folder / "out.h5")[0]

        plain_start, without, fixed, within, whole = best_of(5, *(job(plain, path) for path in paths[:2]), *(job(full, path) for path in paths), pick=min)
        print(f"a customer's turn, with context and reasons / without: {(within - fixed) / (without - plain_start):.2f} times as long", flush=True)
        print(f"an agent's turn, as context / a customer's: {(whole - within) / (both - own) / ((within - fixed) / own):.2f} times as long", flush=True)

    def simulated(self) -> None:
        cluster = simulate.Cluster(ROOT, self.build, self.folder)
        split = self.data / "atis" / "train"
        cluster.annotate("default model", (2, 16, 128), self.rows, "--model", self.model)
        cluster.serial((128, 1024), self.rows, "--rules", self.write("one.rules", "intent fare: cheapest\n"))
        cluster.train("baseline preset", (2, 16, 128), split, 100)
        cluster.train("48 units, 4 words", (2, 16, 128, 1024), split, 4, "hidden=48", "embedding=48", "buckets=64")

    def batches(self) -> None:
        atis = self.data / "atis"
        for batch in (32, 128, 512):
            model = self.folder / "batch.h5"
            self.retag("train", "--train", atis / "train", "--dev", atis / "dev", "--rules", RULES, "--set", f"batch={batch}", "-o", model, ranks=min(2, len(CPUS)))
            printed = subprocess.run([self.build / "retag", "eval", "--model", model, atis / "test", "--json"], check=True, capture_output=True).stdout
            scores = json.loads(printed)
            print(f"batch {batch}: intent accuracy {scores['intent']['accuracy']:.2f}, slot F1 {scores['slot']['f1']:.2f}", flush=True)


SECTIONS = ["job", "network", "rules", "training", "vocabulary", "ranks", "sharing", "growth", "files", "repeats", "context", "batches", "simulated"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=SECTIONS, help=", ".join(SECTIONS))
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True, help="holds atis/, evi-calls/ and sgd-travel/")
    parser.add_argument("--rows", type=int, default=1000000)
    arguments = parser.parse_args()
    if not (arguments.data / "atis" / "train").is_dir() or not set(arguments.sections) <= set(SECTIONS):
        parser.error("DATA must hold atis/train, and ONLY must name sections; see docs/speed.md")
    os.environ.pop("LD_PRELOAD", None)  # it is for the peers, in this process
    os.sched_setaffinity(0, CPUS[:1])
    bench = Bench(arguments.build.resolve(), arguments.data, arguments.rows)
    subprocess.run([bench.build / "retag", "--version"], check=True)
    for section in arguments.sections:
        getattr(bench, section)()


if __name__ == "__main__":
    main()
