"""Drop the predictions' `details` from folders that are committed: python -m scripts.slim FOLDER...

They are a third of a folder's size, and may quote the corpora. `--no-scores` drops the tokens' scores too,
which halves what is left. The rows then lack the measures that rank tokens, and must be rendered again.
"""

from pathlib import Path

import typer

from bench.results import published, store
from bench.results.predictions import Prediction

# What `analyze` reads for docs/reproduction.md.
_KEPT = {("moe", "puntuguese"), ("moe-nogate", "puntuguese")}


def _bare(found: Prediction, keeps_scores: bool) -> Prediction:
    """Only the `trouble` of an unreadable reply counts in a score."""
    trouble = {"trouble": found.details["trouble"]} if found.details and found.is_unreadable else None
    return found._replace(details=trouble, scores=found.scores if keeps_scores else [])


def main(folders: list[Path], scores: bool = True) -> None:
    for folder in folders:
        kept = _KEPT if folder.samefile(published.folder()) else set()
        with store.locked(folder):
            run = store.read(folder)
            order = list(run.rows)
            for row in order:
                if row["status"] == "ok" and (row["locator"], row["corpus"]) not in kept:
                    bare = [[_bare(found, scores) for found in seed] for seed in run.predictions(row)]
                    run.put(row, run.gold(row["corpus"]), bare)
            run.results["rows"] = order
            run.save()


if __name__ == "__main__":
    typer.run(main)
