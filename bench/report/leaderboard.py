"""leaderboard.md. Its prose is in the template beside this file."""

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import jinja2

from bench import escaping
from bench.report import caveats
from bench.report.front import front_table
from bench.report.grid import grid, p_value, rate, with_interval
from bench.report.throughput import Throughput, during_the_run, of_server
from bench.results.gold import Gold
from bench.results.row import SERVER, Measured
from bench.results.store import Run
from bench.scoring import measures, stats
from bench.scoring.table import Line, Table, agreement
from bench.wording import duration, listed
from corpora import catalog
from locators.registry import LOCATORS

_HERE = Path(__file__).parent
F1_NAMES = {"answer": "official F1", "token": "token F1"}
_HEADLINE_NAMES = {"false_alarms": "false alarms", "pairs": "pairs"}
_MEASURE_NAMES = {
    "coverage": "coverage",
    "mrr": "mean reciprocal rank",
    "average_precision": "average precision",
    "span_f1": "exact-span F1",
    "puns_only_f1": "token F1, puns alone",
    "top_word_accuracy": "top-word accuracy",
    "detection_f1": "detection F1",
}
_TWIN_NAMES = {"twin_in_train_f1": "F1, twin in train", "no_twin_f1": "F1, no twin in train"}
_SLICE_NAMES = {"f1": "F1", "puns_found": "found", "false_alarms": "false alarms", "pairs": "pairs"}


def f1_name(gold: Gold) -> str:
    """The official scorer knows no text without a pun."""
    return (
        "answer F1" if gold.metric == "answer" and measures.has_plain_texts(gold) else F1_NAMES[gold.metric]
    )


def label(line: Line) -> str:
    if line.row is None:
        return f"{line.name} (2017)"
    return line.name + "".join(f" ({kind})" for kind in ("outside", "published") if line.row.get(kind))


def rerun_mark(line: Line) -> str:
    return f" (rerun {line.row['rerun']['status']})" if line.row and line.row.get("rerun") else ""


def headline_measures(table: Table) -> dict[str, str]:
    """The measures that stand beside F1, with their titles. Every line of the table has them."""
    own = table.lines[0].scores["measures"] if table.lines else {}
    return {name: title for name, title in _HEADLINE_NAMES.items() if name in own}


def mark(table: Table, line: Line) -> str:
    return "★" if line is table.lines[0] else "≈" * line.scores["tied_with_best"]


def _encoder(line: Line) -> str:
    if not (row := line.row):
        return ""
    name = str(row.get("encoder") or "").rstrip("/")
    short = name if ":" in name else name.rpartition("/")[2].removeprefix("paraphrase-")
    return short + f" ×{row.get('models')}" * (row.get("models", 1) > 1)


def _counts(line: Line, names: Sequence[str]) -> str:
    counts = line.row.get("counts") if line.row else None
    return " / ".join(f"{counts.get(name, 0):,}" for name in names) if counts else ""


def _reported(table: Table) -> dict[str, tuple[float, str]]:
    """A paper's figure stands only beside the unchanged locator, on the corpus's own test texts."""
    if caveats.departures(table.gold):
        return {}
    return {
        line.name: entry.paper.reported[table.gold.name]
        for line, row, entry in caveats.built_in(table.lines)
        if line.name == row["runs"] and entry.paper and table.gold.name in entry.paper.reported
    }


def headline(table: Table, throughput: Throughput) -> tuple[list[str], list[list[str]], list[str]]:
    """The header, the cells, and the timing methods that the letters in them stand for."""
    methods: list[str] = []

    def lettered(figure: str, method: str) -> str:
        if method not in methods:
            methods.append(method)
        return f"{figure} {_letter(methods.index(method))}"

    def speed(line: Line, where: str) -> str:
        if not line.row or (line.row["device"] == SERVER) != (where == SERVER):
            return ""
        figure = of_server(line.row) if where == SERVER else throughput.of(line.row, gpu=where == "GPU")
        return lettered(rate(figure.texts_per_s), figure.method) if figure else "not measured"

    def fit(line: Line) -> str:
        if not line.row or line.row["device"] == SERVER or (seconds := line.row["fit_s"]) is None:
            return ""
        return lettered(duration(seconds), during_the_run(line.row))

    reported, beside, rows = _reported(table), headline_measures(table), []
    stored = [line.row for line in table.lines if line.row]
    places = ["CPU", "GPU", *[SERVER] * any(row["device"] == SERVER for row in stored)]
    counted = list(dict.fromkeys(name for row in stored for name in row.get("counts", ())))
    for line in table.lines:
        s = line.scores
        rows.append(
            [
                *(label(line) + rerun_mark(line), f"{s['precision']:.3f}", f"{s['recall']:.3f}"),
                f"{mark(table, line)} {with_interval(s['f1'], s['f1_ci'])}".strip(),
                *(with_interval(s["measures"][n]["value"], s["measures"][n]["ci"]) for n in beside),
                *[str(reported[line.name][0]) if line.name in reported else ""] * bool(reported),
                *[_counts(line, counted)] * bool(counted),
                *(speed(line, where) for where in places),
                *(fit(line), _encoder(line)),
            ]
        )
    header = ["locator", "P", "R", f"{f1_name(table.gold)} (95%)", *beside.values()]
    header += ["reported"] * bool(reported)
    header += [" / ".join(counted).replace("_", " ")] * bool(counted)
    return [*header, *(f"{where} texts/s" for where in places), "fit", "encoder"], rows, methods


def _letter(index: int) -> str:
    return "ᵃᵇᶜᵈᵉᶠᵍʰ"[index] if index < 8 else f"({index + 1})"


def _measures(table: Table, names: dict[str, str], with_p: bool = False) -> str:
    shown = [name for name in names if any(name in line.scores["measures"] for line in table.lines)]
    rows = []
    for line in table.lines:
        found = [line.scores["measures"].get(name) for name in shown]
        cells = [with_interval(one["value"], one["ci"]) if one else "" for one in found]
        rows.append([label(line), *cells, *[p_value(line.scores["p_against_best"])] * with_p])
    return grid(["locator", *map(names.__getitem__, shown), *["p against ★"] * with_p], rows) if shown else ""


def _seeds(table: Table) -> str:
    rows = [
        [label(line), f"{s['f1_mean']:.3f}", f"{s['f1_sd']:.3f}", ", ".join(f"{f:.3f}" for f in by_seed)]
        for line in table.lines
        if (by_seed := (s := line.scores).get("f1_by_seed"))
    ]
    return grid(["locator", "mean F1", "standard deviation", "each seed"], rows) if rows else ""


def _breakdowns(table: Table) -> dict[str, str]:
    """A table for each tag, with a column for each slice. The intervals are in results.json."""

    def cell(figures: dict[str, Measured]) -> str:
        return " / ".join(f"{figures[name]['value']:.2f}" for name in _SLICE_NAMES if name in figures)

    tables = {}
    for tag, slices in table.lines[0].scores.get("breakdowns", {}).items() if table.lines else ():
        header = [
            f"{value}: {' / '.join(title for name, title in _SLICE_NAMES.items() if name in figures)}"
            for value, figures in slices.items()
        ]
        rows = [[label(line), *map(cell, line.scores["breakdowns"][tag].values())] for line in table.lines]
        tables[table.gold.breakdowns[tag]] = grid(["locator", *header], rows)
    return tables


def _agreements(table: Table) -> list[str]:
    shares = defaultdict(list)
    teams = {line.name: line for line in table.lines if line.row is None}
    for ours, _, entry in caveats.built_in(table.lines):
        if entry.paper and (team := teams.get(entry.paper.team)):
            shares[team.name].append(f"{ours.name} on {agreement(ours, team):.1%}")
    return [
        f"The same answer as {team}, the original: {listed(own)} of texts." for team, own in shares.items()
    ]


def _section(table: Table, throughput: Throughput) -> dict[str, object]:
    header, rows, methods = headline(table, throughput)
    scope = caveats.scope(table.gold)
    return {
        "title": caveats.title(table.gold),
        "headline": grid(header, rows, "l" + "r" * (len(header) - 2) + "l") if rows else "",
        "methods": [(_letter(index), method) for index, method in enumerate(methods)],
        "reported_on": " ".join(dict.fromkeys(how for _, (_, how) in sorted(_reported(table).items()))),
        "unscored": table.unscored,
        "about": " ".join([f"{scope[0].upper()}{scope[1:]}.", *caveats.protocol(table.gold)]),
        "caveats": caveats.caveats(table.gold),
        "notes": [*caveats.table_notes(table), *_agreements(table)],
        "by_twin": _measures(table, _TWIN_NAMES),
        "further": _measures(table, _MEASURE_NAMES, with_p=True),
        "seeds": _seeds(table),
        "breakdowns": _breakdowns(table),
    }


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
    return [f"python -m bench run --published --corpora {shlex.quote(published)}"] * bool(published) + [
        f"python -m bench run --locators {shlex.quote(names)} --corpora {shlex.quote(','.join(own))} {flags}"
        for (flags, names), own in corpora.items()
    ]


def _fenced(lines: Sequence[str]) -> str:
    body = "\n".join(map(escaping.terminal, lines))
    fence = "`" * max(3, 1 + max(map(len, re.findall("`*", body))))
    return f"{fence}\n{body}\n{fence}"


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    environment.filters["md"] = escaping.markdown
    return environment.from_string((_HERE / "leaderboard.md.j2").read_text(encoding="utf-8"))


def render(run: Run, tables: Sequence[Table], throughput: Throughput, plots: bool) -> str:
    runs = {row.get("runs", "") for row in run.rows}
    locators = {name: entry for name, entry in LOCATORS.items() if name in runs}
    corpora = [caveats.corpus_entry(table.gold) for table in tables]
    citations = [own.citation for own in corpora] + [
        own.paper.citation for own in locators.values() if own.paper
    ]
    lines = [line for table in tables for line in table.lines]
    front, front_notes = front_table(tables, label)
    return _template().render(
        results=run.results,
        notices=list(dict.fromkeys(row["notice"] for row in run.rows if "notice" in row)),
        front=front,
        front_notes=front_notes,
        sections=[_section(table, throughput) for table in tables],
        plots=plots and bool(lines),
        locators=locators,
        kinds={f1_name(table.gold) for table in tables},
        measures={name for table in tables for name in headline_measures(table)},
        designed_on=listed(name for name, own in catalog.CORPORA.items() if own.design == "first fold"),
        notes=[*caveats.standing_notes(lines), *dict.fromkeys(c.background for c in corpora if c.background)],
        rounds=f"{stats.RESAMPLES:,}",
        signatures=_fenced([row["signature"] for row in run.rows]),
        commands=_fenced(again) if (again := commands(run)) else "",
        citations=list(dict.fromkeys(filter(None, citations))),
    )
