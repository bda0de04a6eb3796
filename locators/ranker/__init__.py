"""Learned weights over lexical features, with no encoder. docs/lexical.md has the method."""

from locators.ranker.locator import Ranker

__all__ = ["Ranker"]
