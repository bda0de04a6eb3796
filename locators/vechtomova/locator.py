import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from corpora import Text
from locators import lexicon
from locators.baselines import Untrained
from locators.interface import Location
from locators.lexicon import npmi
from locators.lexicon.resources import file_hash
from locators.vechtomova import features
from locators.vechtomova.reading import Candidate, TextView
from locators.vechtomova.settings import AUTO, VechtomovaSettings

Feature = Callable[[Candidate, TextView], int]
_CALIBRATED_IN_VERSION_2 = {"m": 0.6, "homophone_zipf": 4.0}


class Vechtomova(Untrained):
    """Marks the content word of the second half with the most points, and nothing if there is none.

    `details` has the answer's points under `features`, its homophone under `sounds_like`, and under `fired`
    the features that any word got.

    >>> tokens = "The crushed grape let out a little whine .".split()
    >>> [location] = Vechtomova().locate([Text(tokens, "en")])
    >>> location.answer, location.details["sounds_like"]
    (7, 'wine')
    """

    Settings = VechtomovaSettings
    deterministic = True
    version = 3

    def __init__(self, settings: VechtomovaSettings | None = None) -> None:
        self.settings = settings or VechtomovaSettings()

    def fingerprint(self, language: str) -> dict[str, str]:
        if not self.settings.index:
            return lexicon.fingerprint(language, npmi.SHIPPED)
        shared = lexicon.fingerprint(language)
        npmi.table_of(language, self.settings.index)  # Refuses a missing, damaged or foreign table.
        return shared | {"index": file_hash(Path(self.settings.index))}

    def load(self, folder: Path) -> None:
        """A model that was saved with `auto` keeps the calibration of its own version."""
        manifest = folder / "locator.json"
        saved = json.loads(manifest.read_bytes()) if manifest.is_file() else {}
        if (saved.get("version"), saved.get("language")) == (2, "en") and self.settings.calibrated:
            for name, value in _CALIBRATED_IN_VERSION_2.items():
                if getattr(self.settings, name) == AUTO:
                    self.settings = replace(self.settings, **{name: value})  # type: ignore[arg-type]

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        chosen: dict[str, Feature] = {name: getattr(features, name) for name in self.settings.features}
        resources = {
            language: (lexicon.lexicon_of(language), npmi.table_of(language, self.settings.index))
            for language in {text.language for text in texts}
        }
        return [
            _score(TextView(text.tokens, *resources[text.language], self.settings), chosen, len(text.tokens))
            for text in texts
        ]


def _score(reading: TextView, chosen: dict[str, Feature], size: int) -> Location:
    scores = [0.0] * size
    points = {}
    for x in reading.candidates:
        points[x.index] = {name: value for name, feature in chosen.items() if (value := feature(x, reading))}
        scores[x.index] = float(sum(points[x.index].values()))
    if not points:
        return Location(scores, [], {"features": {}, "fired": [], "sounds_like": None})
    # The tie rule: of equal words, the one closer to the end.
    best = max(reversed(reading.candidates), key=lambda x: scores[x.index])
    fired = set().union(*points.values())
    details = {
        "features": points[best.index],
        "fired": [name for name in chosen if name in fired],
        "sounds_like": reading.sounds_like(best),
    }
    return Location(scores, [best.index], details)
