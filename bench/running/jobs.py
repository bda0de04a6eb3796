"""A job is one fit on one fold. It carries its data, so it can run on any worker."""

import gc
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from bench.results import machine
from bench.results.files import digest
from bench.results.predictions import NO_SUCH_WORD, Prediction, rounded
from bench.results.row import SERVER
from bench.running import fitting
from bench.running.outcomes import Finished, Outcome, Unfinished
from bench.running.own_code import OwnCode
from corpora import Text
from corpora.corpus import Fold
from locators import Location, LocatorError, memo, registry
from locators.contract import check_locations
from locators.interface import Remote

_WARM_UP_TEXTS = 8
# The lexicon loads its slow dictionaries at the first unknown word, which must not fall in the timed call.
_COINAGE = ["a", "blorfinado"]


@dataclass(frozen=True)
class Job:
    """Once a job of a `series` has failed, the others need not run."""

    key: str
    label: str
    locator: str
    settings: Mapping[str, Any]
    fingerprint: Mapping[str, Any]
    language: str
    repeat: int
    fold: Fold = field(repr=False)
    own: OwnCode | None = None
    series: str = ""

    @property
    def cost(self) -> int:
        return registry.entry(self.locator).cost


def fingerprint(locator: str | OwnCode, settings: Mapping[str, Any], language: str) -> dict[str, Any]:
    if isinstance(locator, OwnCode):
        return locator.call(fitting.fingerprint, locator.locator, settings, language)[0]
    return fitting.fingerprint(locator, settings, language)


def _predictions(
    job: Job, ids: Sequence[str], texts: Sequence[Text], found: list[Location]
) -> list[Prediction]:
    check_locations(texts, found, ids)
    plain = (Prediction.of(i, job.fold.index, at) for i, at in zip(ids, found, strict=True))
    return [
        own._replace(answer=NO_SUCH_WORD) if at.not_in_text else own
        for own, at in zip(plain, found, strict=True)
    ]


def requests(job: Job) -> set[str]:
    """The keys of the requests that a remote locator's job would send now."""
    train, dev = ([item.example for item in part] for part in (job.fold.train, job.fold.dev))
    locator = cast(Remote, fitting.fit(job.locator, job.settings, train, dev))
    return locator.requests([item.example.text for item in job.fold.test])


def _ask(job: Job, locator: Remote, ids: Sequence[str], texts: Sequence[Text], fit_s: float) -> Finished:
    """Kept replies take no time, so the pace is that of the requests that are sent."""
    sent, start = len(locator.requests(texts)), time.perf_counter()
    locations = locator.locate(list(texts))
    seconds = (time.perf_counter() - start) * len(texts) / sent if sent else 0
    return Finished(
        {job.locator: _predictions(job, ids, texts, locations)}, {job.locator: seconds}, fit_s, SERVER
    )


def _fit_and_locate(job: Job) -> Finished:
    if fingerprint(job.locator, job.settings, job.language) != job.fingerprint:
        raise LocatorError("The workers differ in device, precision, version or encoder. Make them alike.")
    train, dev = ([item.example for item in part] for part in (job.fold.train, job.fold.dev))
    # A file's order can give labels away.
    test = sorted(job.fold.test, key=lambda item: digest(item.id))
    ids, texts = [item.id for item in test], [item.example.text for item in test]
    start = time.perf_counter()
    with memo.sharing() as use:  # never around a timed `locate`
        locator = fitting.fit(job.locator, job.settings, train, dev)
    fit_s = time.perf_counter() - start + use.saved_s
    if registry.entry(job.locator).remote:
        return _ask(job, cast(Remote, locator), ids, texts, fit_s)
    warm_up = [*(example.text for example in (dev or train)[:_WARM_UP_TEXTS]), Text(_COINAGE, job.language)]
    found: dict[str, list[Location]] = {}
    locate_s: dict[str, float] = {}
    dev_scores: dict[str, list[list[float]]] = {}
    for name in registry.variants(job.locator):
        variant: Any = registry.as_variant(locator, name)
        if registry.entry(name).only_marks:  # its seconds are those of the shared pass, and of its marking
            start = time.perf_counter()
            found[name] = [replace(at, marked=variant.marked(at.scores)) for at in found[job.locator]]
            locate_s[name] = locate_s[job.locator] + time.perf_counter() - start
            dev_scores[name] = dev_scores[job.locator]
            continue
        variant.locate(warm_up)
        start = time.perf_counter()
        found[name] = variant.locate(list(texts))
        locate_s[name] = time.perf_counter() - start
        if registry.entry(job.locator).marking:
            dev_scores[name] = [rounded(at.scores) for at in variant.locate([e.text for e in dev])]
    predictions = {name: _predictions(job, ids, texts, own) for name, own in found.items()}
    device_name = machine.device_name(fitting.device_used(job.fingerprint, job.settings))
    return Finished(predictions, locate_s, fit_s, device_name, dev_scores)


def execute(job: Job) -> Outcome:
    try:
        if job.own is None:
            return _fit_and_locate(job)
        finished, sources, _ = job.own.call(_fit_and_locate, replace(job, own=None), seed=job.repeat)
        late = sources.keys() - job.own.files.keys()
        return replace(finished, sources=sources, python_path=job.own.python_path if late else None)
    except (Exception, SystemExit) as error:  # one locator's fault must not end the others' run
        return Unfinished.because(error)
    finally:
        if registry.entry(job.locator).encoder:
            gc.collect()  # a network in a reference cycle must be gone before the next is built
