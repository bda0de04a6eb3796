"""Our own locator with an encoder: its word vectors and `ranker`'s features, under small trained heads."""

from locators.pivot.locator import Pivot
from locators.pivot.settings import PivotSettings

__all__ = ["Pivot", "PivotSettings"]
