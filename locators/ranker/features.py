"""A text as a matrix: one row for each token, and one named column for each feature."""

import numpy as np
from numpy.typing import NDArray

from corpora import Text
from locators.lexicon.phrases import phrases_of
from locators.ranker import association, entries, position, sequences

_OWN = (*entries.NAMES, *position.NAMES, *sequences.NAMES, *association.NAMES)
# A pun stands out from its text, and its span takes in the words beside it.
_COMPARED = (
    "rarity.rarity", "senses.count", "senses.best", "senses.two_topics", "meaning.written", "alike.gain",
    "alike.homophone_fit", "alike.neighbour_fit", "across.part_fit", "across.join", "phrase.changed",
)  # fmt: skip
_BESIDE = (
    "shape.word", "shape.content", "shape.comma", "shape.stop", "shape.quote", "shape.article",
    "shape.preposition", "shape.pronoun", "shape.copula", "shape.conjunction", "shape.capital", "shape.hyphen",
    "rarity.rarity", "rarity.listed", "senses.count", "senses.noun", "senses.verb", "senses.best",
    "alike.gain", "across.join", "phrase.known",
)  # fmt: skip
NAMES = (
    *_OWN,
    *(f"{name}_in_text" for name in _COMPARED),
    *(f"{name}_behind_best" for name in _COMPARED),
    *(f"{name}_before" for name in _BESIDE),
    *(f"{name}_after" for name in _BESIDE),
)
_COMPARED_AT, _BESIDE_AT = (np.array([_OWN.index(name) for name in names]) for names in (_COMPARED, _BESIDE))


def features(text: Text) -> NDArray[np.float32]:
    """A row for each token, with the columns of NAMES in either language. Values lie within about 1 of 0.

    >>> features(Text(["A", "little", "whine"], "en"))[:, NAMES.index("position.last_content")].tolist()
    [0.0, 0.0, 1.0]
    """
    known = entries.entries_of(text.language)
    if not text.tokens:
        return np.zeros((0, len(NAMES)), np.float32)
    words = list(map(known.of, text.tokens))
    runs = sequences.sequences(words, known, phrases_of(text.language))
    pieces = [slice(start, start + association.PIECE) for start in range(0, len(words), association.PIECE)]
    fits = [association.associations(words[at], known, runs.joined[at], runs.expected[at]) for at in pieces]
    parts = [[word.values for word in words], position.positions(words), runs.values, np.concatenate(fits)]
    own = np.concatenate([np.array(part, np.float32) for part in parts], axis=1)
    compared = own[:, _COMPARED_AT]
    best = compared.max(0, keepdims=True).repeat(len(own), 0)
    beside = np.zeros((len(own) + 2, len(_BESIDE)), np.float32)
    beside[1:-1] = own[:, _BESIDE_AT]
    return np.concatenate([own, best, best - compared, beside[:-2], beside[2:]], axis=1)
