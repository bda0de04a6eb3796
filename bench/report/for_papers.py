"""The tables as CSV and as LaTeX."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from bench.escaping import latex, spreadsheet
from bench.report import booktabs
from bench.report.caveats import caveats, mixture, protocol, row_notes, scope, title
from bench.report.leaderboard import f1_name, headline_measures, label, rerun_mark
from bench.report.throughput import Throughput, of_server
from bench.scoring.table import Line, Table, mixed_names

_SCORES = ("n", "precision", "recall", "f1", "p_against_best", "tied_with_best", "f1_mean", "f1_sd")
_FACTS = ("fit_s", "encoder", "signature")


def _notes(table: Table, mixed: Mapping[str, Sequence[str]]) -> str:
    names = [mixture(line.name, mixed[line.name]) for line in table.lines if line.row and line.name in mixed]
    return " ".join([*protocol(table.gold), *caveats(table.gold), *row_notes(table), *names])


def _record(table: Table, line: Line, throughput: Throughput) -> dict[str, Any]:
    record: dict[str, Any] = {"corpus": table.gold.name, "locator": label(line), "status": "ok"}
    record |= {"f1_kind": f1_name(table.gold)} | {name: line.scores.get(name) for name in _SCORES}
    record |= dict(zip(("f1_low", "f1_high"), line.scores["f1_ci"], strict=True))
    for name, own in line.scores["measures"].items():
        record |= {name: own["value"], f"{name}_low": own["ci"][0], f"{name}_high": own["ci"][1]}
    if line.row:
        for kind in ("cpu", "gpu"):
            figure = throughput.of(line.row, gpu=kind == "gpu") or (None, "not measured")
            record |= dict(zip((f"{kind}_texts_per_s", f"{kind}_timing"), figure, strict=True))
        if served := of_server(line.row):
            record |= {"server_texts_per_s": served.texts_per_s, "server_timing": served.method}
        record |= {name: line.row.get(name) for name in _FACTS}
        record |= {**line.row.get("counts", {}), **line.row.get("usage", {})}
        if rerun := line.row.get("rerun"):
            record["rerun"] = f"{rerun['status']}: {rerun['reason']}"
    return record


def csv_of(records: Sequence[Mapping[str, Any]]) -> str:
    """The columns are the records' fields, as they first appear."""

    def cell(value: Any) -> Any:
        if isinstance(value, float):
            return round(value, 6)
        return spreadsheet(value) if isinstance(value, str) else value

    fields = list(dict.fromkeys(field for record in records for field in record))
    rows: list[list[Any]] = [fields, *([record.get(field) for field in fields] for record in records)]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(cell, row) for row in rows)
    return text.getvalue()


def as_csv(tables: Sequence[Table], throughput: Throughput) -> str:
    records, mixed = [], mixed_names(tables)
    for table in tables:
        source = table.gold.source
        about = {"part": source.part, "sample": source.sample or None, "folds": source.folds or None}
        about["table_notes"] = _notes(table, mixed)
        records += [_record(table, line, throughput) | about for line in table.lines]
        for row in table.unscored:
            records.append(
                {name: row.get(name) for name in ("corpus", "locator", "status", "reason")} | about
            )
    return csv_of(records)


def _latex_table(table: Table, preset: str, mixed: Mapping[str, Sequence[str]]) -> str:
    beside = headline_measures(table)
    rows = [["locator", "P", "R", f1_name(table.gold), r"95\% interval", *beside.values()]]
    for line in table.lines:
        s, best = line.scores, line is table.lines[0]
        f1 = (
            rf"\textbf{{{s['f1']:.3f}}}" if best else f"{s['f1']:.3f}" + r"$^{\approx}$" * s["tied_with_best"]
        )
        cells = [booktabs.name(label(line) + rerun_mark(line)), f"{s['precision']:.3f}", f"{s['recall']:.3f}"]
        more = [f"{s['measures'][name]['value']:.3f}" for name in beside]
        rows.append([*cells, f1, "{:.3f}--{:.3f}".format(*s["f1_ci"]), *more])
    for row in table.unscored:
        rows.append([booktabs.name(row["locator"]), "", "", latex(row["status"]), "", *[""] * len(beside)])
    opening = f"Pun location on {title(table.gold)}: {scope(table.gold)}, preset {preset}."
    caption = (
        latex(f"{opening} {_notes(table, mixed)}".strip())
        + r" Intervals cover the choice of texts, not of seeds. "
        r"$\approx$: a randomised Tukey test cannot tell the row from the best."
    )
    if any(line.later_seeds for line in table.lines):
        caption += " Figures are the first seed's, while the order and the tests take all seeds."
    return booktabs.table(rows, caption)


def as_latex(tables: Sequence[Table], preset: str) -> str:
    mixed = mixed_names(tables)
    return booktabs.document([_latex_table(table, preset, mixed) for table in tables])
