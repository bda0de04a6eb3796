from pathlib import Path
from unittest.mock import Mock

import pytest

from bench.report.regression import Comparison
from locators import Location
from locators.baselines import LastWord
from tests.bench.made_up import folder, key


def edit(name, old, new):
    Path(name).write_text(Path(name).read_text("utf-8").replace(old, new), "utf-8")


@pytest.fixture
def answer_at(monkeypatch):
    """Makes last-word answer at the place that a function gives for each text's tokens."""

    def change(place):
        def locate(self, texts):
            return [
                Location([1] * len(text.tokens), [place(text.tokens) % len(text.tokens)]) for text in texts
            ]

        monkeypatch.setattr(LastWord, "locate", locate)

    return change


@pytest.fixture
def compare(cli, run):
    """Runs last-word again, and compares it with its first run, which scored 0.75."""
    run("last-word", "--out", "base")

    def again(*flags, locators="last-word"):
        run(locators, "--out", "new", "--force")
        return cli("compare", "base", "new", *flags)

    return again


def test_a_planted_fault_fails_the_gate_and_a_rerun_passes(cli, public, monkeypatch):
    command = ["run", "--locators", "vechtomova-best", "--corpora", "semeval-het", "--preset", "standard"]
    cli(*command, "--out", "base")
    cli(*command, "--out", "rerun", "--force")
    monkeypatch.setattr("locators.vechtomova.features.f11", lambda x, text: 0)
    cli(*command, "--out", "faulty", "--force")
    assert cli("compare", "base", "rerun").code == 0
    faulty = cli("compare", "base", "faulty")
    assert faulty.code == 1 and "FAIL: regression" in faulty.out


def test_a_rerun_has_no_change(compare):
    result = compare()
    assert result.code == 0 and "| +0.000 (+0.000 to +0.000) | 1.000 | 0 | 0 |" in result.out


def test_a_drop_fails_only_above_the_tolerance(cli, compare, answer_at):
    answer_at(lambda tokens: 0)
    result = compare()
    assert result.code == 1 and "| 0.750 | 0.250 | -0.500 (" in result.out and "| 10 | 30 |" in result.out
    assert compare("--tolerance", "0.6").code == 0
    gain = cli("compare", "new", "base")
    assert gain.code == 0 and "better" in gain.out


def test_only_a_row_with_an_encoder_gets_the_neural_tolerance(compare, answer_at):
    answer_at(lambda tokens: 0)
    assert compare("--neural-tolerance", "0.6").code == 1
    edit("base/results.json", '"encoder": null', '"encoder": "some"')
    assert compare("--neural-tolerance", "0.6").code == 0


def test_a_drop_that_chance_explains_passes(compare, answer_at):
    answer_at(lambda tokens: 1 if tokens[0] in ("a1", "a2") else -1)
    result = compare("--tolerance", "0")
    assert result.code == 0 and "-0.050" in result.out


def test_a_vanished_row_fails_and_a_new_one_does_not(compare):
    result = compare(locators="random")
    assert result.code == 1 and "FAIL: vanished" in result.out
    assert compare().code == 0


def test_a_failed_row_fails(compare, monkeypatch):
    monkeypatch.setattr(LastWord, "fit", Mock(side_effect=RuntimeError("<broken>")))
    result = compare()
    assert result.code == 1 and "FAIL: failed: RuntimeError: &lt;broken&gt;" in result.out


def test_other_texts_are_not_comparable(compare):
    edit("toy.jsonl", '"a1"', '"other"')
    result = compare()
    assert result.code == 1 and "not comparable: scored on different texts" in result.out
    assert "No row could be compared" in result.out and "No regression" not in result.out


@pytest.mark.parametrize("status", ["failed", "skipped"])
def test_a_rerun_that_gave_no_score_fails_only_in_the_new_folder(status):
    rerun = {"rerun": {"status": status, "reason": "why", "signature": ""}}
    good, kept = (folder(("a", key("one"), [30], fields)) for fields in ({}, rerun))
    for base, new, code in ((good, kept, 1), (kept, good, 0)):
        comparison = Comparison(base, new, 0.01)
        assert comparison.exit_status(changes := comparison.changes()) == code
        assert (f"FAIL: rerun {status}: why" in comparison.report(changes)) == bool(code)


def test_seeds_are_averaged():
    base, new = (folder(("a", key("one"), counts, {})) for counts in ([40], [40, 8]))
    (change,) = Comparison(base, new, 0.01).changes()
    assert change.fails and change.figures[:2] == ("1.000", "0.600")


@pytest.mark.parametrize(
    ("flags", "device", "code"),
    [([], "one", 0), (["--speed-tolerance", "0.3"], "one", 1), (["--speed-tolerance", "0.3"], "other", 0)],
)
def test_throughput_is_gated_on_request_and_on_like_hardware(cli, flags, device, code):
    for path, rate, name in [("base", 100, "one"), ("new", 50, device)]:
        timed = {"texts_per_s": rate, "device": "cpu", "device_name": name}
        folder(("a", key("one"), [30], timed), path=path).save()
    result = cli("compare", "base", "new", *flags)
    assert result.code == code and "-50%" in result.out


def test_a_missing_folder_is_bad_usage(cli):
    assert cli("compare", "base", "new").code == 2
