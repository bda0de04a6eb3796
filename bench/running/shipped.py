"""Which of the published rows a run adds to its folder."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from bench import UsageError, UsageWarning
from bench.results import store
from bench.results.gold import Gold
from bench.results.store import Run
from bench.running.rows import NewRow


def rows(
    ours: Run, preset: str, corpora: Sequence[str], golds: Sequence[Gold], running: Sequence[str], out: Path
) -> list[NewRow]:
    """`golds` are the run's own tables. A row that is `running`, or that the user made, stays theirs."""
    if preset != ours.results["preset"]:
        raise UsageError(
            f"The published rows have the preset '{ours.results['preset']}'. Leave out --preset."
        )
    if out.resolve() == ours.folder.resolve():
        raise UsageError(f"{out} is where the published rows come from. Name another folder with --out.")
    covered = [name for name in corpora if name in ours.corpora]
    if others := [name for name in corpora if name not in covered]:
        problem = f"No row is published on {', '.join(others)}. There are rows on: {', '.join(ours.corpora)}."
        if not covered:
            raise UsageError(problem)
        warnings.warn(problem, UsageWarning, stacklevel=2)
    held = store.read(out) if store.has_results(out) else None
    held = held if held and held.holds(preset, "test") else None
    for gold in [*golds, *(map(held.gold, held.corpora) if held else ())]:
        if gold.name in covered and gold.digest != ours.gold(gold.name).digest:
            raise UsageError(
                f"The published rows of {gold.name} are on other data than those for {out}, and cannot stand "
                "in one table with them. Name another folder with --out, or leave out --published."
            )
    users = {(r["locator"], r["corpus"]) for r in (held.rows if held else ()) if _is_the_users(r)}
    return [
        NewRow(row, ours.gold(row["corpus"]), ours.predictions(row))
        for row in ours.rows
        if row["corpus"] in covered
        and row["locator"] not in running
        and (row["locator"], row["corpus"]) not in users
    ]


def _is_the_users(row: store.Row) -> bool:
    return row["status"] == "ok" and not row.get("published")
