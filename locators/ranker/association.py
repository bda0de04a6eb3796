"""How well each reading of a word suits the rest of its text, by the cosine of their meanings."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from locators.lexicon.meanings import NO_MEANING
from locators.ranker.entries import READINGS, Entry
from locators.ranker.reading import Reading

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


class _Piece(NamedTuple):
    """A piece's content words. Against each of them, `cosines` has every reading of every word, and `made`
    each word's join and the word that its phrase expects."""

    places: list[int]
    entries: list[Entry]
    cosines: NDArray[np.float32]
    made: NDArray[np.float32]


def associations(readings: Sequence[Reading]) -> NDArray[np.float32]:
    """The values of NAMES for the tokens of all the texts, end to end.

    Pieces with equally many content words go through numpy together, for speed. No value depends on another
    piece.
    """
    by_size: dict[int, list[_Piece]] = defaultdict(list)
    offset = 0
    for reading in readings:
        entries = reading.entries
        for start in range(0, len(entries), PIECE):
            places = [
                at for at, entry in enumerate(entries[start : start + PIECE], start) if entry.word.lemma
            ]
            if places:
                by_size[len(places)].append(_piece(reading, places, offset))
        offset += len(entries)
    values = np.zeros((offset, len(NAMES)), np.float32)
    for pieces in by_size.values():
        values[[place for piece in pieces for place in piece.places]] = _values(pieces)
    return values


def _piece(reading: Reading, places: list[int], offset: int) -> _Piece:
    entries, known = [reading.entries[place] for place in places], reading.known
    made = [
        known.row(words[place]) if words[place] else NO_MEANING
        for place in places
        for words in (reading.runs.joined, reading.runs.expected)
    ]
    vectors = known.meanings.vectors
    context = vectors.take([entry.row for entry in entries], 0)
    cosines = vectors.take(np.concatenate([made, *(entry.rows for entry in entries)]), 0) @ context.T
    return _Piece([offset + place for place in places], entries, cosines[len(made) :], cosines[: len(made)])


def _values(pieces: Sequence[_Piece]) -> NDArray[np.float32]:
    """A row for each content word. The last axis of each array runs along the words of that word's piece."""
    entries, size = [entry for piece in pieces for entry in piece.entries], len(pieces[0].entries)

    def of_piece(values: NDArray[Any]) -> NDArray[Any]:
        return values.reshape(len(pieces), size).repeat(size, 0)

    own, at = np.array([entry.row for entry in entries]), np.array([piece.places for piece in pieces]).ravel()
    # A frequent word is a poor witness of a topic.
    weights = (6.2 - np.array([entry.word.zipf for entry in entries], np.float32)).clip(0.3, 1.5) / 1.5
    others = (own[:, None] != of_piece(own)) * of_piece(weights)
    far = others * (abs(at[:, None] - of_piece(at)) > _BESIDE)

    counts = np.array([len(entry.rows) for entry in entries])
    starts = (np.array([entry.starts for entry in entries]) + (counts.cumsum() - counts)[:, None]).ravel()
    cosines = np.concatenate([piece.cosines for piece in pieces]).clip(min=0)

    def best_of_each_kind(values: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.maximum.reduceat(values, starts).reshape(len(entries), len(READINGS), *values.shape[1:])

    by_kind = best_of_each_kind(cosines)
    written, sense = by_kind[:, _WRITTEN], by_kind[:, _SENSE] * others
    fit = (by_kind * others[:, None]).max(2)
    fit[:, _WRITTEN] = (written * far).max(1)
    topic = best_of_each_kind(np.linalg.norm(cosines * others.repeat(counts, 0), axis=1))
    gains = ((by_kind - written[:, None]) * others[:, None]).max(2)
    # A second word that suits a sense of this one, and is unlike the word that suits it best.
    suits_best = np.arange(len(entries)) // size * size + sense.argmax(1)
    two_topics = (sense - written[suits_best] / 2).max(1)
    made = np.concatenate([piece.made for piece in pieces]).reshape(len(entries), -1, size)
    pull = (by_kind[:, _SENSE:].max(1) * far).reshape(len(pieces), size, size).max(1)
    return np.column_stack(
        [
            fit,
            topic,
            (written * (others - far)).max(1),
            gains[:, _SENSE],
            two_topics,
            gains[:, _HOMOPHONE:].max(1),
            (made * others[:, None]).max(2),
            pull.ravel(),
        ]
    )
