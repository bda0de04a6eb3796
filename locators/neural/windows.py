"""Words to subwords. Every word is scored at its first subword, in exactly one window."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import regex
from tokenizers import Tokenizer

from corpora import Text
from locators.support.arrays import Integers, firsts, numbered, ranges

_WORDS_AT_ONCE = 256

_UNSPACED_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]")


class Window(NamedTuple):
    """`first_word` counts through all texts of the call. `starts` are the scored words' places in `ids`,
    and the last of those words stops before `end`. `extras` has a row for each of them, of whatever else
    the network reads."""

    ids: list[int]
    starts: list[int]
    first_word: int
    end: int = -1
    extras: Integers | None = None


def spans(sizes: Sequence[int], room: int) -> Iterator[tuple[int, int, int, int]]:
    """(left, start, end, right): words start:end are scored, with left:right in view. No size exceeds room/2.

    >>> list(spans([1] * 10, room=8))
    [(0, 0, 4, 6), (2, 4, 8, 10), (6, 8, 10, 10)]
    """
    edges = [0, *accumulate(sizes)]
    start = 0
    while start < len(sizes):
        end = start + 1
        while end < len(sizes) and edges[end + 1] - edges[start] <= room // 2:
            end += 1
        left, right = start, end
        while left > 0 and edges[start] - edges[left - 1] <= room // 4:
            left -= 1
        while right < len(sizes) and edges[right + 1] - edges[end] <= room // 4:
            right += 1
        yield left, start, end, right
        start = end


def _as_in_a_sentence(word: str) -> str:
    """Byte-level BPE needs the space before a word, and not every tokenizer obeys `add_prefix_space`."""
    return " " + word.strip(" ").encode(errors="replace").decode()


def _views(lengths: Sequence[int], edges: Integers, room: int) -> Integers:
    """`spans` of texts with these many words, counted through all of them. `edges` count the subwords."""
    counts = np.array(list(filter(None, lengths)), np.int64)
    starts, ends = firsts(counts), counts.cumsum()
    fits = edges[ends] - edges[starts] <= room
    parts = [np.column_stack([starts, starts, ends, ends])[fits]]
    for first, end in zip(starts[~fits], ends[~fits], strict=True):
        parts.append(first + np.array(list(spans(np.diff(edges[first : end + 1]).tolist(), room))))
    views = np.concatenate(parts)
    return views[views[:, 1].argsort()]


class Aligner:
    def __init__(self, tokenizer: Tokenizer, unknown_id: int, pad_id: int, positions: int) -> None:
        # A saved tokenizer may pad and cut by itself, and would read a typed "<s>" as its own mark.
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        self.tokenizer, self.positions = tokenizer, positions
        self.unknown_id, self.pad_id = unknown_id, pad_id
        probe = tokenizer.encode(["a"], is_pretokenized=True)
        inside = [place for place, word in enumerate(probe.word_ids) if word is not None]
        self._opening, self._closing = probe.ids[: inside[0]], probe.ids[inside[-1] + 1 :]
        self._marks = [i for i, token in tokenizer.get_added_tokens_decoder().items() if token.special]

    def _pieces(self, words: Sequence[str], most: int) -> tuple[Integers, Integers]:
        """At most `most` subwords of each word, end to end, and how many each has."""
        spaced = list(map(_as_in_a_sentence, words))
        # One call for each word would take three times as long, and one for all would take one core.
        offsets = range(0, len(words), _WORDS_AT_ONCE)
        parts = [spaced[offset : offset + _WORDS_AT_ONCE] for offset in offsets]
        encoded = self.tokenizer.encode_batch(parts, is_pretokenized=True, add_special_tokens=False)
        ids = np.fromiter(chain.from_iterable(part.ids for part in encoded), np.int64)
        owners = np.fromiter(chain.from_iterable(part.word_ids for part in encoded), np.int64)
        owners += np.array(offsets, np.int64).repeat([len(part) for part in encoded])
        # A SentencePiece vocabulary holds the marks too.
        ids[np.isin(ids, self._marks)] = self.unknown_id
        counts = np.bincount(owners, minlength=len(words))
        # A tokenizer drops a word that is only whitespace, which would shift every label after it.
        ids = np.insert(ids, firsts(counts)[counts == 0], self.unknown_id)
        counts = counts.clip(min=1)
        return ids[ranges(firsts(counts), counts.clip(max=most))], counts.clip(max=most)

    def _subwords(self, texts: Sequence[Text], most: int) -> tuple[Integers, Integers]:
        """`_pieces` of every token of the texts. Each distinct word is cut once."""
        distinct, words = numbered(list(chain.from_iterable([text.tokens for text in texts])))
        ids, counts = self._pieces(distinct, most)
        starts = firsts(counts)
        # A Chinese or Japanese character has no space before it, which would be its first subword.
        for place, word in enumerate(distinct):
            if len(word) == 1 and _UNSPACED_LETTER.match(word) and (bare := self.tokenizer.token_to_id(word)):
                ids[starts[place]], counts[place] = bare, 1
        return ids[ranges(starts[words], counts[words])], counts[words]

    def windows(self, texts: Sequence[Text], max_length: int) -> list[Window]:
        opening, closing = self._opening, self._closing
        room = min(max_length, self.positions) - len(opening) - len(closing)
        subwords, sizes = self._subwords(texts, room // 2)
        edges = np.concatenate([[0], sizes.cumsum()])
        left, start, end, right = _views([len(text.tokens) for text in texts], edges, room).T
        origins = edges[left] - len(opening)
        ids, places = subwords.tolist(), (edges[:-1] - origins.repeat(end - start)).tolist()
        columns = np.array([edges[left], edges[right], start, end, edges[end] - origins]).tolist()
        return [
            Window(opening + ids[low:high] + closing, places[first:last], first, stop)
            for low, high, first, last, stop in zip(*columns, strict=True)
        ]
