"""Runs the commands that the README and the tutorial show, as a reader would type them."""
import json
import re
import shlex
import subprocess

import pytest
from support import FAST, ROOT, TINY, environment, export, write

SIZES = [pytest.param([*TINY, "--set", "epochs=4"], id="small"), pytest.param([], id="as-written", marks=pytest.mark.full)]


def follow(page, folder, settings):
    """Runs a page's code blocks in one shell, but for those of make, which the tests themselves run under. Training gets `settings`."""
    blocks = re.findall(r"\n\n((?:    .*\n)+)", page.read_text())
    script = "".join(re.sub(r"(?m)^    ", "", block) for block in blocks if not block.startswith("    make "))
    program = shlex.quote(FAST)
    write(folder / "build" / "retag", f'#!/bin/sh\n[ "$1" = train ] && exec {program} "$@" {shlex.join(settings)}\nexec {program} "$@"\n').chmod(0o755)
    for name in ("jobs", "conf"):
        (folder / name).symlink_to(ROOT / name)
    done = subprocess.run(["bash", "-euxo", "pipefail", "-c", script], cwd=folder, env=environment(), stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr
    return done.stdout


@pytest.mark.parametrize("settings", SIZES)
def test_the_readme(tmp_path, settings):
    printed = follow(ROOT / "README.md", tmp_path, settings)
    assert "intent  accuracy" in printed
    assert len([json.loads(line) for line in printed.splitlines() if line.startswith('{"call"')]) == 9
    assert (tmp_path / "results" / "latest.h5.d" / "report.html").is_file()


@pytest.mark.parametrize("settings", SIZES)
def test_the_tutorial(tmp_path, settings):
    printed = follow(ROOT / "docs" / "tutorial.md", tmp_path, settings)
    assert re.search(r"\n  pay +for +pay_bill +payment", printed)
    broad, narrow = (re.findall(r"(?m)^  (\w+) +\d", table) for table in re.findall(r"By intent\n(.*?)\n\n", printed, re.S))
    assert (broad, narrow) == (["dispute_charge", "report_outage"], ["dispute_charge"])
    assert re.findall(r"Against the baseline.*\n.*\n  intent accuracy .* (\d+)\n", printed)[0] == "0"  # no row is worse for the rule
    assert len(export(tmp_path / "tutorial" / "tuesday.h5", fast=True)) == 300
    assert re.search(r"\n  no_notice +9 ", printed) and re.search(r"\n  no_notice +- +no notice in first 3 turns", printed)
    assert re.search(r"long_hold (raised|cleared): rule .* was edited", printed)
