"""A benchmark for pun location.

>>> import punbench
>>> punbench.locate("The crushed grape let out a little whine.", locator="ranker").words
['whine']
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bench import UsageError, __version__
from corpora import Example, Text
from locators import Location, Locator, LocatorError, UnsupportedLanguage

if TYPE_CHECKING:
    from locators.conformance import check_locator
    from punbench.ablation import ablate
    from punbench.board import merge, score
    from punbench.corpus import load
    from punbench.evaluation import evaluate
    from punbench.finder import Found, PunFinder, locate
    from punbench.results import Results, published, read
    from punbench.scanning import Hit, scan

# Imported on first use, so that `import punbench` is instant.
_HOMES = {
    "Found": "punbench.finder",
    "Hit": "punbench.scanning",
    "PunFinder": "punbench.finder",
    "Results": "punbench.results",
    "ablate": "punbench.ablation",
    "check_locator": "locators.conformance",
    "evaluate": "punbench.evaluation",
    "load": "punbench.corpus",
    "locate": "punbench.finder",
    "merge": "punbench.board",
    "published": "punbench.results",
    "read": "punbench.results",
    "scan": "punbench.scanning",
    "score": "punbench.board",
}
__all__ = [
    "Example",
    "Found",
    "Hit",
    "Location",
    "Locator",
    "LocatorError",
    "PunFinder",
    "Results",
    "Text",
    "UnsupportedLanguage",
    "UsageError",
    "__version__",
    "ablate",
    "check_locator",
    "evaluate",
    "load",
    "locate",
    "merge",
    "published",
    "read",
    "scan",
    "score",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'punbench' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
