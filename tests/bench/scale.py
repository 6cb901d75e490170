"""What more ranks and more rows cost in CPU time and memory, for one large file of calls or many small files."""
import csv
import gzip
import random
import shutil
import subprocess
from pathlib import Path

TURNS = 12
CALLS_AT_ONCE = 500


def write_calls(path: Path, rows: list[str], count: int, order: str) -> Path:
    """A number after each text keeps the rows distinct, where `rows` has to be gone through again."""
    places = list(range(count))
    if order == "interleaved":
        places.sort(key=lambda i: (i // (TURNS * CALLS_AT_ONCE), i % TURNS))
    elif order == "shuffled":
        random.Random(1).shuffle(places)
    with open(path, "w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["call_id", "start", "speaker", "text"])
        table.writerows([f"c{i // TURNS}", 5 * (i % TURNS), ("agent", "customer")[i % 2], f"{rows[i % len(rows)]} {i // len(rows) or ''}"] for i in places)
    return path


def packed(path: Path) -> Path:
    with open(path, "rb") as plain, gzip.open(f"{path}.gz", "wb", 6) as out:
        shutil.copyfileobj(plain, out)
    return Path(f"{path}.gz")


class Scale:
    def __init__(self, program: Path, folder: Path, rows: list[str], cpus: list[int], *options: object) -> None:
        self.program, self.folder, self.rows, self.cpus, self.options = program, folder, rows, cpus, options

    def start(self, path: Path, ranks: int, cpus: list[int]) -> subprocess.Popen[bytes]:
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", ranks] if ranks > 1 else []
        words = ["taskset", "-c", ",".join(map(str, cpus)), "time", "-f", "%U %S %M", "-o", self.folder / f"cost-{ranks}", *launcher, self.program, "annotate",
                 *self.options, path, "-o", self.folder / f"scaled-{ranks}.h5", "--quiet"]
        return subprocess.Popen(list(map(str, words)), stdin=subprocess.DEVNULL)

    def cost(self, run: subprocess.Popen[bytes], ranks: int) -> tuple[float, float]:
        """The CPU seconds of all processes, the launcher's too, and the peak megabytes of any."""
        if run.wait() != 0:
            raise RuntimeError("a run failed")
        user, system, kilobytes = map(float, (self.folder / f"cost-{ranks}").read_text().split())
        return user + system, kilobytes / 1024

    def run(self, path: Path, ranks: int) -> tuple[float, float]:
        return self.cost(self.start(path, ranks, self.cpus), ranks)

    def in_turn(self, path: Path) -> tuple[float, float]:
        """CPU seconds on 1 rank and on 8, the better of two runs each. The lone rank has idle cores beside it."""
        rounds = [[self.run(path, ranks)[0] for ranks in (1, 8)] for _ in range(2)]
        return min(one for one, _ in rounds), min(eight for _, eight in rounds)

    def at_once(self, path: Path) -> tuple[float, float]:
        """The same on a core each, and then with the cores swapped, so that both meet the same machine."""
        one = eight = 0.0
        for first, second in (self.cpus[:2], self.cpus[1::-1]):
            lone, shared = self.start(path, 1, [first]), self.start(path, 8, [second])
            one += self.cost(lone, 1)[0] / 2
            eight += self.cost(shared, 8)[0] / 2
        return one, eight

    def cpu_time(self) -> None:
        one, eight = self.in_turn(write_calls(self.folder / "calls.csv", self.rows, TURNS, "grouped"))
        print(f"CPU of a run of one call: {eight:.1f} s on 8 ranks, {one:.1f} s on 1", flush=True)
        for order in ("grouped", "interleaved"):
            plain = write_calls(self.folder / "calls.csv", self.rows, len(self.rows), order)
            for path in (plain, packed(plain)):
                for measure in (self.in_turn, self.at_once)[:len(self.cpus)]:
                    one, eight = measure(path)
                    print(f"CPU on 8 ranks / 1 rank, {order} {path.name}, {measure.__name__}: {eight / one:.2f}x  {eight:.1f} against {one:.1f} s", flush=True)

    def memory(self) -> None:
        for order in ("grouped", "interleaved", "shuffled"):
            for count in (len(self.rows) // 2, 5 * len(self.rows)):
                seconds, megabytes = self.run(write_calls(self.folder / "calls.csv", self.rows, count, order), 1)
                print(f"annotate, {count:,} {order} turns: {seconds:.1f} s of CPU, {megabytes:.0f} MB", flush=True)

    def memory_by_rank(self, ranks: int = 8) -> None:
        folder = self.folder / "files"
        for count in (len(self.rows) // 100, len(self.rows) // 10):
            for i, row in enumerate(self.rows[:count]):
                (folder / str(i // 1000)).mkdir(parents=True, exist_ok=True)
                (folder / str(i // 1000) / f"{i}.txt").write_text(row + "\n", encoding="utf-8")
            words = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", ranks, "sh", "-c", 'exec time -f %M -o "$0-$OMPI_COMM_WORLD_RANK" "$@"',
                     self.folder / "memory", self.program, "annotate", *self.options, folder, "-o", self.folder / "scaled.h5", "--quiet"]
            subprocess.run(list(map(str, words)), check=True, stdin=subprocess.DEVNULL)
            first, *others = (int((self.folder / f"memory-{rank}").read_text()) / 1024 for rank in range(ranks))
            print(f"annotate, {count:,} files on {ranks} ranks: {first:.0f} MB on rank 0, at most {max(others):.0f} MB on another", flush=True)
            shutil.rmtree(folder)
