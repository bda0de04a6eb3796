"""How well each reading of a word suits the rest of its text, by the cosine of their meanings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from locators.ranker.entries import READINGS, Entries, Entry

NAMES = (
    "meaning.written", "senses.best", "alike.homophone_fit", "alike.neighbour_fit", "across.part_fit",
    "meaning.written_topic", "senses.best_topic", "alike.homophone_topic", "alike.neighbour_topic",
    "across.part_topic", "meaning.beside", "senses.gain", "senses.two_topics", "alike.gain",
    "across.join_fit", "phrase.changed_fit", "meaning.pull",
)  # fmt: skip
# A long text is read in pieces of this many tokens, which keeps its time and memory linear.
PIECE = 200
_WRITTEN, _SENSE, _HOMOPHONE, _NEIGHBOUR, _PART = range(len(READINGS))
# Words this close are one phrase, and their likeness says little about the joke's topic.
_BESIDE = 2


def associations(
    entries: Sequence[Entry], known: Entries, joined: Sequence[str], expected: Sequence[str]
) -> NDArray[np.float32]:
    """The values of NAMES, for at most PIECE tokens."""
    values = np.zeros((len(entries), len(NAMES)), np.float32)
    places = [place for place, entry in enumerate(entries) if entry.word.lemma]
    if not places:
        return values
    content, at, size = [entries[place] for place in places], np.array(places), len(places)
    counts = np.array([len(entry.rows) for entry in content])
    firsts = counts.cumsum() - counts
    rows = np.concatenate([entry.rows for entry in content])
    starts = (np.array([entry.starts for entry in content]) + firsts[:, None]).ravel()
    vectors, own = known.meanings.vectors, rows[firsts]
    context = vectors[own]
    # A frequent word is a poor witness of a topic.
    weights = np.array([min(max(6.2 - entry.word.zipf, 0.3), 1.5) / 1.5 for entry in content], np.float32)
    others = (own[:, None] != own) * weights
    far = others * (abs(at[:, None] - at) > _BESIDE)

    cosines = vectors[rows] @ context.T
    fits = cosines * others.repeat(counts, 0)
    best_fit = fits.max(1)
    # Each kind of reading of each word, against each word of the text.
    by_kind = np.maximum.reduceat(cosines, starts).reshape(size, len(READINGS), size).clip(min=0)
    fit = np.maximum.reduceat(best_fit, starts).reshape(size, -1)
    topic = np.maximum.reduceat((fits.clip(min=0) ** 2).sum(1) ** 0.5, starts).reshape(size, -1)
    written, sense = by_kind[:, _WRITTEN], by_kind[:, _SENSE] * others
    fit[:, _WRITTEN] = (written * far).max(1)
    # Two words that each suit a sense of this one, and do not suit each other.
    bridge = (np.minimum(sense[:, :, None], sense[:, None]) - written / 2).max((1, 2))
    gains = ((by_kind - written[:, None]) * others[:, None]).max(2)
    meant = [
        [known.row(words[place]) if words[place] else 0 for place in places] for words in (joined, expected)
    ]
    values[at] = np.column_stack(
        [
            fit,
            topic,
            (written * (others - far)).max(1),
            gains[:, _SENSE],
            bridge,
            gains[:, _HOMOPHONE:].max(1),
            (vectors[meant] @ context.T * others).max(2).T,
            (by_kind[:, _SENSE:].max(1) * far).max(0),
        ]
    )
    return values
