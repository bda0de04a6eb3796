"""Zhou et al. (2020), "The Boating Store Had Its Best Sail Ever": an encoder joined with phonemes."""

from locators.pcpr.locator import Pcpr, PcprSettings

__all__ = ["Pcpr", "PcprSettings"]
