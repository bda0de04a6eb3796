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
from bench.running import fitting, provenance
from bench.running.isolation.process import UserCode
from bench.running.outcomes import Finished, Outcome, Unfinished
from corpora import Text
from corpora.corpus import Fold
from locators import Location, LocatorError, registry
from locators.contract import check_locations
from locators.interface import Remote
from locators.support import memo

_WARM_UP_TEXTS = 8
# The lexicon loads its slow dictionaries at the first unknown word, which must not fall in the timed call.
_COINAGE = ["a", "blorfinado"]


@dataclass(frozen=True)
class Job:
    """`code` is the digest of a built-in locator's code. A `series` ends at its first failure."""

    key: str
    label: str
    locator: str
    settings: Mapping[str, Any]
    fingerprint: Mapping[str, Any]
    language: str
    repeat: int
    fold: Fold = field(repr=False)
    user_code: UserCode | None = None
    code: str = ""
    series: str = ""


def fingerprint(
    locator: str | UserCode, settings: Mapping[str, Any], language: str
) -> tuple[dict[str, Any], str]:
    """A row's facts, and the digest of a built-in locator's code, on the machine that is asked."""
    if isinstance(locator, UserCode):
        return locator.call(fitting.fingerprint, locator.locator, settings, language), ""
    return fitting.fingerprint(locator, settings, language), provenance.code_digest(
        registry.entry(locator).target
    )


def _predictions(
    job: Job, ids: Sequence[str], texts: Sequence[Text], found: list[Location]
) -> list[Prediction]:
    check_locations(texts, found, ids)
    plain = (Prediction.of(i, job.fold.index, at) for i, at in zip(ids, found, strict=True))
    return [
        prediction._replace(answer=NO_SUCH_WORD) if at.not_in_text else prediction
        for prediction, at in zip(plain, found, strict=True)
    ]


def requests(job: Job) -> set[str]:
    """The keys of the requests that a remote locator's job would send now."""
    train, dev = ([item.example for item in part] for part in (job.fold.train, job.fold.dev))
    locator = cast(Remote, fitting.fit(job.locator, job.settings, train, dev))
    return locator.requests([item.example.text for item in job.fold.test])


def _ask(job: Job, locator: Remote, ids: Sequence[str], texts: Sequence[Text], fit_s: float) -> Finished:
    """The replies are kept, and the job is not. The pace is that of the requests that are sent."""
    start = time.perf_counter()
    predictions = _predictions(job, ids, texts, locator.locate(list(texts)))
    seconds = (time.perf_counter() - start) * len(texts) / locator.sent if locator.sent else 0
    return Finished({job.locator: predictions}, {job.locator: seconds}, fit_s, SERVER, reusable=False)


def _marked_by(locator: Any, found: Location) -> Location:
    again = replace(found, marked=locator.marked(found.scores))
    return again if again.answer == found.answer else replace(again, sounds_like=None)


def _fit_and_locate(job: Job) -> Finished:
    if fitting.fingerprint(job.locator, job.settings, job.language) != job.fingerprint:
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
            found[name] = [_marked_by(variant, at) for at in found[job.locator]]
            locate_s[name] = locate_s[job.locator] + time.perf_counter() - start
            dev_scores[name] = dev_scores[job.locator]
            continue
        variant.locate(warm_up)
        start = time.perf_counter()
        found[name] = variant.locate(list(texts))
        locate_s[name] = time.perf_counter() - start
        if registry.entry(job.locator).marking:
            dev_scores[name] = [rounded(at.scores) for at in variant.locate([e.text for e in dev])]
    predictions = {name: _predictions(job, ids, texts, answers) for name, answers in found.items()}
    device_name = machine.device_name(fitting.device_used(job.fingerprint, job.settings))
    return Finished(predictions, locate_s, fit_s, device_name, dev_scores)


def execute(job: Job) -> Outcome:
    try:
        if job.user_code:
            return job.user_code.call(_fit_and_locate, replace(job, user_code=None), seed=job.repeat)
        finished, target = _fit_and_locate(job), registry.entry(job.locator).target
        is_as_keyed = provenance.is_as_imported(target) and provenance.code_digest(target) == job.code
        return finished if is_as_keyed else replace(finished, reusable=False)
    except (Exception, SystemExit) as error:  # one locator's fault must not end the others' run
        return Unfinished.because(error)
    finally:
        if registry.entry(job.locator).encoder:
            gc.collect()  # a network in a reference cycle must be gone before the next is built
