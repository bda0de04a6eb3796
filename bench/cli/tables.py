"""The commands for a paper or a submission: `table` and `verify`."""

from collections.abc import Container
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bench import UsageError
from bench.cli.common import Folder, say
from bench.wording import counted

if TYPE_CHECKING:
    from bench.results.store import Run


def _renaming(given: str, known: Container[str]) -> tuple[str, str]:
    """Either name may hold "=", so the old one is the longest that the folder knows."""
    cuts = [(given[:at], given[at + 1 :]) for at, sign in enumerate(given[:-1]) if sign == "="]
    if not cuts:
        raise UsageError(f"Cannot read --rename {given}. Write --rename OLD=NEW.")
    return next((cut for cut in reversed(cuts) if cut[0] in known), cuts[-1])


def table(
    folder: Folder,
    locators: Annotated[str, Option(help="Rows or 2017 teams, with commas. Default: every row.")] = "",
    corpora: Annotated[str, Option(help="Tables' names, with commas. Default: all.")] = "",
    against: Annotated[str, Option(metavar="ROW", help="Test against this. Default: the best shown.")] = "",
    rename: Annotated[
        list[str] | None,
        Option(metavar="A=B", help="Print a row or corpus by another name. May be repeated."),
    ] = None,
    format: Annotated[str, Option(help="markdown, latex or csv.")] = "markdown",
    measures: Annotated[str, Option(help="Measures' names, with commas. Default: f1,false_alarms.")] = "",
    breakdown: Annotated[str, Option(metavar="NAME", help="A column for each slice of this breakdown.")] = "",
) -> None:
    """Print chosen rows and corpora as a paper's table."""
    from bench.report import paper
    from bench.results import store

    run = store.read(folder)
    renamed = dict(_renaming(given, paper.renamable(run)) for given in rename or ())
    print(paper.table(run, locators, corpora, against, renamed, format, measures, breakdown), end="")


def _wrong_pages(run: "Run") -> list[str]:
    """A reviewer reads these, and not results.json. Pictures differ between machines, and are left out."""
    from bench.report import pages
    from bench.scoring.table import score_all

    tables = score_all(run)
    whole, without_plots = pages(run, tables), pages(run, tables, plots=False)
    return [
        f"{path} is not what the predictions give. `punbench report` writes it again."
        for name in whole
        if (path := run.folder / name).exists()
        and path.read_bytes() not in (whole[name], without_plots[name])
    ]


def verify(folder: Folder) -> None:
    """Rescore every row from its predictions, and exit with 1 if a figure differs."""
    from bench.results import published, store
    from bench.scoring.verification import wrong_figures, wrong_keys

    run = store.read(folder)
    problems = [*wrong_keys(run, published.read(run.results["part"])), *wrong_figures(run)]
    if run.is_older:
        say("Its pages and p-values are an older release's, so not checked. `punbench report` renews them.")
    else:
        problems += _wrong_pages(run)
    if not (scored := sum(row["status"] == "ok" for row in run.rows)):
        problems.append(f"{folder} has no scored row to verify.")
    for problem in problems:
        say(problem)
    if problems:
        raise Exit(1)
    say(f"Every stated score of {counted(scored, 'row')} follows from the predictions.")
