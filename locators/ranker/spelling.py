"""How alike words are in spelling, for many at once."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from locators.support.arrays import Integers, code_points, firsts, numbered, ranges

_LETTER_BITS = 21  # of a code point
_PAIR_BITS = 2 * _LETTER_BITS


def _letter_pairs(words: Sequence[str]) -> Integers:
    """Each word's distinct pairs, with a space at both ends. They are sorted, with its number above them."""
    letters = code_points(f" {' '.join(words)} ").astype(np.int64)
    owners = np.arange(len(words)).repeat([len(word) + 1 for word in words])
    pairs = np.sort(owners << _PAIR_BITS | letters[:-1] << _LETTER_BITS | letters[1:])
    return pairs[np.diff(pairs, prepend=-1) > 0]  # `np.unique` hashes, which is many times slower


def likeness(words: Sequence[str], rivals: Sequence[Collection[str]]) -> NDArray[np.float64]:
    """For each word, the largest share of its pairs of letters that one of its rivals has.

    >>> likeness(["drip", "lip"], [["chin", "lip"], ["lip"]]).tolist()
    [0.4, 1.0]
    """
    distinct, numbers = numbered([*words, *chain.from_iterable(rivals)])
    pairs, counts = _letter_pairs(distinct), np.array(list(map(len, rivals)))
    word, other = numbers[: len(words)].repeat(counts), numbers[len(words) :]
    each = np.bincount(pairs >> _PAIR_BITS)
    sizes = each[word]
    sought = pairs[ranges(firsts(each)[word], sizes)] + ((other - word) << _PAIR_BITS).repeat(sizes)
    is_shared = pairs.take(pairs.searchsorted(sought), mode="clip") == sought
    return np.maximum.reduceat(np.add.reduceat(is_shared, firsts(sizes)) / sizes, firsts(counts))
