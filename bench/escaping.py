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
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau "
    "upsilon phi chi psi omega"
)
_SIGNS = (
    "≥geq ≤leq ≠neq ≈approx ±pm ×times ÷div ·cdot ∞infty ↑uparrow ↓downarrow →rightarrow ←leftarrow "
    "↔leftrightarrow ⇒Rightarrow ∈in ∩cap ∪cup ∧wedge ∨vee ¬neg ∼sim ≡equiv ∝propto ⊕oplus ⊗otimes "
    "∅emptyset ∑Sigma ∂partial ∇nabla √surd ★star ∗ast ℓell µmu ∆Delta ϵepsilon ϕphi ϑvartheta ≪ll ≫gg "
    "⊂subset ⊆subseteq"
)


def _in_math() -> dict[int, str]:
    """What pdfLaTeX cannot set as text. Greek capitals that look like Latin ones have no command."""
    commands = {sign[0]: f"\\{sign[1:]}" for sign in _SIGNS.split()}
    commands |= {"−": "-", "′": "'", "⁺": "^+", "⁻": "^-"}
    for place, name in enumerate(_GREEK.split()):
        small = chr(ord("α") + place)
        commands[small] = name if name == "o" else f"\\{name}"
        commands[small.upper()] = f"\\{name.capitalize()}"
    for capital, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True):
        commands[capital] = f"\\mathrm{{{latin}}}"
    for place, digit in enumerate("₀₁₂₃₄₅₆₇₈₉"):
        commands[digit] = f"_{place}"
    return {ord(sign): f"${command}$" for sign, command in commands.items()}


_IN_MATH = _in_math()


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
    return terminal(text).translate(_LATEX | _IN_MATH)


def spreadsheet(text: str) -> str:
    """A cell that starts like a formula gets the apostrophe that makes it text."""
    return ("'" if text.lstrip().startswith(("=", "+", "-", "@")) else "") + terminal(text)
