"""Train the fits that the published rows lack, and keep those that they have.

    python -m scripts.add_fits train FITS      in a second checkout: it takes many hours
    python -m scripts.add_fits publish FITS    in this one, whenever a fit has finished

A row is complete with three seeds, or on several folds with a seed for each. `train` writes each fit's
predictions to the folder FITS as it finishes, and goes on from those that are there.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import typer

from bench.results import predictions, published
from bench.results.files import write_atomically
from bench.results.predictions import Prediction
from bench.results.row import Row
from bench.running import cache, rows, runner, seeds
from bench.running.plan import plan
from bench.running.request import Request, resolve
from bench.running.workers import Workers

SEEDS = 3
_TRAINED = ("semeval-hom", "semeval-het", "puntuguese-grouped", "pun-unintended")
# Each is a part and its rows, cheapest first. Those of one line share their fits.
_WANTED = [
    ("test", ["random"]),
    ("test", ["ranker"]),
    ("test", ["pivot"]),
    ("dev", ["ranker"]),
    ("test", ["pivot@semeval-twins"]),
    ("dev", ["pivot"]),
    ("test", ["pcpr"]),
    ("test", ["gameiro", "gameiro-lw", "gameiro-ls", "gameiro@tuned"]),
    ("test", ["moe", "moe-nogate", "moe-nogate@tuned"]),
]

app = typer.Typer()


class Fit(NamedTuple):
    part: str
    row: Row
    repeat: int
    fold: int

    def path(self, folder: Path) -> Path:
        name = f"{self.row['locator']}.{self.repeat}.{self.fold}.jsonl"
        return folder / self.part / self.row["corpus"] / name


def _missing(part: str, row: Row, folds: int) -> Iterator[Fit]:
    held = {seed for repeat in row.get("fit_seeds", [[0]]) for seed in repeat}
    for repeat in range(SEEDS if folds == 1 else 1):
        for fold in range(folds):
            if seeds.of_fit(repeat, fold) not in held:
                yield Fit(part, row, repeat, fold)


def missing() -> Iterator[Fit]:
    for part, names in _WANTED:
        run = published.read(part)
        for corpus in _TRAINED:
            folds = len({text.fold for text in run.gold(corpus).texts})
            fits = []
            for name in names:
                if row := run.row(name, corpus):
                    fits += _missing(part, row, folds)
            yield from sorted(fits, key=lambda fit: (fit.repeat, fit.fold))


def _answers(fit: Fit) -> list[Prediction]:
    row = fit.row
    request = Request(
        row["runs"],
        [row["corpus"]],
        preset="standard",
        assignments=[f"{row['runs']}.{assignment}" for assignment in row["assignments"]],
        part=fit.part,
        train=row["trained_on"].split("+") if "trained_on" in row else (),
    )
    _, recipes, tables, _ = resolve(request, print)
    (planned,) = plan(recipes, tables, SEEDS, Workers())
    job = planned.jobs[fit.repeat][fit.fold]
    outcomes = cache.finished([job])
    runner.execute([job], outcomes, Workers(), print)
    answers, _ = rows._answers(planned.recipe, job, outcomes[job.key])
    texts = [text for text in planned.gold.texts if text.fold == fit.fold]
    return [Prediction.of(text.id, text.fold, answers.found[text.id]) for text in texts]


@app.command()
def train(folder: Path) -> None:
    for fit in missing():
        if not fit.path(folder).exists():
            write_atomically(fit.path(folder), predictions.encode(_answers(fit)))


if __name__ == "__main__":
    app()
