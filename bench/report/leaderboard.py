"""leaderboard.md. Its prose is in the template beside this file."""

import re
import shlex
import statistics
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import jinja2

from bench import escaping
from bench.report.caveats import caveats, protocol, row_notes, scope
from bench.report.grid import grid, p_value, rate, with_interval
from bench.report.throughput import Throughput, during_the_run
from bench.results.store import Run
from bench.scoring import stats
from bench.scoring.table import Line, Table, agreement, averages
from bench.wording import duration
from locators.registry import LOCATORS

_HERE = Path(__file__).parent
_LITERATURE = tomllib.loads((_HERE / "literature.toml").read_text(encoding="utf-8"))
F1_NAMES = {"answer": "official F1", "token": "token F1"}
_MEASURE_NAMES = {
    "coverage": "coverage",
    "mrr": "mean reciprocal rank",
    "span_f1": "exact-span F1",
    "puns_only_f1": "token F1, puns alone",
    "top_word_accuracy": "top-word accuracy",
    "detection_f1": "detection F1",
}
_TWIN_NAMES = {"twin_in_train_f1": "F1, twin in train", "no_twin_f1": "F1, no twin in train"}


def label(line: Line) -> str:
    if line.row is None:
        return f"{line.name} (2017)"
    return f"{line.name} (outside)" if line.row.get("outside") else line.name


def mark(table: Table, line: Line) -> str:
    return "★" if line is table.lines[0] else "≈" * line.scores["tied_with_best"]


def _encoder(line: Line) -> str:
    row = line.row or {}
    name = str(row.get("encoder") or "").rstrip("/")
    short = name if ":" in name else name.rpartition("/")[2].removeprefix("paraphrase-")
    return short + f" ×{row.get('models')}" * (row.get("models", 1) > 1)


def _reported(table: Table) -> dict[str, float]:
    figures = _LITERATURE["reported"].get(table.gold.name, {})
    return {line.name: figures[line.name] for line in table.lines if line.name in figures}


def headline(table: Table, throughput: Throughput) -> tuple[list[str], list[list[str]], list[str]]:
    """The header, the cells, and the timing methods that the letters in them stand for."""
    methods: list[str] = []

    def lettered(figure: str, method: str) -> str:
        if method not in methods:
            methods.append(method)
        return f"{figure} {_letter(methods.index(method))}"

    def speed(line: Line, gpu: bool) -> str:
        if not line.row or not (figure := throughput.of(line.row, gpu)):
            return "not measured" if line.row else ""
        return lettered(rate(figure.texts_per_s), figure.method)

    def fit(line: Line) -> str:
        if not line.row or line.row.get("fit_s") is None:
            return ""
        return lettered(duration(line.row["fit_s"]), during_the_run(line.row))

    reported, rows = _reported(table), []
    for line in table.lines:
        s = line.scores
        rows.append(
            [
                *(label(line), f"{s['precision']:.3f}", f"{s['recall']:.3f}"),
                f"{mark(table, line)} {with_interval(s['f1'], s['f1_ci'])}".strip(),
                *[str(reported.get(line.name, ""))] * bool(reported),
                *(speed(line, gpu=False), speed(line, gpu=True)),
                *(fit(line), _encoder(line)),
            ]
        )
    header = ["locator", "P", "R", f"{F1_NAMES[table.gold.metric]} (95%)", *["reported"] * bool(reported)]
    return [*header, "CPU texts/s", "GPU texts/s", "fit", "encoder"], rows, methods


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


def _agreements(table: Table) -> list[tuple[str, str, str]]:
    return [
        (ours.name, theirs.name, f"{agreement(ours, theirs):.1%}")
        for ours in table.lines
        for theirs in table.lines
        if theirs.row is None and _LITERATURE["reimplements"].get(ours.name) == theirs.name
    ]


def _section(table: Table, throughput: Throughput) -> dict[str, object]:
    header, rows, methods = headline(table, throughput)
    return {
        "gold": table.gold,
        "headline": grid(header, rows, "l" + "r" * (len(header) - 2) + "l") if rows else "",
        "methods": [(_letter(index), method) for index, method in enumerate(methods)],
        "reported_on": _LITERATURE["reported_on"][table.gold.name] if _reported(table) else "",
        "unscored": table.unscored,
        "scope": scope(table.gold),
        "protocol": protocol(table.gold),
        "caveats": caveats(table.gold),
        "row_notes": row_notes(table),
        "by_twin": _measures(table, _TWIN_NAMES),
        "further": _measures(table, _MEASURE_NAMES, with_p=True),
        "seeds": _seeds(table),
        "agreements": _agreements(table),
    }


def _average(tables: Sequence[Table]) -> str:
    complete = averages(tables) if len(tables) > 1 else {}
    rows = [[name, *(f"{f:.3f}" for f in [*f1s, statistics.fmean(f1s)])] for name, f1s in complete.items()]
    return grid(["locator", *(table.gold.name for table in tables), "mean"], rows) if rows else ""


def commands(run: Run) -> list[str]:
    """The fewest commands that make the folder's rows again."""
    locators: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in run.rows:
        if "flags" in row:
            locators[row["flags"], run.gold(row["corpus"]).source.name].append(row["runs"])
    corpora: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (flags, corpus), names in locators.items():
        corpora[flags, ",".join(names)].append(corpus)
    return [
        f"python -m bench run --locators {shlex.quote(names)} --corpora {shlex.quote(','.join(own))} {flags}"
        for (flags, names), own in corpora.items()
    ]


def _fenced(lines: Sequence[str]) -> str:
    body = "\n".join(map(escaping.terminal, lines))
    fence = "`" * max(3, 1 + max(map(len, re.findall("`*", body))))
    return f"{fence}\n{body}\n{fence}"


def render(run: Run, tables: Sequence[Table], throughput: Throughput, plots: bool) -> str:
    environment = jinja2.Environment(trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    environment.filters["md"] = escaping.markdown
    template = environment.from_string((_HERE / "leaderboard.md.j2").read_text(encoding="utf-8"))
    runs = {row.get("runs", "") for row in run.rows}
    families = {name.partition("-")[0] for name in runs | set(run.corpora)}
    return template.render(
        results=run.results,
        notices=list(dict.fromkeys(row["notice"] for row in run.rows if "notice" in row)),
        average=_average(tables),
        leaky=[table.gold.name for table in tables if any(text.twin_in_train for text in table.gold.texts)],
        corpora=run.corpora,
        rounds=f"{stats.RESAMPLES:,}",
        locators={name: entry.summary for name, entry in LOCATORS.items() if name in runs},
        sections=[_section(table, throughput) for table in tables],
        plots=plots and any(table.lines for table in tables),
        signatures=_fenced([row["signature"] for row in run.rows]),
        commands=_fenced(commands(run)),
        citations=[text for key, text in _LITERATURE["citations"].items() if key in families],
    )
