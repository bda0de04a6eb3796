"""The leaderboard as markdown, LaTeX and CSV. The page's prose is in the template beside this file."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2

from bench import escaping
from bench.report import booktabs, columns, notes
from bench.report.grid import BEST, Column, Grid, as_csv, as_markdown, column, p_value, rate
from bench.report.throughput import Throughput, during_the_run, of_server
from bench.results.row import SERVER
from bench.results.store import Run
from bench.scoring import measures, stats
from bench.scoring.table import Line, Table, agreement, averages, team_name
from bench.wording import duration, listed
from locators.registry import LOCATORS

_BY_TWIN = [name for name, measure in measures.MEASURES.items() if measure.needs == "train"]
_FURTHER = [
    name for name in ("average_precision", *measures.MEASURES) if name not in (*_BY_TWIN, *columns.BESIDE_F1)
]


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
        if not line.row or (line.row["device"] == SERVER) != (where == SERVER):
            return ""
        figure = of_server(line.row) if where == SERVER else throughput.of(line.row, gpu=where == "GPU")
        return lettered(rate(figure.texts_per_s), figure.method) if figure else "not measured"

    def fit(line: Line) -> str:
        if not line.row or line.row["device"] == SERVER or (seconds := line.row["fit_s"]) is None:
            return ""
        return lettered(duration(seconds), during_the_run(line.row))

    reported, how = _reported(table)
    found = [*columns.scores(table, with_intervals=True), *reported]
    tallies = [line.row.get("counts", {}) if line.row else {} for line in table.lines]
    if kinds := list(dict.fromkeys(kind for tally in tallies for kind in tally)):
        cells = (
            " / ".join(f"{tally.get(kind, 0):,}" for kind in kinds) if tally else "" for tally in tallies
        )
        found.append(column(" / ".join(kinds).replace("_", " "), cells))
    is_served = any(line.row and line.row["device"] == SERVER for line in table.lines)
    for where in ("CPU", "GPU", SERVER) if is_served else ("CPU", "GPU"):
        found.append(column(f"{where} texts/s", (speed(line, where) for line in table.lines)))
    found += [column("fit", map(fit, table.lines)), column("encoder", map(_encoder, table.lines), True)]
    return Grid(found, [*(f"{letter} {method}." for method, letter in letters.items()), *how])


def _listing(table: Table, found: Sequence[Column]) -> str:
    return as_markdown(Grid([columns.labels(table), *found])) if found else ""


def _seeds(table: Table) -> str:
    lines = [line for line in table.lines if len(line.by_seed) > 1]
    found = [
        column("mean F1", (f"{line.headline['f1']:.3f}" for line in lines)),
        column("standard deviation", (f"{line.scores['f1_sd']:.3f}" for line in lines)),
        column("each seed", (", ".join(f"{f1:.3f}" for f1 in line.headline["f1_by_seed"]) for line in lines)),
    ]
    return _listing(replace(table, lines=lines), found) if lines else ""


def _agreements(table: Table) -> Iterator[str]:
    shares = defaultdict(list)
    for ours, _, entry in notes.built_in(table.lines):
        if entry.paper and (team := table.line(team_name(entry.paper.team))):
            shares[entry.paper.team].append(f"{ours.name} on {agreement(ours, team):.1%}")
    for name, found in shares.items():
        yield f"The same answer as {name}, the original: {listed(found)} of texts."


def _section(table: Table, throughput: Throughput) -> dict[str, object]:
    main, scope = headline(table, throughput), notes.scope(table.gold)
    further = columns.of_measures(table, _FURTHER, with_intervals=True)
    if columns.is_tested(table):
        further.append(column(f"p against {BEST}", (p_value(line.headline["p"]) for line in table.lines)))
    return {
        "title": notes.title(table.gold),
        "about": " ".join([f"{scope[0].upper()}{scope[1:]}.", *notes.protocol(table)]),
        "limits": list(notes.limits(table.gold)),
        "headline": as_markdown(Grid(main.columns)) if table.lines else "",
        "unscored": table.unscored,
        "notes": [*main.notes, *notes.on_rows(table), *_agreements(table)],
        "by_twin": _listing(table, columns.of_measures(table, _BY_TWIN, with_intervals=True)),
        "further": _listing(table, further),
        "seeds": _seeds(table),
        "breakdowns": [(heading, as_markdown(sliced)) for heading, sliced in columns.breakdowns(table)],
    }


def _front(tables: Sequence[Table]) -> tuple[str, list[str]]:
    """Every corpus side by side, ranked by those that do not leak, and the notes on that."""
    sound = [table for table in tables if not measures.leaks(table.gold)]
    mixed = notes.mixtures(tables)
    said = [f"{sentence} It gets no mean." for sentence in mixed.values()]
    if len(tables) < 2 or not sound:
        return "", said
    means = {name: f"{mean:.3f}" for name, mean in averages(sound).items() if name not in mixed}
    means |= dict.fromkeys(mixed, "different systems")

    def f1s(table: Table) -> Column:
        lines = map(table.line, means)
        return column(
            notes.title(table.gold), (f"{line.headline['f1']:.3f}" if line else "" for line in lines)
        )

    def of_shown(table: Table) -> list[str]:
        shown = replace(table, lines=[line for line in table.lines if line.name in means])
        return [*notes.seeds(shown), *notes.favours(shown)]

    found = [column("locator", (columns.label(tables, name) for name in means), is_text=True)]
    found += [*map(f1s, sound), column("mean", means.values())]
    found += [f1s(table) for table in tables if measures.leaks(table.gold)]
    return as_markdown(Grid(found)) if means else "", said + notes.by_corpus(tables, of_shown)


def commands(run: Run) -> list[str]:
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


def _fenced(lines: Sequence[str]) -> str:
    body = "\n".join(map(escaping.terminal, lines))
    fence = "`" * max(3, 1 + max(map(len, re.findall("`*", body))))
    return f"{fence}\n{body}\n{fence}"


def render(run: Run, tables: Sequence[Table], throughput: Throughput, plots: bool) -> str:
    environment = jinja2.Environment(trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    environment.filters["md"] = escaping.markdown
    template = Path(__file__).with_name("leaderboard.md.j2").read_text(encoding="utf-8")
    runs = {row.get("runs", "") for row in run.rows}
    locators = {name: entry for name, entry in LOCATORS.items() if name in runs}
    corpora = [notes.corpus_entry(table.gold.name) for table in tables]
    papers = [entry.paper for entry in locators.values() if entry.paper]
    lines = [line for table in tables for line in table.lines]
    front, front_notes = _front(tables)
    return environment.from_string(template).render(
        results=run.results,
        notices=list(dict.fromkeys(row["notice"] for row in run.rows if "notice" in row)),
        has_winner=any(map(columns.has_winner, tables)),
        front=front,
        front_notes=front_notes,
        sections=[_section(table, throughput) for table in tables],
        plots=plots and bool(lines),
        locators=locators,
        kinds={measures.f1_name(table.gold) for table in tables},
        measures={name for line in lines for name in line.measures},
        notes=[*notes.origins(lines), *dict.fromkeys(c.background for c in corpora if c.background)],
        rounds=f"{stats.RESAMPLES:,}",
        signatures=_fenced([row["signature"] for row in run.rows]),
        commands=_fenced(again) if (again := commands(run)) else "",
        citations=list(
            dict.fromkeys(c for c in [*(c.citation for c in corpora), *(p.citation for p in papers)] if c)
        ),
    )


def render_latex(tables: Sequence[Table], preset: str) -> str:
    grids = []
    for table in tables:
        said = [f"Pun location on {notes.title(table.gold)}: {notes.scope(table.gold)}, preset {preset}."]
        said += [f"{row['locator']}: {row['status']}." for row in table.unscored]
        said += [*notes.standalone(table, tables), "Intervals cover the choice of texts, not of seeds."]
        grids.append(Grid(columns.scores(table), said, columns.MEANINGS))
    return booktabs.as_latex(grids)


def _record(table: Table, line: Line, throughput: Throughput) -> dict[str, Any]:
    record: dict[str, Any] = {"corpus": table.name, "locator": line.label, "status": "ok"}
    record |= {"f1_kind": measures.f1_name(table.gold), "n": len(table.gold.texts)}
    for name in ("p_against_best", "tied_with_best"):
        record[name] = line.scores[name] if columns.is_tested(table) else None
    record |= {name: line.scores.get(name) for name in ("f1_mean", "f1_sd")}
    for name, figure in columns.figures(line).items():
        record[name] = figure["value"]
        if "ci" in figure:
            record[f"{name}_low"], record[f"{name}_high"] = figure["ci"]
    if row := line.row:
        for kind in ("cpu", "gpu"):
            speed = throughput.of(row, gpu=kind == "gpu") or (None, "not measured")
            record[f"{kind}_texts_per_s"], record[f"{kind}_timing"] = speed[0], speed[1]
        if served := of_server(row):
            record |= {"server_texts_per_s": served.texts_per_s, "server_timing": served.method}
        record |= {name: row.get(name) for name in ("fit_s", "encoder", "signature")}
        record |= {**row.get("counts", {}), **row.get("usage", {})}
        if rerun := row.get("rerun"):
            record["rerun"] = f"{rerun['status']}: {rerun['reason']}"
    return record


def render_csv(tables: Sequence[Table], throughput: Throughput) -> str:
    records = []
    for table in tables:
        source = table.gold.source
        about = {"part": source.part, "sample": source.sample or None, "folds": source.folds or None}
        about |= {
            "leaks": measures.leaks(table.gold),
            "table_notes": " ".join(notes.standalone(table, tables)),
        }
        records += [_record(table, line, throughput) | about for line in table.lines]
        for row in table.unscored:
            records.append(
                {name: row.get(name) for name in ("corpus", "locator", "status", "reason")} | about
            )
    return as_csv(records)
