"""Locators by name, their settings, and variants that share a fit."""

import subprocess
import sys
from pathlib import Path

import pytest

from locators import Locator, LocatorError, registry
from tests.locators.neural import toy


@pytest.mark.parametrize("name", registry.LOCATORS)
def test_a_name_gives_a_versioned_locator_with_the_settings_it_stands_for(name):
    locator = registry.create(name)
    assert isinstance(locator, Locator)
    assert locator.version >= 1
    for setting, value in registry.entry(name).settings.items():
        assert getattr(locator.settings, setting) == value


def test_listing_imports_no_model():
    script = "import sys; from locators import registry; registry.names(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2]).split()
    assert b"locators.registry" in loaded
    assert not {b"torch", b"transformers", b"sklearn", b"spacy", b"locators.baselines"}.intersection(loaded)


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(LocatorError, match=r"Unknown locator 'meo'\. Choose from: .*moe.*module:Class"):
        registry.create("meo")


@pytest.mark.parametrize(("name", "known"), [("random", "seed"), ("last-word", "none")])
def test_an_unknown_setting_lists_the_known(name, known):
    with pytest.raises(LocatorError, match=f"{name} has no setting 'epochs'. It has: {known}"):
        registry.create(name, epochs=1)


@pytest.mark.parametrize(
    "family",
    [["gameiro", "gameiro-lw", "gameiro-ls"], ["moe", "moe-nogate"], ["vechtomova"], ["vechtomova-best"]],
)
def test_variants_know_whose_fit_they_share(family):
    for name in family:
        assert (registry.fitted_as(name), registry.variants(name)) == (family[0], family)


@pytest.mark.parametrize(("base", "name"), [("gameiro", "gameiro-ls"), ("moe", "moe-nogate")])
def test_a_variant_shares_the_weights_and_answers_as_its_own_fit_would(base, name):
    small = {"threshold": 0.2} | ({"members": 1} if base == "moe" else {})
    fitted = toy.fitted(base, **small)
    variant = registry.as_variant(fitted, name)
    assert variant.networks is fitted.networks
    assert variant.locate(toy.texts(8)) == toy.fitted(name, **small).locate(toy.texts(8))
    assert fitted.settings == toy.create(base, **small).settings
    assert registry.as_variant(fitted, base) is fitted
