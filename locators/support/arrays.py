"""Runs of unequal length, laid end to end in one array."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Item = TypeVar("Item", bound=Hashable)


def firsts(counts: Integers) -> Integers:
    """Where each run begins."""
    return counts.cumsum() - counts


def ranges(starts: Integers, counts: Integers) -> Integers:
    """
    >>> ranges(np.array([7, 2]), np.array([2, 3])).tolist()
    [7, 8, 2, 3, 4]
    """
    return np.arange(counts.sum()) + (starts - firsts(counts)).repeat(counts)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def numbered(items: Sequence[Item]) -> tuple[list[Item], Integers]:
    """The distinct items as they first come, and which of them each item is.

    >>> numbered("abac")
    (['a', 'b', 'c'], array([0, 1, 0, 2]))
    """
    numbers: dict[Item, int] = defaultdict(count().__next__)
    found = np.fromiter(map(numbers.__getitem__, items), np.int64, len(items))
    return list(numbers), found
