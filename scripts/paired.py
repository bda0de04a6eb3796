"""Test stored rows against a first one: python -m scripts.paired FOLDER CORPUS FIRST OTHER...

A leaderboard tests rows only against its best. The docs also quote differences between other pairs.
With several others, each p has Holm's correction for their number.
"""

from pathlib import Path

import typer

from bench import UsageError
from bench.report.grid import grid, p_value, with_interval
from bench.results import store
from bench.scoring.table import field_lines
from bench.studies.ablation.study import compare


def main(folder: Path, corpus: str, locators: list[str]) -> None:
    try:
        run = store.read(folder)
        if corpus not in run.corpora:
            raise UsageError(f"{folder} has no table '{corpus}'. It has: {', '.join(run.corpora)}.")
        gold = run.gold(corpus)
        scored = {line.name: line.predictions for line in field_lines(gold)}
        own_rows = [row for row in run.rows if row["corpus"] == corpus and row["status"] == "ok"]
        scored |= {row["locator"]: run.predictions(row)[0] for row in own_rows}
    except UsageError as error:
        raise typer.BadParameter(str(error)) from None
    if len(locators) < 2 or not scored.keys() >= set(locators):
        raise typer.BadParameter(f"Name two or more of the rows on {corpus}: {', '.join(scored) or 'none'}.")
    found = compare(gold, [[scored[name]] for name in locators])
    rows = [
        [
            name,
            with_interval(own["f1"], own["f1_ci"]),
            with_interval(own["change"], own["change_ci"], "+"),
            p_value(own["p"]),
        ]
        for name, own in zip(locators, found, strict=True)
    ]
    print(grid(["locator", "F1 (95%)", "change (95%)", "p"], rows))


if __name__ == "__main__":
    typer.run(main)
