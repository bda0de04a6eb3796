"""From the heads' judgement to a probability of a pun, fitted on dev."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

Floats = NDArray[np.float64]
_SUREST = 1e-6
# A normal prior on each weight, so that a small dev part leaves the heads' judgement nearly as it is.
_PRIOR_SPREAD = 0.5


def log_odds(probabilities: Floats) -> Floats:
    return logit(np.clip(probabilities, _SUREST, 1 - _SUREST))


def calibrated(cues: Floats, correction: Sequence[float]) -> Floats:
    """A row of `cues` is a text's, and starts with the heads' log-odds. `correction` ends with its bias."""
    return expit(cues[:, 0] + cues @ np.array(correction[:-1]) + correction[-1])


def fit_correction(cues: Floats, has_pun: Sequence[bool], weights: Sequence[float]) -> list[float]:
    """A logistic regression that starts from the heads' log-odds, and not from 0."""
    mean, spread = cues.mean(0), np.where(cues.std(0) > _SUREST, cues.std(0), np.inf)
    design = np.column_stack([(cues - mean) / spread, np.ones(len(cues))])
    labels, weight = np.array(has_pun, float), np.array(weights)

    def cost(values: Floats) -> tuple[float, Floats]:
        odds = cues[:, 0] + design @ values
        total = weight @ (np.logaddexp(0, odds) - labels * odds) + values @ values / (2 * _PRIOR_SPREAD**2)
        return total, design.T @ (weight * (expit(odds) - labels)) + values / _PRIOR_SPREAD**2

    best = minimize(cost, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x
    slopes = best[:-1] / spread
    return [*slopes.tolist(), float(best[-1] - slopes @ mean)]
