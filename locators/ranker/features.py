"""A text as a matrix: one row for each token, and one named column for each feature."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from corpora import Text
from locators import lexicon
from locators.lexicon import meanings, phrases
from locators.ranker import association, entries, position, sequences
from locators.ranker.reading import Reading

# Raised whenever a value of the matrix changes.
VERSION = 3
_BATCH_TOKENS = 2_000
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


def _table(rows: Iterable[Sequence[float]], names: Sequence[str]) -> NDArray[np.float32]:
    return np.fromiter(chain.from_iterable(rows), np.float32).reshape(-1, len(names))


def _matrices(readings: Sequence[Reading]) -> list[NDArray[np.float32]]:
    sizes = np.array([len(reading.entries) for reading in readings])
    words = [entry.values for reading in readings for entry in reading.entries]
    own = np.hstack(
        [
            np.array(words, np.float32).reshape(-1, len(entries.NAMES)),
            _table((row for text in readings for row in position.positions(text.entries)), position.NAMES),
            _table((row for text in readings for row in text.runs.values), sequences.NAMES),
            association.associations(readings),
        ]
    )
    ends, filled = sizes.cumsum(), sizes > 0
    firsts, lasts = (ends - sizes)[filled], ends[filled] - 1
    compared = own[:, _COMPARED_AT]
    best = np.maximum.reduceat(compared, firsts).repeat(sizes[filled], 0)
    before, after = (np.roll(own[:, _BESIDE_AT], step, 0) for step in (1, -1))
    before[firsts] = after[lasts] = 0
    return np.split(np.hstack([own, best, best - compared, before, after]), ends[:-1])


def read(texts: Iterable[Text]) -> Iterator[tuple[Reading, NDArray[np.float32]]]:
    """Each text's reading and matrix. It is quicker than `features` for many texts, with equal values."""
    batch: list[Reading] = []
    tokens = 0
    for text in texts:
        batch.append(Reading(text))
        if (tokens := tokens + len(text.tokens)) >= _BATCH_TOKENS:
            yield from zip(batch, _matrices(batch), strict=True)
            batch, tokens = [], 0
    if batch:
        yield from zip(batch, _matrices(batch), strict=True)


def features(text: Text) -> NDArray[np.float32]:
    """A row for each token, with the columns of NAMES in either language. Values lie between -1 and 2.

    >>> features(Text(["A", "little", "whine"], "en"))[:, NAMES.index("position.last_content")].tolist()
    [0.0, 0.0, 1.0]
    """
    return _matrices([Reading(text)])[0]


def fingerprint(language: str) -> dict[str, str]:
    """The version of the features, and the packages and tables that they come from."""
    return {"features": str(VERSION)} | lexicon.fingerprint(language, meanings.SHIPPED, phrases.SHIPPED)
