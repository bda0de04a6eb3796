"""What a token makes with those beside it: another word, or a known phrase."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from locators.lexicon.phrases import MAX_WORDS, Phrases
from locators.ranker.entries import Entries, Entry

NAMES = (
    "across.join", "across.exact_join", "across.join_words", "phrase.known", "phrase.changed",
    "phrase.broken",
)  # fmt: skip
MAX_JOINED = 3
_SHORTEST_JOIN = 4
_FEW_FILLERS = 4


@dataclass(slots=True)
class Sequences:
    """For each token: the values of NAMES, the word that it joins in, and the phrase's own word."""

    values: list[list[float]]
    joined: list[str]
    expected: list[str]


def sequences(entries: Sequence[Entry], known: Entries, phrases: Phrases) -> Sequences:
    found = Sequences([[0.0] * len(NAMES) for _ in entries], [""] * len(entries), [""] * len(entries))
    places = [place for place, entry in enumerate(entries) if entry.is_word]
    _joins(entries, places, known, found)
    _phrases(entries, places, phrases, found)
    return found


def _joins(entries: Sequence[Entry], places: list[int], known: Entries, found: Sequences) -> None:
    """Words that sound like one: oar deal, só corre."""
    for first, start in enumerate(places):
        sound, content = entries[start].sound, entries[start].word.lemma
        longest = len(sound)
        for size, end in enumerate(places[first + 1 : first + MAX_JOINED], 2):
            more = entries[end].sound
            sound += more[1:] if sound[-1:] == more[:1] else more
            content, longest = content or entries[end].word.lemma, max(longest, len(more))
            if not (content and len(sound) >= _SHORTEST_JOIN and len(sound) > longest):
                continue
            # With one phoneme to spare, a near match would be the longest word itself.
            if match := known.index.joined(sound, near=len(sound) > longest + 1):
                word, exact = match
                strength = min(len(sound), 10) / 10 * (1 if exact else 0.6)
                for place in range(start, end + 1):
                    if strength > found.values[place][0]:
                        found.values[place][:3] = strength, exact, size / MAX_JOINED
                        found.joined[place] = word


def _phrases(entries: Sequence[Entry], places: list[int], phrases: Phrases, found: Sequences) -> None:
    """A phrase as it is known, or with this word in place of one that sounds like it: stiff upper drip."""
    keys = [entries[place].word.key for place in places]
    for rank, place in enumerate(places):
        entry, values = entries[place], found.values[place]
        if not entry.word.lemma:
            continue
        for size, fillers in phrases.around(keys, rank):
            known = keys[rank] in fillers
            if known:
                values[3] = max(values[3], size / MAX_WORDS)
            # A frame that many words fit, such as "_ up", is weak evidence.
            strength = size / MAX_WORDS / len(fillers) ** 0.25
            if strength > values[4] and (meant := entry.alikes.keys() & fillers):
                values[4], found.expected[place] = strength, entry.alikes[min(meant)]
            if not known and len(fillers) <= _FEW_FILLERS:
                letters = set(pairwise(f" {keys[rank]} "))
                shared = max(len(letters.intersection(pairwise(f" {other} "))) for other in fillers)
                values[5] = max(values[5], (size - 1) * strength * (0.1 + shared / len(letters)) / 2)
