"""A job is one fit on one fold. It carries its data, so it can run on any worker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bench.backends import fitting
from bench.backends.fitting import Fit
from bench.backends.interface import Backend
from bench.backends.outcomes import Outcome, Unfinished
from corpora.corpus import Fold
from locators import registry


@dataclass(frozen=True)
class Job:
    """`settings` replace the locator's defaults. Jobs of one `series` end at its first failure."""

    key: str
    label: str
    backend: Backend
    settings: Mapping[str, Any]
    fingerprint: Mapping[str, Any]
    code_digest: str
    language: str
    seed: int
    fold: Fold = field(repr=False)
    series: str

    @property
    def locator(self) -> str:
        """The one that is fitted, which is never a variant."""
        return self.backend.fitted_as

    @property
    def weight(self) -> int:
        """A rough measure of its time."""
        tokens = sum(len(item.example.tokens) for item in self.fold.train)
        return (registry.entry(self.locator).cost + 1) * (tokens + 1)

    def fit(self) -> Fit:
        train, dev = fitting.examples(self.fold)
        test = fitting.texts_to_answer(self.fold)
        return Fit(self.locator, self.settings, self.fingerprint, self.language, self.seed, train, dev, test)


def execute(job: Job) -> Outcome:
    try:
        return job.backend.execute(job.fit(), job.code_digest)
    except Exception as error:  # one locator's fault must not end the others' run
        return Unfinished.because(error)
