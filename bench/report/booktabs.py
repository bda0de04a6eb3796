"""Grids as LaTeX floats that fit a two-column paper, with no package but booktabs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from bench.escaping import latex, terminal
from bench.report.grid import BEST, Cell, Column, Grid, joined

# In points. The column and the page are those of ACL's style, which are narrower than `article`'s.
_COLUMN, _PAGE, _PADDING, _LONGEST_NAME = 218, 453, 4, 190
_COMMANDS = str.maketrans({"≈": r"\approx", "↑": r"\uparrow", "↓": r"\downarrow", "±": r"\pm"})
_WIDTHS = {" .,:;'!il[]": 3.4, "fjrst()-": 4, "0123456789acegoz": 5, "bdhknpquvxy": 5.6, "mwMW@&#%": 10.3}


def _width(text: str) -> float:
    """An estimate from above for Computer Modern at 10 points, which is `small` in an 11-point paper."""
    return sum(next((width for signs, width in _WIDTHS.items() if sign in signs), 7.9) for sign in text)


def _total(columns: Sequence[Column]) -> float:
    total = 0.0
    for group, members in groupby(columns, key=lambda column: column.group):
        widths = [max(_width(str(cell)) for cell in (column.heading, *column.cells)) for column in members]
        under = sum(min(width, _LONGEST_NAME) + 2 * _PADDING for width in widths)
        total += max(under, min(_width(group), _LONGEST_NAME) + 2 * _PADDING)
    return total


def _text(text: str) -> str:
    """A long name may break anywhere, since it need not hold a space."""
    if _width(text) <= _LONGEST_NAME:
        return latex(text)
    signs = r"\hspace{0pt}".join(map(latex, terminal(text)))
    return rf"\parbox[t]{{{_LONGEST_NAME}pt}}{{\raggedright {signs}\strut}}"


def _cell(cell: Cell) -> str:
    text = rf"\textbf{{{_text(cell.text)}}}" if BEST in cell.marks else _text(cell.text)
    if signs := cell.marks.replace(BEST, ""):
        text += f"$^{{{signs.translate(_COMMANDS)}}}$"
    return f"{text} {latex(cell.after)}".strip().replace("±", r"$\pm$")


def _pieces(table: Grid) -> Iterator[Grid]:
    """As many columns in each as fit the page, with a group's together if it fits. Each names the rows."""
    names, *others = (
        column._replace(heading=joined(column.part, column.heading)) for column in table.columns
    )
    taken = [names]
    for _, members in groupby(others, key=lambda column: column.group):
        group = list(members)
        for block in [group] if _total([names, *group]) <= _PAGE else [[column] for column in group]:
            if len(taken) > 1 and _total([*taken, *block]) > _PAGE:
                yield Grid(taken)
                taken = [names]
            taken += block
    yield Grid(taken)


def _float(table: Grid, caption: str, label: str) -> str:
    kind, above, rules, start = "table" if _total(table.columns) <= _COLUMN else "table*", "", "", 2
    for group, members in groupby(table.columns[1:], key=lambda column: column.group):
        span = len(list(members))
        above += rf" & \multicolumn{{{span}}}{{c}}{{{_text(group)}}}"
        rules += rf"\cmidrule(lr){{{start}-{start + span - 1}}}"
        start += span
    for sign, meaning in table.legend.items():
        caption += f" {'Bold' if sign == BEST else f'${sign.translate(_COMMANDS)}$'}: {latex(meaning)}."
    align = "".join("l" if column.is_text else "c" for column in table.columns)
    lines = [
        *(rf"\begin{{{kind}}}", r"\centering\small", rf"\setlength{{\tabcolsep}}{{{_PADDING}pt}}"),
        *(rf"\begin{{tabular}}{{{align}}}", r"\toprule"),
        *([above + r" \\", rules] if any(column.group for column in table.columns) else []),
        *(" & ".join(_text(column.heading) for column in table.columns) + r" \\", r"\midrule"),
        *(" & ".join(map(_cell, row)) + r" \\" for row in table.rows),
        *(
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{caption}}}",
            rf"\label{{{label}}}",
            rf"\end{{{kind}}}",
        ),
    ]
    return "\n".join(lines)


def as_latex(tables: Sequence[Grid]) -> str:
    floats, used = [r"% Needs \usepackage{booktabs}."], Counter[str]()
    for table in tables:
        stem = "tab:" + "-".join(re.findall("[a-z0-9]+", table.name.lower()))
        caption = latex(" ".join(table.notes))
        for place, piece in enumerate(_pieces(table)):
            used[stem] += 1
            label = stem if used[stem] == 1 else f"{stem}:{used[stem]}"
            floats.append(_float(piece, caption, label))
            if not place:
                caption = rf"Table~\ref{{{label}}}, continued."
    return "\n\n".join(floats) + "\n"
