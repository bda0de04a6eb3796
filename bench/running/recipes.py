"""From a request's names, preset and overrides to each locator's settings."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from bench import UsageError
from bench.backends.assignments import split_assignment
from bench.backends.choice import backend_of
from bench.backends.fitting import Unparsed
from bench.backends.interface import Backend, Description
from bench.results.files import digest
from bench.results.presets import Preset
from bench.results.sources import Source
from locators import registry
from locators.settings import as_typed, seeded

_LONGEST_TAG = 40
# The presets' epochs suit thousands of texts, and would teach an encoder model nothing from a hundred.
_FEWEST_STEPS = 50


def _spelled(value: Any) -> str:
    return value.shown if isinstance(value, Unparsed) else as_typed(value)


@dataclass(frozen=True)
class Recipe:
    """One row's locator. `overrides` are its `--set` values, and `label` names what was given from Python.

    `prepared` is the backend that read the overrides.
    """

    locator: str
    preset: Preset
    overrides: Mapping[str, Any] = field(default_factory=dict)
    tag: str = ""
    device: str = "auto"
    label: str = ""
    trained_on: str = ""
    train_sources: Sequence[Source] = ()
    prepared: Backend | None = field(default=None, compare=False)

    @cached_property
    def backend(self) -> Backend:
        return self.prepared or backend_of(self.locator)

    @property
    def described(self) -> Description:
        """Raises for a locator that cannot be imported, whose rows then fail."""
        return self.backend.description

    @property
    def runs(self) -> str:
        return self.label or self.locator

    @property
    def name(self) -> str:
        return self.name_as(self.runs)

    def name_as(self, locator: str) -> str:
        """The row's name, were it this locator's. What follows an @ of its own stands with the tag."""
        base, _, own = (locator, "", "") if self.label else locator.partition("@")
        suffix = "+".join(filter(None, [self.trained_on, own, self.tag]))
        return f"{base}@{suffix}" if suffix else base

    @property
    def assignments(self) -> list[str]:
        return [f"{name}={_spelled(value)}" for name, value in sorted(self.overrides.items())]

    @property
    def spelled_tag(self) -> str:
        """The tag of a row that `--tag` does not name."""
        spelled = ",".join(self.assignments)
        spelled = registry.entry(self.locator).tags.get(spelled, spelled)
        return spelled if len(spelled) <= _LONGEST_TAG and "/" not in spelled else digest(spelled)[:8]

    def digest(self, language: str) -> str:
        """Equal for a row and for a speed figure that was measured with the same settings."""
        settings = {name: value for name, value in self.fit_settings(language).items() if name != "device"}
        return digest([self.described.version, settings])[:12]

    def chosen(self, language: str, seed: int = 0, texts: int = 0) -> dict[str, Any]:
        """What replaces the defaults, for a fit with this `seed` and this many training `texts`.

        A fit is given only these, since a default may be made anew by each import.
        """
        base = registry.fitted_as(self.locator)
        defaults = self.described.defaults
        chosen = self.preset.settings(base, language)
        if "device" in defaults and self.device != "auto":
            chosen["device"] = self.device
        chosen.update(self.overrides)
        settings = {**defaults, **chosen}
        if texts and registry.entry(base).encoder and "epochs" not in self.overrides:
            steps = math.ceil(texts / settings["batch_size"])
            chosen["epochs"] = max(settings["epochs"], math.ceil(_FEWEST_STEPS / steps))
        return chosen | seeded(settings, seed)

    def settings(self, language: str, seed: int = 0, texts: int = 0) -> dict[str, Any]:
        """Every setting of the row."""
        return {**self.described.defaults, **self.chosen(language, seed, texts)}

    def fit_settings(self, language: str, seed: int = 0, texts: int = 0) -> dict[str, Any]:
        """The same for rows that differ only in how they mark, so that those share a fit."""
        marking = registry.entry(registry.fitted_as(self.locator)).marking
        return self.settings(language, seed, texts) | dict(marking)


def split_names(listed: str) -> list[str]:
    names = list(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
    if not names:
        raise UsageError("The list of names is empty. Separate names with commas; `punbench list` has them.")
    return names


def _typed(runs: Mapping[str, str], assignments: Sequence[str]) -> dict[str, dict[str, str]]:
    """The text of each row's settings. `runs` has the locator of each name that `--set` may use."""
    result: dict[str, dict[str, str]] = {name: {} for name in runs}
    for assignment in assignments:
        target, setting, text = split_assignment(assignment)
        named = {name: run for name, run in runs.items() if target in (name, registry.fitted_as(run))}
        if not named:
            raise UsageError(f"--set names {target}, which is not in this run. Add it to --locators.")
        entries = {name: registry.entry(run) for name, run in named.items()}
        free = [name for name, entry in entries.items() if not (entry.fit_of and setting in entry.settings)]
        if not free:
            first = next(iter(named))
            raise UsageError(
                f"{setting} is what defines {first}. Run {entries[first].fit_of} and set it there."
            )
        for name in free:
            result[name][setting] = text
    return result


def _all(assignments: Sequence[str]) -> list[str]:
    """A locator that needs a setting, or is not `in_all`, is among them once `--set` names it."""
    named = {split_assignment(assignment)[0] for assignment in assignments}
    entries = {name: registry.entry(name) for name in registry.names()}
    return [name for name, entry in entries.items() if name in named or (entry.in_all and not entry.needs)]


def recipes(
    listed: str,
    preset: Preset,
    assignments: Sequence[str] = (),
    tag: str = "",
    device: str = "auto",
    given: Mapping[str, object] | None = None,
    seeds: int = 1,
) -> list[Recipe]:
    """The rows that `--locators`, `--set` and `--tag` ask for, cheapest first. Bad ones are refused here.

    `given` has classes and instances from Python, by the names of their rows.
    """
    if len(tag) > _LONGEST_TAG:
        raise UsageError(f"The tag is too long. Use at most {_LONGEST_TAG} characters.")
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        raise UsageError(f"Unknown device '{device}'. Choose from: auto, cpu, cuda, cuda:N, mps.")
    given = given or {}
    parts = split_names(listed) if listed or not given else []
    names = [name for part in parts for name in (_all(assignments) if part == "all" else [part])]
    if taken := given.keys() & {*names, *registry.LOCATORS}:
        raise UsageError(f"{min(taken)} names another locator. Give yours another name.")
    backends = {name: backend_of(name, given.get(name)) for name in [*names, *given]}
    cheapest_first = sorted(backends, key=lambda name: registry.entry(backends[name].name).cost)
    runs = {name: backends[name].name for name in cheapest_first}
    result = []
    for name, typed in _typed(runs, assignments).items():
        backend = backends[name]
        overrides = backend.prepare(typed, preset.settings(backend.fitted_as, ""), seeds)
        label = name if name in given else ""
        recipe = Recipe(backend.name, preset, overrides, device=device, label=label, prepared=backend)
        if typed or not assignments:
            recipe = replace(recipe, tag=tag or recipe.spelled_tag)
        result.append(recipe)
    return result
