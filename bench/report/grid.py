"""Markdown tables, and how figures are written in them."""

from collections.abc import Iterable, Sequence

from bench.escaping import markdown


def grid(header: Sequence[str], rows: Iterable[Sequence[str]], align: str = "") -> str:
    """Cells are escaped here. `align` has an `l` or `r` for each column: by default, names then figures."""
    rule = ["---" if side == "l" else "--:" for side in align or "l" + "r" * (len(header) - 1)]
    lines = [list(map(markdown, header)), rule, *(list(map(markdown, row)) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def with_interval(value: float, bounds: Sequence[float], sign: str = "") -> str:
    return f"{value:{sign}.3f} ({bounds[0]:{sign}.3f} to {bounds[1]:{sign}.3f})"


def p_value(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "<0.001"


def rate(per_s: float) -> str:
    """Three significant digits, since a timing has no more."""
    return f"{float(f'{per_s:.3g}'):,.0f}" if per_s >= 100 else f"{per_s:.3g}"
