"""F1 with its intervals, and F1 against throughput: a panel for each corpus."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from bench.escaping import terminal
from bench.report.leaderboard import F1_NAMES, label
from bench.report.throughput import Throughput
from bench.scoring.table import Table

_TIED, _BEHIND, _FIELD = "#d55e00", "#0072b2", "#888888"
_LONGEST_LABEL = 26
_STYLE: Any = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}


def _short(name: str) -> str:
    name = terminal(name)
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"


def _intervals(axes: Axes, table: Table) -> None:
    places = range(len(table.lines))
    colours = [_TIED if n.scores["tied_with_best"] else _BEHIND if n.row else _FIELD for n in table.lines]
    low, high = zip(*(line.scores["f1_ci"] for line in table.lines), strict=True)
    axes.hlines(places, low, high, colors=colours)
    axes.scatter([line.scores["f1"] for line in table.lines], places, s=16, c=colours, clip_on=False)
    axes.set_yticks(places, [_short(label(line)) for line in table.lines])
    axes.set(xlim=(0, 1), ylim=(len(places) - 0.4, -0.6), xlabel=F1_NAMES[table.gold.metric])
    axes.grid(axis="x", alpha=0.3)


def _against_speed(throughput: Throughput, names: Sequence[str], axes: Axes, table: Table) -> None:
    """A locator's place among `names` gives it the same colour in every panel."""
    for line in (line for line in table.lines if line.row):
        place = names.index(line.name)
        name, colour = _short(line.name), matplotlib.colormaps["tab20"](place * 2 % 20 + place // 10 % 2)
        for gpu in (False, True):
            if line.row and (figure := throughput.of(line.row, gpu)):
                point, legend = (figure.texts_per_s, line.scores["f1"]), f" {name}" + ", GPU" * gpu
                axes.plot(*point, "^" if gpu else "o", color=colour, label=legend, clip_on=False)
    axes.set(ylim=(0, 1), xlabel="texts a second", ylabel=F1_NAMES[table.gold.metric])
    if not axes.lines:
        axes.set_xticks([])
        axes.text(0.5, 0.5, "throughput not measured", ha="center", transform=axes.transAxes)
        return
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.set_xlim(low / 3, high * 3)
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda value, _: f"{value / 1000:g}k" if value >= 1000 else f"{value:g}")
    )
    axes.xaxis.set_minor_locator(NullLocator())
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8, handletextpad=0)
    axes.grid(alpha=0.3)


def _panels(
    tables: Sequence[Table], title: str, height: float, panel: Callable[[Axes, Table], None]
) -> bytes:
    """Margins are fixed, since working them out would take longer than all the rest."""
    columns, rows = min(2, len(tables)), (len(tables) + 1) // 2
    width, total = 6.0 * columns, height * rows + 0.4
    figure = Figure(figsize=(width, total))
    figure.suptitle(title, y=1 - 0.1 / total, fontsize=9)
    left = 1.9 if panel is _intervals else 0.65
    for place, table in enumerate(tables):
        row, column = divmod(place, columns)
        bottom = (rows - 1 - row) * height + 0.55
        axes = figure.add_axes(
            ((6 * column + left) / width, bottom / total, 3.6 / width, (height - 0.95) / total)
        )
        axes.set_title(_short(table.gold.name), y=1)
        panel(axes, table)
    figure.savefig(png := io.BytesIO(), format="png", dpi=100, metadata={"Software": None})
    return png.getvalue()


def draw(tables: Sequence[Table], throughput: Throughput) -> dict[str, bytes]:
    tables = [table for table in tables if table.lines]
    height = 1.3 + 0.18 * max(len(table.lines) for table in tables)
    names = sorted({line.name for table in tables for line in table.lines if line.row})
    against_speed = partial(_against_speed, throughput, names)
    legend = "95% intervals. Orange: the best, and rows that cannot be told from it."
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return {
            "f1.png": _panels(tables, legend, height, _intervals),
            "throughput.png": _panels(tables, "The tables say how each speed was timed.", 3.6, against_speed),
        }
