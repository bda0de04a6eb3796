"""pivot@large is a locator of its own, which runs only when it is named."""

import pytest

from bench.results import presets
from bench.running.recipes import recipes


@pytest.mark.parametrize("preset", presets.names())
def test_it_is_standards_pivot_on_the_large_encoders_under_every_preset(preset):
    [large] = recipes("pivot@large", presets.load(preset))
    [base] = recipes("pivot", presets.load("standard"))
    for language, encoder in (("en", "roberta-large"), ("pt", "xlm-roberta-large")):
        changed = dict(large.settings(language).items() - base.settings(language).items())
        assert changed.keys() == {"encoder", "depth"} and changed["encoder"] == f"FacebookAI/{encoder}"


def test_all_leaves_it_out():
    names = [recipe.name for recipe in recipes("all", presets.load("standard"))]
    assert "pivot" in names and "pivot@large" not in names


def test_its_row_has_one_at_sign(cli):
    small = [f"--set=pivot@large.{setting}" for setting in ("encoder=random-weights:tiny", "epochs=1")]
    flags = ["--corpora", "sample-en", "--train", "sample-pt", "--tag", "tiny", "--out", "out"]
    result = cli("run", "--locators", "pivot@large", *small, "--set=pivot@large.listen=false", *flags)
    assert result.code == 0, result.err
    assert "pivot@sample-pt+large+tiny" in result.out
