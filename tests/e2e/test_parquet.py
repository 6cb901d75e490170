"""Parquet in and out, against pyarrow and DuckDB, and the build that has none."""
import json
import os
import re
import subprocess
from itertools import accumulate
from pathlib import Path

import pytest
import support
from support import CHECKED, DEMO, ROOT, annotate, command, environment, error_of, export, retag, scores, unit_rows, write

PYTHON = Path(os.environ.get("TEST_ARROW") or ROOT / "build" / "arrow") / "peers" / "bin" / "python"
PRELUDE = "import json, datetime as dt, decimal, duckdb, pyarrow as pa, pyarrow.parquet as pq\n"
RULES = "type amount: money\ntype due: date\nintent pay: pay\nslot: (?<amount>(?&money))\nslot: by (?<due>(?&date))\n"


@pytest.fixture
def peer(tmp_path, monkeypatch):
    """Runs Python with the peers in the test's folder, and gives what it leaves in `answer`."""
    if not (PYTHON.parents[2] / "complete").exists():
        pytest.skip("needs Arrow, pyarrow and DuckDB: make test-arrow")
    monkeypatch.setattr(support, "CHECKED", CHECKED + "-with-arrow")
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "r.rules", RULES)

    def run(code):
        script = f"{PRELUDE}answer = None\n{code}\nprint(json.dumps(answer, default=lambda time: f'{{time:%FT%T}}Z'))"
        return json.loads(subprocess.run([PYTHON, "-c", script], env={**os.environ, "TZ": "UTC"}, stdout=subprocess.PIPE, check=True).stdout)
    return run


def read_by_both(peer, *names):
    by_arrow, by_duckdb = peer(f"""
answer = [[pq.read_table(name).to_pylist() for name in {names}],
          [[dict(zip(table.columns, row)) for row in table.fetchall()] for table in map(duckdb.read_parquet, {names})]]""")
    assert by_arrow == by_duckdb
    return by_arrow


def without_blanks(value):
    """JSON leaves out what Parquet has as null or empty."""
    if isinstance(value, dict):
        return {key: without_blanks(item) for key, item in value.items() if item is not None and item is not False and item not in ([], "")}
    return [without_blanks(item) for item in value] if isinstance(value, list) else value


def test_a_build_without_arrow_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(support, "CHECKED", CHECKED + "-without-arrow")
    arguments = ["annotate", "--rules", DEMO / "demo.rules", write(tmp_path / "in" / "a.txt", "hello").parent, "-o", tmp_path / "a.h5"]
    write(tmp_path / "in" / "b.parquet", b"PAR1\x15\x04\x15\x00\x00PAR1")
    write(tmp_path / "in" / "c.parquet", '{"text": "an export of the first release"}\n{"text": "in JSON Lines"}\n')
    assert re.search("b.parquet: this retag was built without Parquet.*arrow-c-glib", retag(*arguments, status=3).stderr)
    assert len(export(tmp_path / "a.h5")) == 3
    assert "docs/install.md" in error_of("export", tmp_path / "a.h5", "-o", tmp_path / "a.parquet") and not (tmp_path / "a.parquet").exists()


def test_rows_and_calls_are_those_of_json_lines(peer):
    retag("annotate", "--rules", DEMO / "centre.rules", DEMO / "night-1.csv", "-o", "a.h5", fast=True)
    choices = [line.split() for line in ("", "--calls", "--flat", "--calls --flat", "--status rejected")]
    for number, more in enumerate(choices):
        retag("export", "a.h5", *more, "-o", f"{number}.parquet")
    for rows, more in zip(read_by_both(peer, *(f"{number}.parquet" for number in range(len(choices)))), choices):
        assert without_blanks(rows) == without_blanks(export("a.h5", *more, "--format", "jsonl", fast=True)), more
    piped = subprocess.run(command("export", "a.h5", "--format", "parquet"), env=environment(), stdout=subprocess.PIPE, check=True)
    assert piped.stdout == Path("0.parquet").read_bytes()

    again = annotate("--rules", DEMO / "centre.rules", "0.parquet", output="b.h5")
    assert [{**row, "file": 0, "line": 0} for row in again] == [{**row, "file": 0, "line": 0} for row in export("a.h5", fast=True)]
    assert scores("--rules", DEMO / "centre.rules", "0.parquet")["frame_accuracy"] == 100


def test_carried_columns_get_types_that_lose_nothing(peer):
    columns: dict[str, list[object]] = {
        "whole": [1, -2**63], "real": [1, 0.1], "long": [2**53 + 1, 0.5], "huge": [1, 2**64], "mixed": [1, {"a": "b"}], "yes": [True, None],
        "deep": [{"a": [{"b": 1}]}, {"a": [], "c": "d"}], "none": [{}, {}], "empty": [[], []], "map": [{str(i): i for i in range(300)}, None]}
    lines = [json.dumps({"text": "pay €5", "queue": "q", **{name: values[row] for name, values in columns.items()}}) for row in range(2)]
    retag("annotate", "--rules", "r.rules", write(Path("a.jsonl"), "\n".join(lines)), "-o", "a.h5", fast=True)
    retag("export", "a.h5", "-o", "labels.parquet")
    [rows] = read_by_both(peer, "labels.parquet")
    assert {name: [row["columns"][name] for row in rows] for name in columns} == {
        **columns, "long": [str(2**53 + 1), "0.5"], "huge": ["1", str(2**64)], "mixed": ["1", '{"a":"b"}'], "none": ["{}", "{}"],
        "deep": [{"a": [{"b": 1}], "c": None}, {"a": [], "c": "d"}], "map": [json.dumps(columns["map"][0], separators=(",", ":")), None]}
    assert rows[0]["slots"] == [{"label": "amount", "start": 4, "end": 6, "text": "€5", "value": "5", "currency": "EUR"}]
    [query] = re.findall(r"SELECT .*", (ROOT / "docs" / "exports.md").read_text())
    assert peer(f"answer = duckdb.sql({query!r}).fetchall()") == [["q", "5"]] * 2


def test_each_type_is_read(peer):
    peer(r"""
when = dt.datetime(2031, 1, 15, 4, 30, 0, 250000, dt.timezone.utc)
pq.write_table(pa.table({
    "text": pa.array(["pay by tomorrow", None], pa.large_string()), "time": pa.array([when, None], pa.timestamp("us", "-05:00")),
    "local": pa.array([when.replace(tzinfo=None), None], pa.timestamp("ns")), "day": [when.date(), None], "clock": [when.time(), None],
    "span": [dt.timedelta(seconds=1.5), None], "tiny": pa.array([-1, None], pa.int8()), "large": pa.array([2**64 - 1, None], pa.uint64()),
    "single": pa.array([0.1, float("nan")], pa.float32()), "sum": [decimal.Decimal("-0.050"), None], "yes": [False, None],
    "kind": pa.array(["a", None]).dictionary_encode(), "list": [[1, None], []], "struct": [{"a": {"b": "c"}}, None],
    "map": pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int32())), "key": pa.array([b"\x00\xff", None], pa.binary(2)),
    "bytes": [b"caf\xe9 au lait", bytes(99)], "nothing": [None, None]}), "arrow.parquet", data_page_version="1.0")
duckdb.sql("COPY (SELECT 'pay' AS text, TIMESTAMPTZ '2031-01-15 04:30:00+00' AS time, 1.50::DECIMAL(4, 2) AS sum, [{'a': 1}] AS list, "
           "'00000000-0000-0000-0000-0000000000ff'::UUID AS id) TO 'duck' (FORMAT parquet, COMPRESSION zstd)")""")
    first, second, third = annotate("--rules", "r.rules", "arrow.parquet", "duck", output="a.h5")
    assert first["columns"] == {
        "time": "2031-01-14T23:30:00.25-05:00", "local": "2031-01-15T04:30:00.25", "day": "2031-01-15", "clock": "04:30:00.25", "span": 1.5,
        "tiny": -1, "large": 2**64 - 1, "single": 0.1, "sum": -0.05, "yes": False, "kind": "a", "list": [1, None], "struct": {"a": {"b": "c"}},
        "map": {"k": 1}, "key": "00ff", "bytes": "café au lait", "nothing": None}
    assert first["slots"][0]["value"] == "2031-01-15"
    assert (second["status"], second["line"], second["columns"]) == ("empty", 2, {**dict.fromkeys(first["columns"]), "list": []})
    assert (third["id"], third["columns"]) == ("0" * 30 + "ff", {"time": "2031-01-15T04:30:00Z", "sum": 1.5, "list": [{"a": 1}]})


def test_booleans_that_arrow_cannot_decode_cost_only_their_columns(peer):
    """Arrow 9 cannot decode booleans in runs, and later releases can."""
    peer("""
table = pa.table({"call_id": ["c"], "held": [True], "turns": [[{"final": False, "text": "pay"}]]})
pq.write_table(table, "a.parquet", use_dictionary=False, column_encoding={"held": "RLE", "turns.list.element.final": "RLE"})""")
    warned = re.search('left out.*: "held", "final"', retag("annotate", "--rules", "r.rules", "a.parquet", "-o", "a.h5").stderr)
    assert [(row["text"], row["columns"]) for row in export("a.h5")] == [("pay", {"call_id": "c"} | ({} if warned else {"held": True, "final": False}))]


def test_calls_and_labels_in_lists(peer):
    peer("""
turns = [{"speaker": "agent", "text": "hello"}, {"speaker": "customer", "text": "pay $5"}]
pq.write_table(pa.Table.from_pylist([{"call_id": "c1", "turns": turns}, {"call_id": "c2", "turns": []}, {"call_id": "c3", "turns": turns[1:]}]), "calls.parquet")
pq.write_table(pa.table({"tokens": [["pay", "$5"]], "tags": [["O", "B-amount"]], "intent": ["pay"]}), "gold.parquet")""")
    rows = annotate("--rules", "r.rules", "calls.parquet", output="a.h5")
    assert [(row["call"], row["speaker"], row["intent"]) for row in rows] == [("c1", "agent", None), ("c1", "customer", "pay"), ("c3", "customer", "pay")]
    scored = scores("--rules", "r.rules", "gold.parquet")
    assert (scored["rows"], scored["frame_accuracy"]) == (1, 100)


def test_units_follow_row_groups_on_any_number_of_ranks(peer):
    peer("""
table = pa.table({"text": [f"pay ${row}" for row in range(14000)]})
with pq.ParquetWriter("a.parquet", table.schema) as file:
    for start, end in (0, 1000), (1000, 1010), (1010, 1010), (1010, 1500), (1500, 13000), (13000, 14000):
        file.write_table(table[start:end])""")
    rows = annotate("--rules", "r.rules", "a.parquet", output="a.h5")
    assert [(row["line"], row["text"]) for row in rows] == [(row + 1, f"pay ${row}") for row in range(14000)]
    ends = list(accumulate(unit_rows("a.h5")))
    assert ends[:2] == [1000, 1500] and ends[2] < 13000 and ends[-2:] == [13000, 14000]
    retag("annotate", "--rules", "r.rules", "a.parquet", "-o", "b.h5", ranks=2)
    assert Path("a.h5").read_bytes() == Path("b.h5").read_bytes()


def test_bad_files_are_named_and_the_rest_is_kept(peer):
    start = peer("""
pq.write_table(pa.table({"text": [f"pay ${row}" for row in range(600)]}), "a.parquet", row_group_size=300, use_dictionary=False)
pq.write_table(pa.table({"words": ["a"] * 2000}), "other.parquet")
pq.write_table(pa.table({"text": ["a", "b"], "notes": ["x" * (9 << 20), ""]}), "wide.parquet")
answer = pq.read_metadata("a.parquet").row_group(1).column(0).data_page_offset""")
    whole = Path("a.parquet").read_bytes()
    write(Path("cut.parquet"), whole[:-20])
    write(Path("damaged.parquet"), whole[:start] + b"\xff" * 40 + whole[start + 40:])
    told = retag("annotate", "--rules", "r.rules", "cut.parquet", "damaged.parquet", "wide.parquet", "-", "-o", "a.h5", input=whole, status=3).stderr
    assert "cut.parquet: this Parquet is cut short" in told and "damaged.parquet:301: " in told
    assert [row["status"] for row in export("a.h5")] == ["labelled"] * 300 + ["rejected"] + ["labelled"] * 601
    assert 'The columns are: "words"' in error_of("annotate", "--rules", "r.rules", "other.parquet", "-o", "b.h5")
