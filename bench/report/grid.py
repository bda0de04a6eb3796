"""The one model of a printed table, its plain renderers, and how figures are written in it.

booktabs.py renders it as LaTeX, and browser.html.j2 as HTML. Every renderer escapes what it is given.
"""

import csv
import io
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from bench import escaping
from bench.scoring.stats import ALPHA

BEST = "★"
NO_FIGURE = "n/a"
_MEANINGS = {
    NO_FIGURE: "it only says whether a text has a pun, or did not answer every text",
    "±": "the standard deviation over the seeds",
    BEST: "the best figure of its column",
    "≈": "not told from the best by a paired test at 5%, corrected for all pairs of rows",
    "↑": "higher",
    "↓": "lower",
}


class Cell(NamedTuple):
    """`marks` are signs that the legend explains. `after` follows the figure, and is never bold.

    `values` are the numbers behind the text, by name, for CSV.
    """

    text: str
    after: str = ""
    marks: str = ""
    values: Mapping[str, Any] = {}

    def __str__(self) -> str:
        return " ".join(filter(None, (self.marks, self.text, self.after)))


class Column(NamedTuple):
    """Neighbours with the same `group` stand under it together. `part` names a slice of the texts."""

    heading: str
    cells: Sequence[Cell]
    group: str = ""
    part: str = ""
    is_text: bool = False


def joined(*names: str) -> str:
    return ", ".join(filter(None, names))


def column(heading: str, texts: Iterable[str], is_text: bool = False) -> Column:
    return Column(heading, list(map(Cell, texts)), is_text=is_text)


class Grid(NamedTuple):
    """The first column names the rows, and `notes` are sentences.

    The rest is for LaTeX: the `brief` caption, the `label` or a `name` to make one from, and the row that
    arrows are `against`.
    """

    columns: Sequence[Column]
    notes: Sequence[str] = ()
    name: str = ""
    brief: Sequence[str] = ()
    label: str = ""
    against: str = ""

    @classmethod
    def of_rows(
        cls, header: Sequence[str], rows: Mapping[str, Sequence[Cell]], notes: Sequence[str] = ()
    ) -> "Grid":
        others = (Column(name, [row[at] for row in rows.values()]) for at, name in enumerate(header[1:]))
        return cls([column(header[0], rows, is_text=True), *others], notes)

    @classmethod
    def of_texts(
        cls, header: Sequence[str], rows: Sequence[Sequence[str]], text: Container[int] = (0,)
    ) -> "Grid":
        """From plain cells. `text` are the places of the columns that hold no figures."""
        return cls([column(name, (row[at] for row in rows), at in text) for at, name in enumerate(header)])

    @property
    def header(self) -> list[str]:
        return [joined(column.group, column.part, column.heading) for column in self.columns]

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    @property
    def legend(self) -> dict[str, str]:
        """Only the signs that are there."""
        signs = "".join(cell.marks + cell.after for row in self.rows for cell in row)
        return {sign: meaning for sign, meaning in _MEANINGS.items() if sign in signs}

    @property
    def caption(self) -> str:
        return " ".join([*self.notes, *(f"{sign}: {meaning}." for sign, meaning in self.legend.items())])

    @property
    def records(self) -> list[dict[str, Any]]:
        """Each row's name, and its cells' values under their column's group."""
        found: list[dict[str, Any]] = [{self.header[0]: cell.text} for cell in self.columns[0].cells]
        for _, cells, group, part, _ in self.columns[1:]:
            names = dict.fromkeys(name for cell in cells for name in cell.values)
            for record, cell in zip(found, cells, strict=True):
                record |= {f"{joined(group, part)} {name}".strip(): cell.values.get(name) for name in names}
        return found


def as_markdown(table: Grid, with_caption: bool = True) -> str:
    rule = ["---" if column.is_text else "--:" for column in table.columns]
    header = list(map(escaping.markdown, table.header))
    rows = [[escaping.markdown(cell) for cell in row] for row in table.rows]
    body = "\n".join(f"| {' | '.join(line)} |" for line in [header, rule, *rows])
    return f"{body}\n\n{escaping.markdown(table.caption)}".strip() if with_caption else body


def as_text(table: Grid) -> list[str]:
    """The lines for a terminal, without marks."""
    rows = [table.header, *([str(cell._replace(marks="")) for cell in row] for row in table.rows)]
    return [*escaping.aligned(rows), *map(escaping.terminal, table.notes)]


def as_csv(records: Sequence[Mapping[str, Any]]) -> str:
    """The columns are the records' fields, as they first appear."""

    def cell(value: Any) -> Any:
        if isinstance(value, float):
            return round(value, 6)
        return escaping.spreadsheet(value) if isinstance(value, str) else value

    fields = list(dict.fromkeys(name for record in records for name in record))
    rows: list[list[Any]] = [fields, *([record.get(name) for name in fields] for record in records)]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(cell, row) for row in rows)
    return text.getvalue()


def figure(value: float, percent: bool = False) -> str:
    return f"{100 * value:.1f}" if percent else f"{value:.3f}"


def interval(bounds: Sequence[float], percent: bool = False) -> str:
    return f"({figure(bounds[0], percent)} to {figure(bounds[1], percent)})"


def signed(number: float, percent: bool = False) -> str:
    """Only 0 itself is written as 0, so that an interval shows whether it holds 0."""
    places = next((places for places in range(3, 7) if round(number, places)), 3)
    return f"{100 * number:+.{places - 2}f}" if percent else f"{number:+.{places}f}"


def change(value: float, bounds: Sequence[float], percent: bool = False) -> str:
    """
    >>> change(0.01, [0.00004, 0.02])
    '+0.010 (+0.00004 to +0.020)'
    """
    return f"{signed(value, percent)} ({signed(bounds[0], percent)} to {signed(bounds[1], percent)})"


def p_value(p: float) -> str:
    """Rounding never takes it across the level of the test."""
    if p < 0.001:
        return "<0.001"
    return f"{min(p, ALPHA - 0.001) if p < ALPHA else p:.3f}"


def rate(per_s: float) -> str:
    """Three significant digits, since a timing has no more."""
    return f"{float(f'{per_s:.3g}'):,.0f}" if per_s >= 100 else f"{per_s:.3g}"
