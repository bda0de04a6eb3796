"""The commands that look inside a result: `analyze` and `ablate`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from bench.cli import common, workers
from bench.results import presets
from bench.telling import tell


def analyze(
    folder: common.Folder = common.LATEST,
    locators: Annotated[str, Option(help="all, or the rows' names, with commas.")] = "all",
    corpora: Annotated[str, Option(help="all, or the tables' names, with commas.")] = "all",
    format: Annotated[str, Option(help="Print it as markdown, latex or csv.")] = "markdown",
) -> None:
    """Break down the errors in stored predictions."""
    from bench.results import store
    from bench.studies import analysis

    print(analysis.write(store.read(folder), locators, corpora, format), end="")
    tell(f"Written to {folder / analysis.PAGE}")


def ablate(
    locator: Annotated[
        str, Option(help="vechtomova, moe, ranker or pivot. With --vary, any, or module:Class.")
    ],
    vary: Annotated[
        list[str] | None,
        Option(metavar="SETTING=A,B", help="Try these values, one at a time. May be repeated."),
    ] = None,
    corpus: Annotated[str, Option(help="A corpus's name or a file, in place of the study's.")] = "",
    preset: common.PresetName = "",
    out: Annotated[
        Path | None, Option(help="The folder to write the tables to. Default: reports/latest.")
    ] = None,
    assignments: common.Assignments = None,
    seeds: Annotated[
        int | None, Option(min=1, max=100, help="Fits of each row. Default: 3, or 1 without chance.")
    ] = None,
    part: common.Part = "",
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    device: common.Device = "auto",
    jobs: workers.Jobs = 0,
    scheduler: workers.Scheduler = "",
    resume: workers.Resume = False,
    columns: common.Columns = "",
    skip_bad_rows: common.SkipBadRows = False,
) -> None:
    """Score a locator without each of its parts, or with other settings, and test each change."""
    from bench.results.sources import Source
    from bench.studies import ablation

    source = Source(corpus, lang, encoding, columns=columns, skip_bad_rows=skip_bad_rows)
    request = ablation.Ablation(
        locator=locator,
        vary=vary or [],
        source=source if corpus else None,
        preset=preset or ("" if out else presets.DEFAULT),
        assignments=assignments or [],
        seeds=seeds,
        part=part,
        device=device,
        jobs=jobs,
        scheduler=scheduler,
        resume=resume,
    )
    with workers.interruptible():
        tables, page = ablation.ablate(request, out or common.LATEST, tell)
    print(page, end="")
    raise Exit(int(any("f1" not in row for table in tables for row in table["rows"])))
