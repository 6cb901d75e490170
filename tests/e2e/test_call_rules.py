"""`retag rules test` on rules about calls."""

from pathlib import Path

from support import retag

MANUAL = Path(__file__).parents[2] / "docs" / "call-rules.md"


def test_the_manuals_example_passes_its_own_tests(tmp_path):
    opening = MANUAL.read_text().split("\n## ")[0]
    rules = tmp_path / "manual.rules"
    rules.write_text("\n".join(line for line in opening.splitlines() if line.startswith("    ")))
    done = retag("rules", "test", rules)
    assert "8 rules, 3 flags, 5 of 5 tests passed" in done.stdout
    assert done.stderr == ""


def test_a_label_that_no_rule_gives_is_only_a_warning(tmp_path):
    rules = tmp_path / "a.rules"
    rules.write_text("intent cancel [hard]: cancel\nintent x [veto]: x\nflag f: intent.cancle and intent.x\n")
    warnings = retag("rules", "test", rules).stderr
    assert 'a.rules:3:16: unknown intent "cancle"; did you mean "cancel"?' in warnings
    assert 'a.rules:3:34: unknown intent "x"' in warnings
