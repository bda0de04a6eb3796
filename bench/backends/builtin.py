"""Our own locators run in the run's process, or a worker's, where their fits share work."""

import gc
from collections.abc import Mapping
from typing import Any

from bench.backends import fitting, hardware, provenance
from bench.backends.fitting import Fit
from bench.backends.interface import Backend
from bench.backends.outcomes import Finished
from locators import registry


class BuiltIn(Backend):
    @property
    def _modules(self) -> list[str]:
        """The locator's, and the one that fits it and records its answers."""
        return [registry.entry(self.name).target.partition(":")[0], fitting.__name__]

    def code_digest(self) -> str:
        return provenance.code_digest(self._modules)

    def decisive(self, settings: Mapping[str, Any]) -> Mapping[str, Any]:
        # "auto" and "cpu" may be one device: the fingerprint has the kind that it came to.
        return {name: value for name, value in settings.items() if name != "device"}

    def execute(self, fit: Fit, code_digest: str) -> Finished:
        try:
            answers, fit_s = fitting.fit_and_answer(fit)
        finally:
            if registry.entry(self.name).encoder:
                gc.collect()  # a network in a reference cycle must be gone before the next is built
        is_as_keyed = provenance.is_as_imported(self._modules) and self.code_digest() == code_digest
        return Finished(answers, fit_s, hardware.device_name(fit.fingerprint, fit.settings), is_as_keyed)
