"""Train the fits that the published rows lack, and keep those that they have.

    python -m scripts.add_fits list
    python -m scripts.add_fits train FITS      in a second checkout: it takes many hours
    python -m scripts.add_fits publish FITS    in this one, whenever a fit has finished

A row is complete with three seeds, or on several folds with a seed for each. `train` writes each fit's
predictions to the folder FITS as it finishes, and goes on from those that are there.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import typer

from bench import report
from bench.backends.outcomes import Unfinished
from bench.results import predictions, published, store
from bench.results.files import write_atomically
from bench.results.locking import locked
from bench.results.predictions import Prediction
from bench.results.row import Row
from bench.running import cache, rows, runner, seeds
from bench.running.plan import PlannedRow, plan
from bench.running.request import Request, resolve
from bench.running.workers import Workers
from scripts import slim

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
    ("test", ["pivot@hidden-word"]),  # nothing is tested against a best row that is one draw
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
        run = store.read(published.folder(part))
        for corpus in _TRAINED:
            folds = len({text.fold for text in run.gold(corpus).texts})
            fits = []
            for name in names:
                if row := run.row(name, corpus):
                    fits += _missing(part, row, folds)
            yield from sorted(fits, key=lambda fit: (fit.repeat, fit.fold))


def _planned(part: str, row: Row) -> PlannedRow:
    request = Request(
        row["runs"],
        [row["corpus"]],
        preset="standard",
        assignments=[f"{row['runs']}.{assignment}" for assignment in row["assignments"]],
        part=part,
        train=row["trained_on"].split("+") if "trained_on" in row else (),
    )
    _, recipes, tables, _ = resolve(request, print)
    (planned,) = plan(recipes, tables, SEEDS, Workers())
    return planned


def _answers(fit: Fit) -> list[Prediction]:
    planned = _planned(fit.part, fit.row)
    job = planned.jobs[fit.repeat][fit.fold]
    outcomes = cache.finished([job])
    runner.execute([job], outcomes, Workers(), print)
    if isinstance(outcome := outcomes[job.key], Unfinished):
        raise outcome
    answers, _ = rows.answers_of(planned.recipe, job, outcome)
    texts = [text for text in planned.gold.texts if text.fold == fit.fold]
    return [Prediction.of(text.id, text.fold, answers.found[text.id]) for text in texts]


def _restated(row: Row, planned: PlannedRow) -> None:
    """The row says how many seeds it has now, and in which precisions they were fitted."""
    row["seeds"] = len(row["fit_seeds"])
    planned = replace(planned, seeds=row["seeds"])
    if "precision" in planned.facts:
        precisions = {planned.facts["precision"], *row["facts"]["precision"].split("+")}
        planned = replace(planned, facts=planned.facts | {"precision": "+".join(sorted(precisions))})
    restated = planned.unscored()
    facts = restated["facts"]
    if facts | {"precision": ""} != row["facts"] | {"precision": ""}:
        raise SystemExit(
            f"{row['locator']} on {row['corpus']} is another system now: {facts}. Run it afresh."
        )
    row["facts"] = facts
    row["signature"] = restated["signature"]
    row["flags"] = re.sub(r" --seeds \d+", "", row["flags"])
    if row["seeds"] > 1:
        row["flags"] += f" --seeds {row['seeds']}"


def _add(run: store.Run, fits: Sequence[Fit], folder: Path) -> None:
    """The `fits` are of one row, in order."""
    row = fits[0].row
    gold = run.gold(row["corpus"])
    planned = _planned(fits[0].part, row)
    if planned.gold.digest != gold.digest:
        raise SystemExit(f"{row['corpus']} is not the corpus that the published rows were scored on.")
    by_seed = [{found.id: found for found in seed} for seed in run.predictions(row)]
    has_scores = any(found.scores for found in by_seed[0].values())
    fit_seeds = row.setdefault("fit_seeds", [[0] * len(planned.jobs[0])])
    for fit in fits:
        if fit.repeat == len(by_seed):
            by_seed.append({})
            fit_seeds.append([0])
        fit_seeds[fit.repeat][fit.fold] = seeds.of_fit(fit.repeat, fit.fold)
        for found in predictions.decode(fit.path(folder).read_bytes()):
            by_seed[fit.repeat][found.id] = found if has_scores else found._replace(scores=[])
    run.drop(lambda other: (other["locator"], other["corpus"]) == (row["locator"], row["corpus"]))
    _restated(row, planned)
    run.put(row, gold, [[seed[text.id] for text in gold.texts] for seed in by_seed])
    print(f"{row['locator']} on {row['corpus']} ({fits[0].part}): seeds {fit_seeds}")


@app.command()
def train(folder: Path) -> None:
    for fit in missing():
        if not fit.path(folder).exists():
            write_atomically(fit.path(folder), predictions.encode(_answers(fit)))


@app.command()
def publish(folder: Path) -> None:
    finished = defaultdict(list)
    for fit in missing():
        if fit.path(folder).exists():
            finished[fit.part, fit.row["locator"], fit.row["corpus"]].append(fit)
    for part in {part for part, _, _ in finished}:
        with locked(published.folder(part)):
            run = store.read(published.folder(part))
            for fits in finished.values():
                if fits[0].part == part:
                    _add(run, fits, folder)
            run.save()
        slim.main([run.folder])
        with locked(run.folder):
            report.publish(store.read(run.folder))


@app.command("list")
def list_() -> None:
    for fit in missing():
        seed = seeds.of_fit(fit.repeat, fit.fold)
        print(f"{fit.row['locator']} on {fit.row['corpus']} ({fit.part}): seed {seed}")


if __name__ == "__main__":
    app()
