"""--previous redoes only what changed, and writes the bytes of a full run."""
import re
import shutil

import pytest
from faults import calls
from support import DEMO, retag, unit_rows, write

ROWS = 11000  # more than any unit has


def reused(tmp_path, *arguments, previous="old.h5", **more):
    """Checks a run with --previous against one without. Returns its reused rows and its messages."""
    retag("annotate", *arguments, "-o", "full.h5", cwd=tmp_path, fast=True)
    stderr = retag("annotate", *arguments, "--previous", previous, "-o", "new.h5", cwd=tmp_path, **more).stderr
    assert (tmp_path / "new.h5").read_bytes() == (tmp_path / "full.h5").read_bytes()
    return sum(map(int, re.findall(r"reusing (\d+) row", stderr))), stderr


@pytest.mark.parametrize("ranks", [None, 3])
def test_new_grown_rewritten_renamed_and_deleted_files(tmp_path, model, ranks):
    days = tmp_path / "days"
    for day, rows in enumerate([50, 60, 70, ROWS]):
        write(days / f"{day}.txt", calls(rows, day))
    shutil.copy(DEMO / "calls.csv", days / "kept.csv")
    write(days / "bad.jsonl", b'{"text":"caf\xff"}\n{"text"\n')
    retag("annotate", "--model", model, "days", "-o", "old.h5", cwd=tmp_path, fast=True)

    (days / "0.txt").unlink()
    (days / "1.txt").rename(days / "renamed.txt")
    write(days / "2.txt", calls(70, 2).replace("ref", "reg", 1))
    write(days / "3.txt", calls(ROWS + 10, 3))
    write(days / "4.txt", calls(30, 4))
    kept = unit_rows(tmp_path / "old.h5")[3:-3]
    assert kept and reused(tmp_path, "--model", model, "days", ranks=ranks)[0] == 60 + sum(kept) + 300 + 2


def test_a_line_inserted_at_the_top_costs_only_the_units_near_it(tmp_path):
    arguments = ["--rules", DEMO / "demo.rules", write(tmp_path / "a.txt", calls(60000, 1))]
    retag("annotate", *arguments, "-o", tmp_path / "old.h5", fast=True)
    write(tmp_path / "a.txt", "one more\n" + calls(60000, 1))
    assert reused(tmp_path, *arguments, fast=True)[0] == 60000 - unit_rows(tmp_path / "old.h5")[0]


def test_an_entry_added_to_a_list_file_labels_the_rows_again(tmp_path):
    arguments = ["--rules", write(tmp_path / "r.rules", "list city from cities.txt\nslot: (?<city>(?&city))\n"),
                 write(tmp_path / "a.txt", "oslo or lima\n")]
    write(tmp_path / "cities.txt", "oslo\n")
    retag("annotate", *arguments, "-o", tmp_path / "old.h5")
    assert reused(tmp_path, *arguments)[0] == 1
    write(tmp_path / "cities.txt", "oslo\nlima\n")
    rows, stderr = reused(tmp_path, *arguments)
    assert rows == 0 and "the rules or their lists changed" in stderr


@pytest.mark.parametrize("option", [["--threshold", "0.9"], ["--id-column", "speaker"]])
def test_another_option_labels_the_rows_again(tmp_path, model, option):
    retag("annotate", "--model", model, DEMO / "calls.csv", "-o", tmp_path / "old.h5")
    assert "an option changed" in reused(tmp_path, "--model", model, DEMO / "calls.csv", *option)[1]


def test_a_previous_result_that_is_missing_damaged_or_the_output(tmp_path, model):
    arguments = ["--model", model, DEMO / "calls.csv"]
    assert "there is no old.h5" in reused(tmp_path, *arguments)[1]
    assert reused(tmp_path, *arguments, previous="new.h5", ranks=2)[0] == 300
    write(tmp_path / "old.h5", (tmp_path / "new.h5").read_bytes()[:-1])
    assert re.search("warning: .*old.h5 is damaged", reused(tmp_path, *arguments, ranks=2)[1])
    retag("annotate", "--rules", DEMO / "demo.rules", DEMO / "calls.csv", "-o", tmp_path / "old.h5")
    assert "the model changed" in reused(tmp_path, *arguments)[1]
