"""Texts of one language, end to end, so that numpy can work out a feature for all their tokens at once."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from locators.ranker.entries import WordEntry
from locators.support.arrays import Integers, firsts


class TokenStream:
    """`kinds` are its distinct entries. For each token, `kind` says which, and `text` which text it is in."""

    def __init__(self, texts: Sequence[Sequence[WordEntry]]) -> None:
        self.entries = list(chain.from_iterable(texts))
        identities = np.fromiter(map(id, self.entries), np.uintp, len(self.entries))
        _, examples, self.kind = np.unique(identities, return_index=True, return_inverse=True)
        self.kinds = list(map(self.entries.__getitem__, examples.tolist()))
        self.sizes = np.array(list(map(len, texts)), np.int64)
        self.text = np.arange(len(texts)).repeat(self.sizes)
        self.place: Integers = np.arange(len(self.kind)) - firsts(self.sizes)[self.text]

    def of_kinds(self, attribute: str) -> list[Any]:
        return list(map(attrgetter(attribute), self.kinds))

    def spread(self, of_kinds: Sequence[Any], dtype: DTypeLike) -> NDArray[Any]:
        """A value for each token, from one for each kind."""
        return np.array(of_kinds, dtype)[self.kind]

    def stacked(self, attribute: str, dtype: DTypeLike) -> NDArray[Any]:
        """The kinds' arrays, end to end. numpy takes several times as long to join so many small ones."""
        return np.frombuffer(b"".join(self.of_kinds(attribute)), dtype)

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        return self.spread(self.of_kinds("is_word"), bool)

    @cached_property
    def is_content(self) -> NDArray[np.bool_]:
        return self.spread(list(map(bool, self.of_kinds("word.lemma"))), bool)

    @cached_property
    def zipf(self) -> NDArray[np.float64]:
        return self.spread(self.of_kinds("word.zipf"), float)
