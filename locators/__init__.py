"""What locates. `locators.registry` finds a locator by name."""

from locators.interface import Location, Locator, LocatorError, Storable, UnsupportedLanguage

__all__ = ["Location", "Locator", "LocatorError", "Storable", "UnsupportedLanguage"]
