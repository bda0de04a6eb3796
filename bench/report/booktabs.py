"""A grid as a LaTeX float that fits a two-column paper, with no package but booktabs."""

import re
from collections.abc import Sequence
from itertools import groupby

from bench.escaping import latex, terminal
from bench.report.grid import BEST, Cell, Grid

# In points. The column and the page are those of ACL's style, which are narrower than `article`'s.
_COLUMN, _PAGE, _PADDING, _LONGEST_NAME = 218, 453, 4, 190
_COMMANDS = str.maketrans({"≈": r"\approx", "↑": r"\uparrow", "↓": r"\downarrow", "±": r"\pm"})
_SIGN = re.compile(r"\\(?:text(?!bf)[a-z]+|pm|approx|uparrow|downarrow)")
_MARKUP = re.compile(r"\\[a-z]+|[{}^\\]|(?<!\\)\$")
_WIDTHS = {" .,:;'!il[]": 3.4, "fjrst()-": 4, "cez": 4.5, "ago": 5, "mw%": 8.4, "MW@&#": 10.3, "+=": 7.8}


def _width(cell: str) -> float:
    """An estimate from above for Computer Modern at 10 points, which is `small` in an 11-point paper."""
    if cell.startswith(r"\parbox"):
        return _LONGEST_NAME

    def of(sign: str) -> float:
        usual = 5 if sign.isdigit() else 5.6 if sign.islower() else 7.9
        return next((width for signs, width in _WIDTHS.items() if sign in signs), usual)

    return sum(map(of, _MARKUP.sub("", _SIGN.sub("+", cell)))) * (1.15 if r"\textbf" in cell else 1)


def _text(text: str) -> str:
    """A long name may break anywhere, since it need not hold a space."""
    if _width(latex(text)) <= _LONGEST_NAME:
        return latex(text)
    signs = r"\hspace{0pt}".join(map(latex, terminal(text)))
    return rf"\parbox[t]{{{_LONGEST_NAME}pt}}{{\raggedright {signs}\strut}}"


def _cell(cell: Cell) -> str:
    text = rf"\textbf{{{_text(cell.text)}}}" if BEST in cell.marks else _text(cell.text)
    if signs := cell.marks.replace(BEST, ""):
        text += f"$^{{{signs.translate(_COMMANDS)}}}$"
    return f"{text} {latex(cell.after)}".strip().replace("±", r"$\pm$")


def _rows(table: Grid) -> list[list[str]]:
    header = [_text(column.heading) for column in table.columns]
    return [header, *(list(map(_cell, row)) for row in table.rows)]


def _groups(table: Grid) -> list[tuple[str, int, int]]:
    """Each heading that stands over several columns, with the first of them and their number."""
    found, start = [], 0
    for group, columns in groupby(table.columns, key=lambda column: column.group):
        found.append((_text(group), start, span := len(list(columns))))
        start += span
    return [group for group in found if group[0]]


def _total(table: Grid) -> float:
    widths = [max(map(_width, cells)) + 2 * _PADDING for cells in zip(*_rows(table), strict=True)]
    return sum(widths) + sum(
        max(0, _width(text) + 2 * _PADDING - sum(widths[start : start + span]))
        for text, start, span in _groups(table)
    )


def fits(table: Grid) -> bool:
    return _total(table) <= _PAGE


def _float(table: Grid) -> str:
    kind, groups = "table" if _total(table) <= _COLUMN else "table*", _groups(table)
    header, *body = (" & ".join(row) + r" \\" for row in _rows(table))
    above = "".join(rf" & \multicolumn{{{span}}}{{c}}{{{text}}}" for text, _, span in groups)
    rules = "".join(rf"\cmidrule(lr){{{start + 1}-{start + span}}}" for _, start, span in groups)
    caption = list(map(latex, table.notes))
    for sign, meaning in table.legend.items():
        caption.append(f"{'Bold' if sign == BEST else f'${sign.translate(_COMMANDS)}$'}: {latex(meaning)}.")
    align = "".join("l" if column.is_text else "c" for column in table.columns)
    lines = [
        *(rf"\begin{{{kind}}}", r"\centering\small", rf"\setlength{{\tabcolsep}}{{{_PADDING}pt}}"),
        *(rf"\begin{{tabular}}{{{align}}}", r"\toprule"),
        *([above + r" \\", rules] if groups else []),
        *(header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"),
        *(rf"\caption{{{' '.join(caption)}}}", rf"\end{{{kind}}}"),
    ]
    return "\n".join(lines)


def as_latex(tables: Sequence[Grid]) -> str:
    return "\n\n".join([r"% Needs \usepackage{booktabs}.", *map(_float, tables)]) + "\n"
