"""What a script that was written for the first release relies on."""
import json

import pytest
from support import DEMO, ROOT, TINY, annotate, error_of, parse_json, retag, write

RULES = ["--rules", DEMO / "demo.rules"]
MODEL = ["--model", ROOT / "tests" / "fixtures" / "model-1.h5"]
COLUMNS = "id,file,line,text,status,reason,intent,confidence,slots,rules,columns"


@pytest.mark.parametrize("name, content, more", [
    ("a.csv", "timestamp,text\n2031-01-14T09:30:00Z,pay\n", ""),
    ("a.csv", "start,end,text\nOslo,Rome,pay\n", ""),
    ("a.csv", "session_id,role,text\n,,pay\n", ""),
    ("a.jsonl", json.dumps({"time": 12, "text": "pay"}), ""),
    ("a.csv", "speaker,text\nagent,pay\n", ",call,speaker,turn"),
    ("a.csv", "call_id,text\nc1,pay\n", ",call,speaker,turn"),
])
def test_a_table_gains_columns_only_for_calls_or_speakers(tmp_path, name, content, more):
    retag("annotate", *RULES, write(tmp_path / name, content), "-o", tmp_path / "a.h5")
    assert retag("export", tmp_path / "a.h5", "--format", "csv", "--no-bom").stdout.splitlines()[0] == COLUMNS + more


def test_a_job_of_sweeps_takes_the_variables_of_its_study(tmp_path):
    sweep = f"[sweep]\ntrain = {DEMO}/test.csv\ntest = {DEMO}/test.csv\nset = {' '.join(TINY[1::2])} epochs=1 blend_folds=1\nseeds = 1\noutput = a.h5\n"
    assert 'has no variable "SHOTS"' in retag("run", write(tmp_path / "a.ini", sweep), "SHOTS=5", fast=True).stderr
    assert (tmp_path / "a.h5").exists()
    assert "`ignore`" in error_of("run", write(tmp_path / "b.ini", sweep + "[info]\ninput = a.h5\n"), "SHOTS=5", status=2)


def test_an_old_model_claims_no_context():
    assert "\n  context = 0\n" in retag("info", MODEL[1]).stdout


def test_an_old_model_keeps_a_span_that_cuts_a_number_but_gives_it_no_value(tmp_path):
    [row] = annotate(*MODEL, write(tmp_path / "a.txt", "pay 12.50 dollars\n"), output=tmp_path / "a.h5")
    assert row["slots"] == [{"label": "amount", "start": 7, "end": 17, "text": "50 dollars"}]


@pytest.mark.parametrize("labeller", [RULES, MODEL], ids=["rules", "model"])
def test_explain_takes_slashes_for_text(labeller):
    text = "note: pay my bill // see ticket@12: closed"
    assert parse_json(retag("explain", *labeller, "--json", text).stdout)["text"] == text
