"""CUP (Sun et al., 2022), the English dev set: puns that people wrote for SemEval's pairs of words.

It is only ever scored. `scripts/make_dev_set.py` chose its texts and their twins.
"""

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from corpora.corpus import Corpus, Item
from corpora.download import fetch
from corpora.records import Example
from corpora.splits import with_groups
from corpora.tokens import tokenize
from corpora.twins import twin

CHOSEN = files("corpora") / "data" / "cup.tsv"
_SOURCE = "cup/context_situated_pun.csv"
_TWIN_KINDS = ("likeliest word", "word as rare", "word of like meaning", "word of another pun")
_BREAKDOWNS = {"replacement": "Kind of replacement", "pun_type": "Homographic or heterographic"}


def unmarked(path: Path | None = None) -> Iterator[tuple[Item, str]]:
    """Each written pun, with the word that its writer was given. An id counts the file's rows from 1."""
    with (path or fetch(_SOURCE)).open(encoding="utf-8", newline="") as file:
        for number, row in enumerate(csv.DictReader(file), 1):
            if row["new_pun"] == "yes" and row["user_pun"].strip() not in ("", "{}"):
                pun_word, hidden_word = (row[name].replace("_", " ") for name in ("pun_word", "alter_word"))
                kind = "homographic" if pun_word.casefold() == hidden_word.casefold() else "heterographic"
                tokens = [token for token, _, _ in tokenize(row["user_pun"])]
                example = Example(tokens, "en", alternatives=[hidden_word] if kind == "heterographic" else [])
                yield Item(f"cup_{number}", example, {"pun_type": kind}), pun_word


def twin_of(pun: Item, kind: int, word: str) -> Item:
    """`kind` counts from 0."""
    return replace(twin(pun, kind + 1, word), tags={**pun.tags, "replacement": _TWIN_KINDS[kind]})


@lru_cache(maxsize=1)
def _read(path: Path) -> tuple[tuple[Item, ...], tuple[Item, ...]]:
    written = {item.id: item for item, _ in unmarked(path)}
    rows = [line.split("\t") for line in CHOSEN.read_text(encoding="utf-8").splitlines()[1:]]
    marked = with_groups(
        [
            replace(written[text_id], example=replace(written[text_id].example, gold=[int(position)]))
            for text_id, position, _, _ in rows
        ]
    )
    edited = (twin_of(pun, int(kind), word) for pun, (_, _, kind, word) in zip(marked, rows, strict=True))
    return tuple(marked), tuple(edited)


def puns() -> tuple[Item, ...]:
    return _read(fetch(_SOURCE))[0]


def twins() -> tuple[Item, ...]:
    """One for each of `puns`, in their order."""
    return _read(fetch(_SOURCE))[1]


def _scored_on(
    corpus: Corpus, answered: tuple[Item, ...], scored: Sequence[Item], breakdowns: Mapping[str, str]
) -> Corpus:
    """The fit is that of the first fold of a final run."""
    fold = replace(corpus.folds[0], test=answered)
    return Corpus(corpus.name, corpus.language, corpus.metric, tuple(scored), (fold,), breakdowns)


def _of_kind(corpus: Corpus, kind: str) -> Corpus:
    # Both kinds are answered, so that one fit serves semeval-hom and semeval-het.
    return _scored_on(corpus, puns(), [pun for pun in puns() if pun.tags["pun_type"] == kind], {})


def homographic(corpus: Corpus) -> Corpus:
    return _of_kind(corpus, "homographic")


def heterographic(corpus: Corpus) -> Corpus:
    return _of_kind(corpus, "heterographic")


def with_twins(corpus: Corpus) -> Corpus:
    texts = puns() + twins()
    return _scored_on(corpus, texts, texts, _BREAKDOWNS)
