"""Texts to scores, in steps that each cost more: the sieve, the heads, and a look at the top word.

A text that one step leaves far below the threshold keeps that rough score, and skips the others.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from torch import Tensor

from corpora import Example, Text
from locators.marking import text_weights
from locators.neural.masked import Gap
from locators.pivot.calibration import Floats, calibrated, fit_correction, log_odds
from locators.pivot.hidden.namer import Namer
from locators.pivot.inputs import WordReader, lexical_rows
from locators.pivot.listening import Heard, Listener
from locators.pivot.network import Heads

_TINY = 1e-12
# Of dev's marked puns, the share that each step lets through.
_KEPT = 0.98
_LEAST_MARGIN = 0.5


class Scored(NamedTuple):
    """`words` has the scores of all the texts, end to end. `has_pun` and `sizes` have a value for each text.

    `hidden_words` has what the namer heard at the top words that it looked at.
    """

    words: Floats
    has_pun: Floats
    sizes: np.ndarray
    hidden_words: Mapping[Gap, str | None] = {}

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


class _Look(NamedTuple):
    """A row of `cues` for each text, and what `Scored` has as `hidden_words`."""

    cues: Floats
    hidden_words: Mapping[Gap, str | None]


def _heard(hearers: Sequence[Listener | Namer], gaps: Sequence[Gap]) -> list[list[Heard]]:
    """By each hearer, at each gap. Those with one masked model share its pass."""
    heard: list[dict[int, Heard]] = [{} for _ in hearers]
    for model in dict.fromkeys(hearer.model for hearer in hearers):
        for numbers, expected in model.expected(gaps):
            part = [gaps[number] for number in numbers]
            for hearer, by_gap in zip(hearers, heard, strict=True):
                if hearer.model is model:
                    by_gap.update(zip(numbers, hearer.hear(part, expected), strict=True))
    return [[by_gap[number] for number in range(len(gaps))] for by_gap in heard]


@dataclass(frozen=True)
class Scorer:
    """Without a `correction`, the heads' probabilities stand as they are. A `namer` listens too.

    The `sieve` is a head that reads the lexical features alone. `margins` say how far below the threshold, in
    log-odds, the sieve's score and the heads' may lie for a text to go on. Without them, every text takes
    every step.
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
        return scored_by(self.sieve, lexical_rows(texts), texts)

    def _read(self, texts: Sequence[Text]) -> Scored:
        return scored_by(self.heads, self.reader.read(texts), texts)

    def _look(self, texts: Sequence[Text], read: Scored) -> _Look:
        """The cues are the heads' judgement, how sure they are of the word, and what was heard there."""
        columns = [log_odds(read.has_pun), read.tops() / np.maximum(read.has_pun, _TINY)]
        if not self.listener:
            return _Look(np.column_stack(columns), {})
        filled = read.sizes > 0
        tops = [int(row.argmax()) for row in np.split(read.words, read.sizes.cumsum()) if len(row)]
        gaps = [Gap(text, top, top + 1) for text, top in zip(compress(texts, filled), tops, strict=True)]
        hearers: list[Listener | Namer] = [self.listener, self.namer] if self.namer else [self.listener]
        heard = _heard(hearers, gaps)
        for hearer, at_gaps in zip(hearers, heard, strict=True):
            columns.append(np.zeros((len(texts), len(hearer.CUES))))
            columns[-1][filled] = np.reshape([one.cues for one in at_gaps], (-1, len(hearer.CUES)))
        hidden_words = {}
        if self.namer:
            hidden_words = {gap: one.hidden_word for gap, one in zip(gaps, heard[-1], strict=True)}
        return _Look(np.column_stack(columns), hidden_words)

    def _corrected(self, read: Scored, look: _Look) -> Scored:
        has_pun = calibrated(look.cues, self.correction) * (read.sizes > 0)
        given_a_pun = read.words / np.maximum(read.has_pun, _TINY).repeat(read.sizes)
        words = given_a_pun.clip(max=1) * has_pun.repeat(read.sizes)
        return Scored(words, has_pun, read.sizes, look.hidden_words)

    def score(self, texts: Sequence[Text], threshold: float) -> Scored:
        """At a threshold of 0, every text takes every step."""
        if not (self.margins and threshold):
            read = self._read(texts)
            return self._corrected(read, self._look(texts, read)) if self.correction else read
        scored = self._sifted(texts)
        goes_on = np.ones(len(texts), bool)

        def still_open(margin: float) -> list[Text]:
            goes_on[log_odds(scored.tops()) + margin < log_odds(np.array(threshold))] = False
            return list(compress(texts, goes_on))

        def put(finer: Scored) -> None:
            scored.words[goes_on.repeat(scored.sizes)], scored.has_pun[goes_on] = finer.words, finer.has_pun

        put(self._read(still_open(self.margins[0])))
        likely = still_open(self.margins[1])
        read = scored.part(goes_on)
        final = self._corrected(read, self._look(likely, read))
        put(final)
        return scored._replace(hidden_words=final.hidden_words)

    def calibrated_on(self, dev: Sequence[Example]) -> tuple[Self, Scored]:
        """A scorer that is corrected by these texts, and its scores of them."""
        read = self._read(dev)
        look = self._look(dev, read)
        correction = fit_correction(look.cues, [bool(example.gold) for example in dev], text_weights(dev))
        scorer = replace(self, correction=correction)
        return scorer, scorer._corrected(read, look)

    def with_margins(self, dev: Sequence[Example], threshold: float) -> Self:
        """A scorer that lets through nearly all of dev's puns that reach the threshold. It has a `sieve`."""
        puns = [example for example in dev if example.gold]
        read = self._read(puns)
        reach = self._corrected(read, self._look(puns, read)).tops() >= threshold
        if not reach.any():
            return replace(self, margins=())
        margins = []
        for rough in (self._sifted(puns), read):
            below = log_odds(np.array(threshold)) - log_odds(rough.tops()[reach])
            margins.append(max(float(np.quantile(below, _KEPT)), _LEAST_MARGIN))
        return replace(self, margins=margins)
