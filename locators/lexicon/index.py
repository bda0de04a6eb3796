"""Counts for NPMI from text files of any size, in bounded memory.

The first pass picks the vocabulary. The second counts pairs a block at a time and spills them to disk in
shards, which are then summed one by one.
"""

import codecs
import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from locators.interface import LocatorError
from locators.lexicon.npmi import is_table, write_table
from locators.lexicon.words import MAX_WORD_LENGTH, Lexicon, lexicon_of

SPAN = 20
BLOCK_BYTES = 1 << 20
_SHARDS = 256
_MERGE_ROWS = 1 << 21
# An empty match of the group is a blank line, which ends a document.
_TOKEN = re.compile(r"([^\W_]+(?:[-'’][^\W_]+)*)|\n[^\S\n]*\n")
_UNFINISHED = re.compile(r"[\w\u0300-\u036f'’-]*\s*")

Rows = NDArray[np.int64]  # Two columns: a pair's key, and its count.


@dataclass(frozen=True)
class Summary:
    tokens: int
    words: int
    pairs: int


def _decoded(path: Path) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder("utf-8-sig")()
    try:
        with path.open("rb") as file:
            while block := file.read(BLOCK_BYTES):
                if b"\0" in block:
                    raise UnicodeError
                yield decoder.decode(block)
            decoder.decode(b"", final=True)
    except UnicodeError as error:
        raise LocatorError(f"{path} is not UTF-8 text. Unpack it, or convert it with iconv.") from error


def _blocks(files: Sequence[Path]) -> Iterator[list[str]]:
    """The tokens of the files, a block at a time. An empty token ends a document."""
    for path in files:
        held = ""
        for text in _decoded(path):
            text = held + text
            # The block may end inside a word or a blank line, so its end waits for the next one.
            unfinished = _UNFINISHED.match(text[: -4 * MAX_WORD_LENGTH : -1])
            cut = len(text) - (unfinished.end() if unfinished else 0)
            held = text[cut:]
            yield _TOKEN.findall(unicodedata.normalize("NFC", text[:cut]))
        yield [*_TOKEN.findall(unicodedata.normalize("NFC", held)), ""]


def _lemmas(tokens: list[str], lexicon: Lexicon) -> dict[str, str]:
    return {
        token: lexicon.word(token).lemma if len(token) <= MAX_WORD_LENGTH else "" for token in set(tokens)
    }


def _vocabulary(blocks: Iterable[list[str]], lexicon: Lexicon, max_words: int) -> list[str]:
    """The most frequent lemmas. The rarest are forgotten along the way, to bound the memory."""
    counts: Counter[str] = Counter()
    for tokens in blocks:
        counts.update(filter(None, map(_lemmas(tokens, lexicon).get, tokens)))
        if len(counts) > 20 * max_words:
            counts = Counter(dict(counts.most_common(10 * max_words)))
    return [lemma for lemma, _ in counts.most_common(max_words)]


def _pair_keys(
    ids: NDArray[np.int64], documents: NDArray[np.int64], old: int, size: int
) -> NDArray[np.int64]:
    """A key for each two words within the span, but for those that both lie in the `old` first places."""
    keys = []
    for distance in range(1, SPAN + 1):
        later = np.arange(max(old, distance), len(ids))
        later = later[documents[later] == documents[later - distance]]
        high, low = (
            np.maximum(ids[later], ids[later - distance]),
            np.minimum(ids[later], ids[later - distance]),
        )
        keys.append((high * size + low)[(low >= 0) & (low != high)])
    return np.concatenate(keys)


def _spill_pairs(
    blocks: Iterable[list[str]], lexicon: Lexicon, lemmas: list[str], shards: list[Path]
) -> tuple[int, NDArray[np.int64]]:
    """Appends each block's pair counts to the shards. Returns N and the count of each lemma."""
    size, id_of = len(lemmas), {lemma: number for number, lemma in enumerate(lemmas)}
    bounds = np.arange(1, len(shards)) * (size * size // len(shards) + 1)
    total, counts = 0, np.zeros(size, np.int64)
    other_word, boundary = -1, -2
    carried = np.empty(0, np.int64)
    for tokens in blocks:
        known = {token: id_of.get(lemma, other_word) for token, lemma in _lemmas(tokens, lexicon).items()}
        fresh = np.fromiter(map((known | {"": boundary}).get, tokens), np.int64, len(tokens))
        total += int((fresh != boundary).sum())
        counts += np.bincount(fresh[fresh >= 0], minlength=size)
        ids = np.concatenate([carried, fresh])
        keys = _pair_keys(ids, np.cumsum(ids == boundary), len(carried), size)
        rows = np.column_stack(np.unique(keys, return_counts=True))
        for shard, part in zip(shards, np.split(rows, np.searchsorted(rows[:, 0], bounds)), strict=True):
            if len(part):
                with shard.open("ab") as file:
                    file.write(part.tobytes())
        carried = ids[-SPAN:]
    return total, counts


def _summed(shard: Path) -> Rows:
    rows = np.empty((0, 2), np.int64)
    with shard.open("rb") as file:
        while len(more := np.fromfile(file, np.int64, 2 * _MERGE_ROWS)):
            rows = np.concatenate([rows, more.reshape(-1, 2)])
            keys, places = np.unique(rows[:, 0], return_inverse=True)
            rows = np.column_stack([keys, np.bincount(places, rows[:, 1]).astype(np.int64)])
    return rows


def _frequent_pairs(shards: Iterable[Path], min_count: int, max_pairs: int) -> Rows:
    """In order of key. Where there are more than `max_pairs`, the least count is raised."""
    kept = np.empty((0, 2), np.int64)
    for rows in map(_summed, filter(Path.exists, shards)):
        kept = np.concatenate([kept, rows[rows[:, 1] >= min_count]])
        if len(kept) > max_pairs:
            min_count = int(np.sort(kept[:, 1])[-max_pairs - 1]) + 1
            kept = kept[kept[:, 1] >= min_count]
    return kept


def _check(files: Sequence[Path], out: Path, **limits: int) -> None:
    if not files:
        raise LocatorError("There is nothing to index. Name at least one text file.")
    for path in files:
        if not path.is_file():
            raise LocatorError(
                f"{path} is not a file. Name text files: each is read twice, so a pipe will not do."
            )
        if out.exists() and path.samefile(out):
            raise LocatorError(f"The table would overwrite its own text, {path}. Choose another name for it.")
    if out.is_dir():
        raise LocatorError(f"{out} is a folder. Name a file for the table.")
    if out.exists() and not is_table(out):
        raise LocatorError(f"{out} is not an NPMI table, and would be lost. Choose another name.")
    for name, value in limits.items():
        if value < 1:
            raise LocatorError(f"{name} must be at least 1, not {value}.")


def build_index(
    files: Iterable[str | Path],
    language: str,
    out: str | Path,
    *,
    min_count: int = 5,
    max_words: int = 60_000,
    max_pairs: int = 10_000_000,
) -> Summary:
    """Write the counts of Equation 1 to `out`.

    A pair is two content words, as lemmas, at most 20 words apart with no blank line between them.
    """
    paths, out, lexicon = [Path(file) for file in files], Path(out), lexicon_of(language)
    _check(paths, out, min_count=min_count, max_words=max_words, max_pairs=max_pairs)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        # Beside the table, since the system's temporary folder may live in memory.
        with tempfile.TemporaryDirectory(prefix=".index-", dir=out.parent) as folder:
            shards = [Path(folder, str(number)) for number in range(_SHARDS)]
            lemmas = _vocabulary(_blocks(paths), lexicon, max_words)
            tokens, counts = _spill_pairs(_blocks(paths), lexicon, lemmas, shards)
            keys, pairs = _frequent_pairs(shards, min_count, max_pairs).T
        if not len(keys):
            raise LocatorError(
                f"No two content words meet {min_count} times or more in {tokens} words. Index more text."
            )
        size = len(lemmas)
        write_table(
            out,
            language,
            tokens,
            lemmas,
            counts=counts,
            starts=np.searchsorted(keys, np.arange(size + 1) * size),
            partners=(keys % size).astype(np.min_scalar_type(size)),
            pairs=pairs.astype(np.min_scalar_type(pairs.max())),
        )
    except OSError as error:
        raise LocatorError(f"Cannot build the table {out}: {error}.") from error
    return Summary(tokens, size, len(keys))
