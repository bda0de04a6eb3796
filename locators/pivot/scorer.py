"""Texts to scores, in steps that each cost more: the sieve, the heads, and a look at the top word.

A text that one step leaves far below the threshold keeps that rough score, and skips the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from corpora import Example, Text
from locators.marking import text_weights
from locators.neural.masked import Gap
from locators.pivot.calibration import Floats, calibrated, fit_correction, log_odds
from locators.pivot.hidden.namer import Namer
from locators.pivot.inputs import WordReader
from locators.pivot.listening import Listener
from locators.pivot.network import Heads
from locators.ranker import features

_TINY = 1e-12
# Of dev's marked puns, the share that each step lets through.
_KEPT = 0.98
_LEAST_MARGIN = 0.5


class Scored(NamedTuple):
    """`words` has the scores of all the texts, end to end. The others have a value for each text."""

    words: Floats
    has_pun: Floats
    sizes: np.ndarray

    def tops(self) -> Floats:
        """Each text's highest score."""
        tops, filled = np.zeros(len(self.sizes)), self.sizes > 0
        tops[filled] = np.maximum.reduceat(self.words, (self.sizes.cumsum() - self.sizes)[filled])
        return tops

    def part(self, chosen: np.ndarray) -> "Scored":
        return Scored(self.words[chosen.repeat(self.sizes)], self.has_pun[chosen], self.sizes[chosen])


def scored_by(heads: Heads, rows: Tensor, texts: Sequence[Text]) -> Scored:
    sizes = [len(text.tokens) for text in texts]
    words, has_pun = heads.probabilities(rows, sizes)
    return Scored(words.numpy().astype(float), has_pun.numpy().astype(float), np.array(sizes, int))


@dataclass(frozen=True)
class Scorer:
    """Without a `correction`, the heads' probabilities stand as they are. A `namer` listens too.

    The `sieve` is a head that reads the lexical features alone. `margins` say by how much, in log-odds, the
    later steps may raise the sieve's score and the heads'. Without them, every text takes every step.
    """

    reader: WordReader
    heads: Heads
    listener: Listener | None = None
    correction: Sequence[float] = ()
    sieve: Heads | None = None
    margins: Sequence[float] = ()
    namer: Namer | None = None

    def _sifted(self, texts: Sequence[Text]) -> Scored:
        assert self.sieve
        return scored_by(self.sieve, torch.from_numpy(features.matrix(texts)), texts)

    def _read(self, texts: Sequence[Text]) -> Scored:
        return scored_by(self.heads, self.reader.read(texts), texts)

    def _cues(self, texts: Sequence[Text], read: Scored) -> Floats:
        """For each text: the heads' judgement, how sure they are of the word, and what was heard there."""
        columns = [log_odds(read.has_pun), read.tops() / np.maximum(read.has_pun, _TINY)]
        if not self.listener:
            return np.column_stack(columns)
        filled = read.sizes > 0
        tops = [int(row.argmax()) for row in np.split(read.words, read.sizes.cumsum()) if len(row)]
        gaps = [Gap(text, top, top + 1) for text, top in zip(compress(texts, filled), tops, strict=True)]
        hearers: list[Listener | Namer] = [self.listener, self.namer] if self.namer else [self.listener]
        for hearer in hearers:
            columns.append(np.zeros((len(texts), len(hearer.CUES))))
            columns[-1][filled] = np.reshape(hearer.cues(gaps), (-1, len(hearer.CUES)))
        return np.column_stack(columns)

    def _corrected(self, read: Scored, cues: Floats) -> Scored:
        has_pun = calibrated(cues, self.correction) * (read.sizes > 0)
        given_a_pun = read.words / np.maximum(read.has_pun, _TINY).repeat(read.sizes)
        return Scored(given_a_pun.clip(max=1) * has_pun.repeat(read.sizes), has_pun, read.sizes)

    def score(self, texts: Sequence[Text], threshold: float) -> Scored:
        """At a threshold of 0, every text takes every step."""
        if not (self.margins and threshold):
            read = self._read(texts)
            return self._corrected(read, self._cues(texts, read)) if self.correction else read
        scored, goes_on = self._sifted(texts), np.ones(len(texts), bool)

        def still_open(margin: float) -> list[Text]:
            goes_on[log_odds(scored.tops()) + margin < log_odds(np.array(threshold))] = False
            return list(compress(texts, goes_on))

        def put(finer: Scored) -> None:
            scored.words[goes_on.repeat(scored.sizes)], scored.has_pun[goes_on] = finer.words, finer.has_pun

        put(self._read(still_open(self.margins[0])))
        likely, read = still_open(self.margins[1]), scored.part(goes_on)
        put(self._corrected(read, self._cues(likely, read)))
        return scored

    def calibrated_on(self, dev: Sequence[Example]) -> tuple[Self, Scored]:
        """A scorer that is corrected by these texts, and its scores of them."""
        read = self._read(dev)
        cues = self._cues(dev, read)
        correction = fit_correction(cues, [bool(example.gold) for example in dev], text_weights(dev))
        scorer = replace(self, correction=correction)
        return scorer, scorer._corrected(read, cues)

    def skipping(self, sieve: Heads, puns: Sequence[Example]) -> Self:
        """A scorer whose margins let nearly all of these puns through."""
        scorer, read = replace(self, sieve=sieve), self._read(puns)
        final = log_odds(self._corrected(read, self._cues(puns, read)).tops())
        rises = [np.quantile(final - log_odds(rough.tops()), _KEPT) for rough in (scorer._sifted(puns), read)]
        return replace(scorer, margins=[max(float(rise), _LEAST_MARGIN) for rise in rises])
