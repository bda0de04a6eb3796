"""Anchiêta, Santos and Moura, "Token-Level Pun Location Using Multi-Layer BERT with Mixture of Experts"."""

from locators.moe.locator import TwoStageMoE
from locators.moe.settings import MoESettings

__all__ = ["MoESettings", "TwoStageMoE"]
