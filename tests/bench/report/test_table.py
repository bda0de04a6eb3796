"""`table` and `verify`."""

import csv
import re
from dataclasses import replace

import pytest

from bench import UsageError
from bench.report import publish
from bench.results.locking import locked
from tests.bench.made_up import folder, key, table

ONE, TWO = key("one", teams={"A Team": [1] * 10 + [0] * 30}), key("two", plain=10, leaks=True, part="dev")
ODD = "a@x=1,y=2"


@pytest.fixture
def made():
    return folder(("base", ONE, [20], {}), (ODD, ONE, [36, 32], {}), ("base", TWO, [20], {}))


def saved(run):
    with locked(run.folder):
        publish(run, plots=False)
    return run.folder


def test_rows_go_down_and_corpora_across(made):
    printed = table(made, [ODD, "A Team"], ["one", "two"], against="base", rename={"base": "Base"})
    assert (
        f"| {ODD} | ★↑ 0.850 ± 0.071 | not run | not run |\n| A Team (2017) | ↓ 0.250 | not run |" in printed
    )
    assert "| Base | 0.500 | 0.444 | 1.000 |" in printed and "| two (dev, leaks), answer F1 |" in printed
    assert "two: These are figures on dev, not on test. This split leaks" in printed
    assert "No test, since A Team (2017) has no score" in table(made, against="A Team")


def test_the_change_is_from_the_best_shown_unless_a_row_is_named(made):
    assert "| -0.250 (-0." in table(made, ["base", "A Team"], ["one"])
    odd, base = csv.DictReader(table(made, [ODD], against="base", format="csv").splitlines())
    assert float(odd["one change_low"]) < float(odd["one change"]) == 0.35 and float(odd["one p"]) < 0.005
    assert (odd["two (dev, leaks) status"], base["two (dev, leaks) false_alarms"]) == ("not run", "1.0")


def test_latex_takes_one_column_or_two_or_is_split():
    run = folder(*(("a", key(f"corpus-number-{n}"), [20], {}) for n in range(8)))
    found = [table(run, corpora=run.corpora[:count], format="latex") for count in (1, 4, 8)]
    assert [(latex.count(r"\begin{table}"), latex.count(r"\begin{table*}")) for latex in found] == [
        (1, 0),
        (0, 1),
        (0, 2),
    ]
    assert found[0].isascii()


def test_a_corpus_is_not_cut_between_two_floats():
    run = folder(*(("a", key(f"corpus-{n}"), [20], {}) for n in range(3)))
    printed = table(run, measures="f1,recall", format="latex", intervals=True)
    assert (
        printed.count(r"\caption") > 1
        and printed.count(r"\multicolumn{2}") == printed.count("multicolumn") == 3
    )


def test_each_float_has_a_label_of_its_own():
    run = folder(*(("a", key(f"Corpus_{n}"), [20], {}) for n in range(12)))
    labels = re.findall(r"\\label\{(.*)\}", printed := table(run, format="latex"))
    assert len(set(labels)) == printed.count(r"\caption") > 1
    assert all(re.fullmatch("tab:[a-z0-9:-]+", label) for label in labels)


@pytest.mark.parametrize("kind", ["markdown", "latex", "csv"])
def test_a_corpus_that_all_the_chosen_rows_skipped_is_no_column(kind):
    skipped = {"status": "skipped", "reason": "no lexicon"}
    run = folder(("a", ONE, [20], {}), ("a", key("other"), [], skipped), ("b", key("other"), [20], {}))
    printed = table(run, "a", format=kind)
    assert printed.count("other") == printed.count("None of these rows has a score on other.") == 1
    assert "skipped" in table(run, "a,b", format=kind)


def test_a_users_names_stay_text(made):
    def printed(kind):
        return table(made, against="base", rename={"base": "=<b>|$\x1b", "one": "@_"}, format=kind)

    assert all("\x1b" not in printed(kind) for kind in ("markdown", "latex", "csv"))
    assert "<b>" not in printed("markdown") + printed("latex") and "@_" not in printed("latex")
    assert "\n'=<b>" in printed("csv") and ",'@_ f1," in printed("csv")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"locators": ["bsae"]}, r"no row 'bsae'. It has: base, a@x=1,y=2, A Team \(2017\)\."),
        ({"corpora": ["three"]}, "It has: one, two"),
        ({"against": ODD, "corpora": ["two"]}, "has no score"),
        ({"rename": {"base": ODD}}, "both be called"),
        ({"format": "word"}, "markdown, latex, csv"),
    ],
)
def test_what_cannot_be_printed_is_refused(made, arguments, message):
    with pytest.raises(UsageError, match=message):
        table(made, **arguments)


def test_names_on_the_command_line_may_hold_commas_and_equals_signs(cli, made):
    result = cli("table", saved(made), "--locators", f"{ODD},base", "--rename", f"{ODD}=k=1")
    assert result.out == table(made, [ODD, "base"], rename={ODD: "k=1"}) and "| k=1 |" in result.out


def test_verify_names_a_wrong_figure_or_key_and_changes_nothing(cli, made, monkeypatch):
    published = folder(("base", ONE, [20], {}))
    monkeypatch.setattr("bench.results.published.read", lambda part: published)
    assert cli("verify", saved(made)).code == 0
    made.rows[0]["f1_mean"], made.rows[-1]["measures"]["pairs"]["ci"][1] = 0.86, 0.5
    made.save()
    before = (made.folder / "results.json").read_bytes()
    result = cli("verify", made.folder)
    assert result.code == 1 and (made.folder / "results.json").read_bytes() == before
    assert f"{ODD} on one: f1_mean is stated as 0.86" in result.out and "two: measures.pairs.ci" in result.out
    easier = replace(ONE, texts=[text._replace(gold=[0, 1]) for text in ONE.texts])
    for preset, code in (("standard", 1), ("quick", 0)):
        result = cli("verify", saved(folder(("base", easier, [20], {}), path=preset, preset=preset)))
        assert (result.code, "answer key differs" in result.out) == (code, bool(code))


def test_verify_names_an_edited_page(cli):
    page = saved(folder(("base", ONE, [20], {}))) / "leaderboard.md"
    assert cli("verify", page.parent).code == 0
    page.write_text(page.read_text("utf-8").replace("0.500", "0.900"), "utf-8")
    result = cli("verify", page.parent)
    assert result.code == 1 and "leaderboard.md is not what the predictions give" in result.out


def test_two_tags_of_one_locator_that_ran_different_code_are_named():
    old, new = ({"facts": {"source": source}} for source in ("old", "new"))
    made = folder(("mine", ONE, [20], new), ("mine@a", ONE, [30], old), ("mine@b", ONE, [10], new))
    assert "mine and mine@a ran different code" in table(made, ["mine", "mine@a"])
    assert "different code" not in table(made, ["mine", "mine@b"])
