"""Grids as LaTeX floats that fit a two-column paper, with no package but booktabs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from bench.escaping import latex, terminal
from bench.report.grid import BEST, NO_FIGURE, Cell, Column, Grid, joined

# In points. The column and the page are those of ACL's style, which are narrower than `article`'s.
_COLUMN = 218
_PAGE = 453
_PADDING = 4
_LONGEST_NAME = 190
# Each size of type, with its width against that of the first. Smaller type is a little wider for its size.
_SIZES = {"small": 1.0, "footnotesize": 0.93, "scriptsize": 0.86}
_WIDTHS = {" .,:;'!il[]": 3.4, "fjrst()-": 4, "0123456789acegoz": 5, "bdhknpquvxy": 5.6, "mwMW@&#%": 10.3}
_MEANINGS = {
    NO_FIGURE: "n/a: not, or only partly, answered.",
    "±": "±: standard deviation over seeds.",
    BEST: "Bold: best.",
    "≈": "≈: not significantly worse (paired test, 5%).",
    "↑": "↑/↓: significantly higher/lower than {against} (paired test, 5%).",
    "↓": "↑/↓: significantly higher/lower than {against} (paired test, 5%).",
}


def _width(text: str) -> float:
    """An estimate from above for Computer Modern at 10 points, which is `small` in an 11-point paper."""
    return sum(next((width for signs, width in _WIDTHS.items() if sign in signs), 7.9) for sign in text)


def _cell_width(cell: Cell) -> float:
    """Bold type is wider, and a mark is a small sign above the line."""
    width = _width(f"{cell.text} {cell.after}".strip()) + 7 * len(cell.marks.replace(BEST, ""))
    return width + (0.15 * _width(cell.text) if BEST in cell.marks else 0)


def _heading(column: Column) -> list[str]:
    """Its lines: two, where one would be wider than the cells."""
    words = column.heading.split()
    if len(words) < 2 or _width(column.heading) <= max(map(_cell_width, column.cells), default=0):
        return [column.heading]
    cuts = [[" ".join(words[:at]), " ".join(words[at:])] for at in range(1, len(words))]
    return min(cuts, key=lambda lines: max(map(_width, lines)))


def _over(column: Column) -> str:
    return joined(column.group, column.part)


def _total(columns: Sequence[Column], size: str = "small") -> float:
    total = 0.0
    for group, members in groupby(columns, key=_over):
        widths = [max([*map(_width, _heading(one)), *map(_cell_width, one.cells)]) for one in members]
        under = sum(_taken(width, size) for width in widths)
        total += max(under, _taken(_width(group), size))
    return total


def _taken(width: float, size: str) -> float:
    """A name that is too long gets a box of a fixed width."""
    return (width * _SIZES[size] if width <= _LONGEST_NAME else _LONGEST_NAME) + 2 * _PADDING


def fits(columns: Sequence[Column]) -> bool:
    """Whether they fit the page in type of the usual size."""
    return _total(columns) <= _PAGE


def _word(word: str) -> str:
    """One that is longer than a line may break anywhere."""
    if _width(word) <= _LONGEST_NAME:
        return latex(word)
    return r"\hspace{0pt}".join(map(latex, terminal(word)))


def _text(text: str) -> str:
    if _width(text) <= _LONGEST_NAME:
        return latex(text)
    words = " ".join(map(_word, text.split(" ")))
    return rf"\parbox[t]{{{_LONGEST_NAME}pt}}{{\raggedright {words}\strut}}"


def _cell(cell: Cell, column: Column) -> str:
    text = rf"\textbf{{{_text(cell.text)}}}" if BEST in cell.marks else _text(cell.text)
    if signs := cell.marks.replace(BEST, ""):
        text += f"$^{{{latex(signs).strip('$')}}}$"
    text = f"{text} {latex(cell.after)}".strip()
    return text if column.is_text else re.sub(r"-(?=\d)", "$-$", text)


def _stacked(column: Column) -> str:
    lines = list(map(_text, _heading(column)))
    return lines[0] if len(lines) == 1 else r"\shortstack{" + r"\strut\\ ".join(lines) + r"\strut}"


def _pieces(columns: Sequence[Column]) -> Iterator[list[Column]]:
    """As many columns in each as fit the page in the smallest type, with a corpus's together if they fit."""

    def is_narrow(some: Sequence[Column]) -> bool:
        return _total(some, list(_SIZES)[-1]) <= _PAGE

    names, *others = columns
    taken = [names]
    for _, members in groupby(others, key=_over):
        group = list(members)
        for block in [group] if is_narrow([names, *group]) else [[column] for column in group]:
            if len(taken) > 1 and not is_narrow([*taken, *block]):
                yield taken
                taken = [names]
            taken += block
    yield taken


def _groups(columns: Sequence[Column]) -> list[str]:
    """The line that names the corpora, and the rules under it."""
    if not any(map(_over, columns)):
        return []
    above = ""
    rules = ""
    start = 2
    for group, members in groupby(columns[1:], key=_over):
        span = len(list(members))
        above += rf" & \multicolumn{{{span}}}{{c}}{{{_text(group)}}}"
        rules += rf"\cmidrule(lr){{{start}-{start + span - 1}}}"
        start += span
    return [above + r" \\", rules]


def _float(table: Grid, caption: str, label: str) -> str:
    columns = table.columns
    kind = "table" if _total(columns) <= _COLUMN else "table*"
    size = next((size for size in _SIZES if _total(columns, size) <= _PAGE), list(_SIZES)[-1])
    legend = dict.fromkeys(_MEANINGS[sign].format(against=table.against) for sign in table.legend)
    align = "".join("l" if column.is_text else "c" for column in columns)
    lines = [
        rf"\begin{{{kind}}}",
        rf"\centering\{size}",
        rf"\setlength{{\tabcolsep}}{{{_PADDING}pt}}",
        rf"\begin{{tabular}}{{{align}}}",
        r"\toprule",
        *_groups(columns),
        " & ".join(map(_stacked, columns)) + r" \\",
        r"\midrule",
        *(" & ".join(map(_cell, row, columns)) + r" \\" for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{' '.join([caption, *map(latex, legend)])}}}",
        rf"\label{{{label}}}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines)


def as_latex(tables: Sequence[Grid]) -> str:
    """A table's `brief` is its caption, and its notes stand above it as comments."""
    floats = [r"% Needs \usepackage{booktabs}."]
    used = Counter[str]()
    for table in tables:
        stem = table.label or "tab:" + "-".join(re.findall("[a-z0-9]+", table.name.lower()))
        caption = latex(" ".join(table.brief))
        for place, piece in enumerate(_pieces(table.columns)):
            used[stem] += 1
            label = stem if used[stem] == 1 else f"{stem}:{used[stem]}"
            above = [] if place else [f"% {latex(note)}" for note in table.notes]
            floats.append("\n".join([*above, _float(table._replace(columns=piece), caption, label)]))
            if not place:
                caption = rf"Table~\ref{{{label}}}, continued."
    return "\n\n".join(floats) + "\n"
