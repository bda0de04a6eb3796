"""Which other words a listener would hear in a token. This explains an answer, and never changes it."""

from collections.abc import Iterator

from locators.lexicon.meanings import NO_MEANING
from locators.ranker import sequences
from locators.ranker.association import PIECE
from locators.ranker.entries import READINGS
from locators.ranker.reading import Reading

# A candidate's score is its best cosine with a word of the text, plus a bonus for how it was found.
BONUS = {
    "homophone": 0.6, "long join": 0.8, "long phrase": 0.7, "phrase": 0.1, "join": 0.0, "blend": 0.0,
    "part": -0.2, "split": -0.2, "neighbour": -0.2,
}  # fmt: skip
PER_RARITY = 0.5
LEAST_SCORE = 0.95
_JOIN, _EXACT_JOIN, _CHANGED = map(
    sequences.NAMES.index, ("across.join", "across.exact_join", "phrase.changed")
)


def _candidates(reading: Reading, place: int) -> Iterator[tuple[str, str, int]]:
    """Each candidate's kind, its words and the row of its meaning."""
    entry, runs, row = reading.entries[place], reading.runs, reading.known.row
    if word := runs.expected[place]:
        yield "long phrase" if runs.values[place][_CHANGED] > 0.5 else "phrase", word, row(word)
    if word := runs.joined[place]:
        yield (
            "long join" if runs.values[place][_EXACT_JOIN] * runs.values[place][_JOIN] >= 0.5 else "join",
            word,
            row(word),
        )
    yield from (("split", " ".join(entry.split), row(word)) for word in entry.split)
    yield from (("blend", " + ".join(entry.blend), row(word)) for word in entry.blend)
    starts, meanings = [*entry.starts.tolist(), len(entry.heard)], entry.rows.tolist()
    for kind, start, end in zip(READINGS, starts, starts[1:], strict=False):
        yield from ((kind, entry.heard[at], meanings[at]) for at in range(start, end) if entry.heard[at])


def sounds_like(reading: Reading, place: int) -> str | None:
    """The best candidate, if it is good enough. The rarer the written word, the less it takes."""
    entry, vectors = reading.entries[place], reading.known.meanings.vectors
    if not (candidates := list(_candidates(reading, place))):
        return None
    nearby = reading.entries[max(place - PIECE, 0) : place + PIECE]
    context = [other.row for other in nearby if other.row and other.row != entry.row] or [NO_MEANING]
    fits = (vectors[[row for _, _, row in candidates]] @ vectors[context].T).max(1).tolist()
    score, words = max(
        (fit + BONUS[kind], words) for fit, (kind, words, _) in zip(fits, candidates, strict=True)
    )
    return words if score + PER_RARITY * (1 - entry.word.zipf / 8) >= LEAST_SCORE else None
