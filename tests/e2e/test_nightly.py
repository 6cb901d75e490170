"""jobs/nightly.ini, publish and verify."""
import gzip
import itertools
import json
import os
import shlex
import shutil
import resource
import signal
import subprocess
import tempfile
from pathlib import Path

import h5py
import pytest
from faults import Fault, calls, finish, names
from support import DEMO, FAST, ROOT, error_of, export, retag, seal, write, xxh3

OUTPUTS = ["calls.csv", "report.html", "scores.json", "topics.h5"]


class Site:
    """The output folder has an awkward name, and lies inside the input folder."""

    def __init__(self, folder):
        self.inputs, self.rules, self.out = folder / "calls", folder / "demo.rules", folder / "calls" / "it's $(out)"
        for name in ("demo.rules", "cities.txt"):
            shutil.copy(DEMO / name, folder)
        write(self.inputs / "1.txt", calls(100, 1))
        self.arguments = ["run", ROOT / "jobs" / "nightly.ini", f"RULES={self.rules}", f"GOLD={DEMO / 'test.csv'}",
                          f"INPUT={self.inputs}", f"OUT={self.out}", "MIN_ACCURACY=30"]

    def night(self, day, *more, **options):
        return retag(*self.arguments, f"date=2031-01-{day:02}", *more, **options).stderr

    def latest(self):
        return os.readlink(self.out / "latest.h5")

    def published(self):
        """The night that readers see, which is one for the result and its outputs."""
        result, outputs = (self.out / "latest.h5").resolve(), (self.out / "latest.h5.d").resolve()
        assert outputs.name == result.name + ".d" and [name for name in names(outputs) if name[0] != "."] == OUTPUTS
        return result.name

    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    def edit_rules(self, line):
        write(self.rules, line + "\n" + (DEMO / "demo.rules").read_text())


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def test_nights_in_a_row(site, model):
    for day in (1, 2, 3):
        write(site.inputs / f"{day}.txt", calls(100, day))
        stderr = site.night(day, "KEEP=2", f"MODEL={model}", ranks=2 if day == 2 else None)
        assert site.latest() == site.published() == f"2031-01-0{day}.h5" and (day == 1 or f"reusing {day - 1}00 rows" in stderr)
    assert names(site.out) == ["2031-01-02.h5", "2031-01-02.h5.d", "2031-01-03.h5", "2031-01-03.h5.d", "changes.txt", "latest.h5",
                               "latest.h5.d", "summary.json"]
    assert len(export(site.out / "latest.h5")) == 300
    summary = site.summary()
    steps = {step["step"]: step["result"] for step in summary["steps"]}
    assert (summary["status"], summary["exit"], list(steps)) == ("ok", 0, ["rules test", "eval", "annotate", "export", "discover", "report", "diff", "publish"])
    assert (steps["eval"]["rows"], steps["annotate"]["rows"], steps["diff"]["added"]) == (120, 300, 100)
    assert steps["publish"] == {"latest": "2031-01-03.h5"}


def test_a_failed_gate_keeps_last_night_and_one_command_accepts(site):
    site.night(1)
    before = (site.out / "latest.h5").read_bytes()
    site.edit_rules("intent spam: ref1x[1-3]")
    stderr = site.night(1, status=4)
    assert (site.out / "latest.h5").read_bytes() == before
    assert site.summary()["status"] == "gate_failed" and "33 of 100 rows changed" in site.summary()["message"]
    assert "33  rule demo.rules:1 was added" in (site.out / "changes.txt").read_text()
    retag(*shlex.split(stderr.split("run: retag ")[1]), "--date", "2031-01-01")
    assert site.published() == "2031-01-01_002.h5" and (site.out / "2031-01-01.h5").read_bytes() == before
    site.night(2)
    retag("publish", site.out / "2031-01-01.h5")
    assert site.latest() == site.published() == "2031-01-01.h5"


@pytest.mark.parametrize("line, more, status, step, message", [
    ("intent a: x\nyes: y", [], 1, "rules test", "1 test failed"),
    ("intent spam: .", [], 4, "eval", "intent accuracy is 0.00, below --min-accuracy 30"),
    ("", ["MIN_F1=100"], 4, "eval", "below --min-f1 100"),
])
def test_an_early_gate_stops_the_job(site, line, more, status, step, message):
    site.night(1, fast=True)
    site.edit_rules(line)
    assert message in site.night(2, *more, status=status)
    assert site.latest() == "2031-01-01.h5" and (site.summary()["step"], site.summary()["exit"]) == (step, status)


def test_an_unreadable_file_is_reported_and_the_rest_published(site):
    write(site.inputs / "2.txt.gz", b"\x1f\x8b\x08")
    site.night(1, status=3)
    assert site.latest() == "2031-01-01.h5" and site.summary()["status"] == "partial"


@pytest.mark.parametrize("content, rule, message", [
    ("", "", "gave 0 rows to label"),
    ('{"text":" "}\n' * 4, "", "gave 0 rows to label"),
    ('{"text":"pay"}\n' + '{"text":\n' * 3, "", "3 of 4 rows were rejected"),
    ('{"text":"pay"}\n' + f'{{"text":"{"a" * 40}! b"}}\n' * 3, "intent x: ^(a+)+\\1b\nintent y: ^(a|aa)+\\1b", "gave up on 3 of 4 rows"),
], ids=["emptied", "blank", "rejected", "gave up"])
def test_a_bad_input_fails_a_gate(site, content, rule, message):
    site.night(1, fast=True)
    (site.inputs / "1.txt").unlink()
    write(site.inputs / "2.jsonl", content)
    site.edit_rules(rule)
    assert message in site.night(2, status=4)
    assert (site.published(), site.summary()["status"]) == ("2031-01-01.h5", "gate_failed")
    assert "ended before it had made all" in error_of("publish", site.out / "candidate.h5")
    site.night(2, "MIN_ROWS=0", "MAX_REJECTED=75", "MAX_GAVE_UP=75", fast=True)
    assert site.published() == "2031-01-02.h5"


def test_a_night_without_files_passes_only_if_it_may_be_empty(tmp_path):
    (tmp_path / "in").mkdir()
    night = ["run", ROOT / "jobs" / "nightly.ini", f"RULES={DEMO / 'demo.rules'}", f"INPUT={tmp_path / 'in'}", f"OUT={tmp_path / 'out'}"]
    assert "holds no files" in error_of(*night)
    retag(*night, "MIN_ROWS=0")
    assert export(tmp_path / "out" / "latest.h5") == []


def test_rows_pair_by_content(site):
    text = calls(100, 1)
    site.night(1, fast=True)
    write(site.inputs / "1.1.txt", "hello\n" + text)
    write(site.inputs / "1.txt", calls(100, 2))
    site.night(2, fast=True)
    assert (site.out / "changes.txt").read_text().startswith("201 rows: 0 changed (0.00% of the 100 in both), 101 added, 0 removed")
    for path in list(site.inputs.glob("*.txt")):
        write(path.with_suffix(".txt.gz"), gzip.compress(path.read_bytes()))
        path.unlink()
    write(site.rules, site.rules.read_text().split("# A slot rule's named groups")[0])
    assert " of 201 rows changed" in site.night(3, status=4)


@pytest.mark.parametrize("ranks", [None, 2])
def test_one_job_uses_one_model_and_one_rule_file(site, model, tmp_path, ranks):
    used = write(tmp_path / "used.h5", model.read_bytes())
    site.night(1, f"MODEL={used}", fast=True)
    expected = (site.out / "latest.h5").read_bytes()
    shutil.rmtree(site.out)
    with Fault(site.out / "candidate.h5.d" / "scores.json", "rename", 1, "pause").pausing(*site.arguments, f"MODEL={used}", ranks=ranks) as job:
        write(used, "another model")
        site.edit_rules("intent spam [hard]: .")
    assert finish(job)[0] == 0 and (site.out / "latest.h5").read_bytes() == expected


@pytest.mark.parametrize("harm", ["damaged", "dangles", "no link"])
def test_a_lost_latest_is_only_a_warning(site, harm):
    site.night(1, fast=True)
    if harm != "damaged":
        (site.out / ("2031-01-01.h5" if harm == "dangles" else "latest.h5")).unlink()
    if harm != "dangles":
        write(site.out / "latest.h5", "rubbish")
    assert "nothing to compare with" in site.night(2) and site.published() == "2031-01-02.h5"


def test_a_folder_from_before_there_were_outputs(site):
    retag("annotate", "--rules", site.rules, site.inputs, "-o", site.out / "candidate.h5", fast=True)
    for date in ("2031-1-1", "2031-14-01", "2031-02-29"):
        assert "--date cannot be" in retag("publish", site.out / "candidate.h5", "--date", date, status=2).stderr
    retag("publish", site.out / "candidate.h5", "--date", "2031-01-01")
    assert names(site.out) == ["2031-01-01.h5", "latest.h5"]
    site.night(2)
    assert site.published() == "2031-01-02.h5"
    retag("publish", site.out / "2031-01-01.h5")
    assert site.latest() == "2031-01-01.h5" and not (site.out / "latest.h5.d" / "report.html").exists()


@pytest.mark.parametrize("fault, status, message", [
    ("REDCAT=yes", 2, "did you mean REDACT?"), ("INPUT=", 2, "annotate needs INPUT"), ("REDACT", 2, "is not a variable"),
    ("write", 1, "No space left"), ("rename", 1, "No space left"), ("limit", 1, "File too large")])
def test_the_summary_never_keeps_an_earlier_ok(site, fault, status, message):
    site.night(1, fast=True)
    if fault in ("write", "rename"):  # A full disk still lets a file be overwritten.
        code, stderr = Fault(site.out / (".summary" if fault == "write" else ""), fault, 1, "fill").run(*site.arguments, fast=False)
        assert code == status and message in stderr
    elif fault == "limit":
        assert message in site.night(2, status=status, fast=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
        assert not (site.out / "summary.json").exists()
        return
    else:
        assert message in site.night(2, fault, status=status)
    assert (site.summary()["status"], site.summary()["exit"]) == ("failed", status) and message in site.summary()["message"]


@pytest.mark.parametrize("more, status", [(["--ranks", 2], 1), (["--announce"], 0)], ids=["ranks", "announce"])
def test_a_launcher_that_fails_leaves_no_earlier_ok(site, more, status):
    site.night(1, fast=True)
    site.night(2, *more, status=status, env={"PATH": ""})
    assert (site.summary()["status"], site.summary()["step"], site.published()) == ("running", "launch", "2031-01-01.h5")


@pytest.mark.parametrize("mask", [0o022, pytest.param(0o077, marks=pytest.mark.full)], ids=oct)
def test_the_lock_of_another_user(mask):
    if os.geteuid() != 0:
        pytest.skip("needs root, to be two users")
    with tempfile.TemporaryDirectory() as name:
        site = Site(Path(name))
        site.out.mkdir()
        site.out.chmod(0o777)
        Path(name).chmod(0o755)
        program = shutil.copy(FAST, name)
        arguments = ["run", shutil.copy(str(site.arguments[1]), name), *(word for word in map(str, site.arguments[2:]) if not word.startswith(("GOLD", "MIN")))]

        def night():
            return subprocess.run([program, *arguments], user=65534, group=65534, extra_groups=[], capture_output=True, text=True, timeout=600)

        before = os.umask(mask)
        try:
            with Fault(site.out / "candidate.h5", "rename", 2, "pause").pausing(*arguments) as first:
                assert "another run" in night().stderr
                first.kill()
        finally:
            os.umask(before)
        finish(first)
        done = night()
        assert done.returncode == 0 and len(export(site.out / "latest.h5", fast=True)) == 100, done.stderr
        retag(*arguments, fast=True)
        assert not list(site.out.glob(".candidate*")) and not list(site.out.glob(".summary*"))


def test_the_lock_of_another_user_in_a_sticky_folder():
    if os.geteuid() != 0:
        pytest.skip("needs root, to be two users")
    with tempfile.TemporaryDirectory() as name:
        site = Site(Path(name))
        os.chmod(name, 0o1777)
        arguments = ["annotate", "--rules", site.rules, site.inputs, "-o", f"{name}/out.h5"]
        assert Fault(name, "rename", 1, signal.SIGKILL).run(*arguments)[0] == -signal.SIGKILL
        subprocess.run([shutil.copy(FAST, name), *arguments], user=65534, group=65534, extra_groups=[], check=True, timeout=600)
        assert len(export(f"{name}/out.h5", fast=True)) == 100


def test_the_demo_passes_the_default_gates_and_may_not_get_worse(site, model):
    site.arguments.remove("MIN_ACCURACY=30")
    shutil.copy(DEMO / "calls.csv", site.inputs)
    site.edit_rules("intent pay_bill: .")
    assert "no better than always answering" in site.night(1, status=4)
    site.edit_rules("")
    assert "below the usual 80" in site.night(1)
    assert "warning" not in site.night(2, fast=True)
    site.edit_rules("intent spam: \\bthe\\b")
    assert "and was 45.83" in site.night(3, status=4)
    write(site.out / "latest.h5.d" / "scores.json", '{"intent":{"accuracy":80}}')
    site.edit_rules("")
    assert "below 80, and was 80.00" in site.night(3, status=4)
    shutil.rmtree(site.out)
    site.night(1, f"MODEL={model}", fast=True)


@pytest.mark.parametrize("action", [signal.SIGKILL, *(pytest.param(action, marks=pytest.mark.full) for action in (signal.SIGTERM, "fail"))], ids=str)
def test_latest_is_whole_wherever_the_job_is_cut_short(site, action):
    site.night(1, fast=True)
    for at in itertools.count(1):
        fault = Fault(site.out, "rename", at, action)
        status, stderr = fault.run(*site.arguments, "KEEP=1")
        assert len(export(site.out / site.published(), fast=True)) == 100
        if not fault.happened():
            break
        assert status in {signal.SIGKILL: [-9], signal.SIGTERM: [75, 0], "fail": [1, 0]}[action], stderr
    assert status == 0 and at > 8 and len(names(site.out)) == 6 and site.summary()["status"] == "ok"


def test_two_runs_of_the_job_do_not_interleave(site):
    with Fault(site.out, "rename", 2, "pause").pausing(*site.arguments) as first:
        assert "another run" in site.night(1, status=1) and site.summary()["status"] == "running"
    assert finish(first)[0] == 0


def test_pruning_spares_latest_and_other_files(tmp_path):
    retag("annotate", "--rules", DEMO / "demo.rules", DEMO / "calls.csv", "-o", tmp_path / "2020-01-01.h5", fast=True)
    for name in ("2020-01-02.h5", "2020-01-03.h5", "2020-01-03_002.h5", "2020-01-01-mine.h5"):
        write(tmp_path / name, "other")
    assert "not a file that retag wrote" in error_of("publish", tmp_path / "2020-01-02.h5")
    retag("publish", tmp_path / "2020-01-01.h5", "--keep", 2)
    assert names(tmp_path) == ["2020-01-01-mine.h5", "2020-01-01.h5", "2020-01-03_002.h5", "latest.h5"]
    assert os.readlink(tmp_path / "latest.h5") == "2020-01-01.h5" and "is a link" in error_of("publish", tmp_path / "latest.h5")


@pytest.fixture
def result(tmp_path, model):
    retag("annotate", "--model", model, DEMO / "calls.csv", "-o", tmp_path / "out.h5", fast=True)
    return tmp_path / "out.h5"


def test_verify_finds_a_cut_or_changed_file(tmp_path, model, result):
    assert retag("verify", model, result).stdout == f"{model}: ok\n{result}: ok\n"
    content = result.read_bytes()
    bad = [write(tmp_path / f"{at}.h5", content[:at] + bytes([content[at] ^ 1]) + content[at + 1:]) for at in range(3, len(content), 997)]
    done = retag("verify", *bad, result, write(tmp_path / "cut.h5", content[:-1]), status=1)
    assert done.stdout == f"{result}: ok\n" and f"{len(bad) + 1} of {len(bad) + 2} files failed" in done.stderr
    for arguments in (["export", bad[9]], ["info", bad[9]], ["diff", result, bad[9]], ["publish", bad[9]]):
        assert "damaged" in error_of(*arguments, fast=True)


def reseal(path):
    """Makes the checksum right again, as a faulty writer would have."""
    body = path.read_bytes()[512:]
    path.write_bytes(seal(1, len(body) + 512, xxh3(body)) + body)


@pytest.mark.parametrize("name, change, blamed", [
    ("rows/line", lambda values: values, None),
    ("rows/line", lambda values: values.astype("float32"), "rows/line"),
    ("rows/confidence", lambda values: values[:-1], "rows/confidence"),
    ("rows/slots/end", lambda values: values + 1000, "a row"),
    ("counts/intents", lambda values: values[::-1], "counts/intents"),
    ("units/rows", lambda values: values + 1, "a table's length"),
])
def test_verify_checks_the_schema_behind_a_good_checksum(result, name, change, blamed):
    with h5py.File(result, "r+") as file:
        values = change(file[name][:])
        del file[name]
        file[name] = values
    reseal(result)
    stderr = retag("verify", result, status=1 if blamed else 0).stderr
    assert blamed is None or f"{blamed} is missing or invalid" in stderr
