"""What a row's scores say at every threshold at once."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from bench.results.gold import Gold
from bench.results.predictions import Prediction
from bench.results.row import Measured
from bench.scoring import measures, stats
from bench.scoring.figures import BySeed

RESAMPLES = 1000


def _average_precisions(gold: Gold, predictions: Sequence[Prediction]) -> np.ndarray:
    """That of the texts as they are, and then that of each resample.

    Recall rises only at a gold token's score. So the tokens are counted once, by group, in bins that end at
    those scores, and a resample only weighs the groups.
    """
    from scipy.sparse import csr_array

    sizes = [text.size for text in gold.texts]
    names, group = np.unique([text.group for text in gold.texts], return_inverse=True)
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
    return np.concatenate(list(map(weighted, weights)))


def average_precision(gold: Gold, by_seed: BySeed) -> Measured:
    """Over all tokens, with ties taken together. Those of a text without scores come last."""
    found = np.mean([_average_precisions(gold, predictions) for predictions in by_seed], axis=0)
    return {"value": round(float(found[0]), 10), "ci": stats.interval(found[1:]).round(6).tolist()}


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
