"""Which pictures a leaderboard has, and what goes into them. plots.py draws them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bench.report.throughput import Throughput
from bench.scoring import measures
from bench.scoring.table import Table


class Timed(NamedTuple):
    """One table's speeds that compare, by the row's name: `speed` measured them on one `device`."""

    table: Table
    device: str
    speeds: dict[str, float]


def comparable_speeds(tables: Sequence[Table], throughput: Throughput) -> list[Timed]:
    """For each table, those of the processor that timed the most rows, and likewise of a card."""
    found = []
    for table in tables:
        for where in ("CPU", "GPU"):
            by_device: dict[str, dict[str, float]] = defaultdict(dict)
            for line in table.lines:
                if (speed := throughput.timings(line.row).get(where)) and speed.device:
                    by_device[speed.device][line.name] = speed.texts_per_s
            if by_device:
                found.append(Timed(table, *max(by_device.items(), key=lambda pair: len(pair[1]))))
    return found


def names(tables: Sequence[Table], throughput: Throughput) -> list[str]:
    scored = [table for table in tables if table.has_scored_row]
    wanted = {
        "summary.png": bool(scored),
        "f1.png": bool(scored),
        "throughput.png": bool(comparable_speeds(scored, throughput)),
        "false-alarms.png": any(measures.has_plain_texts(table.gold) for table in scored),
    }
    return [name for name, is_wanted in wanted.items() if is_wanted]
