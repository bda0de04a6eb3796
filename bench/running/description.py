"""What a plan needs to know of a locator. A user's is asked in a process of its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import PosixPath
from typing import Any

from bench.results.files import checksum, digest
from bench.running.fitting import Typed
from bench.running.isolation import process
from bench.running.isolation.instances import GIVEN
from bench.running.isolation.process import UserCode
from locators import registry
from locators.registry import parse
from locators.settings import as_typed


@dataclass(frozen=True)
class Description:
    """`source` is a digest of the user's code as it loads. It only tells rows apart."""

    defaults: Mapping[str, Any]
    version: Any
    overrides: Mapping[str, Any] = field(default_factory=dict)
    has_fingerprint: bool = True
    user_code: UserCode | None = None
    source: str = ""


def of_built_in(name: str) -> Description:
    """A later setting whose default changes no answer is left out, so that recipes stand."""
    cls = registry.locator_class(name)
    defaults = registry.default_settings(registry.fitted_as(name))
    for setting in fields(cls.Settings) if hasattr(cls, "Settings") else ():
        if (
            "before" in setting.metadata
            and setting.metadata["before"] == setting.default == defaults[setting.name]
        ):
            del defaults[setting.name]
    return Description(defaults, getattr(cls, "version", 0))


def _is_plain(value: Any) -> bool:
    """Whether it is data that any process can hold, without a class of the user's."""
    if type(value) in (tuple, list, dict):
        return all(map(_is_plain, value.items() if type(value) is dict else value))
    return type(value) in (str, int, float, bool, type(None), PosixPath)


def _inspect(name: str, typed: Mapping[str, str], seeds: int) -> tuple[Description, dict[str, Any]]:
    cls, sources = registry.locator_class(name), dict(process.loaded_sources)
    defaults = registry.default_settings(name)
    overrides = {setting: parse(name, setting, text) for setting, text in typed.items()}
    if overrides:
        registry.create(name, **overrides)
    if name == GIVEN and seeds > 1 and "seed" in defaults:  # an instance may refuse, and had best do so now
        registry.create(name, **overrides | {"seed": overrides.get("seed", defaults["seed"]) + 1})
    found = Description(
        {setting: value for setting, value in defaults.items() if _is_plain(value)},
        getattr(cls, "version", 0),
        {setting: v if _is_plain(v) else Typed(as_typed(v)) for setting, v in overrides.items()},
        hasattr(cls, "fingerprint"),
    )
    return found, sources


def of_users(code: UserCode, typed: Mapping[str, str] | None = None, seeds: int = 1) -> Description:
    """`typed` has the text of each `--set`, which is checked there too."""
    found, sources = code.call(_inspect, code.locator, typed or {}, seeds)
    source = digest([checksum(code.copy), {place: checksum(file.content) for place, file in sources.items()}])
    return replace(found, user_code=replace(code, sources=sources), source=source[:16])
