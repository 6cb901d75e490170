"""diff, info, explain, the rule tools and the queue on whole calls, held against figures worked out plainly."""
import csv
import io
import re
from collections import Counter

import pytest
from support import DEMO, TINY, error_of, export, parse_json, retag, scores, write
from test_calls import RULES, arrange, expect, intent_of, make_turns, write_turns

CENTRE = DEMO / "centre.rules"
CALL = """call_id,speaker,text
a,agent,this call is recorded
a,customer,hello
a,customer,cancel it
a,agent,your zip?
a,customer,10027
b,advisor,this call is recorded
b,customer,i will pay
"""


def findings(*arguments, **more):
    return parse_json(retag(*arguments, "--json", **more).stdout)


def label(folder, name, rules, logs, *more):
    retag("annotate", "--rules", write(folder / "r.rules", rules), logs, *more, "-o", folder / name, fast=True)
    return folder / name


def read_sheet(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


@pytest.fixture(scope="module")
def centre(tmp_path_factory):
    path = tmp_path_factory.mktemp("centre") / "centre.h5"
    retag("train", "--train", DEMO / "centre-train.csv", "--rules", CENTRE, *TINY, "--set", "epochs=3", "--set", "blend_folds=1", "-o", path, fast=True)
    return path


def blamed(finding):
    return (finding["new"] or finding["old"]).split(":")[0] if finding["cause"] == "rule" else finding["cause"]


@pytest.mark.parametrize("old, new, changes", [
    ("recorded\n", "taped\n", [("a", "no_notice", "raised", "cue notice [speaker=agent]")]),
    ("intent.cancel", "intent.pay", [("a", "quits", "cleared", "flag quits"), ("b", "quits", "raised", "flag quits")]),
    ("flag quits: intent.cancel", "", [("a", "quits", "cleared", "flag quits")]),
    ("filler: greet", "filler: greet\nspeaker agent: advisor", [("b", "no_notice", "cleared", "speaker agent")]),
    ("filler: greet", "", [("a", "cancel", "greet", "filler")]),
    ("filler: greet", "filler: greet | pay", [("b", "pay", None, "filler")]),
    ("]: cancel", "]: quit", [("a", "cancel", None, "intent cancel [speaker=customer]"), ("a", "quits", "cleared", "intent cancel [speaker=customer]")]),
    ("flag no_notice", "# the same\nflag no_notice", []),
])
def test_diff_blames_the_line_behind_a_reason_or_flag(tmp_path, old, new, changes):
    logs = write(tmp_path / "a.csv", CALL)
    edited = RULES.replace(old, new) + "cue unrelated: hello\n"
    report = findings("diff", label(tmp_path, "old.h5", RULES, logs), label(tmp_path, "new.h5", edited, logs))
    found = [(move["examples"][0]["id"], move["from"], move["to"], blamed(move)) for move in report["reason_moves"]]
    found += [(change["examples"][0]["id"], change["flag"], change["now"], blamed(change)) for change in report["flag_changes"]]
    assert sorted(found, key=str) == sorted(changes, key=str)
    assert (report["calls"]["paired"], report["calls"]["changed"]) == (2, len({change[0] for change in changes}))


def test_diff_blames_a_row_on_its_cue_or_its_call(tmp_path):
    logs = write(tmp_path / "a.csv", CALL)
    old = label(tmp_path, "old.h5", RULES, logs, "--where", "speaker=customer")
    [cause] = findings("diff", old, label(tmp_path, "new.h5", RULES.replace("]: zip", "]: postcode"), logs, "--where", "speaker=customer"))["causes"]
    assert blamed(cause) == "cue asks_zip [speaker=agent]"
    write(logs, CALL.replace("your zip", "your name").replace("agent,this call is recorded", "agent,good morning"))
    new = label(tmp_path, "new.h5", RULES, logs, "--where", "speaker=customer")
    report = findings("diff", old, new)
    assert [blamed(finding) for finding in report["causes"] + report["flag_changes"]] == ["call", "call"]
    assert "1  no_notice raised: the turns of the call changed\n              a\n" in retag("diff", old, new).stdout


@pytest.mark.parametrize("order, name", [("grouped", "a.csv"), ("shuffled", "a.csv"), ("interleaved", "renamed.csv")])
def test_diff_counts_calls_in_any_order(tmp_path, order, name):
    turns = make_turns(1300)
    old = label(tmp_path, "old.h5", RULES, write_turns(tmp_path / "a.csv", turns[:-200]))
    kept = arrange([turn for turn in turns if turn["call_id"] != "c3"], order)
    new = label(tmp_path, "new.h5", RULES.replace("first 3", "first 1").replace("pay: pay", "pay: paid"), write_turns(tmp_path / name, kept))
    before, after = ({call["call"]: (call["reason"], {flag["name"] for flag in call["flags"]}) for call in export(path, "--calls", fast=True)} for path in (old, new))
    both = before.keys() & after.keys()
    report = findings("diff", old, new)
    assert report["calls"] == {
        "calls": len(after), "old_calls": len(before), "paired": len(both), "added": len(after) - len(both), "removed": 1,
        "changed": sum(before[call] != after[call] for call in both),
        "reason_changed": sum(before[call][0] != after[call][0] for call in both), "flags_changed": sum(before[call][1] != after[call][1] for call in both)}
    assert report["calls"]["reason_changed"] > 100 and report["calls"]["flags_changed"] > 100
    assert (blamed(report["reason_moves"][0]), blamed(report["flag_changes"][0])) == ("intent pay", "flag no_notice")


def test_diff_pairs_lone_rows_as_calls_by_their_text(tmp_path):
    rules = "cue rude: fool\nflag rude: rude\n"
    old = label(tmp_path, "old.h5", rules, write(tmp_path / "a.txt", "you fool\nyou clown\nhello\n"))
    new = label(tmp_path, "new.h5", rules.replace("fool", "fool|clown"), write(tmp_path / "a.txt", "hello\nyou fool\nyou clown\n"))
    [change] = findings("diff", old, new)["flag_changes"]
    assert (change["count"], change["now"], change["examples"][0]["id"]) == (1, "raised", f"{tmp_path}/a.txt:3")


def test_info_counts_calls_reasons_and_flags(tmp_path, centre):
    turns = make_turns(50)
    _, calls = expect(turns, lambda turn: True)
    shown = retag("info", label(tmp_path, "a.h5", RULES + "flag rare: notice 99 times\n", write_turns(tmp_path / "a.csv", turns))).stdout
    reasons, flags = (dict((name, int(count)) for count, name in re.findall(r"(\d+)  (\w+)", shown.split(title)[1].split("\n\n")[0])) for title in ("Commonest reasons", "Flags"))
    assert "calls         50\n" in shown and reasons == Counter(call["reason"] for call in calls if call["reason"])
    assert flags == {"rare": 0, **Counter(flag["name"] for call in calls for flag in call["flags"])}
    assert re.search(r"reasons +8: book_technician.*\nspeakers +1: customer\nonly context +1: agent\ncontext +8 turns", retag("info", centre).stdout)


@pytest.mark.parametrize("order", ["grouped", "shuffled"])
def test_explain_shows_a_call_as_annotate_labels_it(tmp_path, order):
    turns = arrange(make_turns(30), order)
    logs = write_turns(tmp_path / "a.csv", turns)
    result = label(tmp_path, "a.h5", RULES, logs)
    rows, calls = expect(turns, lambda turn: True)
    call = max(calls, key=lambda call: (len(call["flags"]), call["turns"]))
    shown = findings("explain", "--call", call["call"], result)
    assert shown == findings("explain", "--call", call["call"], "--rules", tmp_path / "r.rules", logs)
    assert (shown["reason"], [{"name": flag["name"], "turns": flag["turns"]} for flag in shown["flags"]]) == (call["reason"], call["flags"])
    assert [(turn["turn"], turn["intent"]) for turn in shown["turns"]] == sorted((row[3], row[4]) for row in rows if row[1] == call["call"])
    assert all(("asks_zip" in turn["cues"]) == (turn["text"] == "your zip?") for turn in shown["turns"])
    assert 'no call "c99"' in error_of("explain", "--call", "c99", result)
    assert "its ids look like" in error_of("explain", "--call", "c99", "--rules", tmp_path / "r.rules", logs)
    assert "needs a result" in error_of("explain", "--call", "c1", logs)


def test_explain_takes_turns_on_one_line(tmp_path):
    rules = write(tmp_path / "r.rules", RULES + "flag slow: silence over 5 seconds\n")
    shown = findings("explain", "--rules", rules, "agent@0-2: your zip? // customer@9: 10027")
    assert [(answer["with"], len(answer["slots"])) for answer in shown["answers"]] == [("all rules", 1), ("no other turn", 0)]
    assert (shown["turn"], [(flag["name"], flag["turns"]) for flag in shown["flags"]]) == (1, [("no_notice", []), ("slow", [1])])
    shown = findings("explain", "--rules", rules, "--turn", 0, "agent: your zip? // customer: 10027")
    assert ([rule["force"] for rule in shown["rules"]], [flag["name"] for flag in shown["undecided"]]) == (["cue asks_zip"], ["slow"])
    assert [findings("explain", "--rules", rules, text)["intent"] for text in ("Customer: cancel", "note: cancel")] == ["cancel", None]
    assert "last turn is 1" in error_of("explain", "--rules", rules, "--turn", 2, "a // b", status=2)


def test_explain_agrees_with_annotate_on_a_model(tmp_path, centre):
    retag("annotate", "--model", centre, DEMO / "night-1.csv", "-o", tmp_path / "a.h5", fast=True)
    rows = [row for row in export(tmp_path / "a.h5", fast=True) if row["call"] == "mon-002"]
    [call] = [call for call in export(tmp_path / "a.h5", "--calls", fast=True) if call["call"] == "mon-002"]
    shown = findings("explain", "--model", centre, "--call", "mon-002", "--turn", 3, DEMO / "night-1.csv")
    assert [(turn["intent"], turn["confidence"]) for turn in shown["turns"]] == [(row["intent"], pytest.approx(row["confidence"], abs=1e-4)) for row in rows]
    assert (shown["reasons"][0]["reason"], shown["reasons"][0]["probability"]) == (call["reason"], pytest.approx(call["confidence"], abs=1e-4))
    assert shown["text"] == rows[3]["text"] and "zip" in [rule["rule"] for rule in shown["rules"]]
    assert "did not learn from this speaker" in retag("explain", "--model", centre, "advisor: I can cancel that").stdout


@pytest.mark.parametrize("order", ["grouped", "shuffled"])
def test_stats_and_grep_count_in_unlabelled_calls(tmp_path, order):
    turns = arrange(make_turns(1300), order)
    logs, rules = write_turns(tmp_path / "a.csv", turns), write(tmp_path / "r.rules", RULES)
    rows, calls = expect(turns, lambda turn: True)
    stats = findings("rules", "stats", rules, logs, "--where", "speaker=customer")
    heard = {turn["call_id"] for turn in turns if turn["speaker"] == "customer"}
    asked = [turn["call_id"] for turn in turns if turn["text"] == "your zip?" and turn["call_id"] in heard]
    assert (stats["calls"], stats["cues"][1]["turns"], stats["cues"][1]["calls"]) == (len(heard), len(asked), len(set(asked)))
    assert {flag["flag"]: flag["calls"] for flag in stats["flags"]} == Counter(flag["name"] for call in calls if call["call"] in heard for flag in call["flags"])
    zips = [(f"{logs}:{line}", row[1]) for line, row in enumerate(rows, 2) if row[5]]
    found = findings("rules", "grep", r"\d{5}", logs, "--rules", rules, "--after", "asks_zip", "--speaker", "Customer", "--top", 7)
    assert (found["matched"], stats["rules"][-1]["rows"], found["matched_calls"]) == (len(zips), len(zips), len({call for _, call in zips}))
    assert [(match["row"], match["call"]) for match in found["matches"]] == zips[:7]


def test_grep_suggests_a_cue(tmp_path):
    message = error_of("rules", "grep", "x", write(tmp_path / "a.csv", CALL), "--rules", write(tmp_path / "r.rules", RULES), "--after", "ask_zip", status=2)
    assert message.startswith("--speaker or --after") and 'did you mean "asks_zip"' in message


def test_a_rules_worth_is_measured_in_context(tmp_path):
    data = DEMO / "centre-test.csv"
    stats, whole = findings("rules", "stats", CENTRE, data), scores("--rules", CENTRE, data, fast=True)
    assert (stats["rows"], stats["intent_accuracy"]) == (whole["rows"], pytest.approx(whole["intent"]["accuracy"], abs=1e-3))
    write(tmp_path / "cities.txt", (DEMO / "cities.txt").read_text())
    without = scores("--rules", write(tmp_path / "r.rules", re.sub(r".*name=nothing-else.*", "", CENTRE.read_text())), data, fast=True)
    [rule] = [rule for rule in stats["rules"] if rule["rule"] == "nothing-else"]
    assert rule["worth_accuracy"] == pytest.approx(whole["intent"]["accuracy"] - without["intent"]["accuracy"], abs=1e-3) and rule["worth_accuracy"] > 5
    assert (len(stats["cues"]), len(stats["flags"])) == (7, 5)


def test_suggested_rules_name_the_labelled_speaker(tmp_path):
    turns = [{**turn, "intent": intent_of(turn) if turn["speaker"] == "customer" else ""} for turn in make_turns(40)]
    suggested = retag("rules", "suggest", write_turns(tmp_path / "a.csv", turns), "--rules", write(tmp_path / "r.rules", "intent cancel [speaker=customer]: cancel")).stdout
    assert sorted(re.findall(r"(?m)^intent (\w+) \[speaker=customer\]", suggested)) == ["greet", "pay"]
    assert "2 of 2 tests passed" in retag("rules", "test", write(tmp_path / "new.rules", suggested)).stdout


def test_the_queue_shows_the_turns_around_a_row(tmp_path, centre):
    with open(DEMO / "night-2.csv", newline="") as file:
        turns = list(csv.DictReader(file))
    retag("queue", "--model", centre, DEMO / "night-2.csv", "-n", 30, "-o", tmp_path / "queue.csv")
    sheet = read_sheet((tmp_path / "queue.csv").read_text())
    assert len(sheet) == 30 and {row["speaker"] for row in sheet} == {"customer"}
    for row in sheet:
        place = int(row["id"].rsplit(":")[-1]) - 2
        before, after = ([f"{turn['speaker']}: {turn['text']}" for turn in side if turn["call_id"] == row["call"]] for side in (turns[max(place - 4, 0):place], turns[place + 1:place + 3]))
        assert (row["text"], row["before"], row["after"]) == (turns[place]["text"], " // ".join(before), " // ".join(after))
    again = read_sheet(retag("queue", "--model", centre, DEMO / "night-2.csv", "-n", 30, "--train", tmp_path / "queue.csv", fast=True).stdout)
    assert not {row["id"] for row in again} & {row["id"] for row in sheet}


def test_the_corrected_queue_trains_with_its_context(tmp_path):
    questions = {"=shall i cancel // now?": "cancel", "do you want\nto pay: today?": "pay"}
    turns = [{"call_id": f"{n}{intent}", "speaker": speaker, "text": text} for n in range(20) for question, intent in questions.items()
             for speaker, text in (("the agent", question), ("customer", f"yes {n}" + "!" * ((n + (intent == "pay")) % 2)))]
    sheet = read_sheet(retag("queue", "--rules", write(tmp_path / "r.rules", "intent x: zzz"), write_turns(tmp_path / "a.csv", turns), "--where", "speaker=customer").stdout)
    corrected = write_turns(tmp_path / "done.csv", [{name.title(): cell for name, cell in {**row, "intent": "cancel" if "cancel" in row["before"] else "pay"}.items()}
                                                    for row in reversed(sheet)])
    retag("train", "--train", corrected, *TINY, "--set", "epochs=10", "--set", "blend_folds=1", "-o", tmp_path / "m.h5", fast=True)
    assert scores("--model", tmp_path / "m.h5", corrected)["rows"] == len(sheet) == 40
    for question, intent in (("shall i cancel now?", "cancel"), ("do you want to pay today?", "pay")):
        assert findings("explain", "--model", tmp_path / "m.h5", f'"the agent": {question} // customer: yes', fast=True)["intent"] == intent


def test_rules_that_cannot_hold_get_a_warning(tmp_path):
    def warnings(logs, *more, **how):
        return re.findall("warning: (.*)", retag("annotate", "--rules", write(tmp_path / "r.rules", RULES), write(tmp_path / "a.csv", logs), *more, "-o", tmp_path / "a.h5", **how).stderr)

    [absent] = warnings(CALL.replace("agent", "Rep"))
    assert 'r.rules:3: no turn that was labelled has the speaker "agent"' in absent and '"Rep", "customer", "advisor"' in absent
    assert "Rep" not in warnings(CALL.replace("agent", "Rep"), "--redact")[0]
    [alone] = warnings(CALL.replace("call_id", "ticket"))
    assert "r.rules:9 is about whole calls" in alone
    assert warnings(CALL + "".join(f"c{n},customer,hello\n" for n in range(9000)), ranks=2, fast=True) == []


def test_where_knows_the_speaker_and_the_call_by_any_column(tmp_path):
    logs = write(tmp_path / "a.csv", CALL.replace("call_id,speaker", "Session ID,ROLE"))
    rows = export(label(tmp_path, "a.h5", RULES, logs, "--where", "speaker=customer", "--where", "call!=b"))
    assert [(row["turn"], len(row["slots"])) for row in rows] == [(1, 0), (2, 0), (4, 1)]


@pytest.mark.full
def test_the_queue_samples_whole_calls_from_all_of_a_large_input(tmp_path):
    logs = write(tmp_path / "a.csv", "call_id,speaker,text\n" + "".join(f"c{n},agent,ask {n}\nc{n},customer,reply {n}\n" for n in range(150_000)))
    done = retag("queue", "--rules", write(tmp_path / "r.rules", "intent x: zzz"), logs, "--where", "speaker=customer", "-n", 60)
    sheet = read_sheet(done.stdout)
    assert "in 50000 of 150000 rows" in done.stderr and {int(row["call"][1:]) // 50_000 for row in sheet} == {0, 1, 2}
    assert all((row["text"], row["before"]) == (f"reply {row['call'][1:]}", f"agent: ask {row['call'][1:]}") for row in sheet)


def test_calls_that_start_late_in_a_file_are_whole(tmp_path):
    lone = ",ivr,press one\n" * 5000
    logs = write(tmp_path / "a.csv", f"call_id,speaker,text\n{lone}a,agent,your zip?\n{lone}a,customer,10027\n")
    rules = write(tmp_path / "r.rules", "intent pay: pay\n")
    assert [turn["text"] for turn in findings("explain", "--rules", rules, "--call", "a", logs)["turns"]] == ["your zip?", "10027"]


@pytest.mark.parametrize("call", ["", '"call_id": "a", '])
def test_a_file_that_the_options_do_not_fit_is_passed_over_with_or_without_calls(tmp_path, call):
    misfit = write(tmp_path / "a.jsonl", f'{{{call}"text": "pay"}}\n')
    fitting = write(tmp_path / "b.jsonl", f'{{{call}"text": "pay", "queue": "x"}}\n')
    done = retag("rules", "grep", "pay", misfit, fitting, "--where", "queue=x", "--json", status=3)
    assert parse_json(done.stdout)["matched"] == 1 and done.stderr.count('no row has a column "queue"') == 1
    assert error_of("rules", "grep", "pay", misfit, "--where", "queue=x").count('no row has a column "queue"') == 1
