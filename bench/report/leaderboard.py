"""The leaderboard as markdown, LaTeX and CSV. The page's prose is in the templates beside this file."""

import shlex
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from urllib.parse import quote

from bench.report import captions, citations, columns, notes
from bench.report.booktabs import as_latex
from bench.report.grid import BEST, Column, Grid, as_csv, column, p_value, rate
from bench.report.templates import TEMPLATES
from bench.report.throughput import Throughput, during_the_run
from bench.results import layout
from bench.results.row import SERVER
from bench.results.store import Run
from bench.scoring import measures, stats
from bench.scoring.figures import slices
from bench.scoring.table import Line, Table, averaged, standings, team_name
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


class Footnotes:
    """A letter for each way in which something was timed."""

    def __init__(self) -> None:
        self._letters: dict[str, str] = {}

    def after(self, figure: str, method: str) -> str:
        count = len(self._letters)
        letter = self._letters.setdefault(method, "ᵃᵇᶜᵈᵉᶠᵍʰ"[count] if count < 8 else f"({count + 1})")
        return f"{figure} {letter}"

    @property
    def notes(self) -> list[str]:
        return [f"{letter} {method}." for method, letter in self._letters.items()]


def _speeds(lines: Sequence[Line], throughput: Throughput, footnotes: Footnotes) -> list[Column]:
    def speed(line: Line, where: str) -> str:
        if where not in (timings := throughput.timings(line.row)):
            return ""
        figure = timings[where]
        return footnotes.after(rate(figure.texts_per_s), figure.method) if figure else "not measured"

    places = sorted({where for line in lines for where in throughput.timings(line.row)})
    return [column(f"{where} texts/s", (speed(line, where) for line in lines)) for where in places]


def headline(table: Table, throughput: Throughput) -> Grid:
    """A corpus's whole table. Its notes explain the reported figures, and the letter after each timing."""
    footnotes = Footnotes()

    def fit(line: Line) -> str:
        if not line.row or line.row["device"] == SERVER or (seconds := line.row["fit_s"]) is None:
            return ""
        return footnotes.after(duration(seconds), during_the_run(line.row))

    reported, how = _reported(table)
    found = [*columns.scores(table, columns.WITH_INTERVALS), *reported]
    tallies = [line.row.get("counts", {}) if line.row else {} for line in table.lines]
    if kinds := list(dict.fromkeys(kind for tally in tallies for kind in tally)):
        cells = (" / ".join(f"{tally.get(kind, 0):,}" for kind in kinds if tally) for tally in tallies)
        found.append(column(" / ".join(kinds).replace("_", " "), cells))
    found += _speeds(table.lines, throughput, footnotes)
    found += [column("fit", map(fit, table.lines)), column("encoder", map(_encoder, table.lines), True)]
    return Grid(found, [*footnotes.notes, *how])


def main_lines(table: Table) -> list[Line]:
    """The best, and all but the side rows: the teams of 2017, and a built-in locator's other settings."""

    def is_side_row(line: Line) -> bool:
        runs = line.row.get("runs", "") if line.row else ""
        return not line.row or (runs in LOCATORS and line.name != runs and table.line(runs) is not None)

    return [line for line in table.lines if line is table.lines[0] or not is_side_row(line)]


def _main_table(table: Table, throughput: Throughput, footnotes: Footnotes) -> Grid:
    """Its marks are those of the whole table, and its notes the ones that change how it may be quoted."""
    lines = main_lines(table)
    names = [line.name for line in lines]
    found = [column("locator", (line.label for line in lines), is_text=True)]
    found.append(columns.of_measure(table, "f1", names=names, style=columns.WITH_INTERVALS, tested=True))
    found += [
        columns.of_measure(table, name, names=names) for name in columns.present(table, ["false_alarms"])
    ]
    shown = table.only(names)
    said = [
        *notes.seeds(shown),
        *notes.one_draw(lines, with_remedy=False),
        *notes.troubles(shown),
        *notes.favours(shown),
    ]
    return Grid([*found, *_speeds(lines, throughput, footnotes)], said)


def _agreements(table: Table) -> Iterator[str]:
    for ours, _, entry in notes.built_in(table.lines):
        if entry.paper and (team := table.line(team_name(entry.paper.team))):
            pairs = zip(ours.predictions, team.predictions, strict=True)
            share = statistics.fmean(one.answer == other.answer for one, other in pairs)
            yield f"{ours.name} answers as {entry.paper.team}, the original, did on {share:.1%} of texts."


def _further(table: Table) -> Iterator[tuple[str, Grid]]:
    """The tables under the whole one on a corpus's page, with their titles."""
    elsewhere = [*measures.HEADLINE, *columns.BESIDE_F1]
    if measures.has_plain_texts(table.gold):
        elsewhere += measures.DETECTION
    further = [name for name in columns.present(table) if name not in elsewhere]
    found = [columns.of_measure(table, name, style=columns.WITH_INTERVALS) for name in further]
    if table.lines and (changes := columns.changes(table)):
        tests = (changes.get(line.name) for line in table.lines)
        found.append(column(f"p against {BEST}", (p_value(test.p) if test else "" for test in tests)))
    yield "Further figures", Grid([columns.labels(table), *found])
    yield "Detection", columns.detection(table)
    for tag, title in table.gold.breakdowns.items():
        yield f"Breakdown: {title}", columns.breakdown(table, tag)
        for part in slices(table.gold, tag) if table.gold.detections else ():
            yield f"Detection: {part.value}", columns.detection(table, part)


def _front(tables: Sequence[Table]) -> Grid:
    """Every corpus side by side, ranked by those that count in the mean."""
    sound = averaged(tables)
    mixed = notes.mixtures(tables)
    means = {}
    if sound and len(tables) > 1:
        for name in standings(tables):
            f1s = [line.f1 for table in sound if (line := table.line(name))]
            if len(f1s) == len(sound) and name not in mixed:
                means[name] = f"{statistics.fmean(f1s):.3f}"
    means |= dict.fromkeys(mixed, "different systems")

    def f1s_on(table: Table) -> Column:
        return columns.of_measure(table, "f1", names=means)._replace(heading=notes.title(table.gold))

    found = [column("locator", (columns.label(tables, name) for name in means), is_text=True)]
    found += [*map(f1s_on, sound), column("mean", means.values())]
    in_mean = {table.name for table in sound}
    found += [f1s_on(table) for table in tables if table.name not in in_mean]
    return Grid(found, [f"{sentence} It gets no mean." for sentence in mixed.values()])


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
    found = []
    if published:
        found.append(f"--published --corpora {shlex.quote(published)} --part {run.results['part']}")
    for (flags, joined), sources in corpora.items():
        found.append(f"--locators {shlex.quote(joined)} --corpora {shlex.quote(','.join(sources))} {flags}")
    return [f"python -m bench run {arguments} --out again" for arguments in found]


def _link(table: Table) -> str:
    return quote(layout.portable(layout.corpus_page(table.name)))


def render(run: Run, tables: Sequence[Table], throughput: Throughput, pictures: Collection[str]) -> str:
    """`pictures` are those that the page may show."""
    runs = {row.get("runs") for row in run.rows}
    lines = [line for table in tables for line in main_lines(table)]
    footnotes = Footnotes()
    sections = [(table, _main_table(table, throughput, footnotes), _link(table)) for table in tables]
    return TEMPLATES.get_template("leaderboard.md.j2").render(
        run=run,
        notes=notes,
        front=_front(tables),
        sections=sections,
        footnotes=footnotes.notes,
        lines=lines,
        pictures=pictures,
        has_winner=any(map(columns.has_winner, tables)),
        locators={name: entry for name, entry in LOCATORS.items() if name in runs},
        kinds={measures.f1_name(table.gold) for table in tables},
        measures={"false_alarms"}.intersection(name for line in lines for name in line.measures),
        commands=_commands(run),
        citations=citations.in_prose(run),
    )


def render_corpus(run: Run, table: Table, throughput: Throughput) -> str:
    """The page with every row and every figure of one corpus."""
    main = headline(table, throughput)
    shown = {name for line in table.all_lines for name in line.measures}
    return TEMPLATES.get_template("corpus.md.j2").render(
        notes=notes,
        table=table,
        main=main,
        said=[*main.notes, *notes.on_rows(table), *_agreements(table), *notes.origins(table.all_lines)],
        further=[(title, grid) for title, grid in _further(table) if grid.rows and grid.columns[1:]],
        meanings=[*notes.meanings(shown), *filter(None, [notes.corpus_entry(table.gold.name).background])],
        signatures=[row["signature"] for row in run.rows if row["corpus"] == table.name],
    )


def render_latex(tables: Sequence[Table], preset: str) -> str:
    grids = []
    for table in tables:
        title = notes.title(table.gold)
        said = [f"Pun location on {title}: {notes.scope(table.gold)}, preset {preset}."]
        said += [f"{row['locator']}: {row['status']}." for row in table.unscored]
        said += notes.standalone(table, tables)
        names, *figures = columns.scores(table)
        found = [names, *(one._replace(group=title) for one in figures)]
        brief = captions.brief([table], ["f1"], percent=False, with_intervals=True)
        grids.append(Grid(found, said, f"leaderboard {table.name}", brief))
    return as_latex(grids)


def _row_values(line: Line, throughput: Throughput) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for where, speed in throughput.timings(line.row).items():
        values[f"{where.lower()}_texts_per_s"] = speed.texts_per_s if speed else None
        values[f"{where.lower()}_timing"] = speed.method if speed else "not measured"
    if row := line.row:
        values |= {name: row.get(name) for name in ("fit_s", "encoder", "signature")}
        values |= {**row.get("counts", {}), **row.get("usage", {})}
        if rerun := row.get("rerun"):
            values["rerun"] = f"{rerun['status']}: {rerun['reason']}"
    return values


def _records(table: Table, throughput: Throughput) -> Iterator[dict[str, Any]]:
    changes = columns.changes(table) if table.lines else {}
    for line in table.all_lines:
        test = changes.get(line.name)
        record: dict[str, Any] = {"corpus": table.name, "locator": line.label, "status": "ok"}
        record |= {"f1_kind": measures.f1_name(table.gold), "n": len(table.gold.texts)}
        record |= {"p_against_best": test and test.p, "tied_with_best": test and test.p >= stats.ALPHA}
        record |= {name: line.row.get(name) if line.row else None for name in ("f1_mean", "f1_sd")}
        for name, figure in line.measures.items():
            record |= columns.flat(name, figure)
        yield record | _row_values(line, throughput)
    for row in table.unscored:
        yield {name: row.get(name) for name in ("corpus", "locator", "status", "reason")}


def render_csv(tables: Sequence[Table], throughput: Throughput) -> str:
    records = []
    for table in tables:
        source = table.gold.source
        about: dict[str, Any] = {
            "part": source.part,
            "sample": source.sample or None,
            "folds": source.folds or None,
        }
        about |= {
            "leaks": measures.leaks(table.gold),
            "table_notes": " ".join(notes.standalone(table, tables)),
        }
        records += [record | about for record in _records(table, throughput)]
    return as_csv(records)
