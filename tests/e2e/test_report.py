"""retag report: the data in the page, held against the export."""
import csv
import json
import random
import shutil
from collections import Counter
from datetime import datetime, timedelta, timezone

import h5py
import pytest
from centre import report
from support import DEMO, ROOT, annotate, error_of, retag, scores, write

RULES = ["--rules", DEMO / "demo.rules"]
SWEEP = ROOT / "tests" / "fixtures" / "sweep-1.h5"
START = datetime(2031, 1, 13, tzinfo=timezone.utc)


def timed_calls(path, rows, days, form=datetime.isoformat):
    """Returns each row's time."""
    chance = random.Random(rows)
    with open(DEMO / "calls.csv", encoding="utf-8") as source:
        texts = [row["text"] for row in csv.DictReader(source)]
    times = [START + timedelta(seconds=chance.randrange(days * 86400)) for _ in range(rows)]
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["phone", "started_at", "text"], *([2125550100, form(time), chance.choice(texts)] for time in times)])
    return times


def counts(items):
    return {item["name"]: item["count"] for item in items if item["count"]}


def test_a_page_counts_what_the_export_holds(tmp_path, model):
    rows = annotate("--model", model, DEMO / "calls.csv", write(tmp_path / "bad.jsonl", '{"text":" "}\n{"text"\n'), output=tmp_path / "a.h5", fast=True)
    survey = report(tmp_path / "a.h5", page=tmp_path / "a.html")["survey"]
    labelled = [row for row in rows if row["status"] == "labelled"]
    assert {status: survey[status] for status in ("labelled", "empty", "rejected")} == Counter(row["status"] for row in rows)
    assert counts(survey["intents"]) == Counter(row["intent"] for row in labelled)
    assert counts(survey["rules"]) == Counter(rule for row in rows for rule in row["rules"])
    assert sum(survey["confidence"][10:]) == sum(row["confidence"] >= 0.5 for row in labelled) and sum(survey["confidence"]) == len(labelled)
    assert counts(survey["slots"]) == Counter(slot["label"] for row in rows for slot in row["slots"])
    for shown in survey["slots"]:
        values = Counter(slot.get("value", slot["text"].lower()) for row in rows for slot in row["slots"] if slot["label"] == shown["name"])
        assert counts(shown["values"]).items() <= values.items() and shown["values"][0]["count"] == max(values.values())
    assert {example["text"]: example["count"] for example in survey["examples"]} == Counter(row["text"] for row in rows if row["status"] != "empty")
    totals = [sum(token[2] for token in example["attention"]) for example in survey["examples"] if example["intent"]]
    assert totals and totals == pytest.approx([1000] * len(totals), abs=20)


@pytest.mark.parametrize("days, step, form", [
    (2, 3600, lambda time: time.astimezone(timezone(timedelta(hours=-5, minutes=-30))).isoformat()),
    (60, 86400, lambda time: int(1000 * time.timestamp())),
    (400, 7 * 86400, lambda time: time.strftime("%Y/%m/%d %H:%M")),
])
def test_volumes_over_time(tmp_path, days, step, form):
    times = timed_calls(tmp_path / "calls.csv", 500, days, form)
    rows = annotate(*RULES, tmp_path / "calls.csv", output=tmp_path / "a.h5", fast=True)
    survey = report(tmp_path / "a.h5", page=tmp_path / "a.html")["survey"]
    timeline = survey["timeline"]
    assert (timeline["column"], timeline["step"]) == ("started_at", step)
    assert {(intent["name"], bar): count for intent, bars in zip(survey["intents"], timeline["series"], strict=True) for bar, count in enumerate(bars) if count} == Counter(
        (row["intent"] or "", (time.timestamp() - timeline["start"]) // step) for row, time in zip(rows, times) if row["status"] == "labelled")


def two_results(folder):
    edited = "intent outage [hard]: \\bfriday\\b\n" + (DEMO / "demo.rules").read_text(encoding="utf-8")
    shutil.copy(DEMO / "cities.txt", folder)
    for name, rules in (("old.h5", DEMO / "demo.rules"), ("new.h5", write(folder / "demo.rules", edited))):
        retag("annotate", "--rules", rules, DEMO / "calls.csv", "-o", folder / name, fast=True)
    return folder / "old.h5", folder / "new.h5"


def test_a_pair_shows_its_diff(tmp_path):
    pair = two_results(tmp_path)
    diff = report(*pair, page=tmp_path / "a.html")["diff"]
    assert diff == json.loads(retag("diff", *pair, "--json", fast=True).stdout) and diff["changed"] > 0


def test_a_model_shows_its_curves_and_confusions(tmp_path, model):
    data = report(model, "--gold", DEMO / "test.csv", page=tmp_path / "a.html")
    with h5py.File(model) as file:
        assert [epoch["loss"] for epoch in data["model"]["epochs"]] == pytest.approx(list(file["history/loss"]), rel=1e-5)
    rows = annotate("--model", model, DEMO / "test.csv", output=tmp_path / "a.h5", fast=True)
    cells = {(cell["from"], cell["to"]): cell["count"] for cell in data["survey"]["confusions"]}
    assert {gold: sum(n for (a, _), n in cells.items() if a == gold) for gold, _ in cells} == Counter(row["columns"]["intent"] for row in rows)
    assert 100 * sum(n for (a, b), n in cells.items() if a == b) / len(rows) == pytest.approx(
        scores("--model", model, DEMO / "test.csv", fast=True)["intent"]["accuracy"], abs=1e-3)


def test_a_sweep_shows_means_over_seeds(tmp_path):
    sweep = report(SWEEP, page=tmp_path / "a.html")["sweep"]
    with h5py.File(SWEEP) as file:
        trained = file["cells/slot_f1"][:][file["cells/preset"].asstr()[:] == "default"]
    [rows] = [table["rows"] for table in sweep["tables"] if table["title"] == "Slot F1"]
    assert ["default", f"{trained.mean():.1f} ± {trained.std(ddof=1):.1f}"] in rows and "<svg" in sweep["plot"]


def test_a_page_stays_under_5_mb_whatever_the_rows(tmp_path):
    rules = "".join(f"intent i{i}{'<' * 100}: ^{i}\\b\nslot: ^{i} .(?<s{i}>\\S+)\n" for i in range(1500))
    rows = "".join(f"{i % 1500} {i}{'<' * 700}\n" for i in range(6000))
    retag("annotate", "--rules", write(tmp_path / "r.rules", rules), write(tmp_path / "a.txt", rows), "-o", tmp_path / "a.h5", fast=True)
    assert report(tmp_path / "a.h5", page=tmp_path / "a.html")["survey"]["intent_count"] == 1500
    assert (tmp_path / "a.html").stat().st_size < 5_000_000


def test_the_time_column_may_be_turned_off(tmp_path):
    timed_calls(tmp_path / "calls.csv", 30, 3)
    retag("annotate", "--rules", DEMO / "demo.rules", tmp_path / "calls.csv", "-o", tmp_path / "a.h5", fast=True)
    assert report(tmp_path / "a.h5", page=tmp_path / "a.html")["survey"].get("timeline")
    assert not report(tmp_path / "a.h5", "--time-column", "none", page=tmp_path / "a.html")["survey"].get("timeline")


def test_what_a_page_cannot_show_is_an_error(tmp_path, model):
    old, new = two_results(tmp_path)
    page = ["-o", tmp_path / "a.html"]
    assert "two results, one model and one sweep at most" in error_of("report", old, new, old, *page, status=2)
    assert 'no row has a time in a column "speaker"' in error_of("report", old, "--time-column", "speaker", *page, status=2)
    assert "is not the model that labelled" in error_of("report", old, "--model", model, *page)
    assert "no row has the text" in error_of("report", old, "--gold", write(tmp_path / "gold.csv", "text,intent\nxyzzy,a\n"), *page)
    assert "would replace" in error_of("report", old, "-o", old, status=2)
    assert not (tmp_path / "a.html").exists()
