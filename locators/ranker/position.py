"""Where a token stands in its text."""

import numpy as np
from numpy.typing import NDArray

from locators.lexicon.tokens import ends_sentence
from locators.ranker.stream import TokenStream
from locators.support.arrays import Integers, numbered

Flags = NDArray[np.bool_]
NAMES = (
    "position.place", "position.near_end", "position.last_content", "position.content_after",
    "position.clause_end", "position.clause_start", "position.clauses_after", "position.sentence_start",
    "position.last_sentence", "position.sentence_length", "position.after_question", "position.after_comma",
    "position.said_before", "position.said_again", "position.text_length", "position.rarer_after",
)  # fmt: skip
_HIGHEST_ZIPF = 8.0


def _around(counted: Flags, opens: Flags) -> tuple[Integers, Integers]:
    """How many counted tokens stand before each token, and how many after it, in its stretch."""
    stretch, starts = opens.cumsum() - 1, np.flatnonzero(opens)
    earlier = counted.cumsum() - counted
    before = earlier - earlier[starts][stretch]
    return before, np.add.reduceat(counted, starts)[stretch] - before - counted


def _stretches(words: Flags, breaks: Flags, opens: Flags) -> tuple[Integers, Integers, Integers]:
    """The words before and after a token in its clause or sentence, and how many later breaks lead to words.

    A break counts the words on both of its sides.
    """
    before, _ = _around(words, opens | np.roll(breaks, 1))
    _, after = _around(words, opens | breaks)
    return before, after, _around(breaks & (after > 0), opens)[1]


def _repeats(stream: TokenStream) -> tuple[Flags, Flags]:
    """Whether a token's lemma came earlier in its text, and whether it comes more than once."""
    lemmas, of_kinds = numbered(stream.of_kinds("word.lemma"))
    said = stream.text * len(lemmas) + of_kinds[stream.kind]
    _, first, which, counts = np.unique(said, return_index=True, return_inverse=True, return_counts=True)
    return stream.is_content & (first[which] < np.arange(len(said))), stream.is_content & (counts[which] > 1)


def _lowest_after(values: NDArray[np.float64], texts: Integers) -> NDArray[np.float64]:
    """Of the later tokens of each token's text, and never above _HIGHEST_ZIPF."""
    levels, ranks = np.unique(np.append(values.clip(max=_HIGHEST_ZIPF), _HIGHEST_ZIPF), return_inverse=True)
    # Each text's ranks lie below those of the next, so one running minimum serves all.
    lowest = np.minimum.accumulate((ranks[:-1] + texts * len(levels))[::-1])[::-1] % len(levels)
    return np.where(np.diff(texts, append=-1) == 0, levels[np.roll(lowest, -1)], _HIGHEST_ZIPF)


def position_values(stream: TokenStream) -> NDArray[np.float64]:
    """Distances are in words, as 1 / (1 + distance)."""
    is_word, is_content, opens = stream.is_word, stream.is_content, stream.place == 0
    signs = ["" if entry.is_word else entry.word.form for entry in stream.kinds]
    stops = stream.spread([bool(sign) and ends_sentence(sign) for sign in signs], bool)
    commas = stream.spread([sign in (",", ":", ";") for sign in signs], bool)
    questions = stops & stream.spread(["?" in sign for sign in signs], bool)
    words_before, words_after = _around(is_word, opens)
    total = words_before + is_word + words_after
    _, content = _around(is_word & is_content, opens)
    in_clause, clause_left, clauses = _stretches(is_word, stops | commas, opens)
    in_sentence, sentence_left, sentences = _stretches(is_word, stops, opens)
    lowest_zipf = _lowest_after(np.where(is_word & is_content, stream.zipf, np.inf), stream.text)
    columns = [
        (words_before + is_word) / np.maximum(total, 1),
        1 / (1 + words_after),
        is_content & (content == 0),
        np.minimum(content, 10) / 10,
        1 / (1 + clause_left),
        1 / (1 + in_clause),
        np.minimum(clauses, 4) / 4,
        in_sentence == 0,
        sentences == 0,
        1 / (1 + in_sentence + sentence_left),
        _around(questions, opens)[0] > 0,
        _around(commas, opens)[0] > 0,
        *_repeats(stream),
        np.minimum(total, 40) / 40,
        np.maximum(stream.zipf - lowest_zipf, 0) / 4 * is_content,
    ]
    return np.array(columns).T
