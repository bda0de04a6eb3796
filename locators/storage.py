"""A fitted locator as a folder: `locator.json`, beside whatever the locator saves. Nothing is pickled."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from locators import registry
from locators.baselines import Untrained
from locators.interface import Locator, LocatorError, Storable
from locators.settings import as_json

FORMAT = 1
_MANIFEST = "locator.json"
# These belong to the machine, and not to the model.
_LOCAL_SETTINGS = ("device", "precision")


def require_storable(name: str, folder: Path) -> None:
    """Checked before training too, so that no fit is wasted."""
    if not issubclass(registry.locator_class(name), Storable):
        raise LocatorError(f"{name} cannot be saved. Give it the methods save(folder) and load(folder).")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise LocatorError(f"{folder} is not empty. Name a new folder, or delete that one first.")


def _to_save(locator: Any, name: str) -> dict[str, Any]:
    saved = {}
    for setting, default in registry.default_settings(name).items():
        if setting not in _LOCAL_SETTINGS:
            try:
                saved[setting] = json.loads(as_json(value := getattr(locator.settings, setting)))
            except ValueError:
                if repr(value) != repr(default):  # a default comes back by itself
                    raise LocatorError(
                        f"{name} cannot be saved, since JSON cannot hold its setting {setting}. "
                        "Make that text, a number, a path or an enum."
                    ) from None
    return saved


def save(locator: Any, name: str, language: str, folder: Path) -> None:
    """The folder appears whole or not at all."""
    require_storable(name, folder)
    manifest = {
        "format": FORMAT,
        "locator": name,
        "version": getattr(locator, "version", 0),
        "language": language,
        "settings": _to_save(locator, name),
    }
    folder = folder.resolve()  # a folder cannot be renamed onto a link, or onto "."
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder.parent))
    try:
        (partial := scratch / "model").mkdir()
        locator.save(partial)
        (partial / _MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
        for weights in partial.glob("*.safetensors"):  # the library makes them private, whatever the umask
            shutil.copymode(partial / _MANIFEST, weights)
        if folder.exists():  # Windows renames nothing onto a folder. Without its manifest, it is no model yet
            for path in sorted(partial.iterdir(), key=lambda path: path.name == _MANIFEST):
                path.replace(folder / path.name)
        else:
            partial.replace(folder)
    finally:
        shutil.rmtree(scratch)


def _is_later(saved: Any, current: Any) -> bool:
    """A user's locator may have a version that is no number, and so has no order."""
    return isinstance(saved, int | float) and isinstance(current, int | float) and saved > current


def _settings(name: str, saved: dict[str, Any]) -> dict[str, Any]:
    """A setting that is newer than the model takes the value that answers as the code did before it.

    Where that is not its default, the setting declares it: `field(default=NEW, metadata={"before": OLD})`.
    """
    cls = registry.locator_class(name)
    declared = fields(cls.Settings) if hasattr(cls, "Settings") else ()
    settings = {field.name: field.metadata["before"] for field in declared if "before" in field.metadata}
    for setting, value in saved.items():
        declaration = registry.setting(name, setting)
        was_tuple = isinstance(value, list) and not isinstance(declaration.default, list)
        # Not strictly, since a model may hold numbers as the text that was typed for them.
        settings[setting] = declaration.checked(tuple(value) if was_tuple else value, strict=False)
    return settings


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except LocatorError:
        raise
    except Exception as error:  # a damaged file can raise nearly anything
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:120]}"
        raise LocatorError(f"{folder} is damaged ({cause}). Copy it or train it again.") from error


def locator_name(folder: Path, trusted: str = "") -> str:
    """A folder may have been sent, so it cannot choose code to import: a `module:Class` is accepted only
    if the caller names it as `trusted`."""
    if not (folder / _MANIFEST).is_file():
        raise LocatorError(f"{folder} has no {_MANIFEST}. Name a folder that `punbench train` wrote.")
    with _reading(folder):
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise LocatorError(f"{folder} has format {manifest['format']}, not {FORMAT}. Upgrade punbench.")
        name = manifest["locator"]
        if trusted and name != trusted:
            raise LocatorError(f"{folder} holds {name}, not {trusted}. Leave out --locator.")
        if ":" in name and name != trusted:
            raise LocatorError(f"{folder} needs the code of {name}. If you trust it, add --locator {name}.")
        registry.entry(name)
        return name


def refuse_changes(name: str, fitted: Mapping[str, Any], wanted: Mapping[str, Any], free: list[str]) -> None:
    """Raises if `wanted` differs from `fitted` in a setting that is not `free`."""
    for setting, value in wanted.items():
        if setting not in free and value != fitted[setting]:
            raise LocatorError(
                f"{name}.{setting} cannot take that value on this fitted model. Give it to `punbench train` "
                f"with --set. What can still change: {', '.join(free) or 'no setting'}."
            )


def _adjusted(name: str, fitted: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a saved model, with the `wanted` ones. None is taken that would have no effect."""
    cls = registry.locator_class(name)
    wanted = registry.checked_settings(name, wanted)
    before = registry.default_settings(name) | dict(fitted)
    after = before | wanted
    if cls.fit is not Untrained.fit:
        free = ["device"]
        if hasattr(cls, "adjustable"):
            free += cls.adjustable(cls.Settings(**before), cls.Settings(**after))
        refuse_changes(name, before, wanted, [setting for setting in before if setting in free])
    return after


def load(folder: Path, trusted: str = "", settings: Mapping[str, Any] | None = None) -> tuple[Locator, str]:
    """The locator and its language. `settings` replace saved ones, where a fitted model can follow them."""
    name = locator_name(folder, trusted)
    with _reading(folder):
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        current = getattr(registry.locator_class(name), "version", 0)
        if _is_later(saved := manifest["version"], current):
            remedy = "Upgrade punbench" if name in registry.LOCATORS else "Upgrade that locator"
            raise LocatorError(f"{folder} holds version {saved} of {name}, later than {current}. {remedy}.")
        chosen = _adjusted(name, _settings(name, manifest["settings"]), settings or {})
        locator: Any = registry.create(name, **chosen)
        locator.load(folder)
        return locator, manifest["language"]
