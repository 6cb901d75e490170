"""A slot's value: the canonical form from a list, or the number that it spells."""
import json
import random
import re

import h5py
import pytest
from spoken import cardinal, dictated
from support import DEMO, TINY, annotate, data, error_of, export, retag, write


def values(tmp_path, rules, texts, *arguments):
    rows = annotate("--rules", write(tmp_path / "r.rules", rules), *arguments, write(tmp_path / "a.txt", "\n".join(texts)), "--input-format", "text",
                    output=tmp_path / "a.h5")
    return [[slot.get("value") for slot in row["slots"]] for row in rows]


def check_whole_rows(tmp_path, cases, rules=""):
    assert dict(zip(cases, values(tmp_path, rules + "\nslot: (?<all>.+)", cases))) == {text: [value] for text, value in cases.items()}


def test_numbers(tmp_path):
    check_whole_rows(tmp_path, {
        "twenty five": "25", "$1,200.50": "1200.50", "five five oh one": "5501", "double five 0 1": "5501", "Five, five, OH, one": "5501",
        "007": "007", "２５": "25", "25th": "25", "twenty-fifth": "25", "25%": "25", "a hundred and one": "101", "nineteen eighty four": "1984",
        "twelve hundred dollars and fifty cents": "1200.50", "3 dollars 5 cents": "3.05", "five cents": "0.05", "thirty bucks": "30", "12 €": "12",
        "1.5 million": "1500000", "0.25 thousand": "250", "one point five million": "1500000", "minus two point five": "-2.5", "-$3": "-3",
        ".5": "0.5", "point oh five": "0.05", "(212) 555-0100": "2125550100", "+1 (212) 555-0100": "12125550100",
        "one eight hundred five five five one two one two": "18005551212", "9" * 40: "9" * 40,
        **dict.fromkeys(["oh", "a", "$", "-", "point", "double", "cents", "one moment", "10 am", "10-15", "1/2", "1,5", "1.200,50", "1.2.3", "9:30",
                         "2031-01-14", "01-14-2031", "first second", "one second", "b12", "12b", "(5", "five and", "5 dollars and", "5. 3", "boston"]),
    })


def test_scales_prices_and_ranges(tmp_path):
    check_whole_rows(tmp_path, {
        "$3 million": "3000000", "40 thousand dollars": "40000", "5 hundred dollars": "500", "$1,200 million": "1200000000",
        "3 million 500 thousand": "3500000", "three thousand two fifty dollars": "3250", "one twenty five thousand": "125000",
        "one point twenty five million": "1250000", "forty nine ninety nine dollars": "49.99", "nine ninety nine dollars": "9.99",
        "two hundred forty nine ninety nine dollars": "249.99", "two fifty dollars": "250", "half a million": "500000",
        "two and a half million": "2500000", "a million and a half": "1500000", "a dollar fifty": "1.50", "five grand": "5000", "$5k": "5000",
        "$2.5m": "2500000", "forty uh five": "45", "forty, um, five": "45", "555-0100": "5550100", "1234-5678": "12345678",
        "one eight hundred": "1800", "twelve fifty cents": "12.50",
        **dict.fromkeys(["$500-1000", "500-1000", "1,000-2,000", "$20 $30", "20 $30", "$20 30", "two three thousand dollars", "two three hundred",
                         "two hundred three hundred", "twenty thirty dollars", "100 200 dollars", "2029-2030", "5k", "half", "o2",
                         "oh thousand"]),
    })


def test_money_is_read_alike_with_a_type(tmp_path):
    check_whole_rows(tmp_path, {
        "$3 million": "3000000", "40 thousand dollars": "40000", "5 hundred dollars": "500", "three thousand two fifty dollars": "3250",
        "forty nine ninety nine dollars": "49.99", "half a million": "500000", "a dollar fifty": "1.50", "five grand": "5000", "$5k": "5000",
        "forty uh five": "45", **dict.fromkeys(["$500-1000", "$20 $30", "two three thousand dollars", "2029-2030"]),
    }, "type all: money")


def test_random_numbers_read_back(tmp_path):
    chance = random.Random(1)
    cases = {}
    for _ in range(3000):
        number = int("".join(chance.choices("0000123456789", k=chance.randint(1, 12))))
        digits = "".join(chance.choices("0123456789", k=chance.randint(2, 16)))
        cases.update({cardinal(number, chance): str(number), f"${number / 100:,.2f}": f"{number / 100:.2f}", dictated(digits, chance): digits})
    check_whole_rows(tmp_path, cases)


def test_lists_give_values_to_the_slots_that_call_them(tmp_path):
    write(tmp_path / "cities.txt", "boston\nnyc => new york\nnew york\nLA => Los Angeles\n")
    rules = r"""list city from cities.txt
        list state: la => Louisiana
        list anywhere: dozen => 12 | 7 => lucky | us => we | US => USA
        define place: (?&city)
        slot: to (?<to.city>(?&place))
        slot: in (?<state>(?&state))
        slot: from (?<from.city>\w+)
        slot: say (?<word>\w+)"""
    texts = ["😀 to ＮＹＣ to Boston to New  York", "to la in LA from la say la", "say dozen say 7 say 8 say US say us say Us", "to boston"]
    assert values(tmp_path, rules, texts) == [["new york", None, "new york"], ["Los Angeles", "Louisiana", "Los Angeles", None],
                                              ["12", "lucky", "8", "USA", "we", "we"], [None]]
    with h5py.File(tmp_path / "a.h5") as file:
        stored, at = file["rows/slot_values/values"][:].tobytes(), file["rows/slot_values/offsets"][:]
    assert (stored[:at[1]], stored[at[3]:]) == (b"new york\n\nnew york", b"")
    assert "r.rules:1:9: `=>` stands between" in error_of("rules", "test", write(tmp_path / "r.rules", "list a: b => c => d"))


def test_the_network_s_slots_get_values(tmp_path, model):
    write(tmp_path / "cities.txt", (DEMO / "cities.txt").read_text(encoding="utf-8"))
    rules = (DEMO / "demo.rules").read_text(encoding="utf-8") + "list days: friday => 5\n"
    assert values(tmp_path, rules, ["Hi, I'd like to pay $84.50 on Friday."], "--model", model) == [["84.50", "5"]]


def test_rasa_synonyms(tmp_path):
    write(tmp_path / "data" / "nlu.yml", """nlu:
- intent: go
  examples: |
    - to [big apple](city:New York) or [la]{"entity": "city", "value": "Los Angeles"} or [rome](city)
- synonym: New York
  examples: |
    - nyc
    - a|b
""")
    write(tmp_path / "data" / "more.json", json.dumps({"rasa_nlu_data": {
        "entity_synonyms": [{"value": "Boston", "synonyms": ["beantown"]}],
        "common_examples": [{"text": "😀 philly", "intent": "go", "entities": [{"start": 2, "end": 8, "entity": "city", "value": "Philadelphia"}]}]}}))
    done = retag("rules", "import", tmp_path / "data")
    assert "nlu.yml:8: skipped" in done.stderr
    check_whole_rows(tmp_path, {"NYC": "New York", "big apple": "New York", "la": "Los Angeles", "beantown": "Boston", "philly": "Philadelphia",
                                "rome": None}, done.stdout)


TYPED = r"""type amount: money
type due: date future
type born: date past
type back.due: datetime
list days: payday => the 25th
slot: \bpay (?<amount>(?&money))
slot: \bby (?<bill.due>(?&date)|(?&days))
slot: \bborn (?<born>.+)
slot: \bcall (?<back.due>(?&datetime))
"""


def test_typed_slots(tmp_path):
    texts = ["pay forty nine ninety nine dollars by the third of next month", "by payday pay £5", "born 3/4/40", "born in a barn", "call in an hour",
             "born 3/4/85"]
    assert values(tmp_path, TYPED, texts) == [["49.99", None], [None, "5"], [None], [None], [None], ["1985-03-04"]]
    assert values(tmp_path, TYPED, texts, "--now", "2031-01-14", "--day-first") == [["49.99", "2031-02-03"], ["2031-01-25", "5"], ["1940-04-03"], [None], [None], ["1985-04-03"]]
    assert values(tmp_path, TYPED, texts, "--now", "2031-01-14T23:30-05:00")[4] == ["2031-01-15T00:30:00"]
    assert [[slot.get("currency") for slot in row["slots"]] for row in export(tmp_path / "a.h5")[:3]] == [["USD", None], [None, "GBP"], [None]]
    told = retag("explain", "--rules", tmp_path / "r.rules", "--now", "2031-01-14", "--day-first", "pay $5 by 3/4").stdout
    assert "[$5](amount:5 USD) [3/4](bill.due:2031-04-03)" in told
    assert "write it like 2031-01-14" in error_of("explain", "--rules", tmp_path / "r.rules", "--now", "friday", "hi", status=2)
    assert 'r.rules:1: nothing gives a slot "amont"' in retag("explain", "--rules", write(tmp_path / "r.rules", "type amont: money"), "hi").stderr


@pytest.mark.parametrize("rules, message", [
    ("type a: dollars", "1:9: unknown type"), ("type a: money past", "1:15: nothing may follow"), ("type a: date soon", "1:14: only `past`"),
    ("type a: date\ntype a: time", "2:6: line 1 already"), ("slot: (?<a>(?&monye))", 'did you mean "money"'),
])
def test_mistakes_in_types(tmp_path, rules, message):
    assert message in error_of("rules", "test", write(tmp_path / "r.rules", rules))


def test_no_value_is_handed_over_from_another_day(tmp_path):
    def dates(times, now):
        table = write(tmp_path / "a.csv", "time,text\n" + "".join(f"{time},by tomorrow\n" for time in times))
        rows = annotate("--rules", write(tmp_path / "r.rules", TYPED), table, "--now", now, "--previous", tmp_path / "a.h5", output=tmp_path / "a.h5")
        return [row["slots"][0]["value"] for row in rows]

    times = ["2031-01-14T23:30:00-05:00", "2031-02-28 09:00", "", "12.5"]
    assert dates(times, "2030-06-01") == ["2031-01-15", "2031-03-01", "2030-06-02", "2030-06-02"]
    assert dates(times, "2030-06-02") == ["2031-01-15", "2031-03-01", "2030-06-03", "2030-06-03"]
    assert dates(times[::-1], "2030-06-02") == ["2030-06-03", "2030-06-03", "2031-03-01", "2031-01-15"]


def test_the_network_never_cuts_a_number(tmp_path):
    chance = random.Random(2)
    amounts = {f"{cardinal(number, chance)} dollars": str(number) for number in chance.sample(range(21, 9999), 60)}
    cut = [re.sub(r"(\w+ dollars)", r"[\1](amount)", f"pay {amount} now") for amount in amounts]
    retag("train", "--train", write(tmp_path / "cut.txt", "\n".join(cut)), *TINY, "-o", tmp_path / "m.h5", fast=True)
    texts = [f"pay {amount} now" for amount in amounts]
    assert values(tmp_path, "", texts, "--model", tmp_path / "m.h5") == [[value] for value in amounts.values()]


def test_the_demo_model_takes_a_spoken_amount_whole(tmp_path, model):
    [row] = annotate("--model", model, write(tmp_path / "a.txt", "i want to pay forty nine dollars"), output=tmp_path / "a.h5")
    assert [(slot["text"], slot["value"]) for slot in row["slots"]] == [("forty nine dollars", "49")]


def test_a_rule_that_cuts_a_number_gives_no_wrong_value(tmp_path, model):
    patterns = [r"(?<a>\$\d+)", r"(?<a>\w+ dollars)", r"pin (?<b>\w+ \w+)", r"zip (?<b>\d{3})", r"on (?<b>\d+)", r"in (?<b>\d+)\.(?<c>\d+)"]
    cases = {"$3 million": [None], "$5k": [None], "$1,200": [None], "é $2.50 and $3": [None, "3"], "forty nine dollars": [None], "1,200 dollars": [None],
             "just nine dollars": ["9"], "pin four one seven two": ["41"], "zip 10027": ["100"], "on 25th": ["25"], "on 9:30": ["9"], "in 4.50": ["4", "50"]}
    assert dict(zip(cases, values(tmp_path, "".join(f"slot: {pattern}\n" for pattern in patterns), cases))) == cases
    assert values(tmp_path, f"slot [hard]: {patterns[0]}", ["$5k", "$5"], "--model", model) == [[None], ["5"]]


def test_published_phrases_as_a_user_runs_them(tmp_path):
    table = data("values") / "phrases.tsv"
    for kind in "number", "money", "date", "time", "datetime":
        rules = write(tmp_path / "r.rules", f"type all: {kind}\nslot: (?<all>.+)")
        rows = annotate("--rules", rules, table, "--where", f"type={kind}", output=tmp_path / "a.h5")
        same = float if kind in ("number", "money") else str
        verdicts = [same(row["slots"][0]["value"]) in map(same, row["columns"]["accepted"].split("|")) for row in rows if "value" in row["slots"][0]]
        assert verdicts.count(True) >= 0.75 * len(rows) > 0 and verdicts.count(False) <= 0.02 * len(rows)
