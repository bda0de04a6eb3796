"""How strongly two words are associated, from a table of counts."""

import math
import os
import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from locators.interface import LocatorError
from locators.lexicon.resources import table_path

FORMAT = 1
SHIPPED = "npmi.npz"
# The limit of Equation 1 for words that never meet. Pairs too rare for the table get it too.
UNSEEN = -1.0


def npmi(pair: int, first: int, second: int, tokens: int) -> float:
    """Equation 1, from f(x, y), f(x), f(y) and N.

    A word has 40 neighbours, so in a tiny corpus f(x, y) can reach N, where the equation breaks down.
    """
    if pair == 0:
        return UNSEEN
    if pair >= tokens:
        return 1.0
    return math.log(pair * tokens / (first * second)) / -math.log(pair / tokens)


class NpmiTable:
    """Lemmas with their counts, and the counts of their pairs as one half of a sparse matrix."""

    def __init__(self, path: Path) -> None:
        import numpy as np

        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
                if int(stored["format"]) != FORMAT:
                    raise ValueError(f"its format is {stored['format']}, not {FORMAT}")
                self.language = str(stored["language"])
                self.tokens = int(stored["tokens"])
                lemmas = stored["lemmas"].tobytes().decode("utf-8").split("\n")
                self._counts = stored["counts"].tolist()
                self._starts = stored["starts"].tolist()
                # Python reads single items from a memoryview several times faster than from an array.
                self._partners, self._pairs = stored["partners"].data, stored["pairs"].data
            sizes = {len(lemmas), len(self._counts), len(self._starts) - 1}
            if len(sizes) > 1 or not self._starts[-1] == len(self._partners) == len(self._pairs):
                raise ValueError("its parts differ in length")
        except (OSError, ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise LocatorError(
                f"Cannot read the NPMI table {path}: {error}. Build one with `punbench index`."
            ) from error
        self.ids = {lemma: number for number, lemma in enumerate(lemmas)}

    def __len__(self) -> int:
        return len(self._pairs)

    def row(self, lemma: str, others: Sequence[int | None]) -> list[float]:
        """The NPMI of a lemma with each of `others`, which are given by their `ids`."""
        values = [UNSEEN] * len(others)
        if (number := self.ids.get(lemma)) is None:
            return values
        starts, partners, counts = self._starts, self._partners, self._counts
        for place, other in enumerate(others):
            if other is not None:
                # A pair is kept with its rarer word, whose row is the shorter.
                rarer, commoner = (number, other) if number > other else (other, number)
                end = starts[rarer + 1]
                found = bisect_left(partners, commoner, starts[rarer], end)
                if found < end and partners[found] == commoner:
                    values[place] = npmi(self._pairs[found], counts[number], counts[other], self.tokens)
        return values

    def between(self, first: str, second: str) -> float:
        return self.row(first, [self.ids.get(second)])[0]


def is_table(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as arrays:
        return {"format.npy", "lemmas.npy", "tokens.npy"} <= set(arrays.namelist())


def write_table(out: Path, language: str, tokens: int, lemmas: Sequence[str], **arrays: Any) -> None:
    """Writes beside `out` and renames, so that a reader never sees half a table."""
    import numpy as np

    partial = out.with_name(f"{out.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            packed = np.frombuffer("\n".join(lemmas).encode("utf-8"), np.uint8)
            np.savez_compressed(
                file, format=FORMAT, language=language, tokens=tokens, lemmas=packed, **arrays
            )
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)


@lru_cache(maxsize=4)
def _read(path: Path, stamp: tuple[int, ...]) -> NpmiTable:
    return NpmiTable(path)


def table_of(language: str, path: str = "") -> NpmiTable:
    """The user's table at `path`, or the shipped one. It is read again only if the file has changed."""
    file = Path(path) if path else table_path(language, SHIPPED)
    if not file.is_file():
        raise LocatorError(f"There is no NPMI table at {file}. Build one with `punbench index`.")
    status = file.stat()
    table = _read(file, (status.st_ino, status.st_mtime_ns, status.st_size))
    if table.language != language:
        raise LocatorError(
            f"The NPMI table {file} is for '{table.language}', but the text is in '{language}'. "
            f"Build one with `punbench index --lang {language}`."
        )
    return table
