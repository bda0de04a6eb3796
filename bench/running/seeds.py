"""Which seed each fit gets, and which settings take it."""

from collections.abc import Mapping
from typing import Any

MOST_REPEATS = 100
# The second is scikit-learn's name for it.
SEED_SETTINGS = ("seed", "random_state")


def of_fit(repeat: int, fold: int) -> int:
    """No two fits of a row share a seed, since they would share its luck.

    >>> of_fit(0, 0), of_fit(1, 0), of_fit(0, 1), of_fit(2, 4)
    (0, 1, 100, 402)
    """
    return repeat + MOST_REPEATS * fold


def seeded(settings: Mapping[str, Any], seed: int) -> dict[str, int]:
    """The settings that take a fit's seed, each with it added to its own value.

    >>> seeded({"random_state": 42, "epochs": 3}, 1), seeded({"seed": None}, 1)
    ({'random_state': 43}, {'seed': 1})
    """
    changed = {}
    for name in SEED_SETTINGS:
        if name in settings and isinstance(settings[name], int | None):
            changed[name] = (settings[name] or 0) + seed
    return changed
