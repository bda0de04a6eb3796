"""A released path of what `locators.postprocessing` holds."""

from locators.postprocessing import Marking, choose_marking, top_token

__all__ = ["Marking", "choose_marking", "top_token"]
