"""The fitted gate's probabilities, by sparse matrix products. libsvm takes a pair of texts at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def _squared_norms(rows: Any) -> Floats:
    return np.asarray(rows.multiply(rows).sum(1)).ravel()


class RbfDecision:
    """exp(-g|x - s|²) = exp(-g|x|²) exp(-g|s|²) (1 + expm1(2g x·s)), and x·s is 0 if they share no word."""

    def __init__(self, svm: Any) -> None:
        self._gamma, self._intercept = svm._gamma, svm.intercept_[0]
        self._columns = svm.support_vectors_.T.tocsr()
        shrunk = np.exp(-self._gamma * _squared_norms(svm.support_vectors_))
        self._weights = svm.dual_coef_.toarray()[0] * shrunk

    def __call__(self, rows: Any) -> Floats:
        shared = rows @ self._columns
        shared.data = np.expm1(2 * self._gamma * shared.data)
        sums = shared @ self._weights + self._weights.sum()
        return np.exp(-self._gamma * _squared_norms(rows)) * sums + self._intercept


def _forest_votes(forest: Any, rows: Any) -> Floats:
    """The rows are checked and cast once, and not for each tree."""
    rows = rows.astype(np.float32)
    trees = [tree.tree_ for tree in forest.estimators_]
    return np.mean([tree.value[:, 0, 1][tree.apply(rows)] for tree in trees], axis=0)


class SoftVote:
    """Of a pipeline as `Gate` fits it."""

    def __init__(self, pipeline: Any) -> None:
        self._words, vote = pipeline
        self._forest, self._logistic, calibrated = vote.estimators_
        (svm,) = calibrated.calibrated_classifiers_
        self._decision, (self._sigmoid,) = RbfDecision(svm.estimator), svm.calibrators

    def probabilities(self, documents: Sequence[str]) -> Floats:
        rows = self._words.transform(documents)
        forest, logistic = _forest_votes(self._forest, rows), self._logistic.predict_proba(rows)[:, 1]
        return (forest + logistic + self._sigmoid.predict(self._decision(rows))) / 3
