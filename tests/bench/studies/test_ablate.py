import json
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest

import punbench
from bench.results import presets
from bench.results.gold import GoldText
from bench.results.predictions import Prediction
from bench.running.recipes import Recipe
from bench.scoring.repeats import Fits
from bench.studies.ablation import study
from locators import registry
from locators.ranker.settings import GROUPS

TINY = ("--set", "moe.encoder=random-weights:tiny", "--set", "moe.epochs=1", "--device", "cpu")


def stored(locator):
    return json.loads(Path(f"reports/latest/ablation-{locator}.json").read_bytes())["tables"]


def test_seeds_are_averaged_and_each_row_is_tested_against_the_first():
    gold = SimpleNamespace(
        metric="answer", texts=[GoldText(str(n), 0, str(n), 2, [1], False) for n in range(20)]
    )

    def right_on(count):
        return [Prediction(str(n), 0, answer=int(n < count)) for n in range(20)]

    whole = [right_on(20), right_on(16)]
    first, same, worse = study.compare(gold, list(map(Fits, [whole, whole, [right_on(14), right_on(14)]])))
    assert (first["f1"], first["f1_by_seed"]) == (0.9, [1, 0.8])
    assert (same["change_ci"], same["p"]) == ([0, 0], 1)
    assert worse["change"] == -0.2 and worse["change_ci"][0] < -0.2 < worse["change_ci"][1] < 0
    # Six texts differ, all one way: 2 / 2**6. The copy of the first row adds nothing to correct for.
    assert worse["p"] == pytest.approx(2 / 2**6, abs=0.01)


def test_an_expert_that_is_never_chosen_has_a_share_of_0():
    routed = [[[0, 1], [0, 2]], [], [[1, 0], [0, 1]]]
    predictions = [Prediction("", 0, details={"experts": [words]}) for words in routed]
    assert study.expert_shares(predictions, 4) == [0.5, 0.375, 0.125, 0]


def test_table_3_has_every_row_and_ends_on_the_best_set():
    loaded, base = study.load("vechtomova"), Recipe("vechtomova", presets.load("quick"))
    sets = [
        study._recipe(base, loaded, row).settings("en")["features"] for row in loaded["tables"][0]["rows"]
    ]
    assert list(map(len, sets)) == [11, 12, 12, *[10] * 11, 9] and len(set(sets)) == 15
    assert sets[-1] == registry.entry("vechtomova-best").settings["features"]


def test_another_corpus_gets_the_figures_of_run_and_none_of_the_papers(cli, rows):
    result = cli("ablate", "--locator", "vechtomova", "--corpus", "sample-en")
    assert result.code == 0 and "reported" not in result.out and "not for publication" in result.out
    assert result.out == Path("reports/latest/ablation-vechtomova.md").read_text("utf-8")
    Path("reports/latest/ablation-vechtomova.md").write_text(f"{result.out}note", "utf-8")
    cli("ablate", "--locator", "vechtomova", "--corpus", "sample-en")
    assert Path("reports/latest/.previous/edited-1/ablation-vechtomova.md").read_bytes().endswith(b"note")
    literal = ("--set", "vechtomova.calibrated=false", "--tag", "literal")
    cli("run", "--locators", "vechtomova,vechtomova-best", "--corpora", "sample-en", *literal)
    first, *_, last = stored("vechtomova")[0]["rows"]
    for row, name in ((first, "vechtomova@literal"), (last, "vechtomova-best")):
        assert [row["f1"], *row["f1_ci"]] == pytest.approx(
            [rows()[name]["f1"], *rows()[name]["f1_ci"]], abs=1e-6
        )


def test_moe_is_ablated_on_dev_and_a_second_run_trains_nothing(cli, toy_files):
    command = ("ablate", "--locator", "moe", "--corpus", "toy.jsonl", "--seeds", "2", *TINY)
    result = cli(*command)
    assert "4 dev texts of toy" in result.out and "The encoder is random-weights:tiny" in result.out
    (table,) = stored("moe")
    assert [len(row["f1_by_seed"]) for row in table["rows"]] == [2] * 5
    assert "|set:experts=1|" in table["rows"][2]["signature"]
    assert [len(row.get("expert_shares", ())) for row in table["rows"]] == [2, 2, 0, 2, 2]
    again = cli(*command)
    assert "10 jobs, 10 cached" in again.err and again.out == result.out


def test_a_failed_row_is_named_and_its_table_has_no_figures(cli, toy_files):
    too_deep = ("--set", "moe.last_layers=9", "--seeds", "1")
    result = cli("ablate", "--locator", "moe", "--corpus", "toy.jsonl", *TINY, *too_deep)
    assert result.code == 1 and "- complete: failed." in result.out and "F1" not in result.out


def test_one_of_ours_is_ablated_as_part_dev_scores_it_and_its_page_names_the_command(cli, rows):
    small = "--set", "ranker.members=1", "--set", "ranker.passes=1"
    page = cli("ablate", "--locator", "ranker", "--corpus", "sample-en", "--seeds", "1", *small).out
    (table,) = stored("ranker")
    assert [row["name"] for row in table["rows"]] == ["all features", *(f"without {g}" for g in GROUPS)]
    ran = cli("run", "--locators", "ranker", "--corpora", "sample-en", "--part", "dev", *small, "--tag", "t")
    assert "1 cached" in ran.err and table["rows"][0]["f1"] == pytest.approx(
        rows("reports/latest-dev")["ranker@t"]["f1"], abs=1e-6
    )
    again = cli(*shlex.split(page.splitlines()[2])[1:])
    assert again.out == page and "10 cached" in again.err


def test_each_row_of_pivots_study_is_another_system():
    loaded, base = study.load("pivot"), Recipe("pivot", presets.load("standard"))
    recipes = [study._recipe(base, loaded, row) for row in loaded["rows"]]
    assert all(registry.create(recipe.locator, **recipe.settings("en")) for recipe in recipes)
    assert len({recipe.digest("en") for recipe in recipes}) == 5


def test_a_locator_without_a_study_is_refused(cli):
    result = cli("ablate", "--locator", "random")
    assert result.code == 2 and "Choose from: vechtomova, moe" in result.err


KNOBS = """
from dataclasses import dataclass
from locators import Location

class Knobs:
    @dataclass(frozen=True)
    class Settings:
        place: int = 2
        layers: tuple[int, ...] = (1,)

    def __init__(self, settings):
        self.settings = settings

    def fit(self, train, dev): ...

    def locate(self, texts):
        return [Location([1.0] * len(t.tokens), [self.settings.place % len(t.tokens)]) for t in texts]

class Fixed(Knobs):
    deterministic = True
"""


def test_vary_changes_one_setting_at_a_time_and_tests_each_change(cli, toy_files):
    Path("knobs.py").write_text(KNOBS, "utf-8")
    flags = "--locator knobs:Fixed --vary place=0 --vary layers=[1,2] --corpus toy.jsonl --part test"
    result = cli("ablate", *flags.split())
    (table,) = stored("knobs%3AFixed")
    assert [(row["name"], row["f1"], row["p"] < 0.05) for row in table["rows"]] == [
        ("whole", 0.75, False),
        ("place=0", 0.25, True),
        ("layers=[1,2]", 0.75, False),
    ]
    assert table["seeds"] == 1 and "--vary place=0 --vary 'layers=[1,2]'" in result.out
    assert "--resume" in result.err and "3 jobs, 3 cached" in cli("ablate", *flags.split(), "--resume").err
    assert "no setting 'plaec'" in cli("ablate", "--locator", "knobs:Fixed", "--vary", "plaec=0").err
    assert "SETTING=A,B" in cli("ablate", "--locator", "random", "--vary", "seed").err


def test_vary_runs_on_dev_with_three_seeds_and_keeps_an_earlier_study(cli, toy_files):
    found = punbench.ablate("random", {"seed": [10, 20]}, "sample-en", out="study")
    assert found.variant.tolist() == ["whole", "seed=10", "seed=20"] and found.p.notna().all()
    page = Path("study/ablation-random.md").read_text("utf-8")
    assert "dev texts" in page and "mean over 3 seeds" in page
    flags = "--locator random --vary seed=5 --corpus sample-en --seeds 1 --out study"
    once = cli("ablate", *flags.split())
    assert "| p |" not in once.out and "one draw" in once.out
    assert Path("study/.previous/replaced-1/ablation-random.md").read_text("utf-8") == page
