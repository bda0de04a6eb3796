"""How well each reading of a word suits the rest of its text, by the cosine of their meanings."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from locators.lexicon.meanings import NO_MEANING
from locators.ranker.entries import READINGS, Entries
from locators.ranker.stream import TokenStream
from locators.support.arrays import Integers, firsts, ranges
from locators.support.threads import one_thread

Floats = NDArray[np.float32]
NAMES = (
    "meaning.written", "senses.best", "alike.homophone_fit", "alike.neighbour_fit", "across.part_fit",
    "meaning.written_topic", "senses.best_topic", "alike.homophone_topic", "alike.neighbour_topic",
    "across.part_topic", "meaning.beside", "senses.gain", "senses.two_topics", "alike.gain",
    "across.join_fit", "phrase.changed_fit", "meaning.pull",
)  # fmt: skip
# A long text is read in pieces of this many tokens, which keeps its time and memory linear.
PIECE = 100
_WRITTEN, _SENSE, _HOMOPHONE, _NEIGHBOUR, _PART = range(len(READINGS))
# Words this close are one phrase, and their likeness says little about the joke's topic.
_BESIDE = 2


class _Words(NamedTuple):
    """Content words. Each has `counts` readings, which lie from `first` on in one list of rows, and `starts`
    as its entry has. `made` has the rows of its join and of the word that its phrase expects."""

    at: Integers
    written_row: Integers
    zipf: Floats
    made: Integers
    first: Integers
    counts: Integers
    starts: Integers


@one_thread()
def association_values(stream: TokenStream, known: Entries, joined: Any, expected: Any) -> Floats:
    """`joined` and `expected` have a word for each token, or an empty one.

    Pieces with equally many content words go through numpy together, for speed. No value depends on another
    piece.
    """
    values = np.zeros((len(stream.entries), len(NAMES)), np.float32)
    if not len(at := np.flatnonzero(stream.is_content)):
        return values
    kinds, rows = stream.kind[at], stream.stacked("rows", np.int32)
    counts = np.array(list(map(len, stream.of_kinds("rows"))))
    named = np.array([joined, expected], object).T[at]
    made = np.full(named.shape, NO_MEANING)
    made[named != ""] = list(map(known.row, named[named != ""]))
    first, starts = (
        firsts(counts)[kinds],
        stream.stacked("starts", np.int32).reshape(-1, len(READINGS))[kinds],
    )
    words = _Words(at, rows[first], stream.zipf[at].astype(np.float32), made, first, counts[kinds], starts)
    piece = (stream.place % PIECE == 0).cumsum()[at]
    sizes = np.bincount(piece)[piece]
    for size in np.unique(sizes).tolist():
        alike = np.flatnonzero(sizes == size)
        chosen = _Words._make(column[alike] for column in words)
        values[chosen.at] = _values(chosen, size, *_cosines(chosen, size, rows, known.meanings.vectors))
    return values


def _cosines(words: _Words, size: int, rows: NDArray[np.int32], vectors: Floats) -> tuple[Floats, Floats]:
    """Against the words of its piece: every reading of every word, and what each word `made`.

    Each piece has a product of its own, since rounding follows a product's shape.
    """
    made_in_piece = words.made.shape[1] * size
    lengths = words.counts.reshape(-1, size).sum(1) + made_in_piece
    is_made = ranges(np.zeros_like(lengths), lengths) < made_in_piece
    wanted = np.empty(len(is_made), np.int64)
    wanted[is_made], wanted[~is_made] = words.made.ravel(), rows[ranges(words.first, words.counts)]
    contexts = vectors.take(words.written_row, 0).reshape(len(lengths), size, -1).transpose(0, 2, 1)
    edges = pairwise([0, *lengths.cumsum().tolist()])
    cosines = np.concatenate(
        [
            vectors.take(wanted[start:end], 0) @ context
            for (start, end), context in zip(edges, contexts, strict=True)
        ]
    )
    return cosines.compress(~is_made, 0), cosines.compress(is_made, 0).reshape(len(words.at), -1, size)


def _most(values: Floats) -> Floats:
    """Along the last axis. It is short, and `max` is slow on those."""
    return np.ascontiguousarray(np.moveaxis(values, -1, 0)).max(0)


def _values(words: _Words, size: int, cosines: Floats, made: Floats) -> Floats:
    """A row for each content word. The last axis of each array runs along the words of that word's piece."""
    at, written_row, counts = words.at, words.written_row, words.counts

    def of_piece(values: NDArray[Any]) -> NDArray[Any]:
        return values.reshape(-1, size).repeat(size, 0)

    # A frequent word is a poor witness of a topic.
    weights = (6.2 - words.zipf).clip(0.3, 1.5) / 1.5
    others = (written_row[:, None] != of_piece(written_row)) * of_piece(weights)
    far = others * (abs(at[:, None] - of_piece(at)) > _BESIDE)
    starts, cosines = (words.starts + firsts(counts)[:, None]).ravel(), cosines.clip(min=0)

    def best_of_each_kind(values: Floats) -> Floats:
        return np.maximum.reduceat(values, starts).reshape(len(at), len(READINGS), *values.shape[1:])

    by_kind = best_of_each_kind(cosines)
    written, sense = by_kind[:, _WRITTEN], by_kind[:, _SENSE] * others
    fit = _most(by_kind * others[:, None])
    fit[:, _WRITTEN] = _most(written * far)
    topic = best_of_each_kind(np.linalg.norm(cosines * others.repeat(counts, 0), axis=1))
    gains = _most((by_kind - written[:, None]) * others[:, None])
    # A second word that suits a sense of this one, and is unlike the word that suits it best.
    suits_best = np.arange(len(at)) // size * size + sense.argmax(1)
    two_topics = _most(sense - written[suits_best] / 2)
    pull = (by_kind[:, _SENSE:].max(1) * far).reshape(-1, size, size).max(1)
    return np.column_stack(
        [
            fit,
            topic,
            _most(written * (others - far)),
            gains[:, _SENSE],
            two_topics,
            _most(gains[:, _HOMOPHONE:]),
            _most(made * others[:, None]),
            pull.ravel(),
        ]
    )
