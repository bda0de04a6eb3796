"""`train`: one fit, saved as a model."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from bench.backends import fitting
from bench.running.progress import RunProgress
from bench.running.recipes import Recipe
from corpora.corpus import Fold
from locators import LocatorError, registry, storage


def _fit_and_save(name: str, settings: Mapping[str, Any], fold: Fold, language: str, out: Path) -> None:
    # A folder in use, a language that it lacks, or a path that cannot be made, is refused before the fit.
    storage.require_storable(name, out)
    fitting.fingerprint(registry.fitted_as(name), settings, language)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LocatorError(f"{error.filename}: {error.strerror}. Check the path.") from None
    storage.save(fitting.fitted(name, settings, *fitting.examples(fold)), name, language, out)


def train(recipe: Recipe, fold: Fold, language: str, out: Path, tell: Callable[[str], None]) -> None:
    settings = recipe.chosen(language, texts=len(fold.train))
    with RunProgress(1, tell) as bar, bar.following(f"Training {recipe.locator}", 1):
        recipe.backend.call(_fit_and_save, recipe.locator, settings, fold, language, out.absolute())
