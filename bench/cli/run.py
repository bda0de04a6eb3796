"""`run`: fit, locate, score and write the leaderboard."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bench.cli import common, workers
from bench.cli.common import say, say_columns, tell
from bench.results import presets
from bench.results.sources import Source, load_all
from bench.running.recipes import recipes, split_names
from corpora import catalog
from corpora.corpus import CorpusUnavailable

if TYPE_CHECKING:
    from bench.running.plan import PlannedRow


def _say_plan(rows: "list[PlannedRow]", force: bool) -> None:
    from bench.running.runner import cached_outcomes

    cached, lines = {} if force else cached_outcomes(rows), [("locator", "corpus", "jobs", "")]
    for row in rows:
        state = f"{sum(job.key in cached for job in row.all_jobs)} cached"
        if row.refused:
            state = f"{row.refused.status}: {row.refused.reason}"
        lines.append((row.recipe.name, row.gold.name, str(len(row.all_jobs)), state))
    say_columns(lines)


def _say_scores(folder: Path, rows: "list[PlannedRow]") -> None:
    from bench.report.caveats import caveats, scope
    from bench.report.grid import with_interval
    from bench.report.leaderboard import F1_NAMES
    from bench.results import store

    stored, wanted = store.read(folder), {(row.recipe.name, row.gold.name) for row in rows}
    for corpus in stored.corpora:
        own = [row for row in stored.rows if row["corpus"] == corpus and (row["locator"], corpus) in wanted]
        if scored := sorted((row for row in own if row["status"] == "ok"), key=lambda row: -row["f1"]):
            gold = stored.gold(corpus)
            say()
            say(f"{corpus}: {scope(gold)}")
            header = ("locator", "precision", "recall", f"{F1_NAMES[gold.metric]} (95%)")
            figures = [
                (
                    r["locator"],
                    f"{r['precision']:.3f}",
                    f"{r['recall']:.3f}",
                    with_interval(r["f1"], r["f1_ci"]),
                )
                for r in scored
            ]
            say_columns([header, *figures])
            for caveat in caveats(gold):
                say(caveat)
        for row in own:
            if row["status"] != "ok":
                tell(f"{row['locator']} on {corpus} {row['status']}: {row['reason']}")
    say()
    say(f"The whole leaderboard: {folder / 'leaderboard.md'}")


def run(
    locators: common.Locators = "all",
    corpora: Annotated[
        str | None, Option(help="Names or files, with commas. Default: the four public.")
    ] = None,
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    preset: common.PresetName = presets.DEFAULT,
    out: Annotated[Path, Option(help="The folder to add the rows to.")] = Path("reports/latest"),
    assignments: common.Assignments = None,
    tag: common.Tag = "",
    seeds: Annotated[int, Option(min=1, max=100, help="Repeat each fit, and add the spread.")] = 1,
    device: common.Device = "auto",
    jobs: workers.Jobs = 0,
    scheduler: workers.Scheduler = "",
    dry_run: Annotated[bool, Option("--dry-run", help="Show the jobs, and run none.")] = False,
    force: Annotated[bool, Option("--force", help="Run cached jobs again.")] = False,
) -> None:
    """Train and score locators, and write the leaderboard."""
    from bench.running import runner
    from bench.running.plan import plan
    from bench.scoring.answer_key import gold_of

    chosen, notice = presets.load(preset), ""
    wanted = recipes(locators, chosen, assignments or [], tag, device)
    names = (
        catalog.DEFAULT if corpora is None else [corpora] if Path(corpora).is_file() else split_names(corpora)
    )
    try:
        loaded = load_all([Source(name, lang, encoding) for name in names], chosen)
    except CorpusUnavailable as error:
        if corpora is not None:
            raise
        from corpora.download import HOW_TO_GET

        notice = (
            f"The public corpora could not be had, so this run uses the model-labelled samples. {HOW_TO_GET}"
        )
        notice = notice.replace("`", "")
        say(notice)
        tell(str(error).removesuffix(HOW_TO_GET))
        loaded = load_all(list(map(Source, catalog.SAMPLES)), chosen)
    tables = [(corpus, gold_of(corpus, source)) for source, corpus in loaded]
    with workers.of(jobs, scheduler, device, [recipe.locator for recipe in wanted]) as pool:
        rows = plan(wanted, tables, seeds, pool.fingerprint)
        if dry_run:
            _say_plan(rows, force)
            return
        none_failed = runner.run(rows, out, pool, force=force, notice=notice, tell=tell)
    _say_scores(out, rows)
    raise Exit(0 if none_failed else 1)
