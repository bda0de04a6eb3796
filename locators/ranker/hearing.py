"""Which other words a listener would hear in a token. This explains an answer, and never changes it."""

from collections.abc import Iterator

from locators.lexicon.meanings import NO_MEANING
from locators.ranker.association import PIECE
from locators.ranker.entries import READINGS
from locators.ranker.features import Reading

# A candidate's score is its best cosine with a word of the text, plus a bonus for how it was found.
BONUS = {"phrase": 0.3, "join": 0.1, "homophone": 0.35, "neighbour": 0.0, "part": -0.1, "split": 0.1}
_PER_RARITY = 0.6
LEAST_SCORE = 0.75


def _candidates(reading: Reading, place: int) -> Iterator[tuple[str, str, int]]:
    """Each candidate's kind, its words and the row of its meaning."""
    entry, runs, row = reading.entries[place], reading.runs, reading.known.row
    if word := runs.expected[place]:
        yield "phrase", word, row(word)
    if word := runs.joined[place]:
        yield "join", word, row(word)
    starts = [*entry.starts.tolist(), len(entry.heard)]
    for kind, start, end in zip(READINGS, starts, starts[1:], strict=False):
        for word, meaning in zip(entry.heard[start:end], entry.rows[start:end].tolist(), strict=True):
            if word:
                yield (
                    ("split", entry.split, meaning) if word in entry.split.split() else (kind, word, meaning)
                )


def sounds_like(reading: Reading, place: int) -> str | None:
    """The best candidate, if it is good enough. The rarer the written word, the less it takes."""
    entry, vectors = reading.entries[place], reading.known.meanings.vectors
    if not (candidates := list(_candidates(reading, place))):
        return None
    nearby = reading.entries[max(place - PIECE, 0) : place + PIECE]
    context = [other.row for other in nearby if other.word.lemma and other.row != entry.row] or [NO_MEANING]
    fits = (vectors[[row for _, _, row in candidates]] @ vectors[context].T).max(1).tolist()
    score, words = max(
        (fit + BONUS[kind], words) for fit, (kind, words, _) in zip(fits, candidates, strict=True)
    )
    return words if score + _PER_RARITY * (1 - entry.word.zipf / 8) >= LEAST_SCORE else None
