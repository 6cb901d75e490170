"""explain, the rule tools and the label queue, held against Python's re and the rows that annotate gives."""
import csv
import io
import json
import os
import pty
import re
import subprocess
from collections import Counter

import pytest
from support import DEMO, TINY, annotate, command, environment, error_of, read_marked, retag, scores, spans, write

TRAIN, TEST, RULES = DEMO / "train.csv", DEMO / "test.csv", DEMO / "demo.rules"
HOSTILE = "pay \x1b[2J\x1b]0;x\x07 \u202e\x9b now"


def findings(*arguments, **more):
    return json.loads(retag(*arguments, "--json", **more).stdout)


def on_terminal(*arguments, **variables):
    terminal, child = pty.openpty()
    with subprocess.Popen(command(*arguments), stdout=child, env=environment(**{"TERM": "xterm", "NO_COLOR": "", **variables})) as process:
        os.close(child)
        shown = b""
        try:
            while piece := os.read(terminal, 4096):
                shown += piece
        except OSError:  # how a terminal ends
            pass
    os.close(terminal)
    assert process.returncode == 0
    return shown.decode()


def test_explain_agrees_with_annotate(tmp_path, model):
    texts = write(tmp_path / "a.txt", "".join(text + "\n" for text, _, _ in read_marked(TEST)[:30]))
    rows = annotate("--model", model, texts, output=tmp_path / "a.h5", fast=True)
    bare = annotate("--model", model, "--rules", write(tmp_path / "none.rules", ""), texts, output=tmp_path / "b.h5", fast=True)
    lines = retag("explain", "--model", model, "--json", "--top", 8, input=b"\n" + texts.read_bytes()).stdout.splitlines()
    assert len(lines) == 30
    for explained, row, without in zip(map(json.loads, lines), rows, bare, strict=True):
        assert [(answer["intent"], spans(answer)) for answer in explained["answers"]] == [(row["intent"], spans(row)), (without["intent"], spans(without))]
        assert [rule["rule"] for rule in explained["rules"]] == row["rules"]
        assert explained["intents"][0]["probability"] == pytest.approx(row["confidence"], abs=1e-5)
        assert max(intent["without_rules"] for intent in explained["intents"]) == pytest.approx(without["confidence"], abs=1e-5)
        assert sum(token["attention"] for token in explained["tokens"]) == pytest.approx(1, abs=1e-4)
        assert "".join(row["text"][token["start"]:token["end"]] for token in explained["tokens"]) == row["text"].replace(" ", "")


def test_explain_names_clues_and_the_constraints_that_mattered(tmp_path):
    rules = write(tmp_path / "r.rules", "intent stop: (cancel).*(plan)\nintent ask: \\?\nintent stop [veto, name=not]: don't\n"
                                        "intent spam [veto]: cancel\nslot: (?<code>\\w*\\d+)\nshape code [name=five]: \\d{5}\n")
    explained = findings("explain", "--rules", rules, "Don’t CANCEL my", "plan x1 12345?")
    assert [(answer["with"], answer["intent"], [slot["text"] for slot in answer["slots"]]) for answer in explained["answers"]] == [
        ("all rules", "ask", ["12345"]), ("no constraints", "stop", ["x1", "12345"])]
    assert explained["rules"][0]["clues"] == ["CANCEL", "plan"] and [rule["rule"] for rule in explained["constraints"]] == ["not", "five"]


def test_explain_takes_odd_texts(model):
    assert findings("explain", "--model", model, " ")["tokens"] == []
    assert findings("explain", "--model", model, input=b"caf\xe9\r\n")["text"] == "caf\ufffd"
    assert "give a part" in error_of("explain", "--model", model, input=b"a" * 70000)


def test_colour_is_for_terminals_and_never_the_callers(tmp_path, model):
    data = write(tmp_path / "a.csv", "text,intent\n" + f"{HOSTILE},a\n" * 3 + "an ordinary row of text,b\n" * 50)
    for arguments in (["explain", "--model", model, HOSTILE], ["rules", "grep", "pay.*now", data], ["rules", "stats", RULES, data]):
        coloured, plain = on_terminal(*arguments), on_terminal(*arguments, NO_COLOR="1")
        assert "\x1b[1m" in coloured and r"pay \x1b[2J\x1b]0;x\x07 \u202e\x9b now" in plain
        assert not set(re.sub(r"\x1b\[(0|1|3\d)m", "", coloured) + plain) & set("\x1b\x07\u202e\x9b")
    assert not set(retag("rules", "suggest", data).stdout) & set("\x1b\x07\u202e\x9b")


INTENT_RULES = [("pay_bill", r"\bpay\b"), ("pay_bill", r"\b(bill|pay)\b"), ("cancel_service", r"\bcancel\b"), ("track_order", r"\bmy\b"),
                ("dispute_charge", r"charge"), ("change_plan", r"zebra")]


def test_rule_stats_agree_with_re(tmp_path):
    examples = read_marked(TRAIN)
    lines = [f"intent {intent}: {pattern}" for intent, pattern in INTENT_RULES] + [r"slot: (?<amount>\$\d+)", r"shape amount: \$\d+", "intent pay_bill [against]: twice"]
    stats = findings("rules", "stats", write(tmp_path / "r.rules", "\n".join(lines)), TRAIN)
    fired = [[rule for rule, (_, pattern) in enumerate(INTENT_RULES) if re.search(pattern, text, re.I)] for text, _, _ in examples]

    def accuracy(without):
        return sum(next((INTENT_RULES[rule][0] for rule in rules if rule != without), None) == example[1] for rules, example in zip(fired, examples)) / 4

    for rule, (intent, _) in enumerate(INTENT_RULES):
        rows = [(example, [INTENT_RULES[other][0] for other in rules if other != rule]) for rules, example in zip(fired, examples) if rule in rules]
        assert [stats["rules"][rule][key] for key in ("rows", "correct", "overlaps", "conflicts", "worth_accuracy")] == [
            len(rows), sum(example[1] == intent for example, _ in rows), sum(intent in others for _, others in rows),
            sum(bool(set(others) - {intent}) or (intent == "pay_bill" and "twice" in example[0]) for example, others in rows), accuracy(None) - accuracy(rule)]
    assert stats["intent_coverage"] == sum(map(bool, fired)) / 4 and stats["rules"][0]["microseconds"] > 0
    assert stats["rules"][5]["flags"] == ["dead"] and "imprecise" in stats["rules"][3]["flags"]
    slot, shape, against = stats["rules"][6:]
    found = [("amount", *match.span()) in marks for text, _, marks in examples for match in re.finditer(r"\$\d+", text)]
    fitting = [bool(re.fullmatch(r"\$\d+", text[start:end])) for text, _, marks in examples for label, start, end in marks if label == "amount"]
    denied = [intent != "pay_bill" for text, intent, _ in examples if "twice" in text]
    assert [(rule["matches"], rule["correct"]) for rule in (slot, shape, against)] == [(len(each), sum(each)) for each in (found, fitting, denied)]


def test_a_rules_worth_is_what_eval_loses_without_it(tmp_path, model):
    lines = [*RULES.read_text().splitlines(), r"intent track_order: \bsend\b", r"slot: (?<time>\w+ thirty)", r"intent pay_bill [hard]: \bplease\b", r"shape date: \w+day"]
    write(tmp_path / "cities.txt", (DEMO / "cities.txt").read_text())
    stats = findings("rules", "stats", write(tmp_path / "all.rules", "\n".join(lines)), TEST, "--model", model)
    for rule in stats["rules"][-4:]:
        rest = [line for number, line in enumerate(lines, 1) if number != rule["line"]]
        without = scores("--model", model, "--rules", write(tmp_path / "less.rules", "\n".join(rest)), TEST, fast=True)
        assert (rule["worth_accuracy"], rule["worth_f1"]) == pytest.approx(
            (stats["intent_accuracy"] - without["intent"]["accuracy"], stats["slot_f1"] - without["slot"]["f1"]), abs=1e-3)
    assert all("harmful" in rule["flags"] for rule in stats["rules"][-2:])


def test_grep_agrees_with_re():
    examples = read_marked(TRAIN)
    pattern = r"\b(pay|charge)\w*"
    matches = [(line, intent, match) for line, (text, intent, _) in enumerate(examples, 2) if (match := re.search(pattern, text, re.I))]
    found = findings("rules", "grep", pattern, TRAIN, "--top", 7)
    assert (found["rows"], found["matched"]) == (400, len(matches))
    assert [match["row"] for match in found["matches"]] == [f"{TRAIN}:{line}" for line, _, _ in matches[:7]]
    assert {entry["intent"]: entry["rows"] for entry in found["intents"]} == Counter(intent for _, intent, _ in matches)
    assert {entry["words"]: entry["count"] for entry in found["words"]} == Counter(match[1].lower() for _, _, match in matches)

    found = findings("rules", "grep", "(?<x>(?&weekday))", TRAIN, "--rules", RULES)
    assert {entry["gold"]: entry["count"] for entry in found["slots"]} == Counter(
        {(start, end): label for label, start, end in marks}.get(match.span())
        for text, _, marks in examples for match in re.finditer(r"\b(mon|tues|wednes|thurs|fri|satur|sun)day\b", text, re.I))


def test_grep_reads_logs_and_says_what_it_could_not(tmp_path):
    cut = write(tmp_path / "b.txt.gz", b"\x1f\x8b\x08\x00")
    found = findings("rules", "grep", "x", cut, "-", input=b"x\n\ny\n", status=3)
    assert (found["rows"], found["matched"], found["intents"]) == (2, 1, [])
    assert "at character 3: this ( is never closed" in error_of("rules", "grep", "ab(c", TRAIN, status=2)
    assert "one line" in error_of("rules", "grep", "a\ndefault: b", TRAIN, status=2)


def test_suggestions_have_the_support_that_they_claim(tmp_path):
    examples = read_marked(TRAIN)
    rules = write(tmp_path / "r.rules", "intent pay_bill: pay\n")
    covered: set[tuple] = {(row,) for row, (text, _, _) in enumerate(examples) if "pay" in text.lower()}
    suggestions = findings("rules", "suggest", TRAIN, "--rules", rules, "--top", 60)["suggestions"]
    for suggestion in suggestions:
        head, pattern = suggestion["rule"].split(": ", 1)
        if head == "slot":
            [label] = re.findall(r"\(\?<(.*?)>", pattern)
            hits = {(row, *match.span(1)): (label, *match.span(1)) in marks for row, (text, _, marks) in enumerate(examples)
                    for match in re.finditer(pattern.replace(f"?<{label}>", ""), text, re.I)}
        else:
            hits = {(row,): head == f"intent {intent}" for row, (text, intent, _) in enumerate(examples) if re.search(pattern, text, re.I)}
        right = {place for place in hits if hits[place]}
        assert [suggestion[key] for key in ("matches", "correct", "support")] == [len(hits), len(right), len(right - covered)], suggestion
        assert suggestion["support"] >= 3 and suggestion["precision"] >= 95
        covered |= right
    assert {suggestion["rule"][:4] for suggestion in suggestions} == {"inte", "slot"} and len(suggestions) == 60


def test_suggestions_are_a_rule_file_whatever_the_labels_and_script(tmp_path):
    rows = [(f"code [{letter}-{n}{n}7](order.id) is c++ {n}", "a:b (c)") for n, letter in enumerate("wxyz")] + [(f"{n}我要退款{n}", "退款") for n in range(3)]
    data = write(tmp_path / "a.jsonl", "".join(json.dumps({"text": text, "intent": intent}) + "\n" for text, intent in rows))
    rules = write(tmp_path / "r.rules", retag("rules", "suggest", data).stdout)
    assert "3 of 3 tests passed" in retag("rules", "test", rules).stdout
    assert scores("--rules", rules, data)["frame_accuracy"] == 100
    assert findings("rules", "suggest", data, "--rules", rules)["suggestions"] == []


def test_suggestions_from_a_result(tmp_path, model):
    retag("annotate", "--model", model, DEMO / "calls.csv", "-o", tmp_path / "out.h5", fast=True)
    assert "intent speak_to_agent: " in retag("rules", "suggest", tmp_path / "out.h5", "--top", 60).stdout


def queue(*arguments, **more):
    return list(csv.DictReader(io.StringIO(retag("queue", *arguments, **more).stdout.removeprefix("\ufeff"), newline="")))


def test_the_queue_holds_new_doubtful_texts(tmp_path, model):
    texts = [text for text, _, _ in read_marked(TEST) + read_marked(TRAIN)]
    logs = write(tmp_path / "a.txt", "".join(f"{text}\n{text.upper()} \n\n" for text in texts))
    rows = {row["text"]: row for row in annotate("--model", model, logs, output=tmp_path / "a.h5", fast=True)}
    chosen = queue("--model", model, logs, "-n", 10, "--train", TRAIN)
    assert len({row["text"].lower().strip() for row in chosen}) == 10 and {row["text"] for row in chosen} <= set(texts[:120])
    assert [(row["intent"], float(row["confidence"])) for row in chosen] == [
        (rows[row["text"]]["intent"], pytest.approx(rows[row["text"]]["confidence"], abs=1e-3)) for row in chosen]
    assert sum(float(row["confidence"]) for row in chosen) / 10 < sum(rows[text]["confidence"] for text in texts[:120]) / 120
    assert "no text that is still to be labelled" in error_of("queue", "--model", model, write(tmp_path / "b.txt", texts[-1]), "--train", TRAIN)


def test_the_queue_is_varied_and_finds_conflicts(tmp_path):
    topics = ["my router keeps blinking red", "please send a paper invoice", "what time do shops open"]
    logs = write(tmp_path / "a.txt", "".join(f"{topic} {n}\n" for topic, count in zip(topics, (20, 4, 4)) for n in range(count)) + "pay\npay up\npay or cancel\n")
    chosen = queue("--rules", write(tmp_path / "r.rules", "intent a: pay\nintent b: cancel"), logs, "-n", 3)
    assert sorted((row["text"][:-2].strip(), row["why"]) for row in chosen) == sorted((topic, "no rule") for topic in topics)
    [conflict] = [row for row in queue("--rules", tmp_path / "r.rules", logs) if row["why"] == "rules conflict"]
    assert (conflict["text"], conflict["intent"], conflict["alternative"]) == ("pay or cancel", "a", "b")


def test_the_queue_is_safe_in_a_spreadsheet_and_goes_back_into_train(tmp_path, model):
    texts = ["=1+1 pay $40 on Friday", "@home, \"pay\"\non Monday", "'-5 dollars", "[laughs](x) pay $12 [ok]", "é😀 pay $7 today", '{"a": "pay $3"}', "[sic]"]
    logs = write(tmp_path / "a.jsonl", "".join(json.dumps({"id": f"+{n}", "text": text}) + "\n" for n, text in enumerate(texts)))
    output = tmp_path / "queue.csv"
    retag("queue", "--model", model, logs, "-o", output)
    with open(output, newline="", encoding="utf-8-sig") as file:
        table = list(csv.reader(file))
    assert len(table) == 8 and not any(cell.startswith(tuple("=+-@")) for row in table for cell in row)
    assert sorted(row["text"] for row in annotate("--model", model, output, output=tmp_path / "a.h5", fast=True)) == sorted(texts)
    again = scores("--model", model, output)
    assert (again["rows"], again["frame_accuracy"], again["slot"]["f1"]) == (7, 100, 100)
    assert "training on 407 examples" in retag("train", "--train", TRAIN, output, *TINY, "--set", "epochs=1", "-o", tmp_path / "m.h5", fast=True).stderr
    assert "may hold your labels" in error_of("queue", "--model", model, logs, "-o", output)


@pytest.mark.parametrize("column", ["text", "said"])
def test_the_queue_reads_labelled_data_with_or_without_the_logs_columns(tmp_path, column):
    logs = write(tmp_path / "logs.csv", "said,who\nold,caller\nnew,caller\nhello,agent\n")
    known = write(tmp_path / "known.csv", f"{column},intent\nOld,a\n")
    chosen = queue("--rules", RULES, logs, "--text-column", "said", "--where", "who=caller", "--train", known)
    assert [row["text"] for row in chosen] == ["new"]
