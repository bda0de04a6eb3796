"""Users' text stays text in every output."""

import re
from collections.abc import Iterable, Sequence

# Control characters, the marks that reorder a line, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]|~$]|:(?=//)|(?<=www)\.")
_HTML = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def terminal(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def aligned(rows: Iterable[Sequence[str]]) -> list[str]:
    """As columns, for a terminal."""
    cells = [list(map(terminal, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def markdown(text: object) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", terminal(str(text))).translate(_HTML)


def fenced(lines: Iterable[str]) -> str:
    """A block of markdown that none of the lines can end."""
    body = "\n".join(map(terminal, lines))
    fence = "`" * max(3, 1 + max(map(len, re.findall("`*", body))))
    return f"{fence}\n{body}\n{fence}"


def latex(text: str) -> str:
    return terminal(text).translate(_LATEX)


def spreadsheet(text: str) -> str:
    """A cell that starts like a formula gets the apostrophe that makes it text."""
    return ("'" if text.lstrip().startswith(("=", "+", "-", "@")) else "") + terminal(text)
