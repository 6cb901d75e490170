"""Usage, job files, and failing cleanly on any rank."""
import datetime
import os
import pty
import re
import subprocess

import pytest
from centre import page_data
from support import CHECKED, DEMO, ROOT, TINY, command, environment, error_of, export, retag, write

RULES = ["--rules", DEMO / "demo.rules"]


def test_every_command_has_help():
    names = re.findall(r"^  (\w+(?: \w+)?)  ", retag("--help").stdout, re.M)
    assert {"train", "annotate", "eval", "export", "info", "rules test", "run"} <= set(names)
    for name in names:
        assert retag(*name.split(), "--help").stdout.startswith(f"Usage: retag {name} ")


@pytest.mark.parametrize("arguments, message", [
    ([], "a command must come first"),
    (["anotate"], "did you mean `annotate`?"),
    (["annotate", "x", "-o", "y"], "needs --model, --rules or both"),
    (["annotate", "--modle", "m"], "did you mean --model?"),
    (["annotate", "--rules", "r", "x"], "needs --output"),
    (["annotate", "--rules", "r", "x", "-o"], "--output needs a value"),
    (["annotate", "--rules", "r", "x", "-o", "y", "--threshold", "80"], "from 0 to 1"),
    (["train", "--train", "x", "-o", "y", "--set", "epoch=1"], "did you mean epochs?"),
    (["train", "--train", "x", "-o", "y", "--set", "hidden=1.5"], "give a whole number"),
    (["train", "--train", "x", "-o", "y", "--preset", "best"], "unknown preset"),
    (["export", "a", "b"], '"b" is not expected'),
])
def test_wrong_usage_exits_with_2(arguments, message):
    assert message in error_of(*arguments, status=2)


@pytest.mark.parametrize("fault", ["file", "rule", "column", "model", "folder"])
def test_a_failure_on_one_rank_ends_all_with_one_message(tmp_path, model, fault):
    """Only the second rank sees the fault, since it runs in another folder or scans that file."""
    for folder in ("0", "1"):
        write(tmp_path / folder / "r.rules", "intent a: (" if (fault, folder) == ("rule", "1") else "intent a: b")
        write(tmp_path / folder / "m.h5", model.read_bytes()[:-1 if (fault, folder) == ("model", "1") else None])
        write(tmp_path / folder / "a.csv", "text,chat\nhello,1\n")
        write(tmp_path / folder / "b.csv", "text,chat\n" + "hello,1\n" * (10001 if fault == "column" else 1))
    if fault == "file":
        (tmp_path / "1" / "r.rules").unlink()
    earlier = write(tmp_path / "out.h5", "earlier")
    output = earlier / "below.h5" if fault == "folder" else earlier
    arguments = [CHECKED, "annotate", "--model", "m.h5", "--rules", "r.rules", "--call-column", "chat", "a.csv", "b.csv", "-o", str(output)]
    rank = ["sh", "-c", 'cd "$OMPI_COMM_WORLD_RANK" && "$@"; echo "exit $?"', "rank", *arguments]
    done = subprocess.run(["mpirun", "-n", "2", *rank], cwd=tmp_path, env=environment(2), capture_output=True, text=True, timeout=300)
    assert done.stdout == "exit 1\nexit 1\n" and done.stderr.count("error") == 1, done.stderr
    assert {"file": "cannot read r.rules", "rule": "r.rules:1:11", "column": 'b.csv:2: the column "chat" puts over',
            "model": "m.h5 is damaged", "folder": "cannot create the folder"}[fault] in done.stderr
    assert earlier.read_text() == "earlier"


def test_an_output_never_replaces_an_input(tmp_path):
    source = write(tmp_path / "a.txt", "hello\n")
    assert "would replace" in error_of("annotate", *RULES, source, "-o", source, status=2)
    assert source.read_text() == "hello\n"


def test_ranks_starts_mpirun(tmp_path):
    done = retag("annotate", *RULES, DEMO / "calls.csv", "--ranks", 2, "-o", tmp_path / "out.h5", fast=True)
    assert "on 2 ranks" in done.stderr and len(export(tmp_path / "out.h5")) == 300


def test_the_variables_of_a_slurm_step_alone_start_no_ranks(tmp_path):
    assert retag("--version", env={"SLURM_STEP_NUM_TASKS": "4"}).stdout.startswith("retag ")
    done = retag("annotate", *RULES, DEMO / "calls.csv", "--ranks", 2, "-o", tmp_path / "out.h5", fast=True, env={"SLURM_STEP_NUM_TASKS": "1"})
    assert "on 2 ranks" in done.stderr


@pytest.mark.parametrize("path", [DEMO / "demo.rules", *sorted((ROOT / "conf").glob("*.rules"))], ids=lambda path: path.name)
def test_the_shipped_rules_pass_their_tests(path):
    assert re.search(r" (\d\d+) of \1 tests passed", retag("rules", "test", path).stdout)


def test_a_failing_rule_test_fails(tmp_path):
    assert "r.rules:2: the rule on line 1 should match" in retag("rules", "test", write(tmp_path / "r.rules", "intent a: x\nyes: y"), status=1).stdout


def test_the_demo_job(tmp_path):
    done = retag("run", ROOT / "jobs" / "demo.ini", "OUT=results", ranks=2, fast=True, cwd=tmp_path)
    assert done.stdout.count("intent  accuracy") == 1
    assert export(tmp_path / "results" / "labels.h5")[0]["intent"] == "pay_bill"
    [call] = re.findall(r"explain --call (\S+)", (ROOT / "Makefile").read_text())
    assert re.search(r"Flags\n.*\n  no_notice .*\n  long_hold ", retag("explain", "--call", call, tmp_path / "results" / "night-2.h5").stdout)
    brief = page_data(tmp_path / "results" / "report.html")["brief"]
    [new] = [measure for measure in brief["measures"] if measure.get("trend") == "new"]
    assert len(brief["nights"]) == 2 and "app" in " ".join(new["phrases"])


def test_job_paths_and_variables(tmp_path):
    write(tmp_path / "job" / "r.rules", "intent a: x")
    write(tmp_path / "job" / "two words.txt", "x\n")
    write(tmp_path / "$(mine) ${X}.txt", "y\n")
    job = write(tmp_path / "job" / "j.ini", '[annotate]\nrules = ${RULE:-r}.rules\ninput = "two words.txt" ${MORE}\nmodel = ${NONE:-}\noutput = out/${date}-${TAG}.h5\n')
    before = datetime.date.today()
    retag("run", job, "MORE=$(mine) ${X}.txt", cwd=tmp_path, env={"TAG": "env"})
    [output] = (tmp_path / "job" / "out").iterdir()
    assert output.name in (f"{before}-env.h5", f"{datetime.date.today()}-env.h5")
    assert [row["intent"] for row in export(output)] == ["a", None]


@pytest.mark.parametrize("step, message", [
    ("[eval]\ndata = ${UNSET}", "j.ini:6: ${UNSET} is not set"),
    ("[eval]\nmodle = m", "j.ini:6: eval has no option"),
    ("[eval]\nwhen = no\nmodle = m", "j.ini:7: eval has no option"),
    ("[eval]\ndata = a${MANY...}", "j.ini:6: ${MANY...} must be a word of its own"),
    ("[job]", "j.ini:5: [job] must come first"),
    ("[evel]", "j.ini:5: unknown command"),
    ("[train]\ntrain = x", "j.ini:5: train needs --output"),
])
def test_a_job_is_checked_before_any_step_runs(tmp_path, step, message):
    job = write(tmp_path / "j.ini", f"[annotate]\nrules = {DEMO}/demo.rules\ninput = {DEMO}/calls.csv\noutput = out.h5\n{step}\n")
    assert message in error_of("run", job, status=2) and not (tmp_path / "out.h5").exists()


def test_a_step_may_be_left_out_and_a_variable_repeated(tmp_path):
    job = write(tmp_path / "j.ini", f"[job]\nignore = SPARE\n[eval]\ndata = ${{GOLD}}\nmin-f1 = ${{F1}}\nwhen = ${{GOLD:-}}\n"
                f"[annotate]\nrules = {DEMO}/demo.rules\ninput = ${{IN...}}\noutput = out.h5\n")
    inputs = [f"IN={write(tmp_path / name, name)}" for name in ("a b.txt", "c.txt")]
    warnings = re.findall(r"warning: (.*?),", retag("run", job, *inputs, "F1=90", "SPARE=1").stderr)
    assert warnings == ["F1 has no effect"] and [row["text"] for row in export(tmp_path / "out.h5")] == ["a b.txt", "c.txt"]
    assert 'no variable "in"; did you mean IN?' in error_of("run", job, "in=x", status=2)
    assert 'no variable "COLOUR"; it has GOLD, F1, IN, SPARE' in error_of("run", job, "COLOUR=x", status=2)


def test_a_step_sees_the_model_that_an_earlier_one_wrote(tmp_path, model):
    write(tmp_path / "m.h5", model.read_bytes())
    annotate = f"[annotate]\nmodel = m.h5\ninput = {DEMO}/calls.csv\noutput = "
    write(tmp_path / "t.csv", "text,intent\nred,warm\n")
    retag("run", write(tmp_path / "j.ini", f"{annotate}a.h5\n[train]\ntrain = t.csv\nset = hidden=2 epochs=1\noutput = ./m.h5\n{annotate}b.h5\n"))
    assert [export(tmp_path / name)[0]["intent"] for name in ("a.h5", "b.h5")] == ["pay_bill", "warm"]


def test_a_bar_on_a_terminal_and_timestamps_in_a_log(tmp_path):
    arguments = ["train", "--train", DEMO / "train.csv", *TINY, "-o", tmp_path / "m.h5"]
    log = retag(*arguments, "--set", "epochs=2").stderr
    assert log and all(re.match(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d \w", line) for line in log.splitlines()) and "\r" not in log
    assert retag(*arguments, "--set", "epochs=1", "--quiet").stderr == ""

    terminal, child = pty.openpty()
    with subprocess.Popen(command(*arguments, "--set", "epochs=100000"), stderr=child, env=environment()) as process:
        os.close(child)
        shown = b""
        while not re.search(rb"\r.*training \[#* *\] +\d+%", shown):
            shown += os.read(terminal, 4096)  # fails if the process ends first
        process.kill()
    os.close(terminal)
    assert shown.startswith(b"training on 400 examples")
