"""A table says only what is true of its rows, whichever way it is printed."""

import csv
import re
from dataclasses import replace

import pytest

from bench import UsageError
from bench.report import score_all
from bench.report.columns import for_terminal
from bench.report.grid import p_value
from bench.report.paper import FORMATS
from bench.report.regression import Comparison
from bench.results.gold import GoldText
from bench.results.predictions import Prediction
from tests.bench.made_up import folder, key, pages, table

ONE, LEAKY = key("one"), key("leaky", leaks=True)


def papers(run, **options):
    return [table(run, format=kind, **options) for kind in FORMATS]


def everywhere(*rows):
    """The corpus's page first. The leaderboard and the terminal say less, and have tests of their own."""
    run = folder(*rows)
    found = pages(run)
    whole = [found[f"tables/{run.corpora[0]}.md"], found["leaderboard.csv"], found["leaderboard.tex"]]
    return [*whole, *papers(run)]


def leaderboard(*rows):
    return pages(folder(*rows))["leaderboard.md"]


def terminal(*rows):
    return "\n".join(for_terminal(score_all(folder(*rows))[0]))


def test_only_the_rows_with_seeds_are_said_to_have_them_and_each_shows_its_mean():
    rows = ("lucky", ONE, [40, 0, 5], {}), ("steady", ONE, [36], {})
    for output in [*everywhere(*rows), leaderboard(*rows)]:
        assert "The figures of lucky are means over 3 seeds." in output
        assert re.search(r"lucky\W+(ok,official F1.*)?(ok,)?0\.375", output)
    assert re.search(r"lucky +0\.375 ± 0\.545", terminal(*rows))
    for output in everywhere(("a", ONE, [40, 0], {}), ("b", ONE, [36, 30], {})):
        assert "All figures are means over 2 seeds." in output
    assert not any("means over" in output or "±" in output for output in everywhere(("a", ONE, [40], {})))


def test_a_change_is_the_difference_of_the_printed_means():
    run = folder(("base", ONE, [20], {}), ("mine", ONE, [40, 40], {}))
    always, _ = run.predictions(run.rows[1])
    run.put(run.rows[1], ONE, [always, [found._replace(marked=[], answer=None) for found in always]])
    assert re.search(r"\| mine \| ★ 0.500 ± 0.707 \([^|]+\) \| \+0.000 \(", table(run, against="base"))


def test_a_split_that_leaks_is_marked_in_its_heading_and_has_no_winner():
    rows = [("a", [40], {}), ("b", [39], {})]
    leaky = [(name, LEAKY, *rest) for name, *rest in rows]
    for output in [*everywhere(*leaky), leaderboard(*leaky), terminal(*leaky)]:
        assert "leaky (leaks)" in output or ",leaks," in output
        assert not re.search(r"★|≈|textbf|approx|Bold|Changes are from", output)
    sound = everywhere(*((name, ONE, *rest) for name, *rest in rows))
    assert "★ 1.000" in sound[0] and "≈ 0.975" in sound[0] and r"\textbf{1.000}" in sound[2]
    run = folder(("a", LEAKY, [40], {}), ("b", LEAKY, [20], {}))
    assert "| a | ↑ 1.000 (" in table(run, against="b")
    comparison = Comparison(run, run, 0.01)
    assert "| leaky (leaks) | a |" in comparison.report(comparison.changes())


def test_a_row_alone_wins_nothing_and_a_legend_has_only_the_signs_that_are_there():
    assert not any(re.search("★|textbf|paired test", out) for out in everywhere(("a", ONE, [40], {})))
    printed = table(folder(("a", ONE, [40], {}), ("b", ONE, [5], {})), against="b")
    assert "↑: higher" in printed and "↓" not in printed and "≈" not in printed


def test_our_rows_are_named_where_test_texts_shaped_their_design():
    gold = key("puntuguese", metric="token")
    rows = ("pivot", gold, [30], {}), ("mine", gold, [30], {})
    for output in [*everywhere(*rows), leaderboard(*rows)]:
        assert "texts in the design of pivot, which" in output
    run = folder(("pivot", gold, [30], {}), ("mine", gold, [30], {}))
    assert not any("design" in output for output in papers(run, locators="mine"))
    for output in papers(run, rename={"pivot": "Ours"}):
        assert "design of Ours," in output and "pivot" not in output


def test_training_data_that_was_picked_on_these_texts_is_named():
    gold, twins = key("pun-unintended", plain=5), {"trained_on": "semeval-twins"}
    for output in everywhere(("pivot@semeval-twins", gold, [30], twins), ("pivot", gold, [20], {})):
        assert "The training data of pivot@semeval-twins was picked after scores on these texts" in output
    for output in everywhere(("pivot@semeval-twins", gold, [30], twins)):
        assert "learned from semeval-twins" in output and "trained on semeval-joint" not in output


def test_answers_from_a_file_are_not_called_cross_validated_and_stay_outside_under_a_new_name():
    row = ("theirs", key("semeval-het"), [30], {"outside": True})
    assert not any(re.search("(?i)cross-validat|are trained on", output) for output in everywhere(row))
    for output in papers(folder(row), rename={"theirs": "GPT"}):
        assert "GPT is a row whose answers were handed in as a file" in output


def test_a_papers_figure_of_another_measure_stands_beside_ours_of_that_measure():
    page = everywhere(("gameiro", key("puntuguese", metric="token"), [30], {}))[0]
    assert "| 0.57 (segment F1; here 0.750) |" in page


def test_skipped_rows_are_counted():
    row = ("a", replace(ONE, skipped=12), [30], {})
    for output in [*everywhere(row), leaderboard(row)]:
        assert "12 rows of the file could not be read" in output


def test_the_interval_and_p_agree_where_one_row_marks_every_word():
    texts = [GoldText(str(n), 0, str(n), 8, [7 if n < 8 else 0] if n < 60 else [], False) for n in range(120)]
    gold = replace(key("news", metric="token"), texts=texts)
    run = folder(("every", gold, [0], {}), ("last", gold, [0], {}))
    every, last = run.rows
    run.put(every, gold, [[Prediction(text.id, 0, list(range(8)), 7) for text in texts]])
    verdicts = set()
    for misses in range(0, 9, 2):
        found = [Prediction(t.id, 0, [at := 6 if n < misses else 7], at) for n, t in enumerate(texts)]
        run.put(last, gold, [found])
        record, _ = csv.DictReader(table(run, "last", against="every", format="csv").splitlines())
        verdicts.add((float(record["news p"]) < 0.05, float(record["news change_high"]) < 0))
    assert verdicts == {(False, False), (True, True)}


def test_rounding_keeps_p_on_its_side_of_the_level():
    assert (p_value(0.0498), p_value(0.0502)) == ("0.049", "0.050")


def test_any_measure_stands_beside_or_in_place_of_f1():
    run = folder(("a", key("two", plain=10), [30], {}), ("a", ONE, [30], {}))
    assert "| one, R (95%) | two, R (95%) | two, pairs (95%) |\n" in table(run, measures="recall,pairs")
    markdown, latex, sheet = papers(run, measures=["f1", "coverage"], intervals=True)
    assert "| a | 0.750 (0.600 to 0.875) | 1.000 (1.000 to 1.000) | 0.667 (" in markdown
    assert "a & 0.750 (0.600 to 0.875) & 1.000 (1.000 to 1.000)" in latex
    record = next(csv.DictReader(sheet.splitlines()))
    assert (record["one f1_low"], record["one f1_high"], record["two coverage_low"]) == (
        "0.6",
        "0.875",
        "1.0",
    )
    with pytest.raises(UsageError, match=r"no measure 'span_f1'\. It has: .*coverage"):
        table(run, measures="span_f1")


def test_a_breakdown_has_a_column_for_each_slice_and_its_names_stay_text():
    gold, odd = key("two", plain=10), "=<b>|_\x1b"
    tags = ["early"] * 20 + ["late"] * 15 + [None] * 5 + [odd] * 10
    texts = [text._replace(tags=[tag, None]) for text, tag in zip(gold.texts, tags, strict=True)]
    source = replace(gold.source, breakdown=("kind",))
    row = (
        "a",
        replace(gold, texts=texts, source=source, breakdowns={"kind": odd, "empty": "Empty"}),
        [23],
        {},
    )
    markdown, latex, sheet = papers(folder(row), breakdown="kind")
    assert "false alarms (95%) | two, early, answer F1 (95%) | two, late, answer F1 (95%) |" in markdown
    assert "| 0.200 (0.000 to 0.400) |" in markdown and "& 0.200 (0.000 to 0.400)" in latex
    assert next(csv.DictReader(sheet.splitlines()))["two, late f1"] == "0.2"
    outputs = [*everywhere(row), terminal(row)]
    assert "late, found" in outputs[0] and "late, found" in outputs[-1]
    assert not any("\x1b" in output for output in [*outputs, markdown, latex, sheet])
    assert "<b>" not in outputs[0] + markdown + latex
    with pytest.raises(UsageError, match=r"no breakdown 'empty'\. It has: kind\."):
        table(folder(row), breakdown="empty")
