"""The leaderboard's first table: every corpus side by side, ranked by those that do not leak."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Container, Sequence

from bench.report.caveats import declared, mixture, title
from bench.report.grid import grid
from bench.scoring.measures import leaks
from bench.scoring.table import Line, Table, averages, mixed_names
from bench.wording import listed


def _favours(tables: Sequence[Table], shown: Container[str]) -> list[str]:
    where = defaultdict(list)
    for table in tables:
        for note in declared(table.gold, [line for line in table.lines if line.name in shown]):
            where[note].append(table.gold.name)
    return [f"{listed(corpora)}: {note}" for note, corpora in where.items()]


def front_table(tables: Sequence[Table], label: Callable[[Line], str]) -> tuple[str, list[str]]:
    """The table, if there is one, and its notes."""
    sound = [table for table in tables if not leaks(table.gold)]
    leaky = [table for table in tables if leaks(table.gold)]
    mixed = mixed_names(tables)
    notes = [f"{mixture(name, differences)} It gets no mean." for name, differences in mixed.items()]
    if len(tables) < 2 or not sound:
        return "", notes
    means = {
        name: f"{statistics.fmean(f1s):.3f}" for name, f1s in averages(sound).items() if name not in mixed
    }
    means |= dict.fromkeys(mixed, "different systems")
    by_name = [{line.name: line for line in table.lines if line.row} for table in [*sound, *leaky]]
    rows = []
    for name, mean in means.items():
        labels = {label(own[name]) for own in by_name if name in own}
        f1s = [f"{own[name].scores['f1']:.3f}" if name in own else "" for own in by_name]
        rows.append(
            [labels.pop() if len(labels) == 1 else name, *f1s[: len(sound)], mean, *f1s[len(sound) :]]
        )
    header = [
        "locator",
        *(title(t.gold) for t in sound),
        "mean",
        *(f"{title(t.gold)} (leaks)" for t in leaky),
    ]
    return grid(header, rows) if rows else "", notes + _favours(tables, means)
