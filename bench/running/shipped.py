"""Which of the published rows a run adds to its folder."""

import warnings
from collections.abc import Sequence

from bench import UsageError, UsageWarning
from bench.results import published, store
from bench.results.gold import Gold
from bench.running.recipes import Recipe
from bench.running.request import Request
from bench.running.writer import NewRow


def rows(request: Request, preset: str, running: Sequence[Recipe], golds: Sequence[Gold]) -> list[NewRow]:
    """`golds` are the run's own tables. A row that is `running`, or that the user made, stays theirs."""
    if not request.published:
        return []
    ours, out = published.read(request.part), request.out
    if preset != (needed := ours.results["preset"]):
        raise UsageError(f"The published rows have the preset '{needed}'. Leave out --preset.")
    if out.resolve() == ours.folder.resolve():
        raise UsageError(f"{out} is where the published rows come from. Name another folder with --out.")
    covered = [name for name in request.corpora or ours.corpora if name in ours.corpora]
    if others := [name for name in request.corpora if name not in covered]:
        problem = f"No row is published on {', '.join(others)}. There are rows on: {', '.join(ours.corpora)}."
        if not covered:
            raise UsageError(problem)
        warnings.warn(problem, UsageWarning, stacklevel=2)
    users = {(recipe.name, corpus) for recipe in running for corpus in covered}
    if store.has_results(out) and (held := store.read(out)).holds(preset, request.part):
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
