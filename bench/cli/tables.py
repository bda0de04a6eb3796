"""The commands for a paper or a submission: `table`, `plot` and `verify`."""

from collections.abc import Container
from pathlib import Path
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


Rows = Annotated[str, Option("--locators", help="Rows or 2017 teams, with commas. Default: every row.")]
Corpora = Annotated[str, Option("--corpora", help="Tables' names, with commas. Default: all.")]
Percent = Annotated[bool, Option("--percent", help="Print 91.2 for 0.912.")]
Rename = Annotated[
    list[str] | None,
    Option("--rename", metavar="A=B", help="Print a row or corpus by another name. May be repeated."),
]


def _renamed(run: "Run", rename: list[str] | None) -> dict[str, str]:
    from bench.report.selection import renamable

    return dict(_renaming(given, renamable(run)) for given in rename or ())


def table(
    folder: Folder,
    locators: Rows = "",
    corpora: Corpora = "",
    against: Annotated[str, Option(metavar="ROW", help="Test against this. Default: the best shown.")] = "",
    rename: Rename = None,
    format: Annotated[str, Option(help="markdown, latex or csv.")] = "markdown",
    measures: Annotated[str, Option(help="Measures' names, with commas. Default: f1,false_alarms.")] = "",
    breakdown: Annotated[str, Option(metavar="NAME", help="A column for each slice of this breakdown.")] = "",
    label: Annotated[str, Option(help="The LaTeX label, such as tab:main.")] = "",
    percent: Percent = False,
    mean: Annotated[bool, Option("--mean", help="Add the mean over the corpora.")] = False,
    speed: Annotated[bool, Option("--speed", help="Add each row's texts a second.")] = False,
    intervals: Annotated[
        bool | None, Option("--intervals/--no-intervals", help="Default: where they fit.", show_default=False)
    ] = None,
) -> None:
    """Print chosen rows and corpora as a paper's table."""
    from bench.report import paper
    from bench.results import store

    run = store.read(folder)
    options = paper.Options(
        locators=locators,
        corpora=corpora,
        against=against,
        rename=_renamed(run, rename),
        format=format,
        measures=measures,
        breakdown=breakdown,
        label=label,
        percent=percent,
        mean=mean,
        speed=speed,
        intervals=intervals,
    )
    print(paper.table(run, options), end="")


def plot(
    folder: Folder,
    out: Annotated[Path, Option(metavar="FILE", help="A .pdf, .svg or .png file.")],
    locators: Rows = "",
    corpora: Corpora = "",
    measure: Annotated[str, Option(help="The measure to draw.")] = "f1",
    rename: Rename = None,
    percent: Percent = False,
) -> None:
    """Draw chosen rows and corpora with their intervals, for one column of a paper."""
    from bench.report import paper_plot
    from bench.results import store

    run = store.read(folder)
    paper_plot.plot(run, out, locators, corpora, measure, _renamed(run, rename), percent)
    say(str(out))


def _wrong_pages(run: "Run") -> list[str]:
    """A reviewer reads these, and not results.json. Pictures differ between machines, and are left out."""
    from bench.report import pages
    from bench.results import layout
    from bench.scoring.table import score_all

    tables = score_all(run)
    whole, without_plots = pages(run, tables), pages(run, tables, plots=False)
    return [
        f"{path} is not what the predictions give. `punbench report` writes it again."
        for name in whole
        if (path := layout.find(run.folder, name)).exists()
        and path.read_bytes().replace(b"\r\n", b"\n") not in (whole[name], without_plots[name])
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
