"""Words to subwords. Every word is scored at its first subword, in exactly one window."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import regex
from tokenizers import Tokenizer

from corpora import Text

_UNSPACED_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]")


class Window(NamedTuple):
    """`first_word` counts through all texts of the call. `starts` are the scored words' places in `ids`,
    and the last of those words stops before `end`."""

    ids: list[int]
    starts: list[int]
    first_word: int
    end: int = -1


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
        self._marks = {i for i, token in tokenizer.get_added_tokens_decoder().items() if token.special}

    def _ordinary(self, ids: list[int]) -> list[int]:
        """A SentencePiece vocabulary holds the marks too. And a tokenizer drops a word that is only
        whitespace, which would shift every label after it."""
        return [self.unknown_id if i in self._marks else i for i in ids] or [self.unknown_id]

    def _subwords(self, texts: Sequence[Text], most: int) -> dict[str, list[int]]:
        words = list(set(chain.from_iterable(text.tokens for text in texts)))
        encoded = self.tokenizer.encode_batch_fast(
            [[_as_in_a_sentence(word)] for word in words], is_pretokenized=True, add_special_tokens=False
        )
        return {
            word: self._ordinary((self._without_space(word) or e.ids)[:most])
            for word, e in zip(words, encoded, strict=True)
        }

    def _without_space(self, word: str) -> list[int]:
        """A Chinese or Japanese character has no space before it, which would be its first subword."""
        known = self.tokenizer.token_to_id(word) if _UNSPACED_LETTER.fullmatch(word) else None
        return [] if known is None else [known]

    def windows(self, texts: Sequence[Text], max_length: int) -> list[Window]:
        room = min(max_length, self.positions) - len(self._opening) - len(self._closing)
        subwords = self._subwords(texts, room // 2)
        windows, offset = [], 0
        for text in texts:
            pieces = [subwords[token] for token in text.tokens]
            sizes = list(map(len, pieces))
            whole = [(0, 0, len(sizes), len(sizes))]
            for left, start, end, right in whole if 0 < sum(sizes) <= room else spans(sizes, room):
                ids = [*self._opening, *chain.from_iterable(pieces[left:right]), *self._closing]
                edges = list(accumulate(sizes[left:end], initial=len(self._opening)))
                windows.append(Window(ids, edges[start - left : -1], offset + start, edges[-1]))
            offset += len(sizes)
        return windows
