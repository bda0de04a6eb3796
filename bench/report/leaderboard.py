"""The leaderboard as markdown, LaTeX and CSV. The page's prose is in the template beside this file."""

import shlex
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from bench.report import columns, notes
from bench.report.booktabs import as_latex
from bench.report.grid import BEST, Column, Grid, as_csv, column, p_value, rate
from bench.report.templates import TEMPLATES
from bench.report.throughput import Throughput, during_the_run
from bench.results.row import SERVER
from bench.results.store import Run
from bench.scoring import measures, stats
from bench.scoring.table import Line, Table, over_seeds, standings, team_name
from bench.wording import duration
from locators.registry import LOCATORS


def _encoder(line: Line) -> str:
    if not (row := line.row):
        return ""
    name = str(row.get("encoder") or "").rstrip("/")
    short = name if ":" in name else name.rpartition("/")[2].removeprefix("paraphrase-")
    return f"{short} ×{row['models']}" if row.get("models", 1) > 1 else short


def _reported(table: Table) -> tuple[list[Column], list[str]]:
    """A paper's figure stands only beside the unchanged locator, on the corpus's own test texts."""
    cells, sentences = {}, {}
    for line, row, entry in notes.built_in(table.lines):
        if line.name == row["runs"] and entry.paper and table.gold.name in entry.paper.reported:
            figure, sentences[line.name] = entry.paper.reported[table.gold.name]
            cells[line.name], measure = str(figure), entry.paper.measure
            if measure != "f1":
                cells[line.name] += (
                    f" ({columns.TITLES[measure]}; here {line.measures[measure]['value']:.3f})"
                )
    if not cells or notes.departures(table.gold):
        return [], []
    how = " ".join(dict.fromkeys(sentence for _, sentence in sorted(sentences.items())))
    found = column("reported", (cells.get(line.name, "") for line in table.lines))
    return [found], [f"The reported figures are the papers' own, not measured here. {how}"]


def headline(table: Table, throughput: Throughput) -> Grid:
    """A corpus's main table. Its notes explain the reported figures, and the letter after each timing."""
    letters: dict[str, str] = {}

    def lettered(figure: str, method: str) -> str:
        count = len(letters)
        return f"{figure} {letters.setdefault(method, 'ᵃᵇᶜᵈᵉᶠᵍʰ'[count] if count < 8 else f'({count + 1})')}"

    def speed(line: Line, where: str) -> str:
        if where not in (timings := throughput.timings(line.row)):
            return ""
        return (
            lettered(rate(figure.texts_per_s), figure.method)
            if (figure := timings[where])
            else "not measured"
        )

    def fit(line: Line) -> str:
        if not line.row or line.row["device"] == SERVER or (seconds := line.row["fit_s"]) is None:
            return ""
        return lettered(duration(seconds), during_the_run(line.row))

    reported, how = _reported(table)
    found = [*columns.scores(table, with_intervals=True), *reported]
    tallies = [line.row.get("counts", {}) if line.row else {} for line in table.lines]
    if kinds := list(dict.fromkeys(kind for tally in tallies for kind in tally)):
        cells = (" / ".join(f"{tally.get(kind, 0):,}" for kind in kinds if tally) for tally in tallies)
        found.append(column(" / ".join(kinds).replace("_", " "), cells))
    for where in sorted({where for line in table.lines for where in throughput.timings(line.row)}):
        found.append(column(f"{where} texts/s", (speed(line, where) for line in table.lines)))
    found += [column("fit", map(fit, table.lines)), column("encoder", map(_encoder, table.lines), True)]
    return Grid(found, [*(f"{letter} {method}." for method, letter in letters.items()), *how])


def _agreements(table: Table) -> Iterator[str]:
    for ours, _, entry in notes.built_in(table.lines):
        if entry.paper and (team := table.line(team_name(entry.paper.team))):
            pairs = zip(ours.predictions, team.predictions, strict=True)
            share = statistics.fmean(one.answer == other.answer for one, other in pairs)
            yield f"{ours.name} answers as {entry.paper.team}, the original, did on {share:.1%} of texts."


def _folded(table: Table) -> Iterator[tuple[str, Grid]]:
    """The tables that a reader opens on demand, with their titles."""
    further = [
        name for name in columns.present(table) if name not in (*measures.HEADLINE, *columns.BESIDE_F1)
    ]
    found = [columns.of_measure(table, name, with_interval=True) for name in further]
    if changes := columns.changes(table):
        found.append(column(f"p against {BEST}", (p_value(change.p) for change in changes.values())))
    yield "Further figures", Grid([columns.labels(table), *found])
    for tag, title in table.gold.breakdowns.items():
        yield f"Breakdown: {title}", columns.breakdown(table, tag)


def _front(tables: Sequence[Table]) -> Grid:
    """Every corpus side by side, ranked by those that do not leak."""
    sound, mixed = [table for table in tables if not measures.leaks(table.gold)], notes.mixtures(tables)
    means = {}
    for name in standings(tables) if sound and len(tables) > 1 else ():
        if len(f1s := [line.f1 for table in sound if (line := table.line(name))]) == len(sound):
            means[name] = f"{statistics.fmean(f1s):.3f}"
    means = {name: mean for name, mean in means.items() if name not in mixed}
    means |= dict.fromkeys(mixed, "different systems")

    def f1s_on(table: Table) -> Column:
        return columns.of_measure(table, "f1", names=means)._replace(heading=notes.title(table.gold))

    def of_shown(table: Table) -> list[str]:
        shown = table.only(means)
        return [*notes.seeds(shown), *notes.favours(shown)]

    found = [column("locator", (columns.label(tables, name) for name in means), is_text=True)]
    found += [*map(f1s_on, sound), column("mean", means.values())]
    found += [f1s_on(table) for table in tables if measures.leaks(table.gold)]
    said = [f"{sentence} It gets no mean." for sentence in mixed.values()]
    return Grid(found, said + notes.by_corpus(tables, of_shown))


def _commands(run: Run) -> list[str]:
    """The fewest commands that make the folder's rows again."""
    locators: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in run.rows:
        if "flags" in row and not row.get("published"):
            locators[row["flags"], run.gold(row["corpus"]).source.name].append(row["runs"])
    corpora: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (flags, corpus), names in locators.items():
        corpora[flags, ",".join(names)].append(corpus)
    published = ",".join(dict.fromkeys(row["corpus"] for row in run.rows if row.get("published")))
    found = [f"--published --corpora {shlex.quote(published)}"] if published else []
    for (flags, joined), sources in corpora.items():
        found.append(f"--locators {shlex.quote(joined)} --corpora {shlex.quote(','.join(sources))} {flags}")
    return [f"python -m bench run {arguments}" for arguments in found]


def render(run: Run, tables: Sequence[Table], throughput: Throughput, plots: bool) -> str:
    runs, lines = {row.get("runs") for row in run.rows}, [line for table in tables for line in table.lines]
    return TEMPLATES.get_template("leaderboard.md.j2").render(
        run=run,
        notes=notes,
        agreements=_agreements,
        front=_front(tables),
        sections=[(table, headline(table, throughput), list(_folded(table))) for table in tables],
        lines=lines,
        plots=plots and any(table.has_scored_row for table in tables),
        has_winner=any(map(columns.has_winner, tables)),
        locators={name: entry for name, entry in LOCATORS.items() if name in runs},
        corpora=[notes.corpus_entry(table.gold.name) for table in tables],
        kinds={measures.f1_name(table.gold) for table in tables},
        measures={name for line in lines for name in line.measures},
        commands=_commands(run),
    )


def render_latex(tables: Sequence[Table], preset: str) -> str:
    grids = []
    for table in tables:
        said = [f"Pun location on {notes.title(table.gold)}: {notes.scope(table.gold)}, preset {preset}."]
        said += [f"{row['locator']}: {row['status']}." for row in table.unscored]
        said += [*notes.standalone(table, tables), "Intervals cover the choice of texts, not of seeds."]
        grids.append(Grid(columns.scores(table), said, f"leaderboard {table.name}"))
    return as_latex(grids)


def _record(table: Table, line: Line, throughput: Throughput) -> dict[str, Any]:
    record: dict[str, Any] = {"corpus": table.name, "locator": line.label, "status": "ok"}
    record |= {"f1_kind": measures.f1_name(table.gold), "n": len(table.gold.texts)}
    test = columns.changes(table).get(line.name)
    record |= {"p_against_best": test and test.p, "tied_with_best": test and test.p >= stats.ALPHA}
    record |= {name: over_seeds(table.gold, line).get(name) for name in ("f1_mean", "f1_sd")}
    for name, figure in line.measures.items():
        record |= columns.flat(name, figure)
    for where, speed in throughput.timings(line.row).items():
        per_s, method = speed or (None, "not measured")
        record |= {f"{where.lower()}_texts_per_s": per_s, f"{where.lower()}_timing": method}
    if row := line.row:
        record |= {name: row.get(name) for name in ("fit_s", "encoder", "signature")}
        record |= {**row.get("counts", {}), **row.get("usage", {})}
        if rerun := row.get("rerun"):
            record["rerun"] = f"{rerun['status']}: {rerun['reason']}"
    return record


def render_csv(tables: Sequence[Table], throughput: Throughput) -> str:
    records = []
    for table in tables:
        source, said = table.gold.source, " ".join(notes.standalone(table, tables))
        about = {"part": source.part, "sample": source.sample or None, "folds": source.folds or None}
        about |= {"leaks": measures.leaks(table.gold), "table_notes": said}
        records += [_record(table, line, throughput) | about for line in table.lines]
        for row in table.unscored:
            records.append(
                {name: row.get(name) for name in ("corpus", "locator", "status", "reason")} | about
            )
    return as_csv(records)
