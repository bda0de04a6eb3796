"""Presets are the TOML files in this folder."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import UsageError

DEFAULT = "quick"


@dataclass(frozen=True)
class Preset:
    """A corpus without a training part is cut into `folds`, of which the first `folds_run` are scored."""

    name: str
    summary: str
    folds: int
    folds_run: int
    locators: dict[str, dict[str, Any]]

    def settings(self, locator: str, language: str) -> dict[str, Any]:
        """A table inside a locator's is named after a language, and wins for that language."""
        table = self.locators.get(locator, {})
        common = {name: value for name, value in table.items() if not isinstance(value, dict)}
        return common | table.get(language, {})


def names() -> list[str]:
    return sorted(path.stem for path in Path(__file__).parent.glob("*.toml"))


def load(name: str) -> Preset:
    if name not in names():
        raise UsageError(f"Unknown preset '{name}'. Choose from: {', '.join(names())}.")
    return Preset(name, **tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8")))
