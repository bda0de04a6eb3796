"""Every registered locator passes every check, and every check catches a locator built to break it."""

from functools import cache, partial
from itertools import count

import pytest

from locators import Location, LocatorError, conformance, registry
from locators.conformance import CHECKS, Trial, check_locator

# A locator takes those of these settings that it has.
SMALL = {"encoder": "random-weights:tiny", "device": "cpu", "precision": "fp32", "epochs": 1, "members": 2}
SMALL |= {"model": "mock"}


@cache
def trial(name, language):
    settings = {key: value for key, value in SMALL.items() if key in registry.default_settings(name)}
    made = Trial(partial(registry.create, name, **settings), language)
    if base := registry.entry(name).fit_of:  # as in a run; the check of two fits still makes its own
        made.fitted = registry.as_variant(trial(base, language).fitted, name)
    return made


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("language", ["en", "pt"])
@pytest.mark.parametrize("name", registry.names())
def test_registered_locator(name, language, check, request):
    if registry.entry(name).remote:
        request.getfixturevalue("server")
    check(trial(name, language))


class Sound:
    """Scores each token by its length, times a weight that it learns."""

    weight = 0.0

    def fit(self, train, dev):
        self.weight = 1.0

    def one(self, text):
        return Location([self.weight * len(token) for token in text.tokens], [])

    def locate(self, texts):
        return [self.one(text) for text in texts]

    def save(self, folder):
        (folder / "weight").write_text(str(self.weight), encoding="utf-8")

    def load(self, folder):
        self.weight = float((folder / "weight").read_bytes())


class NoneForNothing(Sound):
    def locate(self, texts):
        return super().locate(texts) or None


class DropsWhitespace(Sound):
    def one(self, text):
        return Location([self.weight for token in text.tokens if token.strip()], [])


class Truncates(Sound):
    def one(self, text):
        return Location(super().one(text).scores[:512], [])


class ScalesByTheCall(Sound):
    def locate(self, texts):
        return [Location([1 / len(texts)] * len(text.tokens), []) for text in texts]


class MarksByTheCall(Sound):
    def locate(self, texts):
        return [
            Location(at.scores, [0] if at.scores and len(texts) > 1 else []) for at in super().locate(texts)
        ]


class DependsOnOrder(Sound):
    def locate(self, texts):
        falling = len(texts) > 1 and len(texts[0].tokens) > len(texts[-1].tokens)
        return [Location([score + falling for score in at.scores], []) for at in super().locate(texts)]


class Unseeded(Sound):
    fits = count(1)

    def fit(self, train, dev):
        self.weight = float(next(self.fits))


class LoadsNothing(Sound):
    def load(self, folder):
        pass


@pytest.mark.parametrize(
    ("broken", "caught_by", "rule"),
    [
        (NoneForNothing, conformance.answers_an_empty_call, "must return a list"),
        (DropsWhitespace, conformance.scores_every_token_of_odd_texts, "3 tokens got 1 scores"),
        (Truncates, conformance.scores_every_token_of_a_long_text, "1200 tokens got 512 scores"),
        (ScalesByTheCall, conformance.ignores_the_other_texts_in_a_call, "the other texts in the call"),
        (MarksByTheCall, conformance.ignores_the_other_texts_in_a_call, "the other texts in the call"),
        (DependsOnOrder, conformance.ignores_the_other_texts_in_a_call, "must not depend on order"),
        (Unseeded, conformance.fits_the_same_way_twice, "Two fits"),
        (LoadsNothing, conformance.loads_what_it_saved, "A loaded locator"),
    ],
)
def test_a_fault_is_caught_by_its_own_check_alone(broken, caught_by, rule):
    with pytest.raises((AssertionError, LocatorError), match=rule):
        check_locator(broken)
    for check in CHECKS:
        if check is not caught_by:
            check(Trial(broken))


def test_a_locator_needs_no_save_or_load():
    class Unsaved(Sound):
        save = load = None

    assert check_locator(Unsaved, "de") is None
