"""Which settings can still change once a locator is fitted."""

from collections.abc import Mapping
from typing import Any

from locators import registry
from locators.baselines import Untrained
from locators.interface import LocatorError

# How an encoder is run, which is no part of what it learned.
OF_THE_MACHINE = ("device", "precision", "token_budget")


def refuse_changes(name: str, fitted: Mapping[str, Any], wanted: Mapping[str, Any], free: list[str]) -> None:
    """Raises if `wanted` differs from `fitted` in a setting that is not `free`."""
    for setting, value in wanted.items():
        if setting not in free and value != fitted[setting]:
            raise LocatorError(
                f"{name}.{setting} cannot take that value on this fitted model. Give it to `punbench train` "
                f"with --set. What can still change: {', '.join(free) or 'no setting'}."
            )


def adjusted(name: str, fitted: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a saved model, with the `wanted` ones. None is taken that would have no effect."""
    cls, wanted = registry.locator_class(name), registry.checked_settings(name, wanted)
    before = registry.default_settings(name) | dict(fitted)
    after = before | wanted
    if cls.fit is not Untrained.fit:
        own = (
            cls.adjustable(cls.Settings(**before), cls.Settings(**after))
            if hasattr(cls, "adjustable")
            else ()
        )
        refuse_changes(name, before, wanted, [key for key in before if key == "device" or key in own])
    return after
