"""What a folder knows of a corpus that it holds: how it was read, and what its table is called."""

import os
from dataclasses import fields, replace
from pathlib import Path

from bench.results import store
from bench.results.gold import Gold
from bench.results.sources import Source
from corpora import catalog


def keys(folder: Path | None) -> list[Gold]:
    if folder is None or not store.has_results(folder):
        return []
    run = store.read(folder)
    return [run.gold(corpus) for corpus in run.corpora]


def _is_same_corpus(one: str, other: str) -> bool:
    if one in catalog.CORPORA or other in catalog.CORPORA:
        return one == other
    return os.path.realpath(os.path.expanduser(one)) == os.path.realpath(os.path.expanduser(other))  # noqa: PTH111


def source_in(held: list[Gold], name: str) -> Source | None:
    return next((gold.source for gold in held if _is_same_corpus(gold.source.name, name)), None)


def completed(source: Source, held: list[Gold]) -> Source:
    """Each option that was left at its default is as the folder has it."""
    if not (before := source_in(held, source.name)):
        return source
    unset = [
        one.name for one in fields(Source) if getattr(source, one.name) == one.default and one.name != "part"
    ]
    return replace(source, **{name: getattr(before, name) for name in unset})


def table_name(gold: Gold, held: list[Gold]) -> str:
    """Another file with the name of a table gets the names of its folders in front, as in `pt-test`."""
    for other in held:
        if _is_same_corpus(other.source.name, gold.source.name):
            return other.name
    taken = {
        other.name.casefold() for other in held if (other.name, other.digest) != (gold.name, gold.digest)
    }
    folders = [parent.name for parent in Path(gold.source.name).resolve().parents]
    name = gold.name
    while name.casefold() in taken and gold.source.name not in catalog.CORPORA:
        name = f"{(folders.pop(0) if folders else '') or 'other'}-{name}"
    return name
