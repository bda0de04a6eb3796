"""The pairs of short texts that may reach a cosine, found by the first few words that they share.

Take each text's words rarest first. If two texts' first shared words are a given run, then only that run and
the words after it add to their cosine. Call the squared length of those words in a text the run's `mass`
there. By Cauchy-Schwarz, the product of the two masses is at least the cosine's square.

So texts are put in a bucket for each of their words, and only those in one bucket whose masses are enough
are paired (prefix filtering). A crowded bucket is parted again by the next shared word. Every text ends in a
word of no weight, which stands for sharing no more. No pair is missed, though one may come several times.

A blockwise sparse product is plainer, and as quick on natural sentences. But its time grows with the square
of the number of texts where they share a template or a small vocabulary, as generated corpora do.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack

_LONGEST_RUN = 4
# Parting a bucket costs one step for each later word of its texts, and checking a pair about this many.
_STEPS_PER_PAIR = 3
_BLOCK = 200_000
# Masses are rounded up to this many levels, so that one sort orders the buckets and the texts in each.
_LEVELS = 1024


class TooCrowded(Exception):
    """The search has used up its steps."""


class _Bucketed(NamedTuple):
    """Texts in buckets. `place` is that of the run's last word, and `before` the mass of its other words."""

    bucket: np.ndarray
    place: np.ndarray
    before: np.ndarray

    def only(self, chosen: np.ndarray | slice) -> "_Bucketed":
        return _Bucketed(*(column[chosen] for column in self))


def _following(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(i, j) for each of the `counts[i]` numbers j that follow `starts[i]`."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, (starts + 1 + counts - np.cumsum(counts))[owners] + np.arange(len(owners))


def _blocks(costs: np.ndarray) -> Iterator[slice]:
    cuts = np.flatnonzero(np.diff(np.cumsum(costs) // _BLOCK)) + 1
    return (slice(start, end) for start, end in pairwise([0, *cuts, len(costs)]))


class Signatures:
    """`vectors` have unit length, and their columns run from the rarest word to the commonest.

    Texts with equal `labels` are not paired. The caller may join labels, in place, as pairs come.
    """

    def __init__(self, vectors: csr_matrix, cosine: float, labels: np.ndarray, steps: float) -> None:
        ended = hstack([vectors, np.ones((vectors.shape[0], 1))], format="csr").sorted_indices()
        ended.data[ended.indptr[1:] - 1] = 0
        sizes = np.diff(ended.indptr)
        self._word, self._words = ended.indices, ended.shape[1]
        self._text = np.repeat(np.arange(len(sizes)), sizes)
        self._square = ended.data**2
        end = (ended.indptr[1:] - 1)[self._text]
        running = np.cumsum(self._square)
        self._rest = running[end] - running + self._square
        self._words_after = end - np.arange(len(end))
        self._least, self._labels, self._steps = cosine**2 - 1e-6, labels, steps

    def pairs(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Blocks of (first texts, second texts)."""
        places = np.flatnonzero(self._rest >= self._least)
        places = places[np.argsort(self._word[places], kind="stable")]
        entries = _Bucketed(self._word[places].astype(np.int64), places, np.zeros(len(places)))
        for block in self._whole_buckets(entries, np.ones(len(places), int)):
            yield from self._search(block, 1)

    def _spend(self, steps: float) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise TooCrowded

    @staticmethod
    def _whole_buckets(entries: _Bucketed, costs: np.ndarray) -> Iterator[_Bucketed]:
        starts = np.flatnonzero(np.diff(entries.bucket, prepend=-1))
        edges = np.append(starts, len(costs))
        for block in _blocks(np.add.reduceat(costs, starts)) if len(starts) else ():
            yield entries.only(slice(edges[block.start], edges[block.stop]))

    def _ranked(self, entries: _Bucketed) -> tuple[_Bucketed, np.ndarray]:
        """By bucket and falling mass, with the number of entries after each that it must be paired with."""
        level = np.ceil((entries.before + self._rest[entries.place]) * (_LEVELS - 2)).astype(np.int64)
        key = entries.bucket * _LEVELS - level
        order = np.argsort(key)
        entries, key, level = entries.only(order), key[order], level[order]
        needed = np.minimum(np.ceil(self._least * (_LEVELS - 2) ** 2 / level), _LEVELS).astype(np.int64)
        ends = np.searchsorted(key, entries.bucket * _LEVELS - needed, side="right")
        return entries, np.maximum(ends - np.arange(len(key)) - 1, 0)

    def _apart(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        apart = self._labels[first] != self._labels[second]
        self._spend(len(first) / 10 + apart.sum() * _STEPS_PER_PAIR)
        return first[apart], second[apart]

    def _search(self, entries: _Bucketed, run: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        if not len(entries.place):
            return
        entries, partners = self._ranked(entries)
        texts, after = self._text[entries.place], self._words_after[entries.place]
        is_first = np.diff(entries.bucket, prepend=-1) != 0
        starts, bucket = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        pairs, parting = np.add.reduceat(partners, starts), np.add.reduceat(after, starts)
        crowded = ((pairs * _STEPS_PER_PAIR > parting) & (parting > 0) & (run < _LONGEST_RUN))[bucket]
        if run == 1:
            # Copies of a text stand side by side. Once they are joined, their buckets need no search.
            beside = np.flatnonzero(crowded & (partners > 0))
            yield self._apart(texts[beside], texts[beside + 1])
        labels = self._labels[texts]
        mixed = (np.minimum.reduceat(labels, starts) != np.maximum.reduceat(labels, starts))[bucket]

        paired = np.flatnonzero(mixed & ~crowded & (partners > 0))
        for block in _blocks(partners[paired]):
            owners, others = _following(paired[block], partners[paired[block]])
            yield self._apart(texts[paired[block]][owners], texts[others])

        parted = mixed & crowded
        for whole in self._whole_buckets(entries._replace(bucket=bucket).only(parted), after[parted]):
            yield from self._search(self._by_next_word(whole), run + 1)

    def _by_next_word(self, entries: _Bucketed) -> _Bucketed:
        counts = self._words_after[entries.place]
        self._spend(counts.sum())
        owners, places = _following(entries.place, counts)
        before = (entries.before + self._square[entries.place])[owners]
        longer = _Bucketed(entries.bucket[owners] * self._words + self._word[places], places, before)
        return longer.only(before + self._rest[places] >= self._least)
