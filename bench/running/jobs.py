"""A job is one fit on one fold. It carries its data, so it can run on any worker."""

import gc
import random
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bench.results import machine
from bench.results.files import digest
from bench.results.predictions import Prediction, rounded
from corpora import Text
from corpora.corpus import Fold
from locators import LocatorError, UnsupportedLanguage, registry
from locators.contract import check_locations
from locators.external import describe_error

_WARM_UP_TEXTS = 8
# The lexicon loads its slow dictionaries at the first unknown word, which must not fall in the timed call.
_COINAGE = ["a", "blorfinado"]


@dataclass(frozen=True)
class Job:
    key: str
    label: str
    locator: str
    settings: Mapping[str, Any]
    fingerprint: Mapping[str, Any]
    language: str
    repeat: int
    fold: Fold = field(repr=False)

    @property
    def cost(self) -> int:
        return registry.entry(self.locator).cost


@dataclass(frozen=True)
class Finished:
    """The dictionaries have an entry for each variant that shares the fit.

    `dev_scores` follow the fold's dev texts, and are kept where the locator's entry has `marking`.
    """

    predictions: dict[str, list[Prediction]]
    locate_s: dict[str, float]
    fit_s: float
    device_name: str
    dev_scores: dict[str, list[list[float]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Unfinished:
    status: str
    reason: str

    @classmethod
    def because(cls, error: BaseException) -> "Unfinished":
        return cls("skipped" if isinstance(error, UnsupportedLanguage) else "failed", describe_error(error))


Outcome = Finished | Unfinished


def fingerprint(locator: str, settings: Mapping[str, Any], language: str) -> dict[str, Any]:
    """What decides a locator's output besides its settings and data, on the machine that is asked."""
    instance = registry.create(locator, **settings)
    own = instance.fingerprint(language) if hasattr(instance, "fingerprint") else {}
    return {"version": getattr(instance, "version", 0), "device": "cpu", **own}


def _fit_and_locate(job: Job) -> Finished:
    if fingerprint(job.locator, job.settings, job.language) != job.fingerprint:
        raise LocatorError("The workers differ in device, precision, version or encoder. Make them alike.")
    # For a locator that has no seed of its own.
    random.seed(job.repeat)
    np.random.seed(job.repeat)
    train, dev = ([item.example for item in part] for part in (job.fold.train, job.fold.dev))
    # A file's order can give labels away.
    test = sorted(job.fold.test, key=lambda item: digest(item.id))
    ids, texts = [item.id for item in test], [item.example.text for item in test]
    locator = registry.create(job.locator, **job.settings)
    start = time.perf_counter()
    locator.fit(train, dev)
    fit_s = time.perf_counter() - start
    warm_up = [*(example.text for example in (dev or train)[:_WARM_UP_TEXTS]), Text(_COINAGE, job.language)]
    predictions, locate_s, dev_scores = {}, {}, {}
    for name in registry.variants(job.locator):
        variant = registry.as_variant(locator, name)
        variant.locate(warm_up)
        start = time.perf_counter()
        locations = variant.locate(list(texts))
        locate_s[name] = time.perf_counter() - start
        check_locations(texts, locations, ids)
        predictions[name] = [
            Prediction.of(i, job.fold.index, at) for i, at in zip(ids, locations, strict=True)
        ]
        if registry.entry(job.locator).marking:
            dev_scores[name] = [rounded(at.scores) for at in variant.locate([e.text for e in dev])]
    return Finished(predictions, locate_s, fit_s, machine.device_name(job.fingerprint["device"]), dev_scores)


def execute(job: Job) -> Outcome:
    try:
        return _fit_and_locate(job)
    except (Exception, SystemExit) as error:  # one locator's fault must not end the others' run
        return Unfinished.because(error)
    finally:
        gc.collect()  # a network in a reference cycle must be gone before the next is built
