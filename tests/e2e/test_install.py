"""The man page, completion, and retag installed in each way."""
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import FAST, ROOT, environment, retag, write

NOBODY = 65534


def run(*words, **more):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=3600, **more)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make(*words, cwd=ROOT, **more):
    return run("make", *words, cwd=cwd, env={**os.environ, "MAKEFLAGS": ""}, **more)


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")


def options_in_help():
    names = re.findall(r"^  (\w+(?: \w+)?)  ", retag("--help", fast=True).stdout, re.M)
    return {name: re.findall(r"^  (?:-\w, )?(--[\w-]+)", retag(*name.split(), "--help", fast=True).stdout, re.M) for name in names}


def test_completion_offers_what_help_lists(tmp_path):
    script = write(tmp_path / "retag", retag("--bash-completion").stdout)

    def complete(*words):
        return set(run("bash", "-c", 'source "$0"; COMP_WORDS=(retag "$@"); COMP_CWORD=$#; _retag; echo "${COMPREPLY[@]}"', script, *words).split())

    commands = options_in_help()
    assert complete("") == complete("help", "") == {name.split()[0] for name in commands} | {"help", "--help", "--version"}
    assert complete("rules", "") == {name.split()[1] for name in commands if name.startswith("rules ")}
    for name, options in commands.items():
        assert complete(*name.split(), "x", "--") == {*options, "--help"}
    assert complete("eval", "--precision", "") == complete("eval", "--precision", "=") == {"fp32", "int8"}
    assert complete("eval", "--precision", "=", "f") == {"fp32"} and complete("annotate", "--model", "") == set()
    assert complete("train", "--preset", "") == {path.stem for path in (ROOT / "conf" / "presets").iterdir()}


def test_the_man_page_has_every_option(tmp_path):
    page = write(tmp_path / "retag.1", retag("--man-page").stdout)
    sections = page.read_text(encoding="utf-8").replace("\\-", "-").split("\n.SS retag ")[1:]
    assert {section.split(" [")[0]: re.findall(r"^\.B (?:-\w, )?(--[\w-]+)", section, re.M) for section in sections} == options_in_help()
    need("groff")
    done = subprocess.run(["groff", "-man", "-ww", "-Tutf8", "-P-cbou", page], capture_output=True, encoding="utf-8")
    assert done.stderr == "" and "--redact-slot LABEL" in done.stdout


@pytest.fixture
def place():
    """Unlike tmp_path, it is open to other users."""
    with tempfile.TemporaryDirectory(prefix="retag-install-") as name:
        os.chmod(name, 0o755)
        yield Path(name)


def check_main_job(prefix, place, prepare='PATH="$0/bin:$PATH"'):
    """From another folder, as a user who is not root, with nothing of this environment but MPI's settings."""
    home = place / "home"
    home.mkdir()
    user: dict = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    if user:
        os.chown(home, NOBODY, NOBODY)
    env = {"PATH": "/usr/bin:/bin", "HOME": str(home), **{name: value for name, value in environment().items() if name.startswith("OMPI_MCA_")}}
    printed = run("bash", "-ec", prepare + """
        id -u; command -v retag
        retag run "$0/share/retag/jobs/demo.ini" OUT=out --ranks 2 >&2
        retag report out/labels.h5 -o out/labels.html
        retag export out/labels.h5""", prefix, cwd=home, env=env, **user).splitlines()
    assert printed[0] != "0" and printed[1] == str(prefix / "bin" / "retag")
    assert len(printed[2:]) == 300 and json.loads(printed[2])["intent"] == "pay_bill"
    for name in ("conf/presets/default.ini", "schemas/result.json", "slurm/annotate.sbatch"):
        assert (prefix / "share" / "doc" / "retag" / name).read_bytes() == (ROOT / name).read_bytes()
    assert all(path.stat().st_mode & 0o004 for path in prefix.rglob("*"))
    assert list(prefix.glob("share/man/man1/retag.1*")) and (prefix / "share" / "bash-completion" / "completions" / "retag").stat().st_size > 0


@pytest.mark.full
def test_from_the_debian_package(place):
    """dpkg installs under a root of its own, and apt-get only says whether the dependencies can be met."""
    need("dpkg-shlibdeps", "apt-get")
    build = Path(FAST).parent
    make("deb", f"BUILD={os.path.relpath(build, ROOT)}", "NO_INSTALL=1", umask=0o027)
    [package] = build.glob(f"retag_{retag('--version', fast=True).stdout.split()[1]}_*.deb")
    assert re.search(r"libhdf5.*libopenmpi.*openmpi-bin", run("dpkg-deb", "--field", package, "Depends"))
    assert "Inst retag " in run("apt-get", "--simulate", "--reinstall", "install", package)
    write(place / "root" / "var" / "lib" / "dpkg" / "status", "")
    run("dpkg", f"--root={place / 'root'}", f"--log={place / 'log'}", "--force-depends,not-root,bad-path", "--path-include=*", "--install", package)
    check_main_job(place / "root" / "usr", place)


@pytest.mark.full
def test_from_a_clone_that_is_then_deleted_through_the_module_file(place):
    need("git", "modulecmd")
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    clone, prefix = place / "clone", place / "opt" / "retag"
    run("git", "clone", "--depth=1", ROOT.as_uri(), clone)
    make(f"-j{os.cpu_count()}", "install", f"PREFIX={prefix}", cwd=clone, umask=0o077)
    make("install", "PREFIX=/usr", f"DESTDIR={place / 'staged here'}", cwd=clone)
    assert (place / "staged here" / "usr" / "bin" / "retag").exists()
    make("uninstall", "PREFIX=/usr", f"DESTDIR={place / 'staged here'}", cwd=clone)
    assert all(path.is_dir() for path in (place / "staged here").rglob("*"))
    shutil.rmtree(clone)
    check_main_job(prefix, place, f'eval "$(MODULEPATH=$0/share/modulefiles {shutil.which("modulecmd")} bash load retag)"; test "$RETAG_SHARE" = "$0/share/retag"')
