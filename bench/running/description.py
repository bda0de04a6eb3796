"""What a plan needs to know of a locator. A user's is asked in a process of its own."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from bench import UsageWarning
from bench.results.files import digest
from bench.running import drift
from bench.running.given import GIVEN
from bench.running.own_code import OwnCode, file_hash
from locators import external, registry
from locators.settings import as_typed, parse

_NAMES_SHOWN = 10


class Typed(str):
    """A setting of a type that only the user's module has, kept as it is typed until it gets there."""


@dataclass(frozen=True)
class Description:
    """`source` is a digest of a user's files `in_source`, and `root` the folder that they are named from."""

    defaults: Mapping[str, Any]
    version: Any
    overrides: Mapping[str, Any] = field(default_factory=dict)
    has_fingerprint: bool = True
    own: OwnCode | None = None
    source: str = ""
    root: str = ""
    in_source: frozenset[str] = frozenset()


def of_built_in(name: str) -> Description:
    """A later setting whose default changes no answer is left out, so that recipes and cache keys stand."""
    cls = registry.locator_class(name)
    defaults = registry.default_settings(registry.fitted_as(name))
    for own in fields(cls.Settings) if hasattr(cls, "Settings") else ():
        if "before" in own.metadata and own.metadata["before"] == own.default == defaults[own.name]:
            del defaults[own.name]
    return Description(defaults, getattr(cls, "version", 0))


def _inspect(name: str, typed: Mapping[str, str]) -> tuple[Description, dict[str, str], dict[str, str]]:
    start, cls, target = Path.cwd(), registry.locator_class(name), registry.entry(name).target
    state = drift.state() if name == GIVEN else {}
    overrides = {setting: parse(name, setting, text) for setting, text in typed.items()}
    if overrides:
        registry.create(name, **overrides)
    files = external.source_files(target)
    roots = [str(path).removesuffix(relative) for relative, path in files.items()]
    found = Description(
        {
            setting: value
            for setting, value in registry.default_settings(name).items()
            if drift.is_plain(value)
        },
        getattr(cls, "version", 0),
        {setting: v if drift.is_plain(v) else Typed(as_typed(v)) for setting, v in overrides.items()},
        hasattr(cls, "fingerprint"),
        source=external.source_digest(target),
        root=os.path.normpath(roots[0] if roots else start),
    )
    return found, {os.path.normpath(path): file_hash(path) for path in files.values()}, state


def of_own(own: OwnCode, typed: Mapping[str, str] | None = None) -> Description:
    """`typed` has the text of each `--set`, which is checked there too."""
    (found, beside, fresh), imported, path = own.call(_inspect, own.locator, typed or {})
    if fresh and (changed := drift.differences(drift.state(), fresh)):
        warnings.warn(
            f"Each fit imports your modules from their files, and will not see what differs in memory: "
            f"{', '.join(changed[:_NAMES_SHOWN])}. Put a change in the file, the class or its Settings.",
            UsageWarning,
            stacklevel=2,
        )
    files = beside | imported
    places = [os.path.abspath(place) for place in path]  # noqa: PTH100 (pathlib's keeps "..")
    holding = tuple(place for place in places if any(Path(name).is_relative_to(place) for name in files))
    source = digest(own.given)[:16] if own.given else found.source
    own = replace(own, files=files, source_path=holding)
    return replace(found, own=own, source=source, in_source=frozenset(beside))
