"""Whether strings that are put together from pieces may be in a table, before any is built.

Most are not. numpy can add up their hashes from those of the pieces, so only the rest need a look-up.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locators.support.arrays import Integers, code_points, firsts, ranges

Hashes = NDArray[np.uint64]
_BASE = 0x9E3779B97F4A7C15
_INVERSE = np.uint64(pow(_BASE, -1, 2**64))
_BITS = 22


class Hashed(NamedTuple):
    """For each string: the sum of its characters times rising powers of a base, and the power that follows.

    `first` and `last` are characters, or 0 in an empty string.
    """

    value: Hashes
    power: Hashes
    length: Integers
    first: Hashes
    last: Hashes

    def at(self, places: Integers | NDArray[np.bool_]) -> "Hashed":
        return Hashed._make(column[places] for column in self)

    def then(self, more: "Hashed", merging: bool = False) -> "Hashed":
        """Of the strings joined. With `merging`, a character that ends one and begins the other stands once.

        >>> hashed(["oar"]).then(hashed(["red"]), merging=True) == hashed(["oared"])
        True
        """
        once = merging & (self.last == more.first) & (self.length > 0) & (more.length > 0)
        power = np.where(once, self.power * _INVERSE, self.power)
        return Hashed(
            self.value + power * (more.value - more.first * once),
            power * more.power,
            self.length + more.length - once,
            np.where(self.length > 0, self.first, more.first),
            np.where(more.length > 0, more.last, self.last),
        )


def hashed(strings: Collection[str]) -> Hashed:
    lengths = np.fromiter(map(len, strings), np.int64, len(strings))
    starts, ends = firsts(lengths), lengths.cumsum()
    codes = code_points("".join(strings) + "\0")
    powers = np.array([1, *[_BASE] * lengths.max(initial=0)], np.uint64).cumprod()
    sums = np.zeros(len(codes), np.uint64)
    np.cumsum(codes[:-1] * powers[ranges(np.zeros_like(lengths), lengths)], out=sums[1:])
    first, last = ((codes[places] * (lengths > 0)).astype(np.uint64) for places in (starts, ends - 1))
    return Hashed(sums[ends] - sums[starts], powers[lengths], lengths, first, last)


def _slots(strings: Hashed) -> Hashes:
    return strings.value * np.uint64(_BASE) >> np.uint64(64 - _BITS)


class Sieve:
    def __init__(self, table: Collection[str]) -> None:
        self._taken = np.zeros(2**_BITS, bool)
        self._taken[_slots(hashed(table))] = True

    def may_hold(self, strings: Hashed) -> NDArray[np.bool_]:
        """True of every string of the table, and of a few in a hundred others."""
        return self._taken[_slots(strings)]
