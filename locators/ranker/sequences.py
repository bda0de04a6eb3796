"""What a token makes with those beside it: another word, or a known phrase."""

from collections.abc import Sequence
from itertools import compress
from operator import contains
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locators.lexicon.phrases import MAX_WORDS, Phrases, phrases_of
from locators.lexicon.sieve import hashed
from locators.ranker.entries import Entries
from locators.ranker.spelling import likeness
from locators.ranker.stream import TokenStream
from locators.support.arrays import Integers, ranges

NAMES = (
    "across.join", "across.exact_join", "across.join_words", "phrase.known", "phrase.changed",
    "phrase.broken",
)  # fmt: skip
MAX_JOINED = 3
_SHORTEST_JOIN = 4
_FEW_FILLERS = 4


class Runs(NamedTuple):
    """For each token: the values of NAMES, the word that it joins in, and the phrase's own word."""

    values: NDArray[np.float64]
    joined: NDArray[np.object_]
    expected: NDArray[np.object_]

    def of(self, tokens: slice) -> "Runs":
        """Copies, since a view would keep its whole batch alive."""
        return Runs._make(column[tokens].copy() for column in self)


def find_runs(stream: TokenStream, known: Entries) -> Runs:
    size = len(stream.entries)
    found = Runs(np.zeros((size, len(NAMES))), np.full(size, "", object), np.full(size, "", object))
    places = np.flatnonzero(stream.is_word)
    _joins(stream, places, known, found)
    _phrases(stream, places, phrases_of(known.lexicon.language), found)
    return found


def _run_together(sounds: Sequence[str]) -> str:
    said = ""
    for more in sounds:
        said += more[1:] if said[-1:] == more[:1] else more
    return said


def _joins(stream: TokenStream, places: Integers, known: Entries, found: Runs) -> None:
    """Words that sound like one: oar deal, só corre."""
    kinds, texts, is_content = (
        stream.kind[places],
        np.append(stream.text[places], -1),
        stream.is_content[places],
    )
    spoken = np.array(stream.of_kinds("sound"), object)
    sounds, frames = hashed(spoken.tolist()).at(kinds), hashed(stream.of_kinds("frame")).at(kinds)
    first, sound, frame, content, longest = np.arange(len(places)), sounds, frames, is_content, sounds.length
    matches = []
    for size in range(2, MAX_JOINED + 1):
        kept = texts[first + size - 1] == texts[first]
        first = first[kept]
        last = first + size - 1
        sound = sound.at(kept).then(sounds.at(last), merging=True)
        frame = frame.at(kept).then(frames.at(last), merging=True)
        content, longest = content[kept] | is_content[last], np.maximum(longest[kept], sounds.length[last])
        # With one phoneme to spare, a near match would be the longest word itself.
        near = sound.length > longest + 1
        tried = content & (sound.length >= _SHORTEST_JOIN) & (sound.length > longest)
        tried &= known.index.may_join(sound, frame, near)
        said = map(_run_together, spoken[kinds[first[tried, None] + np.arange(size)]].tolist())
        heard = [match or ("", False) for match in map(known.index.joined, said, near[tried].tolist())]
        words, exact = (
            np.array([word for word, _ in heard], object),
            np.array([is_exact for _, is_exact in heard], bool),
        )
        strength = np.minimum(sound.length[tried], 10) / 10 * np.where(exact, 1, 0.6)
        values = np.column_stack([strength, exact, np.full(len(exact), size / MAX_JOINED)])
        matches.append(
            [column[words != ""] for column in (places[first[tried]], places[last[tried]], words, values)]
        )
    starts, ends, words, values = map(np.concatenate, zip(*matches, strict=True))
    # A token takes its strongest match, and of equals the one that starts first and then the shortest.
    order = np.lexsort((ends, starts, -values[:, 0]))
    counts = (ends - starts + 1)[order]
    covered, best = np.unique(ranges(starts[order], counts), return_index=True)
    chosen = order.repeat(counts)[best]
    found.values[covered, :3], found.joined[covered] = values[chosen], words[chosen]


def _phrases(stream: TokenStream, places: Integers, phrases: Phrases, found: Runs) -> None:
    """A phrase as it is known, or with this word in place of one that sounds like it: stiff upper drip."""
    known, changed, broken = found.values.T[3:]
    keys, content = stream.of_kinds("word.key"), np.flatnonzero(stream.is_content[places])
    sizes, ranks, fillers = phrases.around(keys, stream.kind[places], stream.text[places], content)
    at, counts = places[ranks], list(map(len, fillers))
    written, sounding = (stream.spread(each, object)[at] for each in (keys, stream.of_kinds("alikes")))
    # A frame that many words fit, such as "_ up", is weak evidence.
    strengths = sizes / MAX_WORDS / [count**0.25 for count in counts]
    fits = np.fromiter(map(contains, fillers, written), bool)
    np.maximum.at(known, at[fits], sizes[fits] / MAX_WORDS)
    apart = np.fromiter((a.keys().isdisjoint(b.keys()) for a, b in zip(sounding, fillers, strict=True)), bool)
    for run in np.flatnonzero(~apart).tolist():
        if strengths[run] > changed[place := at[run]]:
            meant = min(sounding[run].keys() & fillers[run].keys())
            changed[place], found.expected[place] = strengths[run], sounding[run][meant]
    if (odd := ~fits & (np.array(counts) <= _FEW_FILLERS)).any():
        alike = likeness(written[odd].tolist(), list(compress(fillers, odd.tolist())))
        np.maximum.at(broken, at[odd], (sizes[odd] - 1) * strengths[odd] * (0.1 + alike) / 2)
