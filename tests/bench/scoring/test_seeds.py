"""A verdict is about a method, so it must survive another seed."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
import scipy.stats

from bench.report import score_all
from bench.report.regression import Comparison
from bench.results.predictions import Prediction
from bench.scoring import repeats, stats
from bench.scoring.repeats import Repeats
from punbench.results import Results
from scripts.seed_study import share_called, simulated_rows
from tests.bench.made_up import folder, key, pages, right_on, table

ONE = key("one")
FOLDED = replace(ONE, texts=[text._replace(fold=n % 5) for n, text in enumerate(ONE.texts)])
CHANCE = {"deterministic": False}
OWN_SEEDS = [0, 100, 200, 300, 400]


@pytest.mark.parametrize(
    ("counts", "fields", "folds", "expected"),
    [
        ([30], {"deterministic": True}, 1, Repeats.FIXED),
        ([30, 30], {"deterministic": True}, 5, Repeats.FIXED),
        ([30, 20], {"deterministic": True}, 1, Repeats.SEEDS),
        ([30], {"outside": True}, 5, Repeats.FIXED),
        ([30, 20], {"outside": True}, 5, Repeats.SEEDS),
        ([30], {"fit_seeds": [[0]]}, 1, Repeats.ONE_DRAW),
        ([30], {}, 5, Repeats.ONE_DRAW),
        ([30], {"fit_seeds": [[0, 100, 0, 0, 0]]}, 5, Repeats.ONE_DRAW),
        ([30], {"fit_seeds": [OWN_SEEDS]}, 1, Repeats.ONE_DRAW),
        ([30], {"fit_seeds": [OWN_SEEDS]}, 5, Repeats.FOLDS),
        ([30, 30], {"fit_seeds": [OWN_SEEDS, [1, 101, 201, 301, 401]]}, 5, Repeats.ONE_DRAW),
        ([30, 20], {"fit_seeds": [OWN_SEEDS, [1, 101, 201, 301, 401]]}, 5, Repeats.SEEDS_AND_FOLDS),
        ([30, 20], {}, 5, Repeats.SEEDS),
    ],
)
def test_what_a_row_counts_as(counts, fields, folds, expected):
    by_seed = [[p._replace(fold=n % folds) for n, p in enumerate(right_on(c, ONE))] for c in counts]
    assert repeats.fits_of(fields, by_seed).repeats is expected


def test_luck_is_the_spread_of_the_seeds_less_what_single_texts_explain():
    # Every text gains 0.1 under the second seed: the figures are 0.3 apart, and no text is special.
    together = np.array([[0.1, 0.2], [0.2, 0.3], [0.0, 0.1]])
    assert repeats.between_seeds(together, np.zeros(3)) == pytest.approx((0.0225, 0.0225, 1))
    # One text alone makes the same difference, and two thirds of it is that text's own.
    alone = np.array([[0.1, 0.4], [0.2, 0.2], [0.0, 0.0]])
    assert repeats.between_seeds(alone, np.zeros(3)) == pytest.approx((0.0075, 0.0225, 1))


def test_where_luck_outweighs_the_texts_it_is_welchs_test():
    rng = np.random.default_rng(0)
    skills = np.array([[0.3, 0.5, 0.4], [0.55, 0.8, 0.7]])
    right = rng.random((2, 6000, 3)) < skills[:, None]
    rows = np.stack([right, np.ones_like(right), np.ones_like(right)], axis=-1).astype(float)
    found = stats.changes(list(rows), 0, 1999, repeats=[Repeats.SEEDS] * 2)
    welch = scipy.stats.ttest_ind(*right.mean(1)[::-1], equal_var=False)
    assert found.p[1] == pytest.approx(welch.pvalue, abs=0.012)
    assert found.interval[1] == pytest.approx(welch.confidence_interval(), abs=0.03)


@pytest.mark.parametrize("kind", [Repeats.SEEDS, Repeats.FOLDS, Repeats.SEEDS_AND_FOLDS])
@pytest.mark.parametrize(("size", "deviation"), [(120, 0), (600, 0.04)])
def test_copies_of_one_method_are_seldom_called_different(kind, size, deviation):
    assert share_called(200, size, deviation, [kind] * 2) <= 0.07


def test_a_true_gap_is_found():
    assert share_called(100, 1200, 0.01, [Repeats.SEEDS] * 2, gap=0.05) >= 0.8


@pytest.mark.parametrize("against", [0, None])
def test_an_interval_leaves_out_0_exactly_when_p_is_below_5_percent(against):
    rng = np.random.default_rng(1)
    kinds = [Repeats.SEEDS, Repeats.FOLDS, Repeats.FIXED, Repeats.SEEDS_AND_FOLDS]
    outcomes = set()
    for size in rng.integers(10, 300, 80):
        rows = [
            *simulated_rows(rng, size, 0.03, 0.1, kinds[:2]),
            *simulated_rows(rng, size, 0.03, -0.2, kinds[2:]),
        ]
        found = stats.changes(rows, against, 199, repeats=kinds, folds=np.arange(size) % 5)
        low, high = found.interval.round(12).T
        outcomes |= set(zip(found.p < stats.ALPHA, (low > 0) | (high < 0), strict=True))
    assert outcomes == {(False, False), (True, True)}


def test_one_draw_gets_its_figure_and_no_test():
    run = folder(("best", ONE, [38], {}), ("near", ONE, [37], {}), ("once", ONE, [36], CHANCE))
    run.put(run.rows[2] | {"locator": "stuck", "seeds": 2}, ONE, [right_on(10, ONE)] * 2)
    found = pages(run)
    assert [row["p_against_best"] is None for row in run.rows] == [False, False, True, True]
    for output in (found["leaderboard.md"], found["tables/one.md"], table(run), table(run, against="near")):
        lines = {line.split()[1]: line for line in reversed(output.splitlines()) if line.startswith("| ")}
        assert "0.900 (" in lines["once"] and not set("≈↑↓±") & set(lines["once"] + lines["stuck"])
        assert "no paired test: once and stuck." in output and output.count("--seeds 3") == 1
    assert "≈ 0.925" in table(run)
    records = {r["locator"]: r for r in csv.DictReader(table(run, format="csv").splitlines())}
    assert records["near"]["one p"] and not records["once"]["one p"] and not records["stuck"]["one f1_sd"]
    assert not set("↑↓") & set(table(run, against="once"))


def test_nothing_is_tied_with_a_best_row_that_is_one_draw():
    run = folder(("best", ONE, [38], CHANCE), ("near", ONE, [37], {}), ("far", ONE, [37], {}))
    assert "★ 0.950" in table(run) and "≈" not in table(run)
    run.rows[0]["published"] = True
    assert "no paired test: best." in table(run) and "--seeds" not in table(run)


def test_a_gap_that_one_seed_shows_is_gone_among_several():
    lucky = folder(("mine", ONE, [40], {}), ("base", ONE, [20], {}))
    repeated = folder(("mine", ONE, [40, 20, 36], CHANCE), ("base", ONE, [20], {}))
    assert "↑" in table(lucky, against="base") and "↑" not in table(repeated, against="base")


def test_compare_still_asks_whether_these_very_answers_got_worse():
    base, new = (folder(("a", ONE, [count], CHANCE)) for count in (40, 20))
    assert [change.verdict for change in Comparison(base, new, 0.01).changes()] == ["regression"]


def test_every_measure_is_a_mean_with_its_spread_and_an_interval_that_covers_the_seeds():
    gold = key("two", plain=40)
    run = folder(("a", gold, [30, 30, 30], CHANCE))

    def alarms(count):
        plain = [
            Prediction(t.id, 0, [0], 0) if n < count else Prediction(t.id, 0)
            for n, t in enumerate(gold.texts[40:])
        ]
        return [*right_on(30, gold)[:40], *plain]

    run.put(run.rows[0], gold, [alarms(24), alarms(30), alarms(36)])
    score_all(run)
    stored = json.loads(json.dumps(run.rows[0]))["measures"]["false_alarms"]
    assert (stored["value"], stored["sd"]) == pytest.approx((0.75, 0.15))
    assert stored["ci"][0] < 0.6 and stored["ci"][1] > 0.9
    assert "0.750 ± 0.150 (" in table(run, measures="false_alarms")
    results = Results(run)
    assert results.scores[["false_alarms", "false_alarms_sd"]].iloc[0].tolist() == pytest.approx([0.75, 0.15])
    assert results.seeds.false_alarms.tolist() == [0.6, 0.75, 0.9]
    assert results.scores.f1[0] == pytest.approx(results.seeds.f1.mean())


def test_folds_that_disagree_widen_the_interval_only_where_each_had_its_own_seed():
    found = [Prediction(t.id, t.fold, [int(t.fold < 3)], int(t.fold < 3)) for t in FOLDED.texts]
    widths = []
    for fit_seeds in ([[0] * 5], [OWN_SEEDS]):
        run = folder(("a", FOLDED, [0], CHANCE | {"fit_seeds": fit_seeds}))
        run.put(run.rows[0], FOLDED, [found])
        score_all(run)
        widths.append(np.ptp(run.rows[0]["f1_ci"]))
    assert widths[0] < 0.35 < 0.9 < widths[1]
