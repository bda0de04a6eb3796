"""What a row's scores say at every threshold at once."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.row import Measured
from bench.scoring import figures, measures, stats
from bench.scoring.repeats import Fits, Luck, Repeats

NAME = "average_precision"
RESAMPLES = 1000


def _average_precisions(gold: Gold, predictions: Sequence[Prediction]) -> tuple[np.ndarray, np.ndarray]:
    """That of the texts as they are, followed by that of each resample. And that of each fold.

    Recall rises only at a gold token's score. So the tokens are counted once, by group, in bins that end at
    those scores, and a resample only weighs the groups.
    """
    from scipy.sparse import csr_array

    sizes = [text.size for text in gold.texts]
    names, first, group = np.unique(
        [text.group for text in gold.texts], return_index=True, return_inverse=True
    )
    folds = np.array([gold.texts[at].fold for at in first])
    group = np.repeat(group, sizes)
    scores = np.concatenate([p.scores or [-np.inf] * n for p, n in zip(predictions, sizes, strict=True)])
    is_gold = np.array([place in text.gold for text in gold.texts for place in range(text.size)])
    edges = np.unique(-scores[is_gold])
    bins = np.searchsorted(edges, -scores)
    right, claimed = (
        csr_array((np.ones(chosen.sum()), (group[chosen], bins[chosen])), shape=(len(names), len(edges)))
        for chosen in (is_gold, bins < len(edges))
    )

    def weighted(weights: np.ndarray) -> np.ndarray:
        found = weights @ right
        precision = stats.ratio(found.cumsum(1), (weights @ claimed).cumsum(1))
        return stats.ratio((found * precision).sum(1), found.sum(1))

    weights = chain([np.ones((1, len(names)))], stats.resampled(len(names), RESAMPLES))
    in_fold = (folds == np.unique(folds)[:, None]).astype(float)
    return np.concatenate(list(map(weighted, weights))), weighted(in_fold)


def _luck(samples: np.ndarray, by_fold: np.ndarray, repeats: Repeats) -> Luck:
    """Average precision is no sum of counts, so the resamples say what the texts explain."""
    seeds = samples[:, 0]
    if repeats.has_seeds:
        spread = seeds.var(ddof=1) / len(seeds)
        explained = (samples[:, 1:] - seeds[:, None]).var(axis=0, ddof=1).mean() / len(seeds)
        return Luck(max(spread - explained, 0), spread, len(seeds) - 1)
    if repeats is Repeats.FOLDS:
        spread = by_fold.var(ddof=1) / len(by_fold)
        return Luck(max(spread - samples[0, 1:].var(), 0), spread, len(by_fold) - 1)
    return Luck()


def average_precision(gold: Gold, row: Fits) -> Measured:
    """Over all tokens, with ties taken together. Those of a text without scores come last."""
    resampled, by_fold = zip(*(_average_precisions(gold, seed) for seed in row.by_seed), strict=True)
    samples = np.array(resampled)
    mean = samples.mean(0)
    luck = _luck(samples, by_fold[0], row.repeats)
    bounds = stats.interval(mean[1:]).tolist()
    return figures.measured(round(float(mean[0]), 10), bounds, luck, samples[:, 0], row)


def trade_off(gold: Gold, predictions: Sequence[Prediction]) -> tuple[np.ndarray, np.ndarray]:
    """False alarms and puns found, if a text's top word is the answer once it reaches a falling threshold."""
    texts = [
        (-max(found.scores), not text.gold, bool(text.gold) and measures.top_word(text, found)[0])
        for text, found in zip(gold.texts, predictions, strict=True)
        if measures.is_ranked(found)
    ]
    top, is_alarm, is_found = np.array(texts, dtype=float).reshape(-1, 3).T
    step = np.unique(top, return_inverse=True)[1]
    puns = sum(bool(text.gold) for text in gold.texts)
    alarms, hits = (np.bincount(step, counted).cumsum() for counted in (is_alarm, is_found))
    return alarms / max(len(gold.texts) - puns, 1), hits / max(puns, 1)
