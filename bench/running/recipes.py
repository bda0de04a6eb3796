"""From a request's names, preset and overrides to each locator's settings."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import PosixPath
from typing import Any

from bench import UsageError
from bench.results.files import digest
from bench.results.presets import Preset
from bench.results.sources import Source
from bench.running.fitting import Typed
from bench.running.isolation import instances
from bench.running.isolation.instances import GIVEN
from bench.running.isolation.process import UserCode
from bench.running.outcomes import Unfinished
from bench.running.seeds import seeded
from locators import registry
from locators.registry import parse
from locators.settings import as_typed

_LONGEST_TAG = 40
# The presets' epochs suit thousands of texts, and would teach an encoder model nothing from a hundred.
_FEWEST_STEPS = 50


@dataclass(frozen=True)
class Description:
    """What a plan needs to know of a locator's class."""

    defaults: Mapping[str, Any]
    version: Any
    has_fingerprint: bool
    deterministic: bool


def _is_plain(value: Any) -> bool:
    """Whether it is data that any process can hold, without a class of the user's."""
    if type(value) in (tuple, list, dict):
        return all(map(_is_plain, value.items() if type(value) is dict else value))
    return type(value) in (str, int, float, bool, type(None), PosixPath)


def _describe(name: str) -> Description:
    cls = registry.locator_class(name)
    defaults = {key: value for key, value in registry.default_settings(name).items() if _is_plain(value)}
    # A later setting whose default changes no answer is left out, so that digests stand.
    for setting in fields(cls.Settings) if hasattr(cls, "Settings") else ():
        if setting.metadata.get("before", ...) == setting.default == defaults.get(setting.name):
            del defaults[setting.name]
    deterministic = getattr(cls, "deterministic", False) is True
    return Description(defaults, getattr(cls, "version", 0), hasattr(cls, "fingerprint"), deterministic)


@dataclass(frozen=True)
class Recipe:
    """One row's locator. `overrides` are its `--set` values, and `label` names what was given from Python.

    `asked` is what the process of a user's locator said of it.
    """

    locator: str
    preset: Preset
    overrides: Mapping[str, Any] = field(default_factory=dict)
    tag: str = ""
    device: str = "auto"
    label: str = ""
    trained_on: str = ""
    train_sources: Sequence[Source] = ()
    user_code: UserCode | None = None
    asked: Description | Unfinished | None = None

    @cached_property
    def described(self) -> Description:
        """Raises for a locator that cannot be imported, whose rows then fail."""
        if isinstance(self.asked, Unfinished):
            raise self.asked
        return self.asked or _describe(registry.fitted_as(self.locator))

    @property
    def runs(self) -> str:
        return self.label or self.locator

    @property
    def name(self) -> str:
        suffix = "+".join(filter(None, [self.trained_on, self.tag]))
        return f"{self.runs}@{suffix}" if suffix else self.runs

    @property
    def assignments(self) -> list[str]:
        return [f"{name}={as_typed(value)}" for name, value in sorted(self.overrides.items())]

    @property
    def spelled_tag(self) -> str:
        """The tag of a row that `--tag` does not name."""
        spelled = ",".join(self.assignments)
        spelled = registry.entry(self.locator).tags.get(spelled, spelled)
        return spelled if len(spelled) <= _LONGEST_TAG and "/" not in spelled else digest(spelled)[:8]

    @property
    def has_own_marking(self) -> bool:
        """Whether an override marks a fit's scores again, and leaves the fit as it is."""
        fitted = registry.entry(registry.fitted_as(self.locator)).marking
        return any(fitted.get(name, value) != value for name, value in self.overrides.items())

    def digest(self, language: str) -> str:
        """Equal for a row and for a speed figure that was measured with the same settings."""
        settings = {name: value for name, value in self.fit_settings(language).items() if name != "device"}
        return digest([self.described.version, settings])[:12]

    def settings(self, language: str, seed: int = 0, texts: int = 0) -> dict[str, Any]:
        """Every setting of the row, for a fit with this `seed` and this many training `texts`."""
        base = registry.fitted_as(self.locator)
        settings = dict(self.described.defaults) | self.preset.settings(base, language)
        if "device" in settings and self.device != "auto":
            settings["device"] = self.device
        settings.update(self.overrides)
        if texts and registry.entry(base).encoder and "epochs" not in self.overrides:
            steps = math.ceil(texts / settings["batch_size"])
            settings["epochs"] = max(settings["epochs"], math.ceil(_FEWEST_STEPS / steps))
        return settings | seeded(settings, seed)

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
        key, equals, text = assignment.partition("=")
        target, _, setting = key.strip().rpartition(".")
        if not (equals and target):
            raise UsageError(f"Cannot read --set {assignment}. Write --set LOCATOR.SETTING=VALUE.")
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
    """A locator that needs a setting is among them once `--set` names it."""
    named = {assignment.partition("=")[0].strip().rpartition(".")[0] for assignment in assignments}
    return [name for name in registry.names() if name in named or not registry.entry(name).needs]


def _built_in(recipe: Recipe, typed: Mapping[str, str]) -> Recipe:
    name = recipe.locator
    recipe = replace(recipe, overrides={key: parse(name, key, text) for key, text in typed.items()})
    if (needs := registry.entry(name).needs) and not recipe.overrides.get(needs):
        raise UsageError(f"{name} needs a {needs}. Name it with --set {name}.{needs}={needs.upper()}.")
    if typed:
        registry.create(registry.fitted_as(recipe.locator), **recipe.settings(""))
    return recipe


def _inspect(name: str, typed: Mapping[str, str], seeds: int) -> tuple[Description, dict[str, Any]]:
    """Runs in the process of a user's locator, and checks the text of each `--set` there."""
    described, overrides = _describe(name), {key: parse(name, key, text) for key, text in typed.items()}
    if overrides:
        registry.create(name, **overrides)
    if name == GIVEN and seeds > 1:  # an instance had best refuse now
        registry.create(name, **overrides | seeded({**described.defaults, **overrides}, 1))
    return described, {key: v if _is_plain(v) else Typed(as_typed(v)) for key, v in overrides.items()}


def _users(recipe: Recipe, typed: Mapping[str, str], given: object, seeds: int) -> Recipe:
    code = UserCode(recipe.locator, instances.copy_of(given) if recipe.label else b"")
    try:
        described, overrides = code.call(_inspect, recipe.locator, typed, seeds)
    except Unfinished as problem:
        # A crash, or a broken package among `all`, is one row's failure. A wrong name or value is bad usage.
        if problem.is_usage and (typed or ":" in recipe.locator):
            problem.reason = problem.reason.replace(GIVEN, recipe.runs)
            raise
        return replace(recipe, overrides=typed, asked=problem)
    return replace(recipe, overrides=overrides, user_code=code, asked=described)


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
    runs = {name: name for part in parts for name in (_all(assignments) if part == "all" else [part])}
    if taken := given.keys() & {*runs, *registry.LOCATORS}:
        raise UsageError(f"{min(taken)} names another locator. Give yours another name.")
    runs |= dict.fromkeys(given, GIVEN)
    runs = dict(sorted(runs.items(), key=lambda pair: registry.entry(pair[1]).cost))
    result = []
    for name, typed in _typed(runs, assignments).items():
        recipe = Recipe(runs[name], preset, device=device, label=name if name in given else "")
        recipe = (
            _built_in(recipe, typed)
            if name in registry.LOCATORS
            else _users(recipe, typed, given.get(name), seeds)
        )
        result.append(replace(recipe, tag=(tag or recipe.spelled_tag) if typed or not assignments else ""))
    return result
