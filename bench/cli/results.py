"""The commands on answers that exist already: `score`, `report`, `compare` and `merge`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bench import UsageError
from bench.cli import common
from bench.cli.common import say, say_columns
from bench.telling import tell

if TYPE_CHECKING:
    from bench.board.outside import Scored


def _say_figures(scored: "Scored", as_json: bool) -> None:
    from bench.report import answers, notes

    row, gold, by_seed = scored.new
    line = answers.measured_line(row, gold, by_seed)
    if as_json:
        say(json.dumps(answers.as_record(gold, line, scored.not_in_text)))
        return
    say_columns(answers.as_pairs(gold, line, scored.not_in_text))
    for limit in notes.limits(gold):
        say(limit)


def score(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE...", help="The answers, in any form of a corpus file. Several are seeds, or folds."
        ),
    ],
    corpus: common.OneCorpus,
    as_json: common.Json = False,
    out: Annotated[Path | None, Option(help="Add the answers to this folder's leaderboard.")] = None,
    name: Annotated[str, Option(help="The row's name. Default: the file's.")] = "",
    preset: Annotated[str, Option(help="Score this preset's folds. Default: those of --out, or all.")] = "",
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    part: common.Part = "",
    folds: common.Folds = 0,
    numbers: Annotated[
        str,
        Option(
            help="Numbers in the answers count tokens from 0 or from 1, or are words, or say yes or no.",
            metavar="0|1|words|yes-no",
        ),
    ] = "",
    columns: common.Columns = "",
    skip_bad_rows: common.SkipBadRows = False,
    breakdown: common.Breakdown = "",
) -> None:
    """Score someone else's answers."""
    from bench.board import outside
    from bench.report import render

    given = outside.Submission(
        files=files,
        corpus=corpus,
        out=out,
        name=name,
        preset=preset,
        lang=lang,
        encoding=encoding,
        part=part,
        folds=folds,
        numbers=numbers,
        columns=columns,
        skip_bad_rows=skip_bad_rows,
        breakdown=breakdown,
    )
    scored = outside.score(given, tell, render)
    if not scored.rendered:
        raise Exit(1)
    if out:
        tell(f"Added {scored.new.row['locator']} to {out / 'leaderboard.md'}")
    _say_figures(scored, as_json)


def merge(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Folders that `run` or `score` wrote.")],
    out: Annotated[Path, Option(help="The folder to put their rows in. It may be one of them.")],
) -> None:
    """Join folders, such as a co-author's and yours, with every seed."""
    from bench.board import merging
    from bench.report import render

    if not merging.merge(folders, out, tell, render):
        raise Exit(1)
    say(str(out / "leaderboard.md"))


def report(
    folder: common.Folder = common.LATEST,
    html: Annotated[bool, Option("--html", help="Also write errors.html, which quotes the corpora.")] = False,
    speed_only: Annotated[
        bool, Option("--speed-only", help="From now on, take this folder's throughput only from `speed`.")
    ] = False,
) -> None:
    """Score and render stored predictions again."""
    from bench.report import publish
    from bench.results import store
    from bench.results.locking import locked
    from bench.scoring.answer_key import renew_keys

    store.read(folder)  # so that a wrong path is not created
    with locked(folder):
        run = store.read(folder)
        if speed_only:
            run.results["speed_only"] = True
        renew_keys(run, run.corpora)
        tables = publish(run)
    say(str(folder / "leaderboard.md"))
    if html:
        from bench.report.browser import write_page

        say(str(write_page(run, tables)))


def compare(
    base: Annotated[Path, Argument(metavar="BASE_DIR")],
    new: Annotated[Path, Argument(metavar="NEW_DIR")],
    tolerance: Annotated[float, Option(min=0, max=1, help="The drop in F1 that never fails.")] = 0.01,
    neural_tolerance: Annotated[
        float | None, Option(min=0, max=1, help="The same for rows with an encoder. Default: --tolerance.")
    ] = None,
    speed_tolerance: Annotated[
        float | None, Option(min=0, max=1, help="Fail on losing this share of throughput, on like hardware.")
    ] = None,
) -> None:
    """Write the regression report, and exit with 1 on a regression."""
    from bench.report.regression import Comparison
    from bench.results import store

    if not all((value or 0) >= 0 for value in (tolerance, neural_tolerance, speed_tolerance)):  # NaN
        raise UsageError("A tolerance must be a number from 0 to 1.")
    comparison = Comparison(store.read(base), store.read(new), tolerance, speed_tolerance, neural_tolerance)
    changes = comparison.changes()
    print(comparison.report(changes))
    raise Exit(comparison.exit_status(changes))
