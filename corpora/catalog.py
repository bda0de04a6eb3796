"""The corpora by name. Readers are imported on first use, so that listing is instant."""

import os
import pkgutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from corpora.corpus import Corpus, CorpusError
from corpora.quoting import harmless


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
    "pun-unintended": Entry(
        "corpora.unintended:load", "Puns and near misses of Zangari et al., after training on SemEval"
    ),
    "sample-en": Entry("corpora.samples:load_sample", "A small model-labelled English sample", ("en",)),
    "sample-pt": Entry("corpora.samples:load_sample", "A small model-labelled Portuguese sample", ("pt",)),
}
DEFAULT = ("semeval-hom", "semeval-het", "puntuguese", "puntuguese-grouped")
SAMPLES = ("sample-en", "sample-pt")


def load(
    name_or_path: str | Path,
    *,
    folds: int = 5,
    language: str | None = None,
    encoding: str = "utf-8",
    needs: Collection[str] = ("train", "test"),
) -> Corpus:
    """A built-in corpus by name, or a user's file (docs/your-corpus.md).

    `folds` applies to the cross-validated corpora, and the others to files. `needs` are the parts that a
    file's own split must have.
    """
    if isinstance(name_or_path, str) and name_or_path in CORPORA:
        entry = CORPORA[name_or_path]
        reader = pkgutil.resolve_name(entry.reader)
        return reader(folds) if entry.cross_validated else reader(*entry.arguments)
    path = Path(os.path.expanduser(name_or_path))  # noqa: PTH111 (pathlib's raises on an unknown user)
    if not os.path.isfile(path):  # noqa: PTH113 (pathlib's raises on a name that is too long)
        raise CorpusError(
            f"Unknown corpus '{harmless(str(name_or_path))}': no such name or file. "
            f"Give a file's path, or choose from: {', '.join(CORPORA)}."
        )
    from corpora.user.load import load_file

    return load_file(path, language, encoding, CORPORA, needs)
