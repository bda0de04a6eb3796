"""The corpora by name. Readers are imported on first use, so that listing is instant."""

import pkgutil
from dataclasses import dataclass

from corpora.corpus import Corpus, CorpusError


@dataclass(frozen=True)
class Entry:
    reader: str
    summary: str
    arguments: tuple[str, ...] = ()
    cross_validated: bool = False


CORPORA = {
    "semeval-hom": Entry(
        "corpora.semeval:load_homographic", "SemEval-2017 subtask 2, homographic puns", cross_validated=True
    ),
    "semeval-het": Entry(
        "corpora.semeval:load_heterographic",
        "SemEval-2017 subtask 2, heterographic puns",
        cross_validated=True,
    ),
    "puntuguese": Entry("corpora.puntuguese:load_official", "PUNTUGUESE, the official split, which leaks"),
    "puntuguese-grouped": Entry(
        "corpora.puntuguese:load_grouped", "PUNTUGUESE, with each joke and its twin in one part"
    ),
    "semeval-joint": Entry(
        "corpora.semeval:load_joint", "SemEval-2017 puns among texts without one", cross_validated=True
    ),
    "sample-en": Entry("corpora.samples:load_sample", "A small model-labelled English sample", ("en",)),
    "sample-pt": Entry("corpora.samples:load_sample", "A small model-labelled Portuguese sample", ("pt",)),
}
DEFAULT = ("semeval-hom", "semeval-het", "puntuguese", "puntuguese-grouped")
SAMPLES = ("sample-en", "sample-pt")


def load(name: str, *, folds: int = 5) -> Corpus:
    """A corpus by name. `folds` applies to those that have no training part of their own."""
    if name not in CORPORA:
        raise CorpusError(f"Unknown corpus '{name}'. Choose from: {', '.join(CORPORA)}.")
    entry = CORPORA[name]
    reader = pkgutil.resolve_name(entry.reader)
    return reader(folds) if entry.cross_validated else reader(*entry.arguments)
