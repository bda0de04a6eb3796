"""The commands that look inside a result: `analyze` and `ablate`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from bench.cli import common, workers
from bench.cli.common import tell
from bench.results import presets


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
    locator: Annotated[str, Option(help="vechtomova, moe, ranker or pivot.")],
    corpus: Annotated[str, Option(help="A corpus's name or a file, in place of the study's.")] = "",
    preset: common.PresetName = presets.DEFAULT,
    out: Annotated[Path, Option(help="The folder to write the tables to.")] = common.LATEST,
    assignments: common.Assignments = None,
    seeds: Annotated[int | None, Option(min=1, max=100, help="Fits of each row. Default: 3 for moe.")] = None,
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    device: common.Device = "auto",
    jobs: workers.Jobs = 0,
    scheduler: workers.Scheduler = "",
    columns: common.Columns = "",
    skip_bad_rows: common.SkipBadRows = False,
) -> None:
    """Score a locator without each of its parts, with intervals and paired tests."""
    from bench.results.sources import Source
    from bench.running.recipes import recipes
    from bench.running.workers import start
    from bench.studies.ablation import page, study

    source = Source(corpus, lang, encoding, columns=columns, skip_bad_rows=skip_bad_rows)
    chosen = study.load(locator, source if corpus else None)
    (base,) = recipes(locator, presets.load(preset), assignments or [], device=device)
    out.mkdir(parents=True, exist_ok=True)
    page.require_ours(out, base.locator)
    with workers.interruptible(), start(jobs, scheduler, [device]) as pool:
        tables = study.run(chosen, base, seeds, pool, tell)
    flags = ["--corpus", corpus, *source.flags] if corpus else []
    flags += ["--seeds", str(seeds)] if seeds else []
    print(page.write(out, base, tables, flags), end="")
    raise Exit(int(any("f1" not in row for table in tables for row in table["rows"])))
