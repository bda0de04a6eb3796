"""From a command line's names, preset and overrides to each locator's settings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bench import UsageError
from bench.results.files import digest
from bench.results.presets import Preset
from locators import registry
from locators.settings import as_typed, parse

_LONGEST_TAG = 40


@dataclass(frozen=True)
class Recipe:
    """One row's locator. `overrides` are its `--set` values, by setting."""

    locator: str
    preset: Preset
    overrides: Mapping[str, Any] = field(default_factory=dict)
    tag: str = ""
    device: str = "auto"

    @property
    def name(self) -> str:
        return f"{self.locator}@{self.tag}" if self.tag else self.locator

    @property
    def assignments(self) -> list[str]:
        return [f"{name}={as_typed(value)}" for name, value in sorted(self.overrides.items())]

    @property
    def marking(self) -> dict[str, Any]:
        """The overrides that mark a fit's scores again, and leave the fit as it is."""
        fitted = registry.entry(registry.fitted_as(self.locator)).marking
        return {name: value for name, value in self.overrides.items() if fitted.get(name, value) != value}

    def digest(self, language: str) -> str:
        """Equal for a row and for a speed figure that was measured with the same settings."""
        settings = {name: value for name, value in self.fit_settings(language).items() if name != "device"}
        return digest([getattr(registry.locator_class(self.locator), "version", 0), settings])[:12]

    def settings(self, language: str, repeat: int = 0) -> dict[str, Any]:
        """Every setting of the row. Each repeat takes the next seed."""
        base = registry.fitted_as(self.locator)
        settings = registry.default_settings(base) | self.preset.settings(base, language)
        if "device" in settings and self.device != "auto":
            settings["device"] = self.device
        settings.update(self.overrides)
        if "seed" in settings:
            settings["seed"] += repeat
        return settings

    def fit_settings(self, language: str, repeat: int = 0) -> dict[str, Any]:
        """The same for rows that differ only in how they mark, so that those share a fit."""
        marking = registry.entry(registry.fitted_as(self.locator)).marking
        return self.settings(language, repeat) | dict(marking)


def split_names(listed: str) -> list[str]:
    names = list(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
    if not names:
        raise UsageError("The list of names is empty. Separate names with commas; `punbench list` has them.")
    return names


def _overrides(locators: Sequence[str], assignments: Sequence[str]) -> dict[str, dict[str, Any]]:
    result: dict[str, dict[str, Any]] = {locator: {} for locator in locators}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        target, _, setting = key.strip().rpartition(".")
        if not (equals and target):
            raise UsageError(f"Cannot read --set {assignment}. Write --set LOCATOR.SETTING=VALUE.")
        value = parse(target, setting, text)
        named = [name for name in locators if target in (name, registry.fitted_as(name))]
        if not named:
            raise UsageError(f"--set names {target}, which is not in this run. Add it to --locators.")
        entries = {name: registry.entry(name) for name in named}
        free = [name for name, entry in entries.items() if not (entry.fit_of and setting in entry.settings)]
        if not free:
            base = registry.fitted_as(target)
            raise UsageError(f"{setting} is what defines {named[0]}. Run {base} and set it there.")
        for name in free:
            result[name][setting] = value
    return result


def recipes(
    listed: str, preset: Preset, assignments: Sequence[str] = (), tag: str = "", device: str = "auto"
) -> list[Recipe]:
    """The rows that `--locators`, `--set` and `--tag` ask for, cheapest first. Bad ones are refused here."""
    if len(tag) > _LONGEST_TAG:
        raise UsageError(f"The tag is too long. Use at most {_LONGEST_TAG} characters.")
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        raise UsageError(f"Unknown device '{device}'. Choose from: auto, cpu, cuda, cuda:N, mps.")
    names = [name for part in split_names(listed) for name in (registry.names() if part == "all" else [part])]
    names = sorted(dict.fromkeys(names), key=lambda name: registry.entry(name).cost)
    result = []
    for name, overrides in _overrides(names, assignments).items():
        if ":" in name:
            registry.locator_class(name)
        untagged = Recipe(name, preset, overrides)
        if overrides:
            registry.create(registry.fitted_as(name), **untagged.settings(""))
        spelled = ",".join(untagged.assignments)
        short = spelled if len(spelled) <= _LONGEST_TAG and "/" not in spelled else digest(spelled)[:8]
        own_tag = (tag or short) if overrides or not assignments else ""
        result.append(Recipe(name, preset, overrides, own_tag, device))
    return result
