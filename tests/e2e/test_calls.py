"""Rows become calls, in any order and on any number of ranks."""
import csv
import json
import random
import re
import signal
from datetime import datetime, timedelta, timezone

import pytest
from faults import Fault
from schema import check_schema
from support import annotate, error_of, export, retag, unit_rows, write

RULES = r"""
filler: greet
cue notice [speaker=agent]: recorded
cue asks_zip [speaker=agent]: zip
intent greet: ^hello
intent cancel [speaker=customer]: cancel
intent pay: pay
slot [after=asks_zip]: (?<zip>\d{5})
flag no_notice: no notice in first 3 turns
flag quits: intent.cancel
"""
LINES = {"agent": ["this call is recorded", "your zip?", "you can cancel", "hello"],
         "customer": ["hello", "cancel it", "10027", "i will pay", ""]}
START = datetime(2031, 1, 14, 9, tzinfo=timezone.utc)


@pytest.fixture
def rules(tmp_path):
    return ["--rules", write(tmp_path / "calls.rules", RULES)]


def make_turns(count, seed=1):
    choice = random.Random(seed)
    turns = []
    for call in range(count):
        time = START + timedelta(seconds=call)
        for turn in range(choice.randint(1, 14)):
            speaker = ["agent", "customer"][turn % 2]
            time += timedelta(seconds=choice.randint(1, 30))
            turns.append({"id": f"{call}.{turn}", "call_id": f"c{call}", "time": time.isoformat(), "speaker": speaker,
                          "queue": f"q{call % 3}", "text": choice.choice(LINES[speaker])})
    return turns


def write_turns(path, turns):
    with open(path, "w", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(turn) + "\n" for turn in turns)
        else:
            csv.writer(file).writerows([turns[0].keys(), *(turn.values() for turn in turns)])
    return path


def intent_of(turn):
    return {"hello": "greet", "cancel it": "cancel", "i will pay": "pay"}.get(turn["text"])


def expect(turns, chosen):
    """The rows and the calls, worked out plainly."""
    calls: dict[str, list[dict[str, str]]] = {}
    rows = {}
    for turn in sorted(turns, key=lambda turn: turn["time"]):
        call = calls.setdefault(turn["call_id"], [])
        zips = ["10027"] if turn["text"] == "10027" and call[-1]["text"] == "your zip?" else []
        rows[turn["id"]] = (turn["id"], turn["call_id"], turn["speaker"], len(call), intent_of(turn), zips)
        call.append(turn)
    sums = []
    for name in dict.fromkeys(turn["call_id"] for turn in turns if chosen(turn)):
        call = calls[name]
        intents: list[str] = list(dict.fromkeys(filter(None, (intent_of(turn) for turn in call if chosen(turn)))))
        quits = [place for place, turn in enumerate(call) if intent_of(turn) == "cancel"]
        times = [datetime.fromisoformat(turn["time"]) for turn in call]
        sums.append({
            "call": name, "turns": len(call), "start": f"{times[0]:%Y-%m-%dT%H:%M:%SZ}", "seconds": (times[-1] - times[0]).seconds,
            "columns": {"queue": call[0]["queue"]}, "intents": intents,
            "reason": next((intent for intent in intents if intent != "greet"), None),
            "slots": {"zip": ["10027"]} if any(rows[turn["id"]][5] for turn in call if chosen(turn)) else {},
            "flags": [{"name": "no_notice", "turns": []}] * all("recorded" not in turn["text"] for turn in call[:3])
            + [{"name": "quits", "turns": quits}] * bool(quits)})
    return [rows[turn["id"]] for turn in turns if chosen(turn)], sums


def check(output, turns, chosen=lambda turn: True):
    rows, calls = expect(turns, chosen)
    assert [(row["id"], row["call"], row["speaker"], row["turn"], row["intent"], [slot["text"] for slot in row["slots"]])
            for row in export(output, fast=True)] == rows
    assert [{key: call[key] for key in calls[0]} for call in export(output, "--calls", fast=True)] == calls


def arrange(turns, order):
    if order == "shuffled":
        return random.Random(2).sample(turns, len(turns))
    return sorted(turns, key=lambda turn: turn["time"]) if order == "interleaved" else turns


@pytest.mark.parametrize("order, name, speaker", [("grouped", "a.csv", None), ("interleaved", "a.jsonl", "customer"),
                                                  ("shuffled", "a.csv", None), ("grouped", "a.csv", "agent")])
def test_any_order_and_rank_count(tmp_path, rules, order, name, speaker):
    turns = arrange(make_turns(1600), order)
    arguments = [*rules, write_turns(tmp_path / name, turns), *(["--where", f"speaker={speaker}"] if speaker else [])]
    retag("annotate", *arguments, "-o", tmp_path / "one.h5")
    retag("annotate", *arguments, "-o", tmp_path / "three.h5", ranks=3, fast=True)
    assert len(unit_rows(tmp_path / "one.h5")) > 1
    assert (tmp_path / "one.h5").read_bytes() == (tmp_path / "three.h5").read_bytes()
    check(tmp_path / "one.h5", turns, lambda turn: speaker in (None, turn["speaker"]))
    check_schema(tmp_path / "one.h5")
    retag("verify", tmp_path / "one.h5", fast=True)


@pytest.mark.parametrize("order", ["grouped", "interleaved"])
def test_a_call_that_gained_a_turn_is_labelled_again(tmp_path, rules, order):
    turns = arrange(make_turns(4000), order)
    arguments = ["annotate", *rules, write_turns(tmp_path / "a.csv", turns)]
    retag(*arguments, "-o", tmp_path / "old.h5", fast=True)
    turns.append({**turns[0], "id": "late", "time": (START - timedelta(seconds=5)).isoformat(), "text": "this call is recorded"})
    write_turns(tmp_path / "a.csv", turns)
    stderr = retag(*arguments, "--previous", tmp_path / "old.h5", "-o", tmp_path / "new.h5", ranks=2).stderr
    assert int(re.findall(r"reusing (\d+)", stderr)[0]) == sum(unit_rows(tmp_path / "old.h5")[1:-1])
    retag(*arguments, "-o", tmp_path / "full.h5", fast=True)
    assert (tmp_path / "new.h5").read_bytes() == (tmp_path / "full.h5").read_bytes()
    check(tmp_path / "new.h5", turns)


@pytest.mark.parametrize("ranks", [None, 2])
def test_shuffled_calls_whose_labelled_rows_do_not_fit_in_memory(tmp_path, rules, ranks):
    turns = arrange([{**turn, "queue": turn["call_id"] * 1500} for turn in make_turns(700)], "shuffled")
    retag("annotate", *rules, write_turns(tmp_path / "a.csv", turns), "-o", tmp_path / "a.h5", ranks=ranks, fast=True)
    check(tmp_path / "a.h5", turns)


def test_interleaved_calls_continue_after_a_kill(tmp_path, rules):
    turns = arrange(make_turns(3000), "interleaved")
    (tmp_path / "out").mkdir()
    arguments = ["annotate", *rules, write_turns(tmp_path / "a.csv", turns), "-o", tmp_path / "out" / "a.h5"]
    assert Fault(tmp_path / "out", "write", 4, signal.SIGKILL).run(*arguments)[0] == -signal.SIGKILL
    assert "an earlier attempt finished" in retag(*arguments, ranks=2, fast=True).stderr
    check(tmp_path / "out" / "a.h5", turns)


def test_calls_span_files_only_when_asked(tmp_path, rules):
    turns = arrange(make_turns(40), "shuffled")
    inputs = [write_turns(tmp_path / "a.csv", turns[:100]), write_turns(tmp_path / "b.jsonl", turns[100:])]
    retag("annotate", *rules, *inputs, "--calls-span-files", "-o", tmp_path / "one.h5", ranks=2)
    check(tmp_path / "one.h5", turns)
    retag("annotate", *rules, *inputs, "-o", tmp_path / "apart.h5")
    apart = sum(len({turn["call_id"] for turn in part}) for part in (turns[:100], turns[100:]))
    assert len(export(tmp_path / "apart.h5", "--calls")) == apart
    for source in tmp_path / "apart.h5", write(tmp_path / "rows.csv", retag("export", tmp_path / "apart.h5", "--format", "csv").stdout):
        retag("annotate", *rules, source, "-o", tmp_path / "again.h5")
        assert [call["turns"] for call in export(tmp_path / "again.h5", "--calls")] == [
            call["turns"] for call in export(tmp_path / "apart.h5", "--calls")]


def test_a_column_that_makes_one_call_of_the_file(tmp_path, rules):
    path = write(tmp_path / "a.csv", "session_id,text\n" + "x,hello\ny,pay\n" * 10001 + "z,hello\nz,pay\n")
    assert re.match(r'.*a.csv:2: the column "session_id" puts over 10000 rows .*--call-column none',
                    error_of("annotate", *rules, path, "--call-column", "session_id", "-o", tmp_path / "a.h5"))
    assert "each such row stands alone" in retag("annotate", *rules, path, "-o", tmp_path / "a.h5", fast=True).stderr
    assert [call["turns"] for call in export(tmp_path / "a.h5", "--calls", fast=True)] == [1] * 20002 + [2]
    assert "call" not in annotate(*rules, path, "--call-column", "none", output=tmp_path / "a.h5", fast=True)[-1]


def test_times_in_every_form(tmp_path, rules):
    dated = [("2031-01-14T09:30:00Z", "2031-01-14T09:31:30.5Z", 90.5), ("2031-01-14 10:30:00+01:00", "2031-01-14T04:31:00-0500", 60),
             ("1926149400", "1926149402.5", 2.5), ("1926149400000", "1926149401500", 1.5), ("1/14/2031 9:30", "1/14/31 1:30:05 PM", 14405),
             ("14.01.2031 09:30", "14-Jan-2031 09:31", 60), ("20310114T093000Z", "20310114T093100Z", 60),
             ("1/14/2031, 9:30:00\u202fAM", "1/14/2031\u00a09:31", 60), ("47862.3958333333", "47862.3965277778", 60),
             ("203101140930", "20310114093005", 5), ("2031-01-14 09:30:00 EST", "2031-01-14T10:31:00+01:00[Europe/Paris]", 60),
             ("Tuesday, January 14, 2031 9:30:00 AM", "Tue Jan 14 2031 09:30:07 GMT+0000 (UTC)", 7)]
    undated = [("9", "10.5", 1.5), ("0:59", "1:00:01", 3542), ("1.5s", "00:00:02,250", 0.75), ("11:59 AM", "12:01 PM", 120),
               ("23:59:50", "00:00:05", 15), ("11:59 PM", "12:01 AM", 120), ("09:30:00.2", "09:30:00.9", 0.7), ("5", "86000", 85995)]
    turns = [{"call_id": f"c{call}", "timestamp": time, "text": text}
             for call, (early, late, _) in enumerate(dated + undated) for time, text in [(late, "pay"), (early, "hello")]]
    rows = annotate(*rules, write_turns(tmp_path / "a.csv", turns), output=tmp_path / "a.h5")
    assert [row["turn"] for row in rows] == [1, 0] * len(dated + undated)
    assert [(call["start"], call["seconds"]) for call in export(tmp_path / "a.h5", "--calls")] == [
        ("2031-01-14T09:30:00Z", seconds) for *_, seconds in dated] + [(None, seconds) for *_, seconds in undated]


@pytest.mark.parametrize("step", [1, -1])
def test_a_date_column_completes_a_time_of_day(tmp_path, rules, step):
    lines = ["day,1/14/2031,09:30:00,09:30:05", "day,,09:30:10,09:30:12",
             "night,2031-01-14,23:59:50,00:00:01", "night,2031-01-14,00:00:05,00:00:10",
             "days,2031-01-14,15:00:00,", "days,2031-01-15,09:00:00,", "offsets,2031-01-14,00:00:02,", "offsets,2031-01-14,00:12:02,",
             "serial,,47862.3958333333,", ",2031-01-14,9:30 AM,"]
    path = write(tmp_path / "a.csv", "Call.ID,Date,time,end,text\n" + "".join(line + ",pay\n" for line in lines[::step]))
    assert [row.get("turn") for row in annotate(*rules, path, output=tmp_path / "a.h5")][::step] == [0, 1] * 4 + [0, None]
    assert [(call["start"], call["seconds"]) for call in export(tmp_path / "a.h5", "--calls")][::step] == [
        ("2031-01-14T09:30:00Z", 12), ("2031-01-14T23:59:50Z", 20), ("2031-01-14T15:00:00Z", 18 * 3600), (None, 720),
        ("2031-01-14T09:30:00Z", 0), ("2031-01-14T09:30:00Z", 0)]


@pytest.mark.parametrize("names, more", [("start_ms,end_ms", []), ("BeginOffsetMillis,EndOffsetMillis", ["--time-column", "BeginOffsetMillis"])])
def test_milliseconds_blanks_and_broken_rows(tmp_path, rules, names, more):
    path = write(tmp_path / "a.csv", f"call_id,speaker,{names},text\nNULL,agent,NULL,,zip?\nNULL,customer,,,10027\n"
                 "a,customer,9000,9500,10027\na,agent,0,500,zip?\na,\\N,700,NaN,hm\na,agent,1,2,too,many\n")
    rows = annotate(*rules, path, *more, output=tmp_path / "a.h5")
    assert [(row.get("turn"), len(row["slots"])) for row in rows] == [(None, 0), (None, 0), (2, 1), (0, 0), (1, 0), (None, 0)]
    assert [(call["seconds"], len(call["flags"])) for call in export(tmp_path / "a.h5", "--calls")] == [(None, 1), (None, 1), (9.5, 1), (None, 0)]


def test_calls_that_have_only_reasons(tmp_path):
    rules = write(tmp_path / "a.rules", "intent pay: pay\nintent quit: quit\n")
    data = write(tmp_path / "a.csv", "call_id,reason,text\na,pay,i pay\na,,pay\nb,pay,pay\nb,quit,hm\nc,Pay,hm\n")
    stats = retag("rules", "stats", rules, data, "--json")
    assert [(rule["rows"], rule["flags"]) for rule in json.loads(stats.stdout)["rules"]] == [(3, []), (0, ["dead"])]
    assert 'a.csv:5: the reason "quit" is passed over' in stats.stderr and 'a.csv:6: the label "Pay" is not the same as "pay"' in stats.stderr


def test_turns_with_equal_or_missing_times_numbers_and_speakers(tmp_path, rules):
    path = write(tmp_path / "a.csv", "Conversation ID,Turn Number,Role,time,text\n"
                 "a,2,x,5,c\na,1,,5,b\na,0,y,1,a\na,3,z,,\n,,,,lone\nb,,,soon,first\nb,,,,second\n")
    stderr = retag("annotate", *rules, path, "-o", tmp_path / "a.h5").stderr
    assert 'a.csv:7: the column "time" holds no time' in stderr
    assert [row.get("turn") for row in export(tmp_path / "a.h5")] == [2, 1, 0, 3, None, 0, 1]
    assert [call["call"] for call in export(tmp_path / "a.h5", "--calls")] == ["a", f"{path}:6", "b"]
    assert "--speaker-column" in error_of("annotate", *rules, path, "--speaker-column", "who", "-o", tmp_path / "a.h5")


def test_where_takes_any_name_of_a_party(tmp_path):
    rules = ["--rules", write(tmp_path / "a.rules", "speaker customer: Caller | spk_1\nintent pay: pay\n")]
    path = write(tmp_path / "a.csv", "call_id,role,intent,text\n" + "".join(f"a,{name},pay,pay\n" for name in ["CALLER", "agent", "spk_1", "customer"]))
    for where, turns in [("speaker=customer", [0, 2, 3]), ("speaker=spk_1", [0, 2, 3]), ("speaker!=caller", [1]), ("role=caller", [0])]:
        assert [row["turn"] for row in annotate(*rules, path, "--where", where, output=tmp_path / "a.h5")] == turns
    assert json.loads(retag("eval", *rules, path, "--where", "speaker=customer", "--json").stdout)["rows"] == 3


def test_calls_are_filtered_by_flag_and_reason(tmp_path, rules):
    output = tmp_path / "a.h5"
    retag("annotate", *rules, write_turns(tmp_path / "a.csv", make_turns(30)), "-o", output)
    calls = export(output, "--calls")
    wanted = [call for call in calls if call["reason"] == "pay" and "quits" in [flag["name"] for flag in call["flags"]]]
    assert wanted and export(output, "--calls", "--flag", "quits", "--reason", "pay") == wanted
    table = list(csv.DictReader(retag("export", output, "--calls", "--format", "csv", "--no-bom").stdout.splitlines()))
    assert [json.loads(row["flags"]) for row in table] == [call["flags"] for call in calls]
    assert "did you mean `quits`" in error_of("export", output, "--calls", "--flag", "quit", status=2)


def test_lone_rows_are_calls_of_one_turn_and_gain_no_column(tmp_path):
    rules = ["--rules", write(tmp_path / "a.rules", "intent pay: pay\n")]
    retag("annotate", *rules, write(tmp_path / "a.csv", "id,text\n7,pay\n8,hm\n"), "-o", tmp_path / "a.h5")
    assert [(call["call"], call["turns"], call["reason"]) for call in export(tmp_path / "a.h5", "--calls")] == [("7", 1, "pay"), ("8", 1, None)]
    assert retag("export", tmp_path / "a.h5", "--format", "csv").stdout.splitlines()[0].endswith(",rules,columns")


def test_a_flag_on_a_label_that_nothing_gives(tmp_path):
    rules = write(tmp_path / "a.rules", "intent cancel: cancel\nflag quits: intent.cancle\n")
    assert "cancel" in error_of("annotate", "--rules", rules, write(tmp_path / "a.txt", "hi\n"), "-o", tmp_path / "a.h5").split("cancle")[-1]
