"""The figures of the analysis as cells, each with its number for CSV."""

from bench.report.grid import Cell


def figure(value: float, places: int = 3) -> Cell:
    return Cell(f"{value:,.{places}f}", values={"value": value})


def count(number: int) -> Cell:
    return figure(number, places=0)


def rate(part: int, whole: int) -> Cell:
    return Cell(f"{part / whole:.1%}", values={"value": part / whole}) if whole else Cell("-")


def count_of(part: int, whole: int) -> Cell:
    """
    >>> str(count_of(1200, 4800))
    '1,200 (25.0%)'
    """
    if not whole:
        return count(part)
    return Cell(f"{part:,}", f"({part / whole:.1%})", values={"value": part, "share": part / whole})
