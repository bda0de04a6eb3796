"""The corpora by name. Readers are imported on first use, so that listing is instant."""

import os
import pkgutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from corpora.corpus import Corpus, CorpusError
from corpora.quoting import harmless


@dataclass(frozen=True)
class CorpusEntry:
    """`dev_set` names a function that puts other texts in place of the corpus's test texts, for `--part dev`.

    The fields after it are for reports. `citation` is a key of bench/report/references.py, and
    `learns_from` names the corpus that its folds train on, if that is another.
    `protocol` and `advice` stand beside each table of the corpus, and `background` once in a leaderboard.
    `design` says which texts the built-in locators that learn were designed on: the train and dev parts of
    its "first fold", or those of "another split" of the same texts. `measures` are those that only this
    corpus has. `picked_on` are the corpora whose test scores were known when it was picked to train on.
    `includes` are the corpora whose texts it has too.
    """

    reader: str
    summary: str
    arguments: tuple[str, ...] = ()
    cross_validated: bool = False
    dev_set: str = ""
    citation: str = ""
    protocol: str = ""
    advice: str = ""
    background: str = ""
    design: Literal["", "first fold", "another split"] = ""
    measures: tuple[str, ...] = ()
    picked_on: tuple[str, ...] = ()
    learns_from: str = ""
    includes: tuple[str, ...] = ()


# How the ids of a `dev_set` start, its reference, and what stands beside each table that is scored on it.
DEV_SET_IDS = "cup_"
DEV_SET_CITATION = "sun-2022-cup"
DEV_SET_NOTE = (
    "The English dev texts are from CUP (Sun et al., 2022), and any twins of them are model-labelled. CUP's "
    "pairs of words come from SemEval, so it flatters a locator that remembers pairs. Choices for some "
    "built-in locators were made on these texts."
)
_semeval = partial(
    CorpusEntry,
    cross_validated=True,
    dev_set="corpora.builtin.cup:with_twins",
    citation="miller-2017-semeval",
    protocol="Locators that learn are trained on homographic and heterographic texts together.",
    design="first fold",
)
_puntuguese = partial(
    CorpusEntry,
    citation="inacio-2024-puntuguese",
    background=(
        "In PUNTUGUESE each joke has a twin: an edited copy without the pun. puntuguese is the official "
        "split, and puntuguese-grouped keeps each joke with its twin. Their test texts mostly differ, so "
        "compare rows within a table."
    ),
)

CORPORA = {
    "semeval-hom": _semeval(
        "corpora.builtin.semeval:load_homographic",
        "SemEval-2017 subtask 2, homographic puns",
        dev_set="corpora.builtin.cup:homographic",
    ),
    "semeval-het": _semeval(
        "corpora.builtin.semeval:load_heterographic",
        "SemEval-2017 subtask 2, heterographic puns",
        dev_set="corpora.builtin.cup:heterographic",
    ),
    "puntuguese": _puntuguese(
        "corpora.builtin.puntuguese:load_official",
        "PUNTUGUESE, the official split, which leaks",
        advice="Use it to compare with the papers, and puntuguese-grouped to compare locators.",
        design="another split",
        measures=("segment_f1",),
    ),
    "puntuguese-grouped": _puntuguese(
        "corpora.builtin.puntuguese:load_grouped",
        "PUNTUGUESE, with each joke and its twin in one part",
        design="first fold",
    ),
    "semeval-joint": _semeval(
        "corpora.builtin.semeval:load_joint",
        "SemEval-2017 puns among texts without one",
        includes=("semeval-hom", "semeval-het"),
    ),
    "semeval-twins": _semeval(
        "corpora.builtin.semeval_twins:load",
        "semeval-joint with model-labelled twins and plain sentences, for training",
        advice="Its twins are model-labelled: use it for training, and publish no score on it.",
        design="",
        picked_on=("pun-unintended",),
    ),
    "pun-unintended": CorpusEntry(
        "corpora.builtin.unintended:load",
        "Puns and near misses of Zangari et al., after training on SemEval",
        dev_set="corpora.builtin.cup:with_twins",
        citation="zangari-2025-unintended",
        learns_from="semeval-joint",
        protocol="Locators that learn are trained on semeval-joint, less near-duplicates of these texts.",
    ),
    "sample-en": CorpusEntry(
        "corpora.builtin.samples:load_sample", "A small model-labelled English sample", ("en",)
    ),
    "sample-pt": CorpusEntry(
        "corpora.builtin.samples:load_sample", "A small model-labelled Portuguese sample", ("pt",)
    ),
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
    columns: str | Mapping[str, str] = "",
    skip_bad_rows: bool = False,
    breakdown: str = "",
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
    from corpora.files.load import read_file

    return read_file(path, language, encoding, columns, skip_bad_rows, breakdown, needs, CORPORA).corpus


def on_dev(name_or_path: str, corpus: Corpus) -> Corpus:
    """The corpus as `--part dev` scores it: in one fold, on texts that no final run tests."""
    from corpora.protocols import dev_part

    entry = CORPORA.get(name_or_path)
    return pkgutil.resolve_name(entry.dev_set)(corpus) if entry and entry.dev_set else dev_part(corpus)
