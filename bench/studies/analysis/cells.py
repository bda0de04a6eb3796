"""The figures of the analysis as cells, each with its number for CSV."""

from bench.report.grid import Cell


def figure(value: float, places: int = 3) -> Cell:
    return Cell(f"{value:,.{places}f}", values={"value": value})


def count(number: float) -> Cell:
    """A mean over seeds need not be whole."""
    return figure(int(number), places=0) if number == int(number) else figure(number, places=1)


def rate(part: float, whole: float) -> Cell:
    return Cell(f"{part / whole:.1%}", values={"value": part / whole}) if whole else Cell("-")


def count_of(part: float, whole: float) -> Cell:
    """
    >>> str(count_of(1200, 4800))
    '1,200 (25.0%)'
    """
    cell = count(part)
    if not whole:
        return cell
    return Cell(cell.text, f"({part / whole:.1%})", values={**cell.values, "share": part / whole})
