"""`run`: fit, locate, score and write the leaderboard."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bench.cli import common, workers
from bench.cli.common import say, say_columns
from bench.telling import tell

if TYPE_CHECKING:
    from bench.running.runner import Done

Train = Annotated[
    str, Option("--train", help="Learn from these corpora or files instead, with commas.", metavar="CORPORA")
]


def corpus_names(listed: str) -> list[str]:
    """A file's name may have a comma in it."""
    from bench.running.recipes import split_names

    return [listed] if Path(listed).is_file() else split_names(listed)


def _say_plan(done: "Done") -> None:
    from bench.running.plan import requests_ahead

    lines = [("locator", "corpus", "jobs", "")]
    for row in done.planned:
        state = f"{sum(job.key in done.cached for job in row.all_jobs)} cached"
        if row.refused:
            state = f"{row.refused.status}: {row.refused.reason}"
        lines.append((row.recipe.name, row.gold.name, str(len(row.all_jobs)), state))
    say_columns([*lines, *((row["locator"], row["corpus"], "0", "published") for row in done.published)])
    for line in requests_ahead(done.planned):
        say(line)


def _say_scores(done: "Done") -> None:
    from bench.report import columns, notes
    from bench.results import store
    from bench.scoring.table import corpus_order, score_table

    folder = done.folder
    stored = store.read(folder)
    scored = {table.name: table for table in done.tables}
    wanted = {(r["locator"], r["corpus"]) for r in [*done.rows, *done.published] if r["status"] == "ok"}
    own_lines = []
    for corpus in corpus_order(stored):
        if not (names := [name for name, of in wanted if of == corpus]):
            continue
        if corpus in scored:
            table = scored[corpus].only(names)
        else:  # the folder had these rows already
            table = score_table(stored, corpus, names, wanted=columns.shown_in_terminal(stored.gold(corpus)))
        for line in ["", *columns.for_terminal(table), *notes.limits(table.gold), *notes.troubles(table)]:
            say(line)
        own_lines += [line for line in table.lines if line.row and not line.row.get("published")]
    for caveat in dict.fromkeys(caveat for row in done.rows for caveat in row.get("caveats", ())):
        say(caveat)
    for line in notes.one_draw(own_lines):
        say()
        say(line)
    for row in done.rows:
        if row["status"] != "ok":
            old = stored.row(row["locator"], row["corpus"])
            kept = " (Its earlier row is kept.)" if old and old["status"] == "ok" else ""
            tell(f"{row['locator']} on {row['corpus']} {row['status']}: {row['reason']}{kept}")
    if (folder / "leaderboard.md").exists():
        say()
        say(f"The whole leaderboard: {folder / 'leaderboard.md'}")


def run(
    locators: Annotated[
        str | None,
        Option(help="all, or names and module:Class, with commas. Default: all, or none with --published."),
    ] = None,
    corpora: Annotated[
        str | None, Option(help="Names or files, with commas. Default: SemEval's two and PUNTUGUESE's two.")
    ] = None,
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    preset: Annotated[str, Option(help="quick, standard or paper. Default: that of --out, or quick.")] = "",
    out: Annotated[
        Path | None, Option(help="The folder to add the rows to. Default: reports/latest, or one beside it.")
    ] = None,
    assignments: common.Assignments = None,
    tag: common.Tag = "",
    seeds: Annotated[int, Option(min=1, max=100, help="Repeat each fit, for its spread and a test.")] = 1,
    device: common.Device = "auto",
    jobs: workers.Jobs = 0,
    scheduler: workers.Scheduler = "",
    dry_run: Annotated[bool, Option("--dry-run", help="Show the jobs, and run none.")] = False,
    force: Annotated[bool, Option("--force", help="Run cached jobs again.")] = False,
    resume: workers.Resume = False,
    published: Annotated[
        bool, Option("--published", help="Add the shipped rows, with their preset and corpora. Trains none.")
    ] = False,
    part: common.Part = "",
    train: Train = "",
    sample: Annotated[
        int | None, Option(min=1, help="Score a seeded sample of about this many texts.")
    ] = None,
    folds: common.Folds = 0,
    columns: common.Columns = "",
    skip_bad_rows: common.SkipBadRows = False,
    breakdown: common.Breakdown = "",
) -> None:
    """Train and score locators, and write the leaderboard."""
    from bench.report import render
    from bench.running import runner
    from bench.running.recipes import split_names
    from bench.running.request import Request

    request = Request(
        locators="" if locators is None else ",".join(split_names(locators)),
        corpora=[] if corpora is None else corpus_names(corpora),
        out=out,
        preset=preset,
        assignments=assignments or [],
        tag=tag,
        seeds=seeds,
        device=device,
        lang=lang,
        encoding=encoding,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
        resume=resume,
        published=published,
        part=part,
        train=corpus_names(train) if train else [],
        sample=sample or 0,
        folds=folds,
        columns=columns,
        skip_bad_rows=skip_bad_rows,
        breakdown=breakdown,
    )
    with workers.interruptible():
        done = runner.run(request, tell, render, dry_run)
    if done.notice:
        say(done.notice)
    if dry_run:
        _say_plan(done)
    else:
        _say_scores(done)
    raise Exit(0 if done.ok else 1)
