"""Drop the predictions' `details` from folders that are committed: python -m scripts.slim FOLDER...

They are a third of a folder's size, and no score needs them.
"""

from pathlib import Path

import typer

from bench.results import published, store

# What `analyze` reads for docs/reproduction.md.
_KEPT = {("moe", "puntuguese"), ("moe-nogate", "puntuguese")}


def main(folders: list[Path]) -> None:
    for folder in folders:
        kept = _KEPT if folder.samefile(published.FOLDER) else set()
        with store.locked(folder):
            run = store.read(folder)
            order = list(run.rows)
            for row in order:
                if row["status"] == "ok" and (row["locator"], row["corpus"]) not in kept:
                    bare = [[own._replace(details=None) for own in seed] for seed in run.predictions(row)]
                    run.put(row, run.gold(row["corpus"]), bare)
            run.results["rows"] = order
            run.save()


if __name__ == "__main__":
    typer.run(main)
