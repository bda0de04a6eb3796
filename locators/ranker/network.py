"""The learned weights: small networks that scikit-learn fits, laid side by side and run with numpy."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from locators.ranker.settings import RankerSettings
from locators.support import progress
from locators.support.threads import one_thread

Floats = NDArray[np.float32]
_BATCH = 256
# A few dozen texts make so few batches that the usual epochs would learn nothing.
_FEWEST_STEPS = 300
# Scaling a nearly constant feature to unit variance would make its rare values huge.
_LEAST_SPREAD = 0.05


@dataclass(frozen=True)
class Network:
    """One hidden layer of ReLUs over the features less their training `mean`. It gives log-odds."""

    mean: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def _activations(self, rows: Floats) -> Floats:
        return np.maximum((rows - self.mean) @ self.hidden + self.hidden_bias, 0)

    @one_thread()
    def log_odds(self, rows: Floats) -> Floats:
        return self._activations(rows) @ self.output + self.output_bias

    def probabilities(self, rows: Floats) -> NDArray[np.float64]:
        return np.exp(-np.logaddexp(0, -self.log_odds(rows), dtype=np.float64))

    @one_thread()
    def contributions(self, row: Floats) -> Floats:
        """What each feature adds to one token's log-odds. The network is linear around the token, so these
        and the biases of the active units sum to the log-odds exactly."""
        return (row - self.mean) * (self.hidden @ (self.output * (self._activations(row) > 0)))


def fit_network(
    rows: Floats, labels: NDArray[np.bool_], used: NDArray[np.bool_], settings: RankerSettings
) -> Network:
    """The mean log-odds of several networks, which is itself one wider network."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    mean, spread = rows.mean(0, dtype=np.float64), rows.std(0, dtype=np.float64)
    # A feature that never varied keeps its random first weights, so it is silenced.
    scale = np.where(used & (spread > 1e-6), 1 / np.maximum(spread, _LEAST_SPREAD), 0).astype(np.float32)
    scaled, batch = (rows - mean.astype(np.float32)) * scale, min(_BATCH, len(rows))
    members = []
    for seed in np.random.SeedSequence(settings.seed).generate_state(settings.members):
        member = MLPClassifier(
            (settings.units,),
            alpha=settings.penalty,
            batch_size=batch,
            max_iter=max(settings.passes, _FEWEST_STEPS * batch // len(rows)),
            random_state=int(seed),
        )
        # `fit` would swallow Ctrl-C, and return half-trained weights as if they were whole.
        with warnings.catch_warnings(), one_thread():
            warnings.filterwarnings("error", "Training interrupted")
            # Stopping short of convergence is part of the regularisation.
            warnings.simplefilter("ignore", ConvergenceWarning)
            try:
                members.append(member.fit(scaled, labels))
            except UserWarning:
                raise KeyboardInterrupt from None
        progress.report(len(members) / settings.members)
    return Network(
        mean.astype(np.float32),
        np.hstack([member.coefs_[0] for member in members]) * scale[:, None],
        np.concatenate([member.intercepts_[0] for member in members]),
        np.concatenate([member.coefs_[1][:, 0] for member in members]) / len(members),
        np.mean([member.intercepts_[1] for member in members], 0),
    )
