"""Nights of a made-up call centre whose truth is known, and reading a page's data."""
import csv
import random
import re
from datetime import datetime, timedelta, timezone

from support import parse_json, retag, write

RULES = """cue notice [speaker=agent]: recorded
intent pay [speaker=customer]: \\bpay\\b
intent cancel [speaker=customer]: \\bcancel\\b
intent outage [speaker=customer]: \\bis down\\b
intent move [speaker=customer]: \\bmoving\\b
type amount: money
slot: (?<amount>\\$\\d+)
cue offer [speaker=agent]: discount
flag no_notice: no notice in first 3 turns
flag no_offer: intent.cancel without later offer
flag hold: silence over 30 seconds
"""
OPENINGS = {"pay": ["I want to pay ${} today", "can I pay my bill of ${}"], "cancel": ["please cancel my contract", "I would like to cancel the line"],
            "outage": ["the internet is down again", "our broadband is down"], "move": ["we are moving house soon", "I am moving to another town"],
            "app": ["the app refuses my login password", "my login fails in the app"]}
USUAL = {"pay": 40, "cancel": 20, "outage": 20, "move": 20}
MONDAY = datetime(2031, 1, 6, 8, tzinfo=timezone.utc)
LETTERS = str.maketrans("0123456789", "abcdefghij")  # for a name that no masking hides
HEADER = ["call_id", "time", "end", "speaker", "queue", "agent", "phone", "text"]


def night_rows(day, calls, mix=USUAL, careless=None, first_id=None):
    """`careless` is an agent who mostly forgets the notice."""
    chance = random.Random(day)
    rows = []
    for call in range(calls):
        [reason] = chance.choices(list(mix), list(mix.values()))
        agent, phone = f"agent{chance.randrange(8)}", chance.randrange(10**9)
        time = MONDAY + timedelta(days=day, seconds=chance.randrange(36000))
        turns = ["Hello" if chance.random() < (0.8 if agent == careless else 0.05) else "Hello, calls are recorded",
                 chance.choice(OPENINGS[reason]).format(chance.randrange(99)),
                 "Would a discount help?" if reason == "cancel" and chance.random() < 0.8 else "One moment", "Thanks from " + f"x{call}".translate(LETTERS)]
        for turn, text in enumerate(turns):
            time += timedelta(seconds=45 if turn == 2 and chance.random() < 0.1 else 4)
            rows.append([f"d{day}c{call}" if first_id is None else first_id + call, time.isoformat(), (time + timedelta(seconds=3)).isoformat(),
                         ["agent", "customer"][turn % 2], "billing" if reason in ("pay", "cancel") else "support", agent, phone, text])
    return rows


def write_rows(path, rows, header=HEADER):
    path.parent.mkdir(exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def label(source, output, *more, rules=RULES):
    retag("annotate", "--rules", write(output.parent / "centre.rules", rules), source, *more, "-o", output, fast=True)
    return output


def night(folder, day, calls, **more):
    return label(write_rows(folder / f"{day}.csv", night_rows(day, calls, **more)), folder / f"{day}.h5")


def page_data(page):
    [data] = re.findall(r'<script type="application/json" id="data">([^<]*)</script>', page.read_text(encoding="utf-8"))
    return parse_json(data)


def report(*arguments, page, **more):
    retag("report", *arguments, "-o", page, **more)
    return page_data(page)
