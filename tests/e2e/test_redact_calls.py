"""--redact on whole calls. The dialogues are model-written, with «» around what must be masked."""
import csv
import json
import random
import re
import signal

import pytest
from faults import Fault
from spoken import dictated
from support import DEMO, ROOT, TINY, annotate, export, retag, write
from test_redact import check_masks, everything_in, jsonl

DIALOGUES = [
    # Answers
    ["and the last four of your social?", "it's «4417»", "your balance is 8047 in credit"],
    ["What's the code on the back?", "hold on, let me find my glasses", "take your time", "I think that says «417» on here"],
    ["And your PIN?", "«2000»", "How much would you like to pay?", "1375"],
    ["the last two digits of the card?", "um, «seventeen»", "how many cards do you have?", "two"],
    ["what is your pin", "it should be «2019» I guess"],
    ["the last four?", "hmm, about «4417»"],
    ["enter your pin", "«4417» pound"],
    ["your pin please", "«11:20»", "when shall we ring?", "11:45"],
    ["my pin is", "«four four one»"],
    ["Can I have your account number?", "I opened it in 2019, one moment", "it is «57296»"],
    ["Could I take the booking reference?", "«kyf 176»", "and the flight?", "flight number 1234"],
    ["What's the postcode?", "«CR8 2DR»", "and the old one?", "«whiskey 2 0 alpha bravo»"],
    ["postcode?", "«t for tommy q for queen 6»"],
    ["Your date of birth, please.", "«March 3rd, 2004»", "When do you fly?", "May 9th, 2031", "a present for the «third of march»"],
    ["and your D.O.B.?", "«12/12/2001»", "thanks. «December 12th», got it"],
    ["when were you born?", "on the «27th of the 9th»", "and the year?", "«seventy nine»"],
    ["your card number?", "«4111 2222 3333 9876»", "and when does it expire?", "«September 2033»"],
    ["when does my contract expire?", "September 2033"],
    ["What was your mother's maiden name?", "It was «Cooper».", "«Cooper», thank you"],
    ["And the name of your first pet?", "I don't remember", "Lovely weather, though"],
    ["Have you tried to reset your password?", "Twice, annoyingly"],
    ["What are the three numbers on the back of your card?", "«100»"],
    ["When does the card expire?", "«April 2027»"],
    ["Please choose a new PIN", "how about «2500»?"],
    ["Please confirm your PIN", "I paid with «4417» yesterday"],
    ["Please confirm your PIN", "«4417» am I right?", "Thanks. How can I help?", "I want to send 2000 to my son"],
    ["your PIN?", "«4417»", "Sorry, that doesn't match.", "oh try «2000»", "Still no. Any other ideas?", "then maybe «1500»"],
    ["Which account would you like to use?", "from «1200» to «3400»"],
    ["What is the verification code?", "«xkqp»"],
    ["What city were you born in?", "«Springfield»", "What was your first car?", "a «Honda Civic»"],
    ["Let me ask a security question.", "ok", "What was your first concert?", "«Metallica»"],
    ["What's your first pet's name?", "we had a lovely golden retriever when I was little and he was called «rufus»"],
    ["Mother's maiden name?", "Hmm let me think", "Take your time", "«Kowalski»", "Sorry, that doesn't match", "try «Kowalsky»"],
    ["And your mother's maiden name?", "«May»"],
    ["Can you help with your first job application?", "Certainly, happy to assist"],
    ["What is your favorite seat?", "window"],
    # Logs that lack the questions
    ["hello", "its ethan hunt «6785»", "i want the 100 mbps plan"],
    ["hello", "transfer 500 from «4512» to «7845»", "I see 350 in checking and 1275 in savings"],
    ["«23rd of May 1933»", "order 250 checks"],
    ["i lost my card", "raja «1500»", "move 2000"],
    ["hello", "my card was lost «4521»", "account balance for «7310»", "my acount numbr is «2000»"],
    ["hello", "«G free 9 JB»", "«W day 6 4 v l»", "a 3 star hotel in Phoenix, AZ", "22 b", "2 gb"],
    ["«6:40» «1962»", "best «February 2011»", "the «15th»", "«18 may 46»"],
    ["I have 2 questions about my last statement", "«CV8»", "Greg free «9» Julia", "«4 July 1974»", "lovely weather", "2"],
    # Pieces, corrections and read-backs
    ["ready when you are", "«forty one»", "uh-huh", "«eleven»", "go on", "and then «twenty two»", "thanks, we open at nine"],
    ["«212»", "«212»", "«555»", "yes", "«01»"],
    ["how many bedrooms?", "2", "and how many bathrooms?", "3", "how many floors?", "10", "how long for?", "12"],
    ["my pin is «4417», no sorry, «4471»", "was that «4417» or maybe «471»?"],
    ["card «4111 2222 3333 9876»", "lovely weather", "quite", "indeed", "lovely", "so that goes to «ninety eight seventy six»", "for $2222"],
    ["we moved to «4417» recently", "lovely", "my pin is «four four one seven»"],
    ["it's «Smith»", "can you spell that?", "«s m i t h»"],
    ["write to «dana.quill@example.org»", "thanks «Dana», for example"],
]


def plain(marked):
    return re.sub("[«»]", "", marked)


def masked(marked):
    return re.sub("«(.*?)»", lambda found: "*" * len(found[1]), marked)


def records_of(dialogues, speakers=("agent", "customer")):
    return [{"call_id": f"c{call}", "speaker": speakers[turn % 2], "text": plain(text)} for call, turns in enumerate(dialogues) for turn, text in enumerate(turns)]


@pytest.fixture(name="rules")
def no_rules(tmp_path):
    return ["--rules", write(tmp_path / "none.rules", "")]


def test_one_turn(tmp_path, rules):
    check_masks(tmp_path, [
        "It's «4111», and then «1111», and then «1111», and then «1111».", "my phone is «212» uh-huh «555» [inaudible] «0142»", "«21» <noise> «25» and then «55»",
        "policy «alpha one two bravo three four charlie five six»", "my passcode is «4821»", "«4417» is my pin", "«2000» is the pin", "the last four are «1120»",
        "last 4 digits of ssn is «1500»", "change my pin to «2020»", "the pin is «four one to five»", "the reference is «AB12C»",
        "it's «dana, at example, dot org»", "«dana at example dot e d u»", "my email is «john smith at example dot com»", "I live at «n 4 w 0 d j»",
        "my password is «Tr0ub4dor&3», I think", "I was born on the «fifth of June»", "that's «4 July 1974» for me",
        "I changed my password to «Monkey#12» yesterday", "my mothers maiden name «Jones»", "one of those",
        "on Tuesday at noon.Is that right", "«jo at example.de»", "I owe $125000", "I owe 125000", "a loan of $1,250,000.00", "pay online at northwind.com", "see the form at northwind dot com", "my account has been open since 2019",
        "the balance on my account is 1234", "my contract ends in 2025", "the last four months", "it takes 2 to 3 days", "room number 1204", "error code 404",
        "it's «5500» um hold on «0000» let me see «0000» yeah «0004»", "the card expires «oh nine twenty seven»", "expires «09/27»",
        "my contract expires in May 2033", "the total comes to 250000",
        "a 4 digit pin", "at 9 30 p m", "my password is wrong", "my password is expired", "the 1990s", "1024 MB or 2048mb", "made in the u s a",
    ], *rules)


@pytest.mark.parametrize("speakers", [("spk_1", "Priya"), ("", "")])
def test_dialogues(tmp_path, rules, speakers):
    rows = annotate(*rules, jsonl(tmp_path / "a.jsonl", records_of(DIALOGUES, speakers)), "--redact", output=tmp_path / "a.h5")
    turns = [text for turns in DIALOGUES for text in turns]
    assert [(row["text"], text) for row, text in zip(rows, turns, strict=True) if row["text"] != masked(text)] == []


def test_a_question_counts_though_it_does_not_come_out_and_only_in_its_call(tmp_path, rules):
    source = jsonl(tmp_path / "a.jsonl", records_of([["your pin?", "maybe 2000 or so", "and the other pin?"], ["hello", "maybe 2000 or so"]]))
    rows = annotate(*rules, source, "--redact", "--where", "speaker=customer", output=tmp_path / "a.h5")
    assert [row["text"] for row in rows] == ["maybe **** or so", "maybe 2000 or so"]


def test_random_numbers_cut_anywhere(tmp_path, rules):
    chance = random.Random(5)
    dialogues = []
    for _ in range(300):
        digits, turns = "".join(chance.choices("0123456789", k=chance.randint(7, 16))), [chance.choice(["go ahead", "card number?", "hello"])]
        while digits:
            size = chance.randint(2, 4)
            piece, digits = digits[:size], digits[size:]
            turns.append(chance.choice(["", "then ", "um, ", "it's "]) + chance.choice([piece, dictated(piece, chance).replace("oh", "zero")]))
            turns += chance.choice([[], ["okay"], ["mm-hmm"], ["got it, and the rest?"], [piece + ", yes"]])
        dialogues.append(turns)
    rows = annotate(*rules, jsonl(tmp_path / "a.jsonl", records_of(dialogues)), "--redact", output=tmp_path / "a.h5")
    assert {word for row in rows for word in re.findall(r"\w+", row["text"])} <= set("go ahead card number hello then um it s okay mm hmm got and the rest yes".split())


def test_what_is_masked_once_is_masked_everywhere(tmp_path):
    rules = write(tmp_path / "r.rules", "slot: my name is (?<name>\\w+ \\w+)\nslot: thanks (?<greeted>\\w+)\nslot: room (?<room>\\d+)\nintent hello: name\n")
    turns = [("Priya", "is that Mr Quill in room 7351?"), ("Ada Quill", "my name is ada quill"), ("Priya", "thanks ada, and your pin?"), ("Bo Quill", "seven three five one"),
             ("Priya", "and is room 8462 yours?")]
    source = jsonl(tmp_path / "a.jsonl", [{"call_id": "c1", "speaker": speaker, "text": text, "note": "QUILL gave 7351", "cardPin": 8462, "acct_no": 4500, "dob": "2001-02-03", "queue": "cards"}
                                          for speaker, text in turns])
    rows = annotate("--rules", rules, source, "--redact-slot", "name", output=tmp_path / "a.h5")
    assert [row["text"] for row in rows] == ["is that Mr ***** in room ****?", "my name is *********", "thanks ***, and your pin?", 20 * "*", "and is room **** yours?"]
    assert [row["speaker"] for row in rows] == [row["columns"]["speaker"] for row in rows] == ["Priya", "*********#1", "Priya", "Bo *****#2", "Priya"]
    call = export(tmp_path / "a.h5", "--calls")[0]
    assert call["columns"] == {"note": "***** gave ****", "cardPin": "****", "acct_no": "****", "dob": 10 * "*", "queue": "cards"}
    assert call["slots"] == {"room": ["****"], "name": [9 * "*"], "greeted": ["***"]}
    assert not re.search(b"(?i)quill|7351|8462", everything_in(tmp_path / "a.h5"))


def test_a_turn_told_again_in_its_columns(tmp_path, rules):
    words = "my card is forty one double one oh two and jo at example dot org".split()
    timed = [{"word": word, "offset": f"PT{i}S", "confidence": 0.5} for i, word in enumerate(words)]
    record = {"text": "my card is 411102 and jo@example.org", "lexical": " ".join(words), "tokens": [50364, 452, 18], "heard": "card is 411102 or 41 or for 2",
              "words": timed, "pieces": [{"text": " ex", "id": 7}, {"text": "ample", "id": 8}]}
    columns = annotate(*rules, jsonl(tmp_path / "a.jsonl", [record]), "--redact", output=tmp_path / "a.h5")[0]["columns"]
    assert [item["word"] for item in columns["words"] if "*" not in item["word"]] == ["my", "card", "is", "and", "at", "dot"]
    assert [(item["offset"], item["confidence"]) for item in columns["words"]] == [(item["offset"], 0.5) for item in timed]
    assert columns["tokens"] == ["*****", "***", "**"] and columns["pieces"] == [{"text": " **", "id": "*"}, {"text": "*****", "id": "*"}]
    assert not re.search(r"\d|forty|one|example", columns["lexical"] + columns["heard"])


def calls_by_phone(path, first, count):
    path.parent.mkdir(exist_ok=True)
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("call_id", "speaker", "text")] + [
            (f"+1{first + call}", f"+1{first + call + turn % 2}", text) for turn, text in enumerate(["your pin?", "maybe 417 or so"]) for call in range(count)])
    return path


def test_masked_ids_stay_distinct_and_say_nothing(tmp_path, rules):
    def run(first, *more, **options):
        calls_by_phone(tmp_path / "a.csv", first, 3)
        return annotate(*rules, "a.csv", "--redact", *more, output=tmp_path / "a.h5", cwd=tmp_path, **options)

    rows = run(2125550100)
    names = [row["call"] for row in rows]
    assert names[:3] == names[3:] == [call["call"] for call in export(tmp_path / "a.h5", "--calls")] and len(set(names)) == 3
    assert all(re.fullmatch(r"\*{12}#[a-z]{13}", row["call"]) and row["columns"]["call_id"] == row["call"] for row in rows)
    assert [row["speaker"] for row in rows[::3]] == [12 * "*" + "#1", 12 * "*" + "#2"]
    assert run(3105550177) == rows
    assert [row["call"] for row in annotate(*rules, tmp_path / "a.h5", "--redact", output=tmp_path / "b.h5")] == names
    assert run(2125550100, "--redact-keep", "call_id")[0]["call"] == "+12125550100"

    random_ids = ["CA0007220161df7be23f4554704c8720f5", "CA001bd2fc5f64215a88a8a6dfe9c83fa6"]
    source = write(tmp_path / "b.csv", "call_id,text\n" + "".join(f"{name},hello\n" for name in random_ids))
    assert [row["call"] for row in annotate(*rules, source, "--redact", output=tmp_path / "b.h5")] == random_ids

    one_line = write(tmp_path / "c.json", json.dumps([{"call_id": 2125550100 + call, "text": "hello"} for call in range(9000)]))
    assert len({row["call"] for row in annotate(*rules, one_line, "--redact", output=tmp_path / "c.h5", fast=True)}) == 9000


def test_the_same_on_two_ranks_after_a_kill_and_with_previous(tmp_path, rules):
    source = calls_by_phone(tmp_path / "in" / "b.csv", 2125550100, 5000)
    output = tmp_path / "out" / "a.h5"
    arguments = ["annotate", *rules, source.parent, "--redact"]
    assert Fault(output.parent, "write", 2, signal.SIGTERM).run(*arguments, "-o", output)[0] == 75
    kept = b"".join(path.read_bytes() for path in output.parent.rglob("*") if path.is_file())
    assert b"your pin" in kept and not re.search(b"212555|maybe 417", kept)
    retag(*arguments, "-o", output, fast=True)
    retag(*arguments, "-o", tmp_path / "ranks.h5", ranks=2, fast=True)
    assert (tmp_path / "ranks.h5").read_bytes() == output.read_bytes()

    calls_by_phone(tmp_path / "in" / "a.csv", 3105550100, 2)
    assert "reusing 10000 rows" in retag(*arguments, "--previous", output, "-o", tmp_path / "reused.h5", fast=True).stderr
    retag(*arguments, "-o", tmp_path / "afresh.h5", fast=True)
    assert (tmp_path / "reused.h5").read_bytes() == (tmp_path / "afresh.h5").read_bytes()


def test_topics_and_the_page_hold_no_secret(tmp_path):
    """Each secret is so common that it would otherwise name a topic."""
    rules = write(tmp_path / "r.rules", "intent card: card\nintent bill: bill\nslot: i am (?<name>\\w+)\nflag asked: intent.card\n")
    dialogues = [[f"i am quillon and my {topic} is wrong {call}", "thanks quillon, your pin?", "maybe 7351 or so", "seven three five one, noted", "was it zorblat at example dot org"]
                 for call in range(40) for topic in ("card", "bill")]
    source = jsonl(tmp_path / "a.jsonl", [{**record, "call_id": 2125550100 + int(record["call_id"][1:]), "queue": "quillon"} for record in records_of(dialogues)])
    secrets = b"(?i)quillon|\\b7351\\b|seven.three|zorblat|21255501"
    out = tmp_path / "out"
    night = ["run", ROOT / "jobs" / "nightly.ini", f"RULES={rules}", f"INPUT={source}", f"OUT={out}", "MAX_CHANGED=100", "SPLIT_BY=queue"]
    retag(*night, fast=True)
    assert re.search(secrets, (out / "latest.h5.d" / "report.html").read_bytes())
    runs = [retag(*night, "REDACT_SLOT=name", fast=True),
            retag("discover", source, "--rules", rules, "--redact-slot", "name", "--against", source, "--json", "--write-rules", tmp_path / "first.rules", "-o", tmp_path / "topics.h5")]
    assert json.loads(runs[1].stdout)["calls"] == len(export(out / "latest.h5", "--calls", fast=True)) == 80
    files = [out / "latest.h5", *(out / "latest.h5.d").iterdir(), out / "changes.txt", out / "summary.json", tmp_path / "first.rules", tmp_path / "topics.h5"]
    found = {path.name: re.findall(secrets, everything_in(path) if path.suffix == ".h5" else path.read_bytes()) for path in files}
    assert {"report.html", "topics.h5", "calls.csv"} <= set(found) and not any(found.values()), found
    assert not re.search(secrets, "".join(run.stdout + run.stderr for run in runs).encode())


def test_no_confidence_in_a_call_with_masks_is_exact(tmp_path):
    retag("train", "--train", DEMO / "centre-train.csv", "--rules", DEMO / "centre.rules", *TINY, "--set", "epochs=1", "--set", "blend_folds=1", "-o", tmp_path / "m.h5", fast=True)
    source = jsonl(tmp_path / "a.jsonl", records_of([["hello there", "my pin is 4417", "what about it"], ["hello there", "my pin is lost", "what about it"]]))
    rows = annotate("--model", tmp_path / "m.h5", source, "--redact", output=tmp_path / "a.h5") + export(tmp_path / "a.h5", "--calls")
    assert {row["call"] for row in rows if row["confidence"] != round(row["confidence"], 2)} == {"c1"} and rows[6]["reason"]


def test_diff_pairs_masked_calls_that_have_moved(tmp_path):
    rules = ["--rules", write(tmp_path / "r.rules", "intent odd: [13579]\nintent even: [02468]\n")]
    records = [{**record, "call_id": 2125550100 + int(record["call_id"][1:])} for record in records_of([[f"about part {call}", "yes"] for call in range(9)])]
    for name, first in (("old.h5", 2), ("new.h5", 0)):
        annotate(*rules, jsonl(tmp_path / "a.jsonl", records[first:]), "--redact", output=tmp_path / name, fast=True)
    changes = json.loads(retag("diff", tmp_path / "old.h5", tmp_path / "new.h5", "--json").stdout)
    assert [[counts[key] for key in ("paired", "added", "removed", "changed")] for counts in (changes, changes["calls"])] == [[16, 2, 0, 0], [8, 1, 0, 0]]
