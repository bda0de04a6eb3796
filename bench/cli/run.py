"""`run`: fit, locate, score and write the leaderboard."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bench.cli import common, workers
from bench.cli.common import say, say_columns, tell

if TYPE_CHECKING:
    from bench.results.row import Row
    from bench.results.store import Run
    from bench.running.request import Done, Planned


def _say_plan(ready: "Planned", force: bool) -> None:
    from bench.running.runner import cached_outcomes, requests_ahead

    cached, lines = {} if force else cached_outcomes(ready.rows), [("locator", "corpus", "jobs", "")]
    for row in ready.rows:
        state = f"{sum(job.key in cached for job in row.all_jobs)} cached"
        if row.refused:
            state = f"{row.refused.status}: {row.refused.reason}"
        lines.append((row.recipe.name, row.gold.name, str(len(row.all_jobs)), state))
    say_columns([*lines, *((own.row["locator"], own.gold.name, "0", "published") for own in ready.shipped)])
    for line in requests_ahead(ready.rows, cached):
        say(line)


def _say_table(stored: "Run", corpus: str, rows: "list[Row]") -> None:
    from bench.report.caveats import caveats, scope, tallies
    from bench.report.grid import with_interval
    from bench.report.leaderboard import f1_name

    gold = stored.gold(corpus)
    say()
    say(f"{corpus}: {scope(gold)}")
    lines = [["locator", "precision", "recall", f"{f1_name(gold)} (95%)"]]
    for row in sorted(rows, key=lambda row: -row["f1"]):
        name = row["locator"] + " (published)" * row.get("published", False)
        lines.append(
            [name, f"{row['precision']:.3f}", f"{row['recall']:.3f}", with_interval(row["f1"], row["f1_ci"])]
        )
        if alarms := row["measures"].get("false_alarms"):
            lines[0][4:], lines[-1][4:] = ["false alarms"], [f"{alarms['value']:.3f}"]
    say_columns(lines)
    if any("f1_mean" in row for row in rows):
        say("These are the first seed's figures. `punbench table` prints the mean and deviation.")
    for row in rows:
        for note in [*tallies(row["locator"], row), *row.get("caveats", ())]:
            say(note)
    for caveat in caveats(gold):
        say(caveat)


def _say_scores(folder: Path, done: "Done") -> None:
    from bench.results import store

    stored = store.read(folder)
    wanted = {(row["locator"], row["corpus"]) for row in [*done.rows, *done.shipped] if row["status"] == "ok"}
    for corpus in stored.corpora:
        if rows := [r for r in stored.rows if r["corpus"] == corpus and (r["locator"], corpus) in wanted]:
            _say_table(stored, corpus, rows)
    for row in done.rows:
        if row["status"] != "ok":
            old = stored.row(row["locator"], row["corpus"])
            kept = " (Its earlier row is kept.)" * bool(old and old["status"] == "ok")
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
    preset: Annotated[str, Option(help="quick (the default), standard or paper.")] = "",
    out: Annotated[Path, Option(help="The folder to add the rows to.")] = Path("reports/latest"),
    assignments: common.Assignments = None,
    tag: common.Tag = "",
    seeds: Annotated[int, Option(min=1, max=100, help="Repeat each fit, and add the spread.")] = 1,
    device: common.Device = "auto",
    jobs: workers.Jobs = 0,
    scheduler: workers.Scheduler = "",
    dry_run: Annotated[bool, Option("--dry-run", help="Show the jobs, and run none.")] = False,
    force: Annotated[bool, Option("--force", help="Run cached jobs again.")] = False,
    published: Annotated[
        bool, Option("--published", help="Add the shipped rows, with their preset and corpora. Trains none.")
    ] = False,
    part: common.Part = "test",
    train: Annotated[str, Option(help="Learn from this corpus or file instead.", metavar="CORPUS")] = "",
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
    from bench.running.recipes import split_names
    from bench.running.request import Request, carry_out, planned

    request = Request(
        locators="" if locators is None else ",".join(split_names(locators)),
        corpora=[] if corpora is None else [corpora] if Path(corpora).is_file() else split_names(corpora),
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
        published=published,
        part=part,
        train=train,
        sample=sample or 0,
        folds=folds,
        columns=columns,
        skip_bad_rows=skip_bad_rows,
        breakdown=breakdown,
    )
    with workers.resumable(), planned(request, tell) as ready:
        if ready.notice:
            say(ready.notice)
        if dry_run:
            _say_plan(ready, force)
            return
        done = carry_out(request, ready, tell, render)
    _say_scores(out, done)
    raise Exit(0 if done.ok else 1)
