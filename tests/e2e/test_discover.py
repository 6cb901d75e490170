"""discover, on made-up logs whose topics are known."""
import csv
import random
import re
import signal
import subprocess
from collections import Counter

import pytest
from faults import Fault, calls, names
from support import DEMO, command, environment, error_of, export, parse_json, retag, write
from teachers import teacher

WORDS = {
    "bill": "invoice charged amount overdue statement balance refund",
    "line": "router broadband signal outage modem dropping wireless",
    "move": "moving address house postcode street relocate tenancy",
    "post": "parcel delivery courier tracking shipped warehouse package",
    "login": "password login locked username reset screen website",
    "trip": "roaming abroad holiday travel spain airport overseas",
}
OWNERS = {word: kind for kind, words in WORDS.items() for word in words.split()}
USUAL = {"bill": 30, "line": 30, "move": 30, "post": 30}


def say(kind, chance, words=3):
    return " ".join([chance.choice(["hi", "well", "please", "about my"]), *chance.sample(WORDS[kind].split(), words)])


def logs(path, sizes, seed=0, more=(), words=3):
    chance = random.Random(seed)
    lines = [say(kind, chance, words) for kind, size in sizes.items() for _ in range(size)] + list(more)
    return write(path, "".join(line + "\n" for line in chance.sample(lines, len(lines))))


def scripted_calls(path, sizes, agent="agent", asides=()):
    """Most of each call is a script that says nothing of its topic. Calls are interleaved."""
    chance = random.Random(1)
    rows = []
    for number, kind in enumerate(kind for kind, size in sizes.items() for _ in range(size)):
        turns = [(agent, chance.choice(["Thank you for calling Acme, how may I help you today?", "Welcome to Acme customer care, this call is recorded."])),
                 ("customer", say(kind, chance, 4)), *asides, (agent, "Is there anything else that I can help you with?"), ("customer", "No thanks.")]
        rows += [(turn, f"{kind}-{number}", *said) for turn, said in enumerate(turns)]
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([("turn", "call_id", "speaker", "text"), *sorted(rows)])
    return path


def discover(*arguments, **more):
    return parse_json(retag("discover", *arguments, "--json", **more).stdout)


def kind_of(text):
    return next((OWNERS[word] for word in re.findall("[a-z]+", text) if word in OWNERS), None)


def trends(found):
    return sorted((kind_of(topic["name"]), topic["trend"]) for topic in found["topics"] if topic["trend"] != "steady")


def test_topics_strays_and_the_result(tmp_path):
    strays = ["xylophone quartz", "zebu jamb", "...", "4711"]
    night = logs(tmp_path / "night.txt", USUAL, more=strays)
    found = discover(night, "-o", tmp_path / "topics.h5")
    retag("verify", tmp_path / "topics.h5")
    rows = export(tmp_path / "topics.h5")
    assert [row["text"] for row in rows] == night.read_text().splitlines()
    assert all(kind_of(row["text"]) == kind_of(row["intent"] or "") for row in rows)
    assert Counter(row["intent"] for row in rows) == {None: len(strays), **{topic["name"]: 30 for topic in found["topics"]}}
    for topic in found["topics"]:
        assert topic["rows"] == 30 and "trend" not in topic
        assert {kind_of(text) for text in topic["phrases"] + topic["examples"]} == {kind_of(topic["name"])}
    assert found["strays"] == len(strays) and discover(night, fast=True) == found


def test_strays_in_the_sample_and_outside_it(tmp_path):
    chance = random.Random(0)
    odd = [" ".join(["well", *("".join(chance.choices("bcdfgjkqvxzaiu", k=6)) for _ in range(3))]) for _ in range(200)]
    discover(logs(tmp_path / "night.txt", {kind: 8000 for kind in USUAL}, more=odd, words=2), "-o", tmp_path / "topics.h5", fast=True)
    left = Counter(kind_of(row["text"]) for row in export(tmp_path / "topics.h5", fast=True) if row["intent"] is None)
    assert list(left) == [None] and left[None] >= 0.9 * len(odd)


@pytest.mark.parametrize("wanted", [1, 7])
def test_a_given_number_leaves_no_strays(tmp_path, wanted):
    night = logs(tmp_path / "night.txt", {**USUAL, "login": 20}, more=["xylophone quartz"])
    found = discover(night, "--topics", wanted, "--against", logs(tmp_path / "old.txt", USUAL, 1), fast=True)
    assert len({topic["name"] for topic in found["topics"]}) == wanted and found["strays"] == 0


def test_new_rising_and_falling(tmp_path):
    earlier = [logs(tmp_path / f"{night}.txt", {"bill": 60, "line": 10, "move": 60, "post": 60}, night) for night in (1, 2)]
    found = discover(logs(tmp_path / "night.txt", {"bill": 60, "line": 70, "post": 60, "login": 20, "trip": 20}), "--against", *earlier, fast=True)
    assert trends(found) == [("line", "rising"), ("login", "new"), ("move", "falling"), ("trip", "new")]
    assert [topic["trend"] for topic in found["topics"]][:5] == ["new", "new", "rising", "falling", "steady"]
    gone = found["topics"][3]
    assert gone["rows"] == 0 and gone["history"] == pytest.approx([60 / 190] * 2, abs=1e-4) and gone["examples"]


def test_a_flood_does_not_make_the_rest_fall(tmp_path):
    usual = {kind: 100 for kind in USUAL}
    found = discover(logs(tmp_path / "night.txt", {**usual, "login": 1500}, words=2), "--against", logs(tmp_path / "old.txt", usual, 1, words=2), fast=True)
    assert set(trends(found)) == {("login", "new")}


def test_a_large_night_does_not_turn_wobbles_into_news(tmp_path):
    old = logs(tmp_path / "old.txt", {kind: 10000 for kind in WORDS}, 1, words=2)
    sizes = {"bill": 12000, "line": 8300, "move": 11000, "post": 9000, "login": 10000, "trip": 10000}
    assert trends(discover(logs(tmp_path / "night.txt", sizes, words=2), "--against", old, fast=True)) == []
    assert trends(discover(logs(tmp_path / "night.txt", {**sizes, "trip": 22000}, words=2), "--against", old, fast=True)) == [("trip", "rising")]


def test_rows_that_nothing_tells_apart_raise_no_alarm(tmp_path):
    """Each is one character that no other has, so all their vectors tie."""
    night, old = (logs(tmp_path / f"{seed}.txt", USUAL, seed, more=map(chr, range(0x4E00 + 100 * seed, 0x4E40 + 100 * seed))) for seed in (0, 1))
    assert trends(discover(night, "--against", old, fast=True)) == []


@pytest.mark.parametrize("agent", ["Agent 7", "spk_0"])
def test_calls_are_grouped_whole_and_not_by_their_script(tmp_path, agent):
    found = discover(scripted_calls(tmp_path / "calls.csv", {kind: 15 for kind in USUAL}, agent), "-o", tmp_path / "topics.h5")
    assert found["calls"] == 60 and len(found["topics"]) <= 6 and all(topic["rows"] == 4 * topic["calls"] for topic in found["topics"])
    assert all(kind_of(example) for topic in found["topics"] for example in topic["examples"])
    assert all(call["call"].startswith(kind_of(call["reason"])) for call in export(tmp_path / "topics.h5", "--calls"))


def test_the_demo_finds_the_broken_login():
    first, *others = discover(DEMO / "night-2.csv", "--against", DEMO / "night-1.csv", fast=True)["topics"]
    assert first["trend"] == "new" and "app" in first["name"] and first["calls"] <= 25
    assert all(topic["trend"] == "steady" and "larkwire" not in topic["name"] for topic in others)


def test_first_rules_pass_their_tests_and_label_the_logs(tmp_path):
    odd = ["invoice \x1b[31m charged (?<x> amount", "agent: router // modem # signal", "yes: parcel\\ courier $1 [x](y)", "ÉCRAN moving house's"]
    night, rules = logs(tmp_path / "night.txt", USUAL, more=odd * 5), tmp_path / "first.rules"
    assert "\x1b" not in retag("discover", night, "--write-rules", rules).stdout
    assert re.search(r" ([1-9]\d*) rules, \1 of \1 tests passed", retag("rules", "test", rules).stdout)
    retag("annotate", "--rules", rules, logs(tmp_path / "next.txt", USUAL, 1), "-o", tmp_path / "labels.h5", fast=True)
    labelled = [row for row in export(tmp_path / "labels.h5", fast=True) if row["intent"]]
    assert len(labelled) >= 100 and all(kind_of(row["text"]) == kind_of(row["intent"]) for row in labelled)


def test_a_script_without_spaces(tmp_path):
    chance = random.Random(0)
    kinds = [["播放", "音乐", "歌曲", "专辑"], ["天气", "下雨", "温度", "预报"], ["机票", "航班", "起飞", "行李"]]
    night = write(tmp_path / "night.txt", "".join("请问" + "".join(chance.sample(words, 3)) + "\n" for words in kinds for _ in range(30)))
    found = discover(night, "--topics", 3, "--write-rules", tmp_path / "first.rules")
    assert sorted((topic["rows"], [any(word in topic["name"] for word in words) for words in kinds].index(True)) for topic in found["topics"]) == [(30, 0), (30, 1), (30, 2)]
    assert re.search(r" ([3-9]|\d\d+) rules, \1 of \1 tests passed", retag("rules", "test", tmp_path / "first.rules").stdout)


def test_nothing_that_is_masked_reaches_a_topic(tmp_path):
    asides = [("agent", "What is your password?"), ("customer", "Swordfish9"), ("customer", "This is Zebedee, card 4111 1111 1111 1111, quux@example.org")]
    night = scripted_calls(tmp_path / "night.csv", {"bill": 15, "line": 15}, asides=asides)
    old = scripted_calls(tmp_path / "old.csv", {"bill": 15, "move": 30}, asides=asides)
    for path, word in ((night, "invoice"), (old, "tenancy")):  # so that they would be phrases and examples
        path.write_text(path.read_text().replace(word, f"{word} Zebedee 98765432"))
    masks = ["--redact-slot", "name", "--rules", write(tmp_path / "names.rules", "slot: (?<name>z.bedee)\n")]

    def shown(*options):
        done = retag("discover", night, "--against", old, *options, "--json", "--write-rules", tmp_path / "first.rules", "-o", tmp_path / "topics.h5", fast=not options)
        retag("rules", "test", tmp_path / "first.rules", fast=True)
        return [done.stdout + done.stderr, (tmp_path / "first.rules").read_text(), (tmp_path / "topics.h5").read_bytes().decode("latin-1") + str(export(tmp_path / "topics.h5", fast=True))]

    secrets = re.compile("zebedee|swordfish|4111 1111|98765432|quux", re.I)
    assert all(map(secrets.search, shown())) and not any(map(secrets.search, shown(*masks)))


@pytest.mark.parametrize("kind", ["sampled", "calls", pytest.param("taught", marks=pytest.mark.full)])
def test_any_number_of_ranks_gives_the_same_bytes(tmp_path, kind):
    if kind == "calls":
        night = scripted_calls(tmp_path / "night.csv", {name: 300 for name in USUAL})
    else:
        night = logs(tmp_path / "night.txt", {name: 4000 if kind == "sampled" else 30 for name in (*USUAL, "login")})
    options = [night, "--against", logs(tmp_path / "old.txt", USUAL, 1), *(["--teacher", teacher()] if kind == "taught" else [])]
    runs = [(retag("discover", *options, "--json", "-o", tmp_path / "topics.h5", ranks=ranks, fast=True).stdout, (tmp_path / "topics.h5").read_bytes()) for ranks in (None, 3)]
    assert runs[0] == runs[1] and discover(*options, ranks=2, fast=True) == parse_json(runs[0][0])
    if kind != "calls":
        rows = export(tmp_path / "topics.h5", fast=True)
        assert sum(kind_of(row["text"]) == kind_of(row["intent"] or "") for row in rows) >= 0.97 * len(rows)


def test_a_killed_run_continues_to_the_same_bytes(tmp_path):
    output = tmp_path / "out" / "topics.h5"
    arguments = ["discover", logs(tmp_path / "night.txt", {kind: 5000 for kind in USUAL}, words=2), "-o", output]
    output.parent.mkdir()
    retag(*arguments, fast=True)
    expected = output.read_bytes()
    output.unlink()
    assert Fault(output.parent, "write", 3, signal.SIGKILL).run(*arguments)[0] == -signal.SIGKILL
    assert "an earlier attempt finished" in retag(*arguments, fast=True).stderr
    assert output.read_bytes() == expected and names(output.parent) == ["topics.h5"]


@pytest.mark.parametrize("text, topics", [("", 0), ("?!\n", 0), ("hello\n", 1), ("pay my bill\n" * 9, 1), ("yes\n" * 9 + "no\n" * 9 + "maybe\n" * 9, 3)])
def test_next_to_nothing(tmp_path, text, topics):
    night = write(tmp_path / "night.txt", text)
    assert len(discover(night, "--against", night, "--write-rules", tmp_path / "first.rules", "-o", tmp_path / "topics.h5")["topics"]) == topics
    assert len(discover(night, "--topics", 5, fast=True)["topics"]) == topics
    retag("rules", "test", tmp_path / "first.rules", fast=True)


def test_mistakes(tmp_path):
    night, old = logs(tmp_path / "night.txt", USUAL), logs(tmp_path / "old.txt", USUAL, 1)
    before = night.read_text(), old.read_text()
    assert "--topics" in error_of("discover", night, "--topics", 0, status=2)
    assert "missing.txt" in error_of("discover", night, "--against", tmp_path / "missing.txt")
    for option in ("-o", "--write-rules"):
        for path in (night, old):
            assert path.name in error_of("discover", night, "--against", old, option, path, status=2, fast=True)
    assert before == (night.read_text(), old.read_text())


@pytest.mark.full
def test_memory_does_not_grow_with_the_night(tmp_path):
    def peak(rows):
        night = write(tmp_path / "night.txt", calls(rows))
        done = subprocess.run(["/usr/bin/time", "-f", "%M", *command("discover", night, "-q", "-o", tmp_path / "topics.h5", fast=True)],
                              env=environment(), capture_output=True, text=True, check=True)
        return int(done.stderr.split()[-1])

    assert peak(1_000_000) < 1.2 * peak(100_000)
