"""LaTeX floats that fit a two-column paper, with no package but booktabs."""

import re
from collections.abc import Sequence

from bench.escaping import latex, terminal

# In points. The column and the page are those of ACL's style, which are narrower than `article`'s.
_COLUMN, _PAGE, _PADDING, _LONGEST_NAME = 218, 453, 4, 190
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


def name(text: str) -> str:
    """A user's name as a cell. A long one may break anywhere, since it need not hold a space."""
    if _width(latex(text)) <= _LONGEST_NAME:
        return latex(text)
    signs = r"\hspace{0pt}".join(map(latex, terminal(text)))
    return rf"\parbox[t]{{{_LONGEST_NAME}pt}}{{\raggedright {signs}\strut}}"


Heading = tuple[str, int]  # a text, and how many columns it stands over


def _total(rows: Sequence[Sequence[str]], headings: Sequence[Heading]) -> float:
    columns = [max(map(_width, column)) + 2 * _PADDING for column in zip(*rows, strict=True)]
    total, start = sum(columns), 1
    for text, span in headings:
        total += max(0, _width(text) + 2 * _PADDING - sum(columns[start : start + span]))
        start += span
    return total


def fits(rows: Sequence[Sequence[str]], headings: Sequence[Heading] = ()) -> bool:
    return _total(rows, headings) <= _PAGE


def table(rows: Sequence[Sequence[str]], caption: str, headings: Sequence[Heading] = ()) -> str:
    """All is LaTeX already. The first row is the header, and `headings` stand above its figures' columns."""
    kind = "table" if _total(rows, headings) <= _COLUMN else "table*"
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    above, rules, start = "", "", 2
    for text, span in headings:
        above += rf" & \multicolumn{{{span}}}{{c}}{{{text}}}"
        rules += rf"\cmidrule(lr){{{start}-{start + span - 1}}}"
        start += span
    lines = [
        *(rf"\begin{{{kind}}}", r"\centering\small", rf"\setlength{{\tabcolsep}}{{{_PADDING}pt}}"),
        *(rf"\begin{{tabular}}{{l{'c' * (len(rows[0]) - 1)}}}", r"\toprule"),
        *([above + r" \\", rules] if headings else []),
        *(header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"),
        *(rf"\caption{{{caption}}}", rf"\end{{{kind}}}"),
    ]
    return "\n".join(lines)


def document(tables: Sequence[str]) -> str:
    return "\n\n".join([r"% Needs \usepackage{booktabs}.", *tables]) + "\n"
