"""A paper's table: chosen rows down, chosen corpora across, as markdown, LaTeX or CSV."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bench import UsageError
from bench.escaping import latex, markdown
from bench.report import booktabs
from bench.report.caveats import declared, departures, edits, limits, mixture, tallies, title
from bench.report.for_papers import csv_of
from bench.report.grid import grid, p_value, with_interval
from bench.report.leaderboard import f1_name, label, rerun_mark
from bench.report.selection import Column, resolve, row_names, select
from bench.results.store import Run
from bench.scoring import measures, stats
from bench.scoring.table import Table, mixed_names
from bench.wording import listed

_MISSING = "not run"
_SIGNS = {"≈": r"\approx", "↑": r"\uparrow", "↓": r"\downarrow"}


@dataclass(frozen=True)
class _Sheet:
    names: Sequence[str]
    columns: Sequence[Column]
    against: str
    rename: Mapping[str, str]
    preset: str

    def called(self, name: str) -> str:
        return self.rename.get(name, name)

    def label(self, name: str) -> str:
        """A new name replaces the whole label."""
        labels = {label(column.cells[name].line) for column in self.columns if name in column.cells}
        return self.rename.get(name, labels.pop() if len(labels) == 1 else name)

    def heading(self, column: Column) -> str:
        return self.called(column.gold.name) + title(column.gold).removeprefix(column.gold.name)

    def sign(self, column: Column, name: str) -> str:
        compared = column.cells[name].compared
        if column.reference in ("", name):
            return ""
        if compared["p"] >= stats.ALPHA:
            return "" if self.against else "≈"
        return ("↑" if compared["change"] > 0 else "↓") if self.against else ""


def _warnings(sheet: _Sheet) -> list[str]:
    """A sentence that holds for several corpora is said once."""
    where = defaultdict(list)
    for column in sheet.columns:
        gold, cells = column.gold, column.cells
        lines = [replace(cell.line, name=sheet.called(name)) for name, cell in cells.items()]
        found = [*limits(gold), *declared(gold, lines), *edits(lines)]
        found += [note for line in lines if line.row for note in tallies(line.name, line.row, ["counts"])]
        if not departures(gold) and len({t.fold for t in gold.texts}) > 1:
            found.append("Cross-validated.")
        if sheet.against and not column.reference:
            found.append(f"No test, since {sheet.called(sheet.against)} has no score.")
        for sentence in found:
            where[sentence].append(sheet.called(gold.name))
    by_place = defaultdict(list)
    for sentence, names in where.items():
        by_place["" if len(names) == len(sheet.columns) else f"{listed(names)}: "].append(sentence)
    mixed = mixed_names([Table(c.gold, [cell.line for cell in c.cells.values()], []) for c in sheet.columns])
    return [
        *(place + " ".join(sentences) for place, sentences in sorted(by_place.items())),
        *(mixture(sheet.called(name), differences) for name, differences in mixed.items()),
    ]


def _caption(sheet: _Sheet, best: str) -> list[str]:
    """The sentences. Only the last, which explains the marks, holds signs of ours."""
    sizes = " / ".join(f"{len(column.gold.texts):,}" for column in sheet.columns)
    parts = [f"Pun location on {sizes} texts (punbench, preset {sheet.preset})."]
    cells = [cell for column in sheet.columns for cell in column.cells.values()]
    if seeds := {len(cell.line.by_seed) for cell in cells} - {1}:
        parts.append(f"Mean and standard deviation over {' or '.join(map(str, sorted(seeds)))} seeds.")
    if any(cell.false_alarms is not None for cell in cells):
        parts.append("False alarms (FA): the share of texts without a pun that get a mark.")
    parts += _warnings(sheet)
    if sheet.against:
        parts.append(f"Paired tests against {sheet.called(sheet.against)}, with Holm's correction, at 5%.")
        return [*parts, f"{best}: the best. ↑ better, ↓ worse."]
    return [*parts, f"{best}: the best. ≈: not told from it by a randomised Tukey test, at 5%."]


def _header(column: Column) -> list[str]:
    return [f1_name(column.gold), *["FA"] * measures.has_plain_texts(column.gold)]


def _cells(sheet: _Sheet, column: Column, name: str, tex: bool) -> list[str]:
    if not (cell := column.cells.get(name)):
        status = column.unscored.get(name, _MISSING)
        return [latex(status) if tex else status, *[""] * measures.has_plain_texts(column.gold)]
    f1, sign, is_best = f"{cell.f1:.3f}", sheet.sign(column, name), name == column.best
    spread = "" if cell.sd is None else f" ± {cell.sd:.3f}"
    if tex:
        f1 = (rf"\textbf{{{f1}}}" if is_best else f1) + spread.replace("±", r"$\pm$")
        f1 += (sign and f"$^{{{_SIGNS[sign]}}}$") + latex(rerun_mark(cell.line))
    else:
        f1 = f"{'★' * is_best}{sign} {f1}{spread}{rerun_mark(cell.line)}".strip()
    return [f1] if cell.false_alarms is None else [f1, f"{cell.false_alarms:.3f}"]


def _change(column: Column, name: str) -> list[str]:
    if name not in column.cells:
        return [""] * 3
    own = column.cells[name].compared
    change = [with_interval(own["change"], own["change_ci"], "+"), p_value(own["p"])]
    return ["{:.3f} to {:.3f}".format(*own["f1_ci"]), *(["", ""] if name == column.reference else change)]


def _markdown(sheet: _Sheet) -> str:
    header, rows = ["locator"], {name: [sheet.label(name)] for name in sheet.names}
    for column in sheet.columns:
        alone = len(sheet.columns) == 1
        f1, *alarms = (f"{sheet.heading(column)}, {own}" for own in _header(column))
        header += [f1, *["95% interval", "change (95%)", "p"] * alone, *alarms]
        for name, row in rows.items():
            f1, *alarms = _cells(sheet, column, name, tex=False)
            row += [f1, *_change(column, name) * alone, *alarms]
    return f"{grid(header, rows.values())}\n\n{markdown(' '.join(_caption(sheet, '★')))}\n"


def _tabular(sheet: _Sheet) -> tuple[list[list[str]], list[booktabs.Heading]]:
    rows = [["locator", *(own for column in sheet.columns for own in _header(column))]]
    for name in sheet.names:
        cells = (own for column in sheet.columns for own in _cells(sheet, column, name, tex=True))
        rows.append([booktabs.name(sheet.label(name)), *cells])
    return rows, [(booktabs.name(sheet.heading(column)), len(_header(column))) for column in sheet.columns]


def _latex(sheet: _Sheet) -> str:
    parts = [replace(sheet, columns=sheet.columns[:1])]
    for column in sheet.columns[1:]:
        wider = replace(sheet, columns=[*parts[-1].columns, column])
        parts[-1:] = (
            [wider] if booktabs.fits(*_tabular(wider)) else [parts[-1], replace(sheet, columns=[column])]
        )
    floats = []
    for part in parts:
        (rows, headings), (*about, legend) = _tabular(part), _caption(part, "Bold")
        signs = str.maketrans({sign: f"${command}$" for sign, command in _SIGNS.items()})
        floats.append(
            booktabs.table(rows, f"{latex(' '.join(about))} {latex(legend).translate(signs)}", headings)
        )
    return booktabs.document(floats)


def _figures(sheet: _Sheet, column: Column, name: str) -> dict[str, Any]:
    fields = [
        "status",
        "f1",
        "f1_sd",
        "f1_low",
        "f1_high",
        "against",
        "change",
        "change_low",
        "change_high",
        "p",
    ]
    record: dict[str, Any] = dict.fromkeys(fields + ["false_alarms"] * measures.has_plain_texts(column.gold))
    if not (cell := column.cells.get(name)):
        return record | {"status": column.unscored.get(name, _MISSING)}
    own = cell.compared
    values = ["ok" + rerun_mark(cell.line), cell.f1, cell.sd, *own["f1_ci"]]
    if column.reference:
        values += [sheet.called(column.reference), own["change"], *own["change_ci"], own["p"]]
    alarms = {} if cell.false_alarms is None else {"false_alarms": cell.false_alarms}
    return record | dict(zip(fields, values, strict=False)) | alarms


def _csv(sheet: _Sheet) -> str:
    *about, _ = _caption(sheet, "")
    about += [f"{sheet.heading(column)}: {f1_name(column.gold)}." for column in sheet.columns]
    about += ["Each p is of a randomised Tukey test against the best."] * (not sheet.against)
    records = []
    for name in sheet.names:
        record = {"locator": sheet.label(name)}
        for column in sheet.columns:
            figures = _figures(sheet, column, name)
            record |= {f"{sheet.heading(column)} {field}": value for field, value in figures.items()}
        records.append(record | {"table_notes": " ".join(about)})
    return csv_of(records)


_FORMATS = {"markdown": _markdown, "latex": _latex, "csv": _csv}


def renamable(run: Run) -> dict[str, str]:
    return row_names(run) | {name: name for name in run.corpora}


def table(
    run: Run,
    locators: Sequence[str] = (),
    corpora: Sequence[str] = (),
    against: str = "",
    rename: Mapping[str, str] = {},
    format: str = "markdown",
) -> str:
    """Rows are tested `against` one, or else against the best that is shown. Nothing in `run` changes.

    `locators` and `corpora` may each be one string with commas. `rename` takes rows and corpora.
    """
    if format not in _FORMATS:
        raise UsageError(f"Unknown format '{format}'. Choose from: {', '.join(_FORMATS)}.")
    renamed = {resolve(old, renamable(run), "row or corpus"): new for old, new in rename.items()}
    against = against and resolve(against, row_names(run), "row")
    names, columns = select(run, locators, corpora, against)
    sheet = _Sheet(names, columns, against, renamed, run.results["preset"])
    for shown in (list(map(sheet.label, names)), list(map(sheet.heading, columns))):
        if twice := [name for name in shown if shown.count(name) > 1 and name in renamed.values()]:
            raise UsageError(f"Two would both be called '{twice[0]}'. Give each its own name.")
    return _FORMATS[format](sheet)
