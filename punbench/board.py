"""`score` and `merge`, from Python."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench import UsageError
from bench.board import merging, outside
from bench.report import render
from bench.results import presets, store
from bench.scoring.table import score_all
from bench.telling import tell
from corpora.files.columns import as_flag
from punbench.results import Results, read

Paths = str | Path | Sequence[str | Path]


def _paths(given: Paths) -> list[Path]:
    paths = [given] if isinstance(given, str | Path | Results) else list(given)
    if any(isinstance(path, Results) for path in paths):
        raise UsageError("Give paths, and not Results. `evaluate` and `score` write a folder with out=.")
    return list(map(Path, paths))


def score(
    files: Paths,
    corpus: str | Path,
    *,
    out: str | Path | None = None,
    columns: str | Mapping[str, str] = "",
    **flags: Any,
) -> Results:
    """Score the answers of a system outside Python, as the command `score` does.

    Several `files` are that system's seeds, or its folds if they share no text. With `out`, the row joins
    that folder, which is returned.
    The other keywords are flags of `score`: `name`, `preset`, `part`, `folds`, `numbers`, `lang`, `encoding`,
    `skip_bad_rows` and `breakdown`.
    """
    folder = None if out is None else Path(out)
    given = outside.Submission(_paths(files), str(corpus), folder, columns=as_flag(columns), **flags)
    new = outside.score(given, tell, render).new
    if folder:
        return read(folder)
    run = store.Run.empty(Path(), given.preset or presets.DEFAULT, new.gold.source.part)
    run.put(*new)
    score_all(run)
    return Results(run)


def merge(folders: Paths, out: str | Path | None = None) -> Results:
    """Join the rows of several folders, with every seed, as the command `merge` does.

    Without `out`, no folder is left behind.
    """
    with TemporaryDirectory(prefix="punbench-") if out is None else nullcontext(out) as folder:
        merging.merge(_paths(folders), Path(folder), tell, None if out is None else render)
        return read(folder)
