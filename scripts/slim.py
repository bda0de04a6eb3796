"""Make folders small enough to commit: python -m scripts.slim FOLDER...

It drops the predictions' `details`, which are large and may quote the corpora, shortens their scores without
changing any figure, and compresses them. `--no-scores` drops the tokens' scores too. The rows then lack the
measures that rank tokens, and must be rendered again.
"""

import gzip
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import typer

from bench.results import files, layout, published, store
from bench.results.gold import Gold
from bench.results.locking import locked
from bench.results.predictions import Prediction

# What `analyze` reads for docs/reproduction.md.
_KEPT = {("moe", "puntuguese"), ("moe-nogate", "puntuguese")}


def shortened(scores: Iterable[float]) -> dict[float, float]:
    """Each score to six digits, unless that would tie it with another.

    >>> list(shortened([0.123456789, 0.99999991, 0.99999992]).values())
    [0.123457, 0.99999991, 0.99999992]
    """
    short = {score: float(f"{score:.6g}") for score in scores}
    sharing = Counter(short.values())
    return {score: rounded if sharing[rounded] == 1 else score for score, rounded in short.items()}


def coarsened(score: float, landmarks: Sequence[float]) -> float:
    """With the fewest digits, from two, that keep its rank among the sorted `landmarks`.

    >>> [coarsened(score, [0.123, 0.5]) for score in (0.0456789, 0.1234, 0.123, 0.4999)]
    [0.046, 0.1234, 0.123, 0.4999]
    """

    def rank(value: float) -> tuple[int, int]:
        return bisect_left(landmarks, value), bisect_right(landmarks, value)

    wanted = rank(score)
    for digits in range(2, 7):
        rounded = float(f"{score:.{digits}g}")
        if rank(rounded) == wanted:
            # Until it settles, so that slimming a folder again changes no file.
            return score if rounded == score else coarsened(rounded, landmarks)
    return score


def _short_scores(gold: Gold, seed: Sequence[Prediction]) -> list[list[float]]:
    """The measures compare a score only with those of gold tokens, and with each text's highest."""
    short = shortened(score for found in seed for score in found.scores)
    by_text = [[short[score] for score in found.scores] for found in seed]
    compared = set()
    for text, scores in zip(gold.texts, by_text, strict=True):
        if scores:
            compared.add(max(scores))
            compared.update(scores[index] for index in text.gold)
    landmarks = sorted(compared)
    return [[coarsened(score, landmarks) for score in scores] for scores in by_text]


def _bare(gold: Gold, seed: Sequence[Prediction], keeps_scores: bool) -> list[Prediction]:
    """Only the `trouble` of an unreadable reply counts in a score."""
    by_text = _short_scores(gold, seed) if keeps_scores else [[] for _ in seed]
    bare = []
    for found, scores in zip(seed, by_text, strict=True):
        trouble = {"trouble": found.details["trouble"]} if found.details and found.is_unreadable else None
        bare.append(found._replace(details=trouble, scores=scores))
    return bare


def _compress(run: store.Run) -> None:
    paths = [layout.find(run.folder, name) for row in run.rows for name in layout.prediction_files(row)]
    plain = {path.relative_to(run.folder).as_posix(): path for path in paths if path.suffix != layout.PACKED}
    packed = {name + layout.PACKED: gzip.compress(path.read_bytes(), mtime=0) for name, path in plain.items()}
    if packed:
        files.write_together(run.folder, packed, removed=plain)


def main(folders: list[Path], scores: bool = True) -> None:
    for folder in folders:
        kept = _KEPT if folder.samefile(published.folder()) else set()
        with locked(folder):
            run = store.read(folder)
            order = list(run.rows)
            for row in order:
                if row["status"] == "ok" and (row["locator"], row["corpus"]) not in kept:
                    gold = run.gold(row["corpus"])
                    run.put(row, gold, [_bare(gold, seed, scores) for seed in run.predictions(row)])
            run.results["rows"] = order
            run.save()
            _compress(run)


if __name__ == "__main__":
    typer.run(main)
