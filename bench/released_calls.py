"""Released calls that no single layer makes any more. `released.py` serves them under their old paths."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from bench.report import render
from bench.results import store
from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.running import exchange, runner
from bench.running.plan import PlannedRow
from bench.running.workers import Workers
from bench.running.writer import Writer


def open_folder(folder: Path, rows: Sequence[PlannedRow]) -> store.Run:
    golds, names = [row.gold for row in rows], [row.recipe.name for row in rows]
    return store.read_for(folder, rows[0].recipe.preset.name, golds, names)


def run(
    rows: Sequence[PlannedRow],
    folder: Path,
    workers: Workers,
    *,
    force: bool = False,
    notice: str = "",
    tell: Callable[[str], None] = print,
) -> bool:
    writer = Writer(folder, rows[0].recipe.preset.name, [row.recipe.name for row in rows], tell, render)
    return not writer.any_failed(runner.store_rows(rows, writer, workers, force=force, notice=notice))


def add_row(folder: Path, preset: str, gold: Gold, name: str, answers: Mapping[str, Prediction]) -> None:
    writer = Writer(folder, preset, [name], print, render)
    exchange.add_outside(writer, exchange.outside_row(preset, gold, name, answers))
