"""Vechtomova (2017), "UWaterloo at SemEval-2017 Task 7": a sum of rules over rarity, place and NPMI."""

from locators.vechtomova.locator import Vechtomova

__all__ = ["Vechtomova"]
