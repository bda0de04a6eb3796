"""A text as a matrix: one row for each token, and one named column for each feature."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise, starmap
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from corpora import Text
from locators import lexicon
from locators.lexicon import meanings, phrases
from locators.ranker import association, entries, position, sequences
from locators.ranker.reading import Reading
from locators.ranker.sequences import Runs
from locators.ranker.stream import TokenStream
from locators.support import memo
from locators.support.arrays import firsts
from locators.support.garbage import collector_paused

Floats = NDArray[np.float32]
# Raised whenever a value of the matrix changes.
VERSION = 3
_BATCH_TOKENS = 32_000
_KEPT_PER_BYTE = 2  # a reading takes less room than its matrix
_OF_THE_TOKEN = (*entries.NAMES, *position.NAMES, *sequences.NAMES, *association.NAMES)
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
    *_OF_THE_TOKEN,
    *(f"{name}_in_text" for name in _COMPARED),
    *(f"{name}_behind_best" for name in _COMPARED),
    *(f"{name}_before" for name in _BESIDE),
    *(f"{name}_after" for name in _BESIDE),
)
_COMPARED_AT, _BESIDE_AT = (
    np.array([_OF_THE_TOKEN.index(name) for name in names]) for names in (_COMPARED, _BESIDE)
)


def _batches(texts: Iterable[Text]) -> Iterator[list[Text]]:
    for _, alike in groupby(texts, attrgetter("language")):
        batch: list[Text] = []
        tokens = 0
        for text in alike:
            batch.append(text)
            if (tokens := tokens + len(text.tokens)) >= _BATCH_TOKENS:
                yield batch
                batch, tokens = [], 0
        if batch:
            yield batch


@collector_paused()
def _work_out(batch: Sequence[Text]) -> tuple[Runs, Floats]:
    known = entries.entries_of(batch[0].language)
    stream = TokenStream([list(map(known.of, text.tokens)) for text in batch])
    runs = sequences.find_runs(stream, known)
    of_token = np.concatenate(
        [
            stream.stacked("values", np.float32).reshape(-1, len(entries.NAMES))[stream.kind],
            position.position_values(stream),
            runs.values,
            association.association_values(stream, known, runs.joined, runs.expected),
        ],
        axis=1,
        dtype=np.float32,
    )
    sizes = stream.sizes[stream.sizes > 0]
    starts, compared, beside = firsts(sizes), of_token.take(_COMPARED_AT, 1), of_token.take(_BESIDE_AT, 1)
    best = np.maximum.reduceat(compared, starts).repeat(sizes, 0)
    before, after = np.roll(beside, 1, 0), np.roll(beside, -1, 0)
    before[starts] = after[starts + sizes - 1] = 0
    return runs, np.hstack([of_token, best, best - compared, before, after])


def _read(batch: Sequence[Text]) -> Iterator[tuple[Reading, Floats]]:
    runs, rows = _work_out(batch)
    edges = pairwise(accumulate([len(text.tokens) for text in batch], initial=0))
    for text, tokens in zip(batch, starmap(slice, edges), strict=True):
        yield Reading(text, runs.of(tokens)), rows[tokens].copy()


def read(texts: Iterable[Text]) -> Iterator[tuple[Reading, Floats]]:
    """Each text's reading and matrix. `matrix` is quicker, since it makes no readings."""
    for batch in _batches(texts):
        if (held := memo.active()) is None:
            yield from _read(batch)
            continue
        # An example's answer is no part of a key.
        keys = [Text(text.tokens, text.language) for text in batch]
        for reading, rows in held.recall("features", keys, _read, lambda new: _KEPT_PER_BYTE * new[1].nbytes):
            yield reading, rows.copy()


def matrix(texts: Iterable[Text]) -> Floats:
    """A row for each token of the texts, with the columns of NAMES. Values lie between -1 and 2.

    >>> matrix([Text(["A", "little", "whine"], "en")])[:, NAMES.index("position.last_content")].tolist()
    [0.0, 0.0, 1.0]
    """
    if memo.active() is None:
        parts = [_work_out(batch)[1] for batch in _batches(texts)]
    else:
        parts = [rows for _, rows in read(texts)]
    return np.concatenate([np.zeros((0, len(NAMES)), np.float32), *parts])


def fingerprint(language: str) -> dict[str, str]:
    """The version of the features, and the packages and tables that they come from."""
    return {"features": str(VERSION)} | lexicon.fingerprint(language, meanings.SHIPPED, phrases.SHIPPED)
