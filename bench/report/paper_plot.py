"""A paper's figure: chosen rows and corpora in one measure, as a file that fits one column."""

import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from bench import UsageError
from bench.report import columns, plots
from bench.report.selection import Selection, require_measures, select
from bench.results import files
from bench.results.store import Run
from bench.wording import listed

_PRINT_DPI = 300


def _missing_signs(caught: Sequence[warnings.WarningMessage]) -> set[str]:
    """Those that the font lacks, and that were drawn as boxes."""
    found = (re.match(plots.MISSING_GLYPH, str(warning.message)) for warning in caught)
    return {chr(int(glyph[1])) for glyph in found if glyph}


def plot(
    run: Run,
    out: Path,
    locators: Sequence[str],
    corpora: Sequence[str],
    measure: str,
    rename: Mapping[str, str],
    percent: bool,
) -> None:
    """The ending of `out` gives the format. It may replace only a picture that punbench drew."""
    format = out.suffix.lower().removeprefix(".")
    if format not in plots.FORMATS:
        raise UsageError(f"Cannot draw {out}. End its name in one of: .{', .'.join(plots.FORMATS)}.")
    if out.exists() and not (out.is_file() and plots.MARK.encode() in out.read_bytes()):
        raise files.not_ours(out)
    chosen = select(run, locators, corpora, [measure], rename)
    require_measures(chosen.tables, [measure])
    tables = [table for table in chosen.tables if columns.present(table, [measure])]
    with_figure = {line.name for table in tables for line in table.all_lines if measure in line.measures}
    names = [name for name in chosen.names if name in with_figure]
    if locators and (without := [name for name in chosen.names if name not in with_figure]):
        raise UsageError(
            f"There is no {measure} of {listed(without)} to draw. Name other rows, or another --measure."
        )
    drawn = Selection(names, [table.only(names) for table in tables])
    with plots.styled(), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", plots.MISSING_GLYPH)
        content = plots.encoded(plots.intervals(drawn, measure, percent=percent), format, _PRINT_DPI)
    if missing := _missing_signs(caught):
        raise UsageError(f"The font cannot draw {listed(missing)}. Give that name another with --rename.")
    files.write_atomically(out, content)
