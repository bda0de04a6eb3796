"""F1 with its intervals, F1 against throughput, and puns found against false alarms, by corpus."""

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
from bench.report.columns import marks
from bench.report.notes import title
from bench.report.throughput import Throughput
from bench.scoring import measures, ranking, stats
from bench.scoring.measures import f1_name
from bench.scoring.table import Table

_TIED, _BEHIND, _FIELD = "#d55e00", "#0072b2", "#888888"
_LONGEST_LABEL = 26
_STYLE: Any = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}


def _short(name: str) -> str:
    name = terminal(name)
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"


def _intervals(axes: Axes, table: Table) -> None:
    places = range(len(table.lines))
    colours = [_TIED if marks(table, n) else _BEHIND if n.row else _FIELD for n in table.lines]
    low, high = zip(*(line.headline["f1_ci"] for line in table.lines), strict=True)
    axes.hlines(places, low, high, colors=colours)
    axes.scatter([line.headline["f1"] for line in table.lines], places, s=16, c=colours, clip_on=False)
    axes.set_yticks(places, [_short(line.label) for line in table.lines])
    axes.set(xlim=(0, 1), ylim=(len(places) - 0.4, -0.6), xlabel=f1_name(table.gold))
    axes.grid(axis="x", alpha=0.3)


def _colour(names: Sequence[str], name: str) -> Any:
    """A locator's place among `names` gives it the same colour in every panel."""
    place = names.index(name)
    return matplotlib.colormaps["tab20"](place * 2 % 20 + place // 10 % 2)


def _legend(axes: Axes) -> None:
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8, handletextpad=0)
    axes.grid(alpha=0.3)


def _against_speed(throughput: Throughput, names: Sequence[str], axes: Axes, table: Table) -> None:
    for line in (line for line in table.lines if line.row):
        name, colour = _short(line.name), _colour(names, line.name)
        for gpu in (False, True):
            if line.row and (figure := throughput.of(line.row, gpu)):
                point, legend = (
                    (figure.texts_per_s, line.headline["f1"]),
                    f" {name}, GPU" if gpu else f" {name}",
                )
                axes.plot(*point, "^" if gpu else "o", color=colour, label=legend, clip_on=False)
    axes.set(ylim=(0, 1), xlabel="texts a second", ylabel=f1_name(table.gold))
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
    _legend(axes)


def _against_false_alarms(names: Sequence[str], axes: Axes, table: Table) -> None:
    for line in (line for line in table.lines if line.row):
        colour = _colour(names, line.name)
        axes.plot(*ranking.trade_off(table.gold, line.predictions), color=colour, linewidth=1)
        point = [
            stats.f1(measures.count(measure, table.gold, line.predictions).sum(0))
            for measure in (measures.false_alarm, measures.pun_found)
        ]
        axes.plot(
            *point, "o", color=colour, mec="white", label=f" {_short(line.name)}", clip_on=False, zorder=3
        )
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="false alarms", ylabel="puns found")
    _legend(axes)


def _panels(
    tables: Sequence[Table], heading: str, height: float, panel: Callable[[Axes, Table], None]
) -> bytes:
    """Margins are fixed, since working them out would take longer than all the rest."""
    columns, rows = min(2, len(tables)), (len(tables) + 1) // 2
    width, total = 6.0 * columns, height * rows + 0.4
    figure = Figure(figsize=(width, total))
    figure.suptitle(heading, y=1 - 0.1 / total, fontsize=9)
    left = 2.2 if panel is _intervals else 0.65
    for place, table in enumerate(tables):
        row, column = divmod(place, columns)
        bottom = (rows - 1 - row) * height + 0.55
        axes = figure.add_axes(
            ((6 * column + left) / width, bottom / total, 3.6 / width, (height - 0.95) / total)
        )
        axes.set_title(title(table.gold, _short(table.name)), y=1)
        panel(axes, table)
    figure.savefig(png := io.BytesIO(), format="png", dpi=100, metadata={"Software": None})
    return png.getvalue()


def draw(tables: Sequence[Table], throughput: Throughput) -> dict[str, bytes]:
    tables = [table for table in tables if table.lines]
    height = 1.3 + 0.18 * max(len(table.lines) for table in tables)
    names = sorted({line.name for table in tables for line in table.lines if line.row})
    against_speed = partial(_against_speed, throughput, names)
    legend = (
        "95% intervals. Orange: the highest F1 and rows that cannot be told from it, unless the split leaks."
    )
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        drawn = {
            "f1.png": _panels(tables, legend, height, _intervals),
            "throughput.png": _panels(tables, "The tables say how each speed was timed.", 3.6, against_speed),
        }
        if with_alarms := [table for table in tables if measures.has_plain_texts(table.gold)]:
            legend = "Lines: the top word, as the threshold falls. Dots: each locator's own marks."
            if any(len(line.by_seed) > 1 for table in with_alarms for line in table.lines):
                legend += " Of several seeds, the first."
            drawn["false-alarms.png"] = _panels(
                with_alarms, legend, 3.6, partial(_against_false_alarms, names)
            )
        return drawn
