"""A second look at a text's top word: hide it, and ask the language model what it expected to hear there.

A pun's word, or one that sounds like it, fits its place. A word that is merely odd does not.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor

from locators.lexicon import lexicon_of
from locators.lexicon.alike import sound_index_of
from locators.neural.masked import PER_PIECE, Gap, MaskedModel

# The cues are log-probabilities.
_NEVER, _LIKELY, _LIKELY_ALIKE = -16.0, -4.0, -6.0
_EXPECTED = 10
_REMEMBERED_WORDS = 20_000


class Heard(NamedTuple):
    """What was made of one gap. Only a namer has a `hidden_word`."""

    cues: list[float]
    hidden_word: str | None = None


class _Candidates(NamedTuple):
    """The first subwords of some words, and the price of the others."""

    firsts: list[int]
    prices: Tensor

    def best_fit(self, expected: Tensor) -> float:
        return max([_NEVER, *(expected[self.firsts] + self.prices).tolist()])


class Listener:
    """Unless it is `lexical`, it knows of no sound-alike."""

    CUES = (
        "written", "written_in_pieces", "written_if_likely", "likeliest", "like_the_likeliest",
        "homophone", "neighbour", "hidden", "homophone_gain", "neighbour_gain", "alike_if_likely",
    )  # fmt: skip

    def __init__(self, model: MaskedModel, lexical: bool) -> None:
        self.model, self._lexical = model, lexical
        self._word = lru_cache(_REMEMBERED_WORDS)(self._look_up)

    def _candidates(self, words: Sequence[str]) -> _Candidates:
        subwords = self.model.subwords(words)
        prices = torch.tensor([PER_PIECE * (len(ids) - 1) for ids in subwords])
        return _Candidates([ids[0] for ids in subwords], prices)

    def _look_up(self, token: str, language: str) -> tuple[list[int], list[_Candidates]]:
        """The token's subwords; then its homophones, its near neighbours and the words hidden in it."""
        kinds: list[Sequence[str]] = [(), (), ()]
        if self._lexical:
            lexicon, sounds = lexicon_of(language), sound_index_of(language)
            word = lexicon.word(token)
            found = lexicon.homophones(word.form), sounds.near(word.form), sounds.hidden(word.form)
            kinds = [[other for other in kind if lexicon.word(other).key != word.key] for kind in found]
        return self.model.subwords([token.lower()])[0], list(map(self._candidates, kinds))

    def _cues(self, token: str, language: str, expected: Tensor, likeliest: Tensor) -> list[float]:
        ids, kinds = self._word(token, language)
        written = float(expected[ids[0]])
        homophone, neighbour, hidden = (kind.best_fit(expected) for kind in kinds)
        directions = self.model.directions(torch.cat([likeliest, torch.tensor(ids)]))
        likeness = float((directions[:_EXPECTED] @ directions[_EXPECTED:].mean(0)).max())
        return [
            *(written, float(len(ids) > 1), max(written, _LIKELY), float(expected[likeliest[0]]), likeness),
            *(homophone, neighbour, hidden, max(homophone - written, 0), max(neighbour - written, 0)),
            max(homophone, neighbour, _LIKELY_ALIKE),
        ]

    def hear(self, gaps: Sequence[Gap], expected: Tensor) -> list[Heard]:
        """Each gap's CUES. A gap is one token, and `expected` has the model's row for it."""
        likeliest = expected.topk(_EXPECTED).indices.cpu()
        return [
            Heard(self._cues(text.tokens[place], text.language, row, best))
            for (text, place, _), row, best in zip(gaps, expected.cpu(), likeliest, strict=True)
        ]
