"""A fitted locator as a folder: `locator.json`, beside whatever the locator saves. Nothing is pickled."""

import json
import shutil
import tempfile
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from locators import registry
from locators.interface import Locator, LocatorError, Storable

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


def save(locator: Any, name: str, language: str, folder: Path) -> None:
    """The folder appears whole or not at all."""
    require_storable(name, folder)
    settings = asdict(locator.settings) if hasattr(locator, "Settings") else {}
    manifest = {
        "format": FORMAT,
        "locator": name,
        "version": getattr(locator, "version", 0),
        "language": language,
    }
    manifest["settings"] = {key: value for key, value in settings.items() if key not in _LOCAL_SETTINGS}
    folder = folder.resolve()  # a folder cannot be renamed onto a link, or onto "."
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder.parent))
    try:
        (partial := scratch / "model").mkdir()
        locator.save(partial)
        (partial / _MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
        for weights in partial.glob("*.safetensors"):  # the library makes them private, whatever the umask
            shutil.copymode(partial / _MANIFEST, weights)
        partial.replace(folder)
    finally:
        shutil.rmtree(scratch)


def _is_later(saved: Any, current: Any) -> bool:
    """A user's locator may have a version that is no number, and so has no order."""
    return isinstance(saved, int | float) and isinstance(current, int | float) and saved > current


def _settings(cls: Any, saved: dict[str, Any]) -> dict[str, Any]:
    """A setting that is newer than the model takes the value that answers as the code did before it.

    Where that is not its default, the setting declares it: `field(default=NEW, metadata={"before": OLD})`.
    """
    declared = fields(cls.Settings) if hasattr(cls, "Settings") else ()
    before = {own.name: own.metadata["before"] for own in declared if "before" in own.metadata}
    return before | {
        name: tuple(value) if isinstance(value, list) else value for name, value in saved.items()
    }


def load(folder: Path, trusted: str = "") -> tuple[Locator, str]:
    """The locator and its language. A folder may have been sent, so it cannot choose code to import:
    a `module:Class` is loaded only if the caller names it as `trusted`."""
    if not (folder / _MANIFEST).is_file():
        raise LocatorError(f"{folder} has no {_MANIFEST}. Name a folder that `punbench train` wrote.")
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise LocatorError(f"{folder} has format {manifest['format']}, not {FORMAT}. Upgrade punbench.")
        name = manifest["locator"]
        if trusted and name != trusted:
            raise LocatorError(f"{folder} holds {name}, not {trusted}. Leave out --locator.")
        if ":" in name and name != trusted:
            raise LocatorError(f"{folder} needs the code of {name}. If you trust it, add --locator {name}.")
        cls = registry.locator_class(name)
        if _is_later(saved := manifest["version"], current := getattr(cls, "version", 0)):
            remedy = "Upgrade punbench" if name in registry.LOCATORS else "Upgrade that locator"
            raise LocatorError(f"{folder} holds version {saved} of {name}, later than {current}. {remedy}.")
        locator: Any = registry.create(name, **_settings(cls, manifest["settings"]))
        locator.load(folder)
        return locator, manifest["language"]
    except LocatorError:
        raise
    except Exception as error:  # a damaged file can raise nearly anything
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:120]}"
        raise LocatorError(f"{folder} is damaged ({cause}). Copy it or train it again.") from error
