"""`run`, from Python."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench import UsageError, UsageWarning
from bench.escaping import terminal
from bench.report import render
from bench.results import presets
from bench.results.sources import Source
from bench.running import runner
from bench.running.request import Request
from bench.telling import tell
from corpora.corpus import Corpus
from corpora.files.columns import as_flag
from locators.settings import as_typed
from punbench.corpus import LoadedCorpus
from punbench.results import Results, read

CorpusLike = str | Path | Corpus


def _several(value: Any) -> list[Any]:
    is_one = isinstance(value, str | type) or hasattr(value, "locate") or not isinstance(value, Iterable)
    return [value] if is_one else list(value)


def _by_name(locators: Any) -> tuple[str, dict[str, object]]:
    """The names, as `--locators` takes them, and the classes and instances by the names of their rows."""
    if isinstance(locators, Mapping):
        pairs = list(locators.items())
    else:
        pairs = [
            (getattr(locator, "__name__", type(locator).__name__), locator) for locator in _several(locators)
        ]
    names = []
    given: dict[str, object] = {}
    for name, locator in pairs:
        if isinstance(locator, str):
            if isinstance(locators, Mapping) and name != locator:
                raise UsageError(
                    f"{locator} keeps its name. Rename it in the table: rename={{'{locator}': '{name}'}}."
                )
            names.append(locator)
        elif not (hasattr(locator, "fit") and hasattr(locator, "locate")):
            raise UsageError(f"{name} is no locator. It needs the methods fit(train, dev) and locate(texts).")
        elif given.setdefault(name, locator) is not locator:
            raise UsageError(f"Two locators are named {name}. Give a dictionary, from names to locators.")
    return ",".join(names), given


def _source(corpus: Corpus) -> Source:
    """A run reads the file again, and must find there what the user holds."""
    if isinstance(corpus, LoadedCorpus):
        again = corpus.source.read(presets.load(presets.DEFAULT), needs=())
        if all(getattr(again, part.name) == getattr(corpus, part.name) for part in fields(Corpus)):
            return corpus.source
    raise UsageError(f"{corpus.name} is not as its file is read. Save it, and give the path.")


def _sources(corpora: CorpusLike | Sequence[CorpusLike]) -> dict[str, Source]:
    named = _several(corpora or ())
    sources = [_source(one) if isinstance(one, Corpus) else Source(str(one)) for one in named]
    return {source.name: source for source in sources}


def evaluate(
    locators: Any = (),
    corpora: CorpusLike | Sequence[CorpusLike] = (),
    *,
    out: str | Path | None = None,
    set: Mapping[str, Any] | Sequence[str] = (),
    train: CorpusLike | Sequence[CorpusLike] = (),
    **flags: Any,
) -> Results:
    """Train locators and score them, as the command `run` does.

    - `locators` are names, classes or instances. Give one, a list, or a dictionary whose keys name the rows.
    - `corpora` are names, paths, or what `load` returns. So is `train`, which replaces their training sets.
    - `out` is the folder for the results. Without it, no folder is left behind.
    - `set` changes settings, as in `{"ranker.members": 2}`.
    - The other keywords are flags of `run`: `preset`, `published`, `part`, `sample`, `folds`, `seeds`, `tag`,
      `device`, `lang`, `encoding`, `columns`, `skip_bad_rows`, `breakdown`, `jobs`, `scheduler`, `force` and
      `resume`.

    A row that fails gives a warning, and has its `status` and `reason` in `Results.scores`.
    """
    listed, given = _by_name(locators)
    assignments = (
        [f"{k}={as_typed(v)}" for k, v in set.items()] if isinstance(set, Mapping) else _several(set)
    )
    chosen = {name: value for name, value in flags.items() if value is not None}
    chosen["columns"] = as_flag(chosen.get("columns", ""))
    scored = _sources(corpora)
    trained_on = _sources(train)
    request = Request(
        listed,
        list(scored),
        given=given,
        loaded=trained_on | scored,
        assignments=assignments,
        train=list(trained_on),
        **chosen,
    )
    with TemporaryDirectory(prefix="punbench-") if out is None else nullcontext(out) as folder:
        done = runner.run(replace(request, out=Path(folder)), tell, None if out is None else render)
        if done.notice:
            warnings.warn(done.notice, UsageWarning, stacklevel=2)
        for row in done.rows:
            if row["status"] != "ok":
                problem = f"{row['locator']} on {row['corpus']} {row['status']}: {row['reason']}"
                warnings.warn(terminal(problem), UsageWarning, stacklevel=2)
        return read(folder)
