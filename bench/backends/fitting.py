"""The one place where a locator is made, fitted and asked: for a job, for `train` and for `speed`."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bench.backends.outcomes import Answers
from bench.results.files import digest
from corpora import Example, Text
from corpora.corpus import Fold
from locators import Location, Locator, LocatorError, registry
from locators.contract import check_locations
from locators.support import memo

_WARM_UP_TEXTS = 8
# The lexicon loads its slow dictionaries at the first unknown word, which must not fall in the timed call.
_COINAGE = ["a", "blorfinado"]


@dataclass(frozen=True)
class Unparsed:
    """A --set value that stays `text` until it reaches a process that has the setting's type.

    `shown` is its one spelling, which names the row.
    """

    text: str = field(repr=False)
    shown: str = ""


@dataclass(frozen=True)
class Fit:
    """All that the process of a fit is told, which is no test label. `settings` replace the defaults."""

    locator: str
    settings: Mapping[str, Any]
    fingerprint: Mapping[str, Any]
    language: str
    seed: int
    train: Sequence[Example]
    dev: Sequence[Example]
    test: Mapping[str, Text]


def examples(fold: Fold) -> tuple[list[Example], list[Example]]:
    """What `fit` gets: train and dev, without ids."""
    return [item.example for item in fold.train], [item.example for item in fold.dev]


def texts_to_answer(fold: Fold) -> dict[str, Text]:
    """By their ids, and not in the file's order, which can give labels away."""
    return {item.id: item.example.text for item in sorted(fold.test, key=lambda item: digest(item.id))}


def parsed(name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    values = dict(settings)
    for key, value in settings.items():
        if isinstance(value, Unparsed):
            values[key] = registry.parse(name, key, value.text)
    return values


def create(name: str, settings: Mapping[str, Any]) -> Locator:
    return registry.create(name, **parsed(name, settings))


def marking_as(
    name: str,
    settings: Mapping[str, Any],
    locator: Locator,
    train: Sequence[Example],
    dev: Sequence[Example],
    dev_scores: Sequence[Sequence[float]],
) -> Any:
    """The `locator`, made to mark as the variant `name` does with these settings.

    It is the one that gave the `dev_scores`, or an unfitted one that stands for a cached fit.
    """
    variant: Any = registry.as_variant(locator, name)
    marking = registry.entry(registry.fitted_as(name)).marking
    variant.settings = replace(variant.settings, **{key: settings[key] for key in marking if key in settings})
    variant.learn_marking(train, dev, dev_scores)
    return variant


def marks_otherwise(name: str, settings: Mapping[str, Any]) -> bool:
    """Whether a setting marks a fit's scores again, and leaves the fit as it is."""
    marking = registry.entry(registry.fitted_as(name)).marking
    return any(settings.get(key, value) != value for key, value in marking.items())


def _scores(locator: Locator, texts: Sequence[Example]) -> list[list[float]]:
    return [list(map(float, found.scores)) for found in locator.locate([text.text for text in texts])]


def fitted(
    name: str, settings: Mapping[str, Any], train: Sequence[Example], dev: Sequence[Example]
) -> Locator:
    """`name` may be a variant. Settings that only mark take no part in the fit, as in a cached one."""
    base = registry.fitted_as(name)
    locator = create(base, {**settings, **registry.entry(base).marking})
    locator.fit(list(train), list(dev))
    variant = registry.as_variant(locator, name)
    if marks_otherwise(name, settings):
        return marking_as(name, settings, locator, train, dev, _scores(variant, dev))
    return variant


def plain(found: Location) -> Location:
    """Without any class of the user's, which must not leave its process."""
    details, sounds_like = json.loads(json.dumps([found.details, found.sounds_like]))
    return Location(
        list(map(float, found.scores)),
        list(map(int, found.marked)),
        details,
        not_in_text=bool(found.not_in_text),
        sounds_like=sounds_like,
    )


def answers(fit: Fit, locator: Locator) -> Answers:
    """One timed pass over the test texts."""
    start = time.perf_counter()
    found = locator.locate(list(fit.test.values()))
    seconds = time.perf_counter() - start
    check_locations(list(fit.test.values()), found, list(fit.test))
    dev_scores = _scores(locator, fit.dev) if registry.entry(fit.locator).marking else []
    return Answers(dict(zip(fit.test, map(plain, found), strict=True)), seconds, dev_scores)


def fit_and_answer(fit: Fit) -> tuple[dict[str, Answers], float]:
    """The answers of each variant that has scores of its own, and the seconds that the fit took."""
    if fingerprint(fit.locator, fit.settings, fit.language) != fit.fingerprint:
        raise LocatorError(
            "This fit's fingerprint is not the one that the run was planned with. Make the workers alike in "
            "device, precision, version and encoder, and let `fingerprint` return the same in each process."
        )
    start = time.perf_counter()
    with memo.sharing() as use:  # never around a timed `locate`
        locator = fitted(fit.locator, fit.settings, fit.train, fit.dev)
    fit_s = time.perf_counter() - start + use.saved_s
    warm_up = [example.text for example in (fit.dev or fit.train)[:_WARM_UP_TEXTS]]
    by_variant = {}
    for name in registry.variants(fit.locator):
        if not registry.entry(name).only_marks:
            variant = registry.as_variant(locator, name)
            variant.locate([*warm_up, Text(_COINAGE, fit.language)])
            by_variant[name] = answers(fit, variant)
    return by_variant, fit_s


def is_plain(value: Any) -> bool:
    """Whether it is data that any process can hold, without a class of the user's."""
    if type(value) is dict:
        return all(map(is_plain, value.items()))
    if type(value) in (tuple, list):
        return all(map(is_plain, value))
    return type(value) in (str, int, float, bool, type(None), type(Path()))


def as_fact(value: Any) -> Any:
    """A version, or an item of a fingerprint, as it can leave the locator's process."""
    return value if is_plain(value) else str(value)


def fingerprint(name: str, settings: Mapping[str, Any], language: str) -> dict[str, Any]:
    """What decides a locator's output besides its settings and data, on the machine that is asked."""
    cls = registry.locator_class(name)
    if not hasattr(cls, "fingerprint"):
        return plain_fingerprint(getattr(cls, "version", 0))
    instance: Any = create(name, settings)
    own = {key: as_fact(value) for key, value in instance.fingerprint(language).items()}
    return plain_fingerprint(getattr(instance, "version", 0)) | own


def plain_fingerprint(version: Any) -> dict[str, Any]:
    return {"version": as_fact(version), "device": "cpu"}
