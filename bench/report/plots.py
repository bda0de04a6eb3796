"""F1 with its intervals, F1 against throughput, and puns found against false alarms. A panel is a corpus."""

import io
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, NullLocator

from bench.escaping import terminal
from bench.report import columns, notes
from bench.report.throughput import Throughput
from bench.scoring import measures, ranking
from bench.scoring.table import Table

_TIED, _BEHIND, _FIELD = "#f0a35e", "#9ecae1", "#cccccc"
_LONGEST_LABEL = 34
_STYLE: Any = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}
# In inches. Margins are fixed, since working them out would take longer than all the rest.
_LETTER, _PANEL, _LINE = 0.075, 1.75, 0.22


def _short(name: str) -> str:
    name = terminal(name)
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"


def _panels(
    tables: Sequence[Table], heading: str, height: float, names: Iterable[str]
) -> tuple[Figure, list[Axes]]:
    """Side by side, with room for the rows' names on the left."""
    left = 0.2 + _LETTER * max(map(len, names))
    width, total = left + max(_PANEL * len(tables), 6), height + 1.2
    figure = Figure(figsize=(width, total))
    figure.suptitle(heading, y=1 - 0.1 / total, fontsize=9)
    figure.subplots_adjust(left / width, 0.5 / total, 1 - 0.15 / width, 1 - 0.7 / total, wspace=0.14)
    panels = list(figure.subplots(1, len(tables), sharey=True, squeeze=False)[0])
    for axes, table in zip(panels, tables, strict=True):
        axes.set_title(notes.title(table.gold, _short(table.name)), y=1, fontsize=10, weight="bold")
    return figure, panels


def _f1(tables: Sequence[Table], names: Sequence[str]) -> Figure:
    teams = [next((line for line in table.lines if not line.row), None) for table in tables]
    labels = [_short(columns.label(tables, name)) for name in names] + (
        ["best 2017 team"] if any(teams) else []
    )
    heading = "F1 with 95% intervals. Orange: the best, and rows that a paired test cannot tell from it."
    figure, panels = _panels(tables, heading, _LINE * len(labels) + 0.2, labels)
    for axes, table, team in zip(panels, tables, teams, strict=True):
        for place, line in enumerate([*map(table.line, names), team]):
            if line:
                low, high = line.measures["f1"]["ci"]
                colour = _TIED if columns.marks(table, line.name) else _BEHIND if line.row else _FIELD
                axes.barh(place, line.f1, color=colour)
                axes.plot([low, high], [place, place], color="black", linewidth=1)
                axes.text(0.02 if low > 0.25 else high + 0.02, place, f"{line.f1:.3f}", va="center_baseline")
        axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], xticklabels=["0", "0.5", "1"])
        axes.set(xlabel=measures.f1_name(table.gold), ylim=(len(labels) - 0.4, -0.6))
        axes.tick_params(left=False)
    panels[0].set_yticks(range(len(labels)), labels)
    return figure


def _scatter(tables: Sequence[Table], heading: str, styles: dict[str, Any]) -> tuple[Figure, list[Axes]]:
    """Empty panels, with a legend of the rows' `styles`."""
    figure, panels = _panels(
        tables, heading, max(2.4, 0.17 * len(styles)), (_short(name) + " " * 12 for name in styles)
    )
    handles = [Line2D([], [], label=f" {_short(name)}", **style) for name, style in styles.items()]
    figure.legend(handles=handles, loc="center left", frameon=False, fontsize=8, handletextpad=0)
    for axes in panels:
        axes.grid(alpha=0.3)
        axes.set_ylim(0, 1)
    return figure, panels


def _against_speed(tables: Sequence[Table], styles: dict[str, Any], throughput: Throughput) -> Figure:
    figure, panels = _scatter(tables, "Hollow: on a GPU. The tables say how each speed was timed.", styles)
    for axes, table in zip(panels, tables, strict=True):
        for line in table.lines:
            for where, fill in (("CPU", "full"), ("GPU", "none")):
                if speed := throughput.timings(line.row).get(where):
                    axes.plot(speed.texts_per_s, line.f1, fillstyle=fill, clip_on=False, **styles[line.name])
        axes.set(xscale="log", xlabel="texts a second" if axes.lines else "throughput not measured")
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_locator=NullLocator())
        axes.set_xlim(axes.get_xlim()[0] / 3, axes.get_xlim()[1] * 3)
    panels[0].set_ylabel("F1")
    return figure


def _against_false_alarms(tables: Sequence[Table], styles: dict[str, Any]) -> Figure:
    heading = "Lines: the top word, as the threshold falls. Dots: each row's own marks. Of seeds, the first."
    figure, panels = _scatter(tables, heading, styles)
    for axes, table in zip(panels, tables, strict=True):
        for line in (line for line in table.lines if line.row):
            style = styles[line.name]
            axes.plot(*ranking.trade_off(table.gold, line.predictions), color=style["color"], linewidth=1)
            point = [
                measures.value(name, table.gold, line.predictions) for name in ("false_alarms", "puns_found")
            ]
            axes.plot(*point, clip_on=False, zorder=3, **style)
        axes.set(xlim=(0, 1), xlabel="false alarms", xticks=[0, 0.5, 1], xticklabels=["0", "0.5", "1"])
    panels[0].set_ylabel("puns found")
    return figure


def _png(figure: Figure) -> bytes:
    figure.savefig(png := io.BytesIO(), format="png", dpi=130, metadata={"Software": None})
    return png.getvalue()


def draw(tables: Sequence[Table], throughput: Throughput) -> dict[str, bytes]:
    tables = sorted((t for t in tables if t.has_scored_row), key=lambda table: measures.leaks(table.gold))
    by_f1 = dict.fromkeys(line.name for table in tables for line in table.lines if line.row)
    names = sorted(by_f1, key=lambda name: "@" in name)  # in the first corpus's order, and tagged rows last
    sound = [table for table in tables if not measures.leaks(table.gold)] or tables
    main = {n.name for table in sound for n in table.lines if "@" not in n.name or n is table.lines[0]}
    styles = {
        name: {"color": f"C{place % 10}", "marker": "osD^v"[place // 10 % 5], "linestyle": ""}
        for place, name in enumerate(names)
    }
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        drawn = {"f1.png": _f1(tables, names), "throughput.png": _against_speed(tables, styles, throughput)}
        drawn["summary.png"] = _f1(sound, [name for name in names if name in main])
        if with_alarms := [table for table in tables if measures.has_plain_texts(table.gold)]:
            drawn["false-alarms.png"] = _against_false_alarms(with_alarms, styles)
        return {name: _png(figure) for name, figure in drawn.items()}
