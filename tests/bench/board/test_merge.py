"""`merge`."""

from dataclasses import replace
from pathlib import Path

import pytest

import punbench
from bench.report import publish
from bench.results import store
from tests.bench.made_up import folder, key

ONE = key("one")
FAILED = {"status": "failed", "reason": "Broke."}


def saved(path, *rows, preset="standard"):
    publish(folder(*rows, path=path, preset=preset), plots=False)


def seeds(path):
    return {
        (row["locator"], row["corpus"]): row.get("f1_by_seed", [row["f1"]])
        for row in store.read(Path(path)).rows
    }


def test_rows_join_with_every_seed_and_the_folders_stay_as_they_are(cli):
    saved(
        "mine",
        ("a", ONE, [20], {}),
        ("b", ONE, [10], {}),
        ("c", ONE, [], FAILED),
        ("d", ONE, [4], {"published": True}),
    )
    saved(
        "theirs",
        ("a", ONE, [20, 30], {}),
        ("c", ONE, [40], {}),
        ("d", ONE, [8], {}),
        ("a", key("two"), [4, 8], {}),
    )
    before = seeds("mine"), seeds("theirs")
    assert cli("merge", "mine", "theirs", "--out", "both").code == 0
    assert seeds("both") == {
        ("a", "one"): [0.5, 0.75],
        ("b", "one"): [0.25],
        ("c", "one"): [1],
        ("d", "one"): [0.2],
        ("a", "two"): [0.1, 0.2],
    }
    assert (seeds("mine"), seeds("theirs")) == before and cli("verify", "both").code == 0
    assert len(punbench.merge(["theirs", "mine"]).seeds) == 7
    assert cli("merge", "theirs", "--out", "mine").code == 0 and seeds("mine") == seeds("both")


@pytest.mark.parametrize(
    ("row", "preset", "words"),
    [
        (("b", replace(ONE, test_digest="other"), [20], {}), "standard", "scored on other texts"),
        (("b", ONE, [20], {}), "quick", "holds the preset 'standard'"),
        (("a", ONE, [21], {}), "standard", "both have a on one, with different answers"),
    ],
)
def test_what_cannot_stand_in_one_table_is_refused_and_nothing_is_written(cli, row, preset, words):
    saved("mine", ("a", ONE, [20], {}))
    saved("theirs", row, preset=preset)
    result = cli("merge", "mine", "theirs", "--out", "both")
    assert result.code == 2 and words in result.err and not Path("both").exists()


def test_results_in_place_of_folders_are_refused_in_words(cli):
    saved("mine", ("a", ONE, [20], {}))
    with pytest.raises(punbench.UsageError, match="Give paths"):
        punbench.merge([punbench.read("mine"), "mine"])
