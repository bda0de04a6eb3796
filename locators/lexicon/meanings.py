"""What words mean: a vector for each lemma and for each of its senses, made from dictionary text."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from locators.lexicon.resources import table_path

SHIPPED = "meanings.npz"
NO_MEANING = 0


class Meanings:
    """`vectors` has unit rows: first the lemmas', then the senses'. Row 0 is zero, for an unknown lemma.

    A row of `profiles` counts a lemma's senses as noun, verb, adjective and adverb, and the WordNet
    categories that they fall in. It ends with the share of them that are names, in percent.
    """

    def __init__(self, language: str) -> None:
        with np.load(table_path(language, SHIPPED), allow_pickle=False) as stored:
            lemmas = stored["lemmas"].tobytes().decode("utf-8").split("\n")
            vectors = stored["vectors"].astype(np.float32)
            self._starts, self._senses = stored["starts"].tolist(), stored["senses"].tolist()
            self.profiles: NDArray[np.uint8] = stored["profiles"]
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(min=1)[:, None]
        self.vectors: NDArray[np.float32] = vectors
        self._rows = dict(zip(lemmas, range(len(lemmas)), strict=True))

    def row(self, lemma: str) -> int:
        return self._rows.get(lemma, NO_MEANING)

    def senses(self, row: int) -> list[int]:
        """The rows of a lemma's senses, or its own row if it has fewer than two."""
        return self._senses[self._starts[row] : self._starts[row + 1]] or [row]


@cache
def meanings_of(language: str) -> Meanings:
    return Meanings(language)
