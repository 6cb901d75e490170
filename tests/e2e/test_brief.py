"""The morning brief's data, held against the exports and against nights whose truth is known."""
import gzip
import json
import random
from collections import Counter
from datetime import datetime

import pytest
from centre import HEADER, RULES, USUAL, label, night, night_rows, page_data, report, write_rows
from support import DEMO, ROOT, error_of, export, retag, write


def in_full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


def cells(brief, group=None):
    """By kind and name."""
    return {(brief["measures"][cell["measure"]]["kind"], brief["measures"][cell["measure"]]["name"]): cell for cell in (group or brief["all"])["cells"]}


def news(brief, group=None):
    return {name or kind: "up" if cell["news"] > 0 else "down" for (kind, name), cell in cells(brief, group).items() if "news" in cell}


def volumes(brief):
    return cells(brief)["calls", ""]["counts"]


def recount(calls):
    return Counter(key for call in calls for key in [("calls", ""), ("reason", call["reason"] or ""), *[("flagged", "")] * bool(call["flags"]),
                                                     *(("flag", flag["name"]) for flag in call["flags"])])


def counted(brief, group=None, night=-1):
    return {key: cell["counts"][night] for key, cell in cells(brief, group).items() if key[0] != "topic" and cell["counts"][night]}


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    """Monday to Sunday. The weekend is quiet."""
    folder = tmp_path_factory.mktemp("week")
    return [night(folder, day, 150 if day > 4 else 600) for day in range(7)]


def test_counts_are_those_of_the_call_tables(tmp_path, week):
    brief = report(week[2], "--against", *week[:2], page=tmp_path / "a.html")["brief"]
    assert [split["column"] for split in brief["splits"]] == ["queue", "agent"]
    for place, path in enumerate(week[:3]):
        calls = export(path, "--calls", fast=True)
        assert counted(brief, night=place) == recount(calls)
        assert brief["all"]["seconds"][place] == pytest.approx(sum(call["seconds"] for call in calls) / len(calls), rel=1e-5)
        for split in brief["splits"]:
            assert {group["value"]: counted(brief, group, place) for group in split["groups"]} == {
                value: recount(call for call in calls if call["columns"][split["column"]] == value) for value in {call["columns"][split["column"]] for call in calls}}
    assert {hour: count for hour, count in enumerate(brief["measures"][0]["hours"]) if count} == Counter(int(call["start"][11:13]) for call in calls)
    assert [measure["conditions"] for measure in brief["measures"] if measure["name"] == "hold"] == [["silence over 30 seconds"]]


@pytest.mark.parametrize("order, more", [in_full("together", []), in_full("by time", []), in_full("shuffled", []), in_full("two files", []),
                                         ("shuffled", ["--where", "speaker=customer"]), ("two files", ["--calls-span-files"])], ids=str)
def test_samples_are_whole_calls(tmp_path, order, more):
    rows = night_rows(0, 1000 if more else 2500)
    if order != "together":
        rows.sort(key=lambda row: row[1] if order == "by time" else random.Random(row[0] + row[1]).random())
    for part in range(files := 2 if order == "two files" else 1):
        write_rows(tmp_path / "in" / f"{part}.csv", rows[part::files])
    result = label(tmp_path / "in", tmp_path / "a.h5", *more)
    brief = report(result, page=tmp_path / "a.html")["brief"]
    turns: dict[tuple[str, str], list[object]] = {}
    for row in sorted(export(result, fast=True), key=lambda row: row["turn"]):
        turns.setdefault((row["call"], "" if more else row["file"]), []).append(
            (row["turn"], row["speaker"], row["text"], datetime.fromisoformat(row["columns"]["time"]).timestamp(), [slot["value"] for slot in row["slots"]]))
    expected = {(call["call"], repr(turns[call["call"], "" if more else call["file"]])): call for call in export(result, "--calls", fast=True)}
    for sample in brief["samples"]:
        said = sorted((turn["turn"], turn["speaker"], turn["text"], turn["time"], [slot["value"] for slot in turn.get("slots", [])]) for turn in sample["said"])
        call = expected[sample["name"], repr(said)]
        assert (sample["flags"], sample["reason"], sample["turns"], dict(sample["columns"])) == (call["flags"], call["reason"] or "", call["turns"], call["columns"])
    for group in [brief["all"], *(group for split in brief["splits"] for group in split["groups"])]:
        shown = recount(sample for sample in brief["samples"] if group["group"] in sample["groups"])
        assert all(shown[key] >= min(count, 3) for key, count in counted(brief, group).items())


def test_steady_nights_have_no_news(tmp_path, week):
    for day in (1, 4):
        brief = report(week[day], "--against", *week[:day], page=tmp_path / "a.html")["brief"]
        groups = [brief["all"], *(group for split in brief["splits"] for group in split["groups"])]
        assert len(brief["nights"]) == day + 1 and not [cell for group in groups for cell in group["cells"] if "news" in cell]


def test_a_flood_is_news_and_the_shares_that_it_lowers_are_not(tmp_path, week):
    brief = report(night(tmp_path, 7, 1500, mix={**USUAL, "outage": 170}), "--against", *week, page=tmp_path / "a.html")["brief"]
    assert {name: trend for name, trend in news(brief).items() if name != "no_offer"} == {"calls": "up", "outage": "up"}
    assert {group["value"]: news(brief, group).get("calls") for group in brief["splits"][0]["groups"]} == {"support": "up", "billing": None}


def test_a_careless_agent_stands_apart(tmp_path, week):
    brief = report(night(tmp_path, 7, 600, careless="agent3"), "--against", *week, "--by", "AGENT", page=tmp_path / "a.html")["brief"]
    [split] = brief["splits"]
    assert [(group["value"], name) for group in split["groups"] for (_, name), cell in cells(brief, group).items() if "apart" in cell] == [("agent3", "no_notice")]
    assert news(brief)["no_notice"] == "up"


@pytest.mark.parametrize("day, calls, expected", [(12, 150, None), in_full(12, 600, "up"), in_full(8, 150, "down"), (8, 0, "down")])
def test_volume_is_held_against_the_same_weekday(tmp_path, week, day, calls, expected):
    assert news(report(night(tmp_path, day, calls), "--against", *week, page=tmp_path / "a.html")["brief"]).get("calls") == expected


def test_a_queue_that_is_missing_is_news(tmp_path, week):
    rows = [row for row in night_rows(2, 600) if row[4] == "billing"]
    brief = report(label(write_rows(tmp_path / "a.csv", rows), tmp_path / "a.h5"), "--against", *week[:2], page=tmp_path / "a.html")["brief"]
    assert {group["value"]: news(brief, group).get("calls") for group in brief["splits"][0]["groups"]} == {"support": "down", "billing": None}


def test_a_new_flag_or_column_has_no_past(tmp_path, week):
    rows = [[*row, "north" if row[5] < "agent4" else "south"] for row in night_rows(1, 600)]
    result = label(write_rows(tmp_path / "a.csv", rows, [*HEADER, "site"]), tmp_path / "a.h5", rules=RULES + "flag pays: intent.pay\n")
    brief = report(week[0], result, "--by", "site", page=tmp_path / "a.html")["brief"]
    assert cells(brief)["flag", "pays"]["counts"][0] is None and "rule" in brief["changed"]
    assert not news(brief) and not any(news(brief, group) for group in brief["splits"][0]["groups"])


def test_calls_without_times_are_no_part_of_a_timed_flags_rate(tmp_path):
    rows = [[row[0], "", "", *row[3:]] if i < 400 else row for i, row in enumerate(night_rows(0, 300))]
    brief = report(label(write_rows(tmp_path / "a.csv", rows), tmp_path / "a.h5"), page=tmp_path / "a.html")["brief"]
    assert (cells(brief)["flag", "hold"]["of"], cells(brief)["flag", "no_offer"]["of"]) == ([200], [300])


@pytest.mark.parametrize("way", [in_full("kept"), in_full("compressed"), "appended", in_full("masked")])
def test_a_night_is_what_the_folder_gained(tmp_path, way):
    results = []
    rows: list[list[object]] = []
    for day in range(4):
        for path in (tmp_path / "in").glob("*.csv") if way == "compressed" else []:
            write(path.with_suffix(".csv.gz"), gzip.compress(path.read_bytes()))
            path.unlink()
        rows = (rows if way == "appended" else []) + night_rows(day, 50 + day)
        write_rows(tmp_path / "in" / f"{0 if way == 'appended' else 9 - day}.csv", rows)
        results.append(label(tmp_path / "in", tmp_path / f"{day}.h5", *["--redact"] * (way == "masked")))
    again = label(tmp_path / "in", tmp_path / "again.h5", *["--redact"] * (way == "masked"))
    assert volumes(report(results[1], "--against", results[0], page=tmp_path / "a.html", fast=True)["brief"]) == [50, 51]
    brief = report(again, "--against", *results, page=tmp_path / "a.html")["brief"]
    assert (volumes(brief), brief["held"], brief["repeats"]) == ([51, 52, 53], 206, 1)
    assert {sample["name"][:2] for sample in brief["samples"]} == {"d3"}


def test_lone_rows_count_by_intent(tmp_path, week):
    old, new = (label(write(tmp_path / f"{name}.txt", text), tmp_path / f"{name}.h5", rules="intent a: a\nintent b: b\n")
                for name, text in (("old", "a\n" * 90 + "b\n" * 10), ("new", "b\n" * 80 + "a\n" * 90 + "c\n")))
    brief = report(old, new, "--against", week[0], page=tmp_path / "a.html")["brief"]
    assert (brief["unit"], brief["unlike"], volumes(brief), news(brief)) == ("row", 1, [100, 171], {"b": "up"})
    assert {(sample["reason"], sample["said"][0]["text"]) for sample in brief["samples"]} == {("a", "a"), ("b", "b"), ("", "c")}


def test_gold_with_another_intent_is_no_change_of_rules(tmp_path):
    old, new = (label(write(tmp_path / f"{name}.txt", text), tmp_path / f"{name}.h5", rules="intent a: a\n") for name, text in (("old", "a\n"), ("new", "a a\nb\n")))
    gold = write(tmp_path / "gold.csv", "text,intent\nb,other\n")
    assert report(new, "--against", old, "--gold", gold, page=tmp_path / "a.html")["brief"]["changed"] is None


def test_results_of_the_first_format_are_earlier_nights(tmp_path):
    old = ROOT / "tests" / "fixtures" / "result-1.h5"
    retag("annotate", "--rules", DEMO / "demo.rules", write(tmp_path / "a.txt", "I want to pay\n"), "-o", tmp_path / "a.h5", fast=True)
    brief = report(tmp_path / "a.h5", "--against", old, page=tmp_path / "a.html")["brief"]
    assert volumes(brief) == [sum(row["status"] == "labelled" for row in export(old, fast=True)), 1]


def test_a_long_call_keeps_the_turns_that_raised_its_flag(tmp_path):
    rows = [["c", ["agent", "customer"][turn % 2], "please cancel" if turn == 7001 else "so " * 30] for turn in range(9000)]
    result = label(write_rows(tmp_path / "a.csv", rows, ["call_id", "speaker", "text"]), tmp_path / "a.h5")
    [sample] = report(result, page=tmp_path / "a.html")["brief"]["samples"]
    turns = [turn["turn"] for turn in sample["said"]]
    assert turns[:50] == list(range(50)) and turns[-3:] == [7000, 7001, 7002] and len(turns) < 1000


@pytest.mark.full
@pytest.mark.parametrize("names", [300, 1500])
def test_a_page_stays_under_5_mb_whatever_the_calls(tmp_path, names):
    wide = "<" * 130
    rules = "".join(f"intent i{i}{wide}: ^{i}\\b\nslot: ^{i} .(?<s{i}>\\S+)\n" for i in range(names))
    rules += "".join(f"cue c{i}: ^{i % 10}\nflag f{i}{'x' * 100}: c{i}\n" for i in range(120))
    for day in (0, 1):
        rows = [[f"{day}-{call}{wide}", f"{turn}{wide}", *(f"{call * (column + 1) % 401}{wide}" for column in range(4)), f"{call % names} {wide * 10}"]
                for call in range(3 * names) for turn in range(2)]
        label(write_rows(tmp_path / "a.csv", rows, ["call_id", "speaker", *(f"agent{i}{wide}" for i in range(4)), "text"]), tmp_path / f"{day}.h5", rules=rules)
    brief = report(tmp_path / "0.h5", tmp_path / "1.h5", page=tmp_path / "a.html")["brief"]
    assert (tmp_path / "a.html").stat().st_size < 5_000_000 and volumes(brief) == [3 * names] * 2
    assert brief["omitted"] == {"flag": 20, "topic": 0, "reason": names - 250} and len(brief["samples"]) > 50


def test_what_a_brief_cannot_use_is_an_error(tmp_path, week):
    page = ["-o", tmp_path / "a.html"]
    retag("discover", week[5], "-o", tmp_path / "topics.h5", fast=True)
    masked = label(week[5].with_suffix(".csv"), tmp_path / "masked.h5", "--redact-slot", "amount")
    assert 'no call has a column "time"' in error_of("report", week[0], "--by", "time", *page, status=2)
    assert "go with a result" in error_of("report", ROOT / "tests" / "fixtures" / "model-1.h5", "--against", week[0], *page, status=2)
    assert "missing.h5" in error_of("report", week[0], "--against", tmp_path / "missing.h5", *page)
    assert "has other rows than" in error_of("report", week[0], tmp_path / "topics.h5", *page)
    assert "has text that is masked in" in error_of("report", masked, tmp_path / "topics.h5", *page)
    assert not (tmp_path / "a.html").exists()
    assert {kind for kind, _ in cells(report(tmp_path / "topics.h5", page=tmp_path / "a.html")["brief"])} == {"calls", "topic"}


def run_night(folder, day, *more):
    retag("run", ROOT / "jobs" / "nightly.ini", f"RULES={write(folder / 'centre.rules', RULES)}", f"INPUT={folder / 'in'}", f"OUT={folder / 'out'}",
          f"date=2031-01-{6 + day:02}", *more, fast=True)
    return page_data(folder / "out" / "latest.h5.d" / "report.html")["brief"]


@pytest.mark.parametrize("more", [in_full([]), ["REDACT=yes", "WHERE=speaker=customer", "SPLIT_BY=queue"]], ids=str)
def test_one_command_goes_from_a_folder_to_a_new_topic(tmp_path, more):
    for day in range(4):
        rows = night_rows(day, 200, {**USUAL, "app": 12 * (day == 3)}, first_id=7000000 + 1000 * day)
        write_rows(tmp_path / "in" / f"{day}.csv", sorted(rows, key=lambda row: row[1]))
        brief = run_night(tmp_path, day, *more)
        fresh = [measure for measure in brief["measures"] if measure.get("trend", "steady") != "steady"]
        assert len(fresh) == (day == 3)
    assert fresh[0]["trend"] == "new" and cells(brief)["topic", fresh[0]["name"]]["counts"] == [sum("login" in row[-1] for row in rows)]
    calls = {row[-1]: [turn[-1] for turn in rows[i - 3:i + 1] if turn[3] == "customer" or not more] for i, row in enumerate(rows) if i % 4 == 3}
    for sample in brief["samples"]:
        said = [turn["text"] for turn in sorted(sample["said"], key=lambda turn: turn["turn"])]
        assert said == calls[said[-1]] and (sample["topic"] == fresh[0]["name"]) == any("login" in text for text in said)


@pytest.mark.full
def test_topics_against_results_are_those_against_logs_on_any_ranks(week):
    def found(suffix, **more):
        done = retag("discover", week[6].with_suffix(suffix), "--against", *(path.with_suffix(suffix) for path in week[3:6]), "--json", fast=True, **more)
        return sorted((topic["calls"], topic["history"]) for topic in json.loads(done.stdout)["topics"])

    assert found(".h5", ranks=2) == found(".h5") == found(".csv") != []


def test_the_first_masked_night_quotes_nothing_from_earlier_ones(tmp_path):
    rows = [[*row[:5], "jo@example.org" if row[5] == "agent0" else row[5], row[6], row[7].replace("internet is down again", "wombat 4111 1111 1111 1111")]
            for row in night_rows(0, 300, {**USUAL, "outage": 100})]
    write_rows(tmp_path / "in" / "a.csv", rows)
    run_night(tmp_path, 0)
    write_rows(tmp_path / "in" / "a.csv", night_rows(1, 300, {**USUAL, "outage": 0}))
    assert volumes(run_night(tmp_path, 1, "REDACT=yes", "MAX_CHANGED=100")) == [300, 300]
    published = b"".join(path.read_bytes() for path in [*(tmp_path / "out" / "latest.h5.d").iterdir(), tmp_path / "out" / "summary.json"])
    assert b"4111 1111" not in published and b"jo@example" not in published
    assert "4111" not in retag("info", tmp_path / "out" / "latest.h5.d" / "topics.h5").stdout
