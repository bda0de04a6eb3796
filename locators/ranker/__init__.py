"""Learned weights over lexical features, with no encoder. docs/ranker.md has the method."""

from locators.ranker.locator import Ranker

__all__ = ["Ranker"]
