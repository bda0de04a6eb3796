"""A job is one fit on one fold. It carries its data, so it can run on any worker."""

import gc
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bench.results import machine
from bench.results.files import digest
from bench.results.row import SERVER
from bench.running import fitting, provenance
from bench.running.isolation.process import UserCode
from bench.running.outcomes import Answers, Finished, Outcome, Unfinished
from corpora import Text
from corpora.corpus import Fold
from locators import Location, LocatorError, registry
from locators.contract import check_locations
from locators.support import memo

_WARM_UP_TEXTS = 8
# The lexicon loads its slow dictionaries at the first unknown word, which must not fall in the timed call.
_COINAGE = ["a", "blorfinado"]


@dataclass(frozen=True)
class Job:
    """`code` is the digest of a built-in locator's code. A remote locator's jobs are of one `series` for
    each row, which ends at its first failure."""

    key: str
    label: str
    locator: str
    settings: Mapping[str, Any]
    fingerprint: Mapping[str, Any]
    language: str
    seed: int
    fold: Fold = field(repr=False)
    user_code: UserCode | None
    code: str
    series: str

    @property
    def weight(self) -> int:
        """A rough measure of its time."""
        tokens = sum(len(item.example.tokens) for item in self.fold.train)
        return (registry.entry(self.locator).cost + 1) * (tokens + 1)


def fingerprint(
    name: str, user_code: UserCode | None, settings: Mapping[str, Any], language: str
) -> dict[str, Any]:
    """A row's facts, on the machine that is asked."""
    if user_code:
        return user_code.call(fitting.fingerprint, name, settings, language)
    return fitting.fingerprint(name, settings, language)


def _plain(found: Location) -> Location:
    """Without any class of the user's, which must not leave its process."""
    numbers = list(map(float, found.scores)), list(map(int, found.marked))
    details, sounds_like = json.loads(json.dumps([found.details, found.sounds_like]))
    return Location(*numbers, details, not_in_text=bool(found.not_in_text), sounds_like=sounds_like)


def _answers(job: Job, locator: Any) -> Answers:
    entry, (train, dev) = registry.entry(job.locator), fitting.examples(job.fold)
    test = sorted(job.fold.test, key=lambda item: digest(item.id))  # a file's order can give labels away
    ids, texts = [item.id for item in test], [item.example.text for item in test]
    if not entry.remote:
        locator.locate([*(e.text for e in (dev or train)[:_WARM_UP_TEXTS]), Text(_COINAGE, job.language)])
    start = time.perf_counter()
    found = locator.locate(list(texts))
    seconds = time.perf_counter() - start
    if entry.remote:  # the pace is that of the requests that were sent
        seconds *= len(texts) / locator.sent if locator.sent else 0
    check_locations(texts, found, ids)
    on_dev = locator.locate([example.text for example in dev]) if entry.marking else []
    dev_scores = [list(map(float, location.scores)) for location in on_dev]
    return Answers(dict(zip(ids, map(_plain, found), strict=True)), seconds, dev_scores)


def _fit_and_locate(job: Job) -> Finished:
    if fitting.fingerprint(job.locator, job.settings, job.language) != job.fingerprint:
        raise LocatorError("The workers differ in device, precision, version or encoder. Make them alike.")
    start = time.perf_counter()
    with memo.sharing() as use:  # never around a timed `locate`
        locator = fitting.fit(job.locator, job.settings, *fitting.examples(job.fold))
    fit_s = time.perf_counter() - start + use.saved_s
    variants = [name for name in registry.variants(job.locator) if not registry.entry(name).only_marks]
    answers = {name: _answers(job, registry.as_variant(locator, name)) for name in variants}
    if registry.entry(job.locator).remote:  # its replies are kept, and its job is not
        return Finished(answers, fit_s, SERVER, reusable=False)
    return Finished(answers, fit_s, machine.device_name(fitting.device_used(job.fingerprint, job.settings)))


def execute(job: Job) -> Outcome:
    try:
        if job.user_code:
            return job.user_code.call(_fit_and_locate, replace(job, user_code=None), seed=job.seed)
        finished, target = _fit_and_locate(job), registry.entry(job.locator).target
        is_as_keyed = provenance.is_as_imported(target) and provenance.code_digest(target) == job.code
        return finished if is_as_keyed else replace(finished, reusable=False)
    except (Exception, SystemExit) as error:  # one locator's fault must not end the others' run
        return Unfinished.because(error)
    finally:
        if registry.entry(job.locator).encoder:
            gc.collect()  # a network in a reference cycle must be gone before the next is built
