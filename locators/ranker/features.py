"""A text as a matrix: one row for each token, and one named column for each feature."""

import numpy as np
from numpy.typing import NDArray

from corpora import Text
from locators import lexicon
from locators.lexicon import meanings, phrases
from locators.ranker import association, entries, position, sequences

# Raised whenever a value of the matrix changes.
VERSION = 1
_OWN = (*entries.NAMES, *position.NAMES, *sequences.NAMES, *association.NAMES)
# A pun stands out from its text, and its span takes in the words beside it.
_COMPARED = (
    "rarity.rarity", "senses.count", "senses.best", "senses.two_topics", "meaning.written", "alike.gain",
    "alike.homophone_fit", "alike.neighbour_fit", "across.part_fit", "across.join", "phrase.changed",
    "phrase.broken", "phrase.known", "alike.homophone_commoner",
)  # fmt: skip
_BESIDE = (
    "shape.word", "shape.content", "shape.comma", "shape.stop", "shape.quote", "shape.article",
    "shape.preposition", "shape.pronoun", "shape.copula", "shape.conjunction", "shape.capital",
    "shape.dash", "rarity.rarity", "rarity.listed", "senses.count", "senses.noun", "senses.verb",
    "senses.best", "alike.gain", "across.join", "phrase.known", "phrase.changed",
    "alike.homophone_commoner",
)  # fmt: skip
NAMES = (
    *_OWN,
    *(f"{name}_in_text" for name in _COMPARED),
    *(f"{name}_behind_best" for name in _COMPARED),
    *(f"{name}_before" for name in _BESIDE),
    *(f"{name}_after" for name in _BESIDE),
)
_COMPARED_AT, _BESIDE_AT = (np.array([_OWN.index(name) for name in names]) for names in (_COMPARED, _BESIDE))


class Reading:
    """A text's `matrix`, with what was found on the way to it."""

    def __init__(self, text: Text) -> None:
        self.known = entries.entries_of(text.language)
        self.entries = list(map(self.known.of, text.tokens))
        self.runs = sequences.sequences(self.entries, self.known, phrases.phrases_of(text.language))
        self.matrix = _in_context(self._own()) if text.tokens else np.zeros((0, len(NAMES)), np.float32)

    def _own(self) -> NDArray[np.float32]:
        words, runs, piece = self.entries, self.runs, association.PIECE
        fits = [
            association.associations(words[at], self.known, runs.joined[at], runs.expected[at])
            for at in (slice(start, start + piece) for start in range(0, len(words), piece))
        ]
        parts = [word.values for word in words], position.positions(words), runs.values, np.concatenate(fits)
        return np.concatenate([np.asarray(part, np.float32) for part in parts], axis=1)


def _in_context(own: NDArray[np.float32]) -> NDArray[np.float32]:
    compared = own[:, _COMPARED_AT]
    best = compared.max(0, keepdims=True).repeat(len(own), 0)
    beside = np.zeros((len(own) + 2, len(_BESIDE)), np.float32)
    beside[1:-1] = own[:, _BESIDE_AT]
    return np.concatenate([own, best, best - compared, beside[:-2], beside[2:]], axis=1)


def features(text: Text) -> NDArray[np.float32]:
    """A row for each token, with the columns of NAMES in either language. Values lie between -1 and 2.

    >>> features(Text(["A", "little", "whine"], "en"))[:, NAMES.index("position.last_content")].tolist()
    [0.0, 0.0, 1.0]
    """
    return Reading(text).matrix


def fingerprint(language: str) -> dict[str, str]:
    """The version of the features, and the packages and tables that they come from."""
    return {"features": str(VERSION)} | lexicon.fingerprint(language, meanings.SHIPPED, phrases.SHIPPED)
