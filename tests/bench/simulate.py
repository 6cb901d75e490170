"""Runs the real annotate and train code on a simulated cluster, through SimGrid's SMPI.

Computation is executed and timed on this CPU; the network is modelled; the file system is this
machine's cache. The work grows with the ranks, so perfect efficiency is a constant time.
One rank does not start MPI and has no simulated clock, so efficiency is against two.
All ranks share this machine's memory, so the largest runs use rules alone and a narrow network.
"""
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

MOST_RANKS = 1024
CORES = 16
ROWS_A_RANK = 100000
GRAIN = 16
# Logarithmic algorithms, as real MPIs use. SimGrid's own send a message between every two ranks.
COLLECTIVES = [f"--cfg=smpi/{choice}" for choice in ("allreduce:rab_rdb", "allgather:bruck", "allgatherv:ompi_bruck", "barrier:ompi_bruck",
                                                     "reduce_scatter:ompi_basic_recursivehalving")]
# SimGrid charges a poll 100 µs, and more each time, only to shorten its own loops. A real one takes under 1 µs.
POLLS = [f"--cfg=smpi/{choice}" for choice in ("test:1e-6", "iprobe:1e-6", "grow-injected-times:no")]

PLATFORM = f"""<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-{MOST_RANKS // CORES}" core="{CORES}" speed="1Gf"
           bw="100Gbps" lat="1us" loopback_bw="1600Gbps" loopback_lat="0.2us"/>
</platform>
"""


class SimulatedRun(NamedTuple):
    seconds: float
    working: float  # the mean of the seconds that a rank computes, and neither waits nor sleeps


class Cluster:
    def __init__(self, root: Path, build: Path, folder: Path) -> None:
        self.folder, self.program = folder, build / "simgrid" / "retag"
        subprocess.run(["make", "-s", "-C", str(root), f"BUILD={self.program.parent}", "CC=smpicc", "CFLAGS=-O3", "mpi_CFLAGS=", "mpi_LIBS=-lm"], check=True, stdout=subprocess.DEVNULL)
        (folder / "platform.xml").write_text(PLATFORM)
        (folder / "hosts").write_text("".join(f"node{node}:{CORES}\n" for node in range(MOST_RANKS // CORES + 1)))

    def run(self, ranks: int, *arguments: object) -> SimulatedRun:
        """The stall timeout counts real seconds, in which most simulated ranks stand still."""
        words = ["smpirun", "-np", ranks, "-platform", "platform.xml", "-hostfile", "hosts", "--cfg=smpi/host-speed:1Gf",
                 "--cfg=smpi/display-timing:yes", "--cfg=contexts/stack-size:1024", *COLLECTIVES, *POLLS, self.program, *arguments, "--stall-timeout", 0, "-o", "simulated.h5"]
        done = subprocess.run(list(map(str, words)), cwd=self.folder, env={**os.environ, "OMPI_COMM_WORLD_SIZE": str(ranks)}, capture_output=True, text=True)
        found = re.search(r"Simulated time: ([\d.]+) seconds.*?([\d.]+) seconds were actual computation", done.stderr, re.DOTALL)
        if done.returncode != 0 or found is None or f" on {ranks} rank" not in done.stderr:
            raise RuntimeError(done.stderr)
        return SimulatedRun(float(found[1]), float(found[2]) / ranks)

    def annotate_run(self, ranks: int, count: int, rows: list[str], *options: object) -> SimulatedRun:
        """The rows are all in one file."""
        path = self.folder / "night.txt"
        (self.folder / "simulated.h5").unlink(missing_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            for start in range(0, count, len(rows)):
                file.write("\n".join(rows[:count - start]) + "\n")
        return self.run(ranks, "annotate", *options, path)

    def annotate(self, what: str, rank_counts: tuple[int, ...], rows: list[str], *options: object) -> None:
        """The share of the time that ranks work does not depend on how fast this machine runs them."""
        runs = []
        for ranks in rank_counts:
            runs.append(run := self.annotate_run(ranks, ranks * ROWS_A_RANK, rows, *options))
            print(f"simulated annotate, {what}, {ranks} ranks, {ranks * ROWS_A_RANK:,} rows: {run.seconds:.3f} s,",
                  f"efficiency {runs[0].seconds / run.seconds:.0%}, at work {run.working / run.seconds:.0%}", flush=True)

    def serial(self, rank_counts: tuple[int, ...], rows: list[str], *options: object) -> None:
        """What further rows add to a run, less their share of the work that two ranks do for them."""
        def seconds_a_million(ranks: int, few: int, many: int) -> tuple[float, float]:
            short, long = (self.annotate_run(ranks, count, rows, *options).seconds for count in (few, many))
            slope = (long - short) / (many - few)
            return slope * 1e6, short - slope * few

        work = 2 * seconds_a_million(2, 100000, 1000000)[0]
        for ranks in rank_counts:
            added, fixed = seconds_a_million(ranks, 5000000, 25000000)
            print(f"simulated annotate, {ranks} ranks: {added - work / ranks:.3f} serial seconds a million rows, and {fixed:.2f} s a run", flush=True)

    def train(self, what: str, rank_counts: tuple[int, ...], split: Path, longest: int, *settings: str) -> None:
        """An epoch is one batch, so the difference between two runs is the time of their extra steps.
        Every rank's grain is drawn from the same few utterances of at most `longest` words."""
        files = {name: (split / name).read_text(encoding="utf-8").splitlines(keepends=True) for name in ("seq.in", "seq.out", "label")}
        chosen = [i for i, line in enumerate(files["seq.in"]) if len(line.split()) <= longest][:GRAIN]
        part = self.folder / "one-batch"
        part.mkdir(exist_ok=True)
        times = []
        for ranks in rank_counts:
            for name, lines in files.items():
                (part / name).write_text("".join(lines[i] for i in chosen) * ranks, encoding="utf-8")
            common = ["train", "--train", part, "--preset", "baseline", *(f"--set={setting}" for setting in ("balance=0", "holdout=0", f"batch={ranks * GRAIN}", *settings))]
            extra_steps = max(10, 4096 // ranks)  # enough to outweigh the noise of starting
            short, long = (self.run(ranks, *common, "--set", f"epochs={steps}").seconds for steps in (1, 1 + extra_steps))
            times.append((long - short) / extra_steps)
            print(f"simulated train, {what}, {ranks} ranks, batch {ranks * GRAIN:,}: {1000 * times[-1]:.1f} ms a step, efficiency {times[0] / times[-1]:.0%}", flush=True)
