"""The one place where a locator is made and fitted: for a job, for `train` and for `speed`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bench.results.row import SERVER
from corpora import Example
from corpora.corpus import Fold
from locators import Locator, registry
from locators.registry import parse


class Typed(str):
    """A setting of a type that only the user's module has, kept as it is typed until it gets there."""


def examples(fold: Fold) -> tuple[list[Example], list[Example]]:
    """What `fit` gets: train and dev, without ids."""
    return [item.example for item in fold.train], [item.example for item in fold.dev]


def create(name: str, settings: Mapping[str, Any]) -> Locator:
    typed = {key: parse(name, key, value) for key, value in settings.items() if isinstance(value, Typed)}
    return registry.create(name, **{**settings, **typed})


def fit(name: str, settings: Mapping[str, Any], train: Sequence[Example], dev: Sequence[Example]) -> Locator:
    """`name` may be a variant. Settings that only mark take no part in the fit, as in a cached one."""
    base = registry.fitted_as(name)
    marking = registry.entry(base).marking
    fitted = create(base, {**settings, **marking})
    fitted.fit(train, dev)
    locator: Any = registry.as_variant(fitted, name)
    if later := {key: settings[key] for key, value in marking.items() if settings.get(key, value) != value}:
        locator.settings = replace(locator.settings, **later)
        locator.learn_marking(train, dev, [found.scores for found in locator.locate([e.text for e in dev])])
    return locator


def fingerprint(name: str, settings: Mapping[str, Any], language: str) -> dict[str, Any]:
    """What decides a locator's output besides its settings and data, on the machine that is asked."""
    cls = registry.locator_class(name)
    if not hasattr(cls, "fingerprint"):
        return plain_fingerprint(getattr(cls, "version", 0))
    instance: Any = create(name, settings)
    where = {"device": SERVER} if registry.entry(name).remote else {}
    return plain_fingerprint(getattr(instance, "version", 0)) | where | instance.fingerprint(language)


def plain_fingerprint(version: Any) -> dict[str, Any]:
    return {"version": version, "device": "cpu"}


def device_used(facts: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    """A fingerprint has only the kind of device. This also says which card."""
    if facts["device"] != "cuda":
        return facts["device"]
    from locators.neural.devices import choose_device

    return str(choose_device(settings.get("device", "auto")))
