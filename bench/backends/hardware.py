"""The hardware that a fit ran on."""

from collections.abc import Mapping
from typing import Any

from bench.results import machine


def device_used(facts: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    """A fingerprint has only the kind of device. This also says which card."""
    if facts["device"] != "cuda":
        return facts["device"]
    from locators.neural.devices import choose_device

    return str(choose_device(settings.get("device", "auto")))


def device_name(facts: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    return machine.device_name(device_used(facts, settings))
