"""Which of the published rows a run adds to its folder."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from bench import UsageError, UsageWarning
from bench.board.writer import NewRow
from bench.results import published, store
from bench.results.gold import Gold


def published_rows(
    out: Path, preset: str, part: str, corpora: Sequence[str], running: Sequence[str], golds: Sequence[Gold]
) -> list[NewRow]:
    """`golds` are the run's own tables. A row that is `running`, or that the user made, stays theirs."""
    ours = published.read(part)
    if preset != (needed := ours.results["preset"]):
        raise UsageError(f"The published rows have the preset '{needed}'. Leave out --preset.")
    if out.resolve() == ours.folder.resolve():
        raise UsageError(f"{out} is where the published rows come from. Name another folder with --out.")
    covered = [name for name in corpora or ours.corpora if name in ours.corpora]
    if others := [name for name in corpora if name not in covered]:
        problem = f"No row is published on {', '.join(others)}. There are rows on: {', '.join(ours.corpora)}."
        if not covered:
            raise UsageError(problem)
        warnings.warn(problem, UsageWarning, stacklevel=2)
    users = {(name, corpus) for name in running for corpus in covered}
    if store.has_results(out) and (held := store.read(out)).holds(preset, part):
        golds = [*golds, *map(held.gold, held.corpora)]
        scored = [row for row in held.rows if row["status"] == "ok" and not row.get("published")]
        users |= {(row["locator"], row["corpus"]) for row in scored}
    for gold in golds:
        if gold.name in covered and gold.digest != ours.gold(gold.name).digest:
            raise UsageError(
                f"The published rows of {gold.name} are on other data than those for {out}, and cannot stand "
                "in one table with them. Name another folder with --out, or leave out --published."
            )
    return [
        NewRow(row, ours.gold(row["corpus"]), ours.predictions(row))
        for row in ours.rows
        if row["corpus"] in covered and (row["locator"], row["corpus"]) not in users
    ]
