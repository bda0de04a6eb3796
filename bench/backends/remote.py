"""A locator that asks a server. Each request may cost money, so none is sent that a row does not need."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from bench.backends import fitting
from bench.backends.fitting import Fit
from bench.backends.interface import Backend, Description, Observed, describe
from bench.backends.outcomes import Finished
from bench.results.row import SERVER
from corpora.corpus import Corpus, Fold
from locators import registry


class Remote(Backend):
    may_travel = False  # its paid replies are kept on this machine
    stops_at_failure = True
    untimed_because = "Its speed is a server's, which `run` records."

    @cached_property
    def description(self) -> Description:
        # Another seed would change the requests, and the stored replies were paid for.
        return replace(describe(self.fitted_as), seeds_each_fold=False)

    def folds(self, corpus: Corpus) -> Sequence[Fold]:
        """Without the test texts of another corpus that shares them."""
        return [replace(fold, test=tuple(corpus.scored(fold))) for fold in corpus.folds]

    def fingerprint(self, settings: Mapping[str, Any], language: str) -> dict[str, Any]:
        return super().fingerprint(settings, language) | {"device": SERVER}

    def requests(self, fit: Callable[[], Fit]) -> set[str]:
        wanted = fit()
        locator: Any = fitting.fitted(wanted.locator, wanted.settings, wanted.train, wanted.dev)
        return locator.requests(list(wanted.test.values()))

    def execute(self, fit: Fit, code_digest: str) -> Finished:
        start = time.perf_counter()
        locator: Any = fitting.fitted(fit.locator, fit.settings, fit.train, fit.dev)
        fit_s = time.perf_counter() - start
        answers = fitting.answers(fit, locator)
        # The pace is that of the requests that were sent.
        seconds = answers.seconds * len(fit.test) / locator.sent if locator.sent else 0
        # Its replies are kept, and its job is not.
        return Finished({fit.locator: replace(answers, seconds=seconds)}, fit_s, SERVER, reusable=False)

    def observed(self, details: Sequence[Sequence[Mapping[str, Any]]]) -> Observed:
        """The counts are the first seed's, as the scores are. Every seed was paid for."""
        cls = registry.locator_class(self.name)
        paid = [one for seed in details for one in seed]
        return Observed(cls.facts(paid), {"counts": cls.counts(details[0]), "usage": cls.usage(paid)})
