"""Texts to scores: the heads, then the listener if there is one, then the calibration."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np
from torch import Tensor

from corpora import Example, Text
from locators.marking import text_weights
from locators.pivot.calibration import Floats, calibrated, fit_correction, log_odds
from locators.pivot.inputs import WordReader
from locators.pivot.listening import CUES, Listener
from locators.pivot.network import Heads

_TINY = 1e-12


class Scored(NamedTuple):
    """`words` has the scores of all the texts, end to end. The others have a value for each text."""

    words: Floats
    has_pun: Floats
    alikes: Sequence[str | None]


@dataclass(frozen=True)
class Scorer:
    """Without a `correction`, the heads' probabilities stand as they are."""

    reader: WordReader
    heads: Heads
    listener: Listener | None = None
    correction: Sequence[float] = ()

    def _of_heads(self, texts: Sequence[Text], rows: Tensor) -> Scored:
        words, whole = self.heads.probabilities(rows, [len(text.tokens) for text in texts])
        return Scored(words.numpy().astype(float), whole.numpy().astype(float), [None] * len(texts))

    def _cues(self, texts: Sequence[Text], first: Scored) -> tuple[Floats, list[str | None]]:
        """For each text: the heads' judgement, how sure they are of the word, and what was heard there."""
        cues = np.zeros((len(texts), 2 + len(CUES) * bool(self.listener)))
        alikes: list[str | None] = [None] * len(texts)
        starts = list(accumulate((len(text.tokens) for text in texts), initial=0))
        filled = [number for number, text in enumerate(texts) if text.tokens]
        cues[:, 0] = log_odds(first.has_pun)
        if filled:
            best = np.maximum.reduceat(first.words, [starts[number] for number in filled])
            cues[filled, 1] = best / np.maximum(first.has_pun[filled], _TINY)
        if self.listener:
            tops = [int(first.words[starts[number] : starts[number + 1]].argmax()) for number in filled]
            for number, heard in zip(
                filled, self.listener.hear([texts[n] for n in filled], tops), strict=True
            ):
                cues[number, 2:], alikes[number] = heard
        return cues, alikes

    def _corrected(self, texts: Sequence[Text], first: Scored, cues: Floats) -> tuple[Floats, Floats]:
        sizes = np.array([len(text.tokens) for text in texts], int)
        has_pun = calibrated(cues, self.correction) * (sizes > 0)
        given_a_pun = first.words / np.maximum(first.has_pun, _TINY).repeat(sizes)
        return given_a_pun.clip(max=1) * has_pun.repeat(sizes), has_pun

    def score(self, texts: Sequence[Text], rows: Tensor | None = None) -> Scored:
        """`rows` are what the reader makes of the texts, if that is at hand."""
        first = self._of_heads(texts, self.reader.read(texts) if rows is None else rows)
        if not self.correction:
            return first
        cues, alikes = self._cues(texts, first)
        return Scored(*self._corrected(texts, first, cues), alikes)

    def calibrated_on(self, dev: Sequence[Example]) -> tuple[Self, Floats]:
        """A scorer that is corrected by these texts, and its scores of their words."""
        first = self._of_heads(dev, self.reader.read(dev))
        cues, _ = self._cues(dev, first)
        correction = fit_correction(cues, [bool(example.gold) for example in dev], text_weights(dev))
        scorer = replace(self, correction=correction)
        return scorer, scorer._corrected(dev, first, cues)[0]
