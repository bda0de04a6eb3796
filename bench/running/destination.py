"""The folder that a run goes to, and what the run takes from it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bench.board import held
from bench.results import store
from bench.results.gold import Gold
from bench.running.request import Request
from corpora import catalog
from corpora.corpus import Corpus


def _with_the_tables_options(request: Request, keys: list[Gold]) -> Request:
    """A corpus that the folder holds is read as it was. `sample` and `folds` are for all corpora of a run."""
    sources = {name: held.source_in(keys, name) for name in request.corpora or catalog.DEFAULT}
    known = {name: source for name, source in sources.items() if source}
    request = replace(request, loaded={**known, **request.loaded})
    if len(known) < len(sources):
        return request
    samples = {source.sample for source in known.values()}
    folds = {source.folds for name, source in known.items() if name not in catalog.CORPORA}
    if len(samples) == 1:
        request = replace(request, sample=request.sample or samples.pop())
    if len(folds) == 1:
        request = replace(request, folds=request.folds or folds.pop())
    return request


def aimed(request: Request) -> tuple[Request, Path]:
    """The request with what it left open filled in, and its folder."""
    if request.out and store.has_scores(request.out):
        results = store.read(request.out).results
        request = replace(
            request, preset=request.preset or results["preset"], part=request.part or results["part"]
        )
        keys = held.keys(request.out)
        if not (request.corpora or request.published):
            request = replace(request, corpora=[gold.source.name for gold in keys])
        request = _with_the_tables_options(request, keys)
    out = request.out or store.latest(request.part == "dev", bool(request.sample))
    return replace(request, part=request.part or "test"), out


def named_in(out: Path, tables: Sequence[tuple[Corpus, Gold]]) -> list[tuple[Corpus, Gold]]:
    """Each corpus and its key, under the name that its table has in the folder."""
    keys = held.keys(out) if any(gold.source.name not in catalog.CORPORA for _, gold in tables) else []
    renamed = []
    for corpus, gold in tables:
        if (name := held.table_name(gold, keys)) != gold.name:
            corpus = replace(corpus, name=name)
            gold = replace(gold, name=name)
        keys.append(gold)
        renamed.append((corpus, gold))
    return renamed
