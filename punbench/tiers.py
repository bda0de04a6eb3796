"""How sure a hit is."""

from collections.abc import Mapping
from typing import Literal

from locators import Locator

Tier = Literal["likely", "possible", "unlikely"]
# The score from which a locator's hits are in each tier, the surest first. It is empty if that is unknown.
Tiers = Mapping[Tier, float]


def tiers_of(locator: Locator) -> Tiers:
    """Ask before `mark_from`, which changes the locator's own `threshold`."""
    if not hasattr(locator, "mark_from"):
        return {}
    likely = getattr(locator, "document_threshold", None)
    if likely is None:
        likely = getattr(locator, "threshold", None)
    if not isinstance(likely, int | float):
        return {}
    possible = getattr(locator, "possible_threshold", None)
    return {"likely": likely, "possible": likely if possible is None else min(possible, likely)}


def tier_of(score: float, is_marked: bool, tiers: Tiers) -> Tier:
    """Without `tiers`, whatever the locator marks is likely.

    >>> [tier_of(score, True, {"likely": 0.6, "possible": 0.3}) for score in (0.6, 0.59, 0.29)]
    ['likely', 'possible', 'unlikely']
    """
    if not tiers:
        return "likely" if is_marked else "unlikely"
    return next((tier for tier, least in tiers.items() if score >= least), "unlikely")
