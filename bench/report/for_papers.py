"""The tables as CSV and as LaTeX."""

from collections.abc import Sequence
from typing import Any

from bench.escaping import latex, spreadsheet
from bench.report.caveats import caveats, protocol, row_notes, scope
from bench.report.leaderboard import F1_NAMES, label
from bench.report.throughput import Throughput
from bench.scoring.table import Line, Table

_SCORES = ("n", "precision", "recall", "f1", "p_against_best", "tied_with_best", "f1_mean", "f1_sd")
_FACTS = ("fit_s", "encoder", "signature")


def _notes(table: Table) -> str:
    return " ".join([*protocol(table.gold), *caveats(table.gold), *row_notes(table)])


def _record(table: Table, line: Line, throughput: Throughput) -> dict[str, Any]:
    record: dict[str, Any] = {"corpus": table.gold.name, "locator": label(line), "status": "ok"}
    record |= {"f1_kind": F1_NAMES[table.gold.metric]} | {name: line.scores.get(name) for name in _SCORES}
    record |= dict(zip(("f1_low", "f1_high"), line.scores["f1_ci"], strict=True))
    record |= {name: measure["value"] for name, measure in line.scores["measures"].items()}
    if line.row:
        for kind in ("cpu", "gpu"):
            figure = throughput.of(line.row, gpu=kind == "gpu") or (None, "not measured")
            record |= dict(zip((f"{kind}_texts_per_s", f"{kind}_timing"), figure, strict=True))
        record |= {name: line.row.get(name) for name in _FACTS}
    return record


def as_csv(tables: Sequence[Table], throughput: Throughput) -> str:
    import pandas as pd

    records = []
    for table in tables:
        notes = {"table_notes": _notes(table)}
        records += [_record(table, line, throughput) | notes for line in table.lines]
        records += [{n: row[n] for n in ("corpus", "locator", "status", "reason")} for row in table.unscored]
    frame = pd.DataFrame(records, dtype=object).map(lambda c: spreadsheet(c) if isinstance(c, str) else c)
    return frame.to_csv(index=False, lineterminator="\n")


def _latex_table(table: Table, preset: str) -> str:
    rows = []
    for line in table.lines:
        s, best = line.scores, line is table.lines[0]
        f1 = (
            rf"\textbf{{{s['f1']:.3f}}}" if best else f"{s['f1']:.3f}" + r"$^{\approx}$" * s["tied_with_best"]
        )
        cells = [latex(label(line)), f"{s['precision']:.3f}", f"{s['recall']:.3f}", f1]
        rows.append(" & ".join([*cells, "{:.3f}--{:.3f}".format(*s["f1_ci"])]) + r" \\")
    rows += [
        rf"{latex(r['locator'])} & \multicolumn{{4}}{{c}}{{{latex(r['status'])}}} \\" for r in table.unscored
    ]
    title = f"Pun location on {table.gold.name}: {scope(table.gold)}, preset {preset}."
    caption = (
        latex(f"{title} {_notes(table)}".strip()) + r" Intervals cover the choice of texts, not of seeds. "
        r"$\approx$: a paired test with Holm's correction cannot tell the row from the best."
    )
    header = rf"locator & P & R & {F1_NAMES[table.gold.metric]} & 95\% interval \\"
    body = [
        r"\begin{tabular}{lrrlr}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join([r"\begin{table}", r"\centering", *body, rf"\caption{{{caption}}}", r"\end{table}"])


def as_latex(tables: Sequence[Table], preset: str) -> str:
    return "\n\n".join([r"% Needs \usepackage{booktabs}.", *(_latex_table(t, preset) for t in tables)]) + "\n"
