"""Figures with their intervals, F1 against throughput, and puns found against false alarms."""

import io
import statistics
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator, PercentFormatter

from bench.escaping import terminal
from bench.report import columns, grid, notes, pictures
from bench.report.leaderboard import main_lines
from bench.report.selection import Selection
from bench.report.throughput import Throughput
from bench.scoring import measures, ranking
from bench.scoring.table import Line, Table, averaged

# In every file that is drawn here, so that a user's own picture is never written over.
MARK = "Drawn by punbench"
_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": MARK},
    "svg": {"Creator": MARK, "Date": None},
    "pdf": {"Creator": MARK, "CreationDate": None},
}
FORMATS = tuple(_METADATA)
_TYPE_SIZE = 7.5
MISSING_GLYPH = r"Glyph (\d+) .* missing"
_STYLE: Any = {
    "text.parse_math": False,
    "font.size": _TYPE_SIZE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,  # publishers refuse type 3
    "svg.hashsalt": MARK,
}
# In inches. The column is that of ACL's style. Margins are fixed, since fitting them is slow.
COLUMN = 3.03
_PANEL = 1.9
_LINE = 0.125
_BETWEEN_ROWS = 0.045
_VALUE = 0.4
_AXIS = 0.36
_LETTERS_IN_A_LINE = {False: 18, True: 34}
# Shapes, and not colours, so that they can be told apart in grey.
_MARKERS: dict[str, dict[str, Any]] = {
    "best": {"marker": "*", "markersize": 6, "markerfacecolor": "black"},
    "≈ best": {"marker": "o", "markersize": 3.2, "markerfacecolor": "black"},
    "worse": {"marker": "o", "markersize": 3.2, "markerfacecolor": "white"},
    "not tested": {"marker": "s", "markersize": 2.8, "markerfacecolor": "0.7"},
}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_GLYPH)
        yield


def encoded(figure: Figure, format: str = "png", dpi: int = 150) -> bytes:
    figure.savefig(content := io.BytesIO(), format=format, dpi=dpi, metadata=_METADATA[format])
    return content.getvalue()


def _wrapped(name: str, letters: int) -> str:
    """It breaks at a sign where it can."""
    breakable = terminal(name).replace("@", "\t@").replace("+", "\t+").replace(",", ",\t")
    lines = textwrap.wrap(breakable, letters, expand_tabs=False, replace_whitespace=False)
    return "\n".join(lines).replace("\t", "")


def _inches(texts: Iterable[str]) -> float:
    """The width of the widest line."""
    font = FontProperties(size=_TYPE_SIZE)
    lines = [line for text in texts for line in text.splitlines()]
    return (
        max((text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines), default=0)
        / 72
    )


def _verdict(table: Table, line: Line, measure: str) -> str:
    marks = columns.marks(table, line.name, measure)
    if marks:
        return "best" if grid.BEST in marks else "≈ best"
    return "worse" if line.name in columns.changes(table, measure) else "not tested"


def _dots(axes: Axes, table: Table, measure: str, places: dict[str, float], percent: bool) -> set[str]:
    """Returns the verdicts that it drew."""
    verdicts = set()
    for name, place in places.items():
        if (line := table.any_line(name)) and (found := line.measures.get(measure)):
            verdicts.add(verdict := _verdict(table, line, measure))
            axes.plot(
                found["ci"],
                [place, place],
                color="black",
                linewidth=0.7,
                marker="|",
                markersize=5,
                markeredgewidth=0.7,
            )
            axes.plot(
                found["value"], place, color="black", markeredgewidth=0.7, clip_on=False, **_MARKERS[verdict]
            )
            axes.text(
                1.04,
                place,
                grid.figure(found["value"], percent),
                va="center_baseline",
                transform=axes.get_yaxis_transform(),
            )
    low, high = axes.get_xlim()
    axes.set_xlim(max(low, 0), min(high, 1))
    axes.set_xlabel(f"{columns.title(table, measure)} (95%)", labelpad=2)
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    if percent:
        axes.xaxis.set_major_formatter(PercentFormatter(1, symbol=""))
    axes.grid(axis="x", color="0.88", linewidth=0.5)
    axes.tick_params(left=False, pad=2)
    return verdicts


def _places(labels: dict[str, str]) -> tuple[dict[str, float], float]:
    """The middle of each row, in inches from the top of its panel, and the panel's height."""
    places = {}
    height = _BETWEEN_ROWS
    for name, label in labels.items():
        size = _LINE * len(label.splitlines()) + _BETWEEN_ROWS
        places[name] = height + size / 2
        height += size
    return places, height + _BETWEEN_ROWS


def intervals(chosen: Selection, measure: str, side_by_side: bool = False, percent: bool = False) -> Figure:
    """A panel for each corpus: one under the other in a paper's column, or side by side on a page."""
    wrapped = (_wrapped(label, _LETTERS_IN_A_LINE[side_by_side]) for label in chosen.labels)
    labels = dict(zip(chosen.names, wrapped, strict=True))
    left = _inches(labels.values()) + 0.12
    width = max(left + _PANEL * len(chosen.tables), 4.5) if side_by_side else COLUMN
    step = (width - left) / (len(chosen.tables) if side_by_side else 1)
    letters = int((step if side_by_side else width) / 0.075)
    titles = [_wrapped(notes.title(table.gold, table.name), letters) for table in chosen.tables]
    above = 0.08 + _LINE * max(len(title.splitlines()) for title in titles)
    shown = [
        {name: label for name, label in labels.items() if side_by_side or table.any_line(name)}
        for table in chosen.tables
    ]
    heights = [above + _places(rows)[1] + _AXIS for rows in shown]
    height = (heights[0] if side_by_side else sum(heights)) + 0.2
    figure = Figure(figsize=(width, height))
    verdicts: set[str] = set()
    for at, (table, title, rows) in enumerate(zip(chosen.tables, titles, shown, strict=True)):
        places, tall = _places(rows)
        x = left + (at * step if side_by_side else 0)
        top = height - (0 if side_by_side else sum(heights[:at]))
        inside = step - _VALUE - (0.12 if side_by_side else 0)
        axes = figure.add_axes((x / width, (top - above - tall) / height, inside / width, tall / height))
        middle = x + step / 2 - 0.06 if side_by_side else width / 2
        figure.text(
            middle / width, (top - above + 0.04) / height, title, ha="center", va="bottom", weight="bold"
        )
        verdicts |= _dots(axes, table, measure, places, percent)
        axes.set_ylim(tall, 0)
        if at and side_by_side:
            axes.set_yticks([])
        else:
            axes.set_yticks(list(places.values()), list(rows.values()))
    handles = [
        Line2D([], [], color="black", linestyle="", markeredgewidth=0.7, label=verdict, **style)
        for verdict, style in _MARKERS.items()
        if verdict in verdicts
    ]
    spacing = {"columnspacing": 0.7, "handletextpad": 0.1, "handlelength": 1.2, "borderaxespad": 0}
    figure.legend(handles=handles, loc="lower center", ncols=len(handles), frameon=False, **spacing)
    return figure


def _scatter(titles: Sequence[str], heading: str, styles: dict[str, Any]) -> tuple[Figure, list[Axes]]:
    """Empty panels side by side, with a legend of the rows' `styles` on the left."""
    names = {name: textwrap.shorten(_wrapped(name, 40), 40, placeholder="…") for name in styles}
    left = _inches(names.values()) + 0.9
    width = left + max(1.75 * len(titles), 4.5)
    height = max(2.2, 0.15 * len(styles)) + 1.2
    figure = Figure(figsize=(width, height))
    figure.suptitle(heading, y=1 - 0.1 / height, fontsize=_TYPE_SIZE)
    figure.subplots_adjust(left / width, 0.45 / height, 1 - 0.15 / width, 1 - 0.75 / height, wspace=0.14)
    panels = list(figure.subplots(1, len(titles), sharey=True, squeeze=False)[0])
    handles = [Line2D([], [], label=f" {names[name]}", **style) for name, style in styles.items()]
    figure.legend(handles=handles, loc="center left", frameon=False, handletextpad=0)
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, y=1, fontsize=_TYPE_SIZE)
        axes.grid(alpha=0.3)
        axes.set_ylim(0, 1)
    return figure, panels


def _styles(names: Iterable[str]) -> dict[str, Any]:
    return {
        name: {"color": f"C{place % 10}", "marker": "osD^vPX"[place % 7], "markersize": 5, "linestyle": ""}
        for place, name in enumerate(dict.fromkeys(names))
    }


def _title(table: Table) -> str:
    return _wrapped(notes.title(table.gold), 26)


def _against_speed(timed: Sequence[pictures.Timed]) -> Figure:
    styles = _styles(name for one in timed for name in one.speeds)
    titles = [f"{_title(one.table)}\n{_wrapped(one.device, 26)}" for one in timed]
    figure, panels = _scatter(
        titles, "Each panel has the rows that punbench speed timed on one device.", styles
    )
    for axes, (table, _, speeds) in zip(panels, timed, strict=True):
        for line in table.lines:
            if line.name in speeds:
                axes.plot(speeds[line.name], line.f1, clip_on=False, **styles[line.name])
        axes.set(xscale="log", xlabel="texts a second")
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_locator=NullLocator())
        axes.set_xlim(axes.get_xlim()[0] / 3, axes.get_xlim()[1] * 3)
    panels[0].set_ylabel("F1")
    return figure


def _against_false_alarms(tables: Sequence[Table]) -> Figure:
    styles = _styles(line.name for table in tables for line in main_lines(table) if line.row)
    heading = "Lines: each seed's top word, as the threshold falls. Dots: each row's own marks."
    figure, panels = _scatter(list(map(_title, tables)), heading, styles)
    for axes, table in zip(panels, tables, strict=True):
        for line in (line for line in main_lines(table) if line.row):
            style = styles[line.name]
            for seed in line.by_seed:
                axes.plot(*ranking.trade_off(table.gold, seed), color=style["color"], linewidth=0.8)
            found = statistics.fmean(measures.value("puns_found", table.gold, seed) for seed in line.by_seed)
            axes.plot(line.measures["false_alarms"]["value"], found, clip_on=False, zorder=3, **style)
        axes.set(xlim=(0, 1), xlabel="false alarms", xticks=[0, 0.5, 1], xticklabels=["0", "0.5", "1"])
    panels[0].set_ylabel("puns found")
    return figure


def draw(tables: Sequence[Table], throughput: Throughput) -> dict[str, bytes]:
    """The leaderboard's pictures, by name."""
    tables = sorted((t for t in tables if t.has_scored_row), key=lambda table: measures.leaks(table.gold))
    sound = averaged(tables) or tables
    by_f1 = dict.fromkeys(line.name for table in tables for line in table.lines if line.row)
    names = sorted(by_f1, key=lambda name: "@" in name)  # in the first corpus's order, and tagged rows last
    best_teams = [next((line.name for line in table.lines if not line.row), "") for table in tables]
    teams = list(dict.fromkeys(filter(None, best_teams)))
    main = {line.name for table in sound for line in main_lines(table)}
    every_row = Selection([*names, *teams], tables)
    summary = Selection([*(name for name in names if name in main), *teams], sound)
    with styled():
        drawn = {"f1.png": encoded(intervals(every_row, "f1", side_by_side=True))}
        drawn["summary.png"] = drawn["f1.png"]
        if summary.names != every_row.names or len(sound) < len(tables):
            drawn["summary.png"] = encoded(intervals(summary, "f1", side_by_side=True))
        if timed := pictures.comparable_speeds(tables, throughput):
            drawn["throughput.png"] = encoded(_against_speed(timed))
        if with_alarms := [table for table in tables if measures.has_plain_texts(table.gold)]:
            drawn["false-alarms.png"] = encoded(_against_false_alarms(with_alarms))
    return drawn
