"""A fit on this machine's own hardware."""

from collections.abc import Mapping
from typing import Any

from bench.backends.fitting import Fit, fit_and_answer
from bench.backends.outcomes import Finished
from bench.results import machine


def device_used(facts: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    """A fingerprint has only the kind of device. This also says which card."""
    if facts["device"] != "cuda":
        return facts["device"]
    from locators.neural.devices import choose_device

    return str(choose_device(settings.get("device", "auto")))


def execute(fit: Fit) -> Finished:
    answers, fit_s = fit_and_answer(fit)
    return Finished(answers, fit_s, machine.device_name(device_used(fit.fingerprint, fit.settings)))
