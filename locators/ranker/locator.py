import json
import re
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from corpora import Example, Text
from locators.interface import Location, LocatorError
from locators.lexicon.resources import weights_folder
from locators.marking import Marking, choose_marking, top_token
from locators.ranker import hearing
from locators.ranker.features import NAMES, fingerprint, read
from locators.ranker.network import Floats, Network, fit_network
from locators.ranker.reading import Reading
from locators.ranker.settings import RankerSettings
from locators.support.threads import one_thread

PRETRAINED = Path(__file__).with_name("pretrained")
_CONTENT = NAMES.index("shape.content")
_NEARLY_ALL = 0.95
_UNLIKELY = 1e-9
_EXPLAINED = 5
# A feature and its comparisons with the rest of the text are one reason, and so are a vector's axes.
_REASONS, _EXPLAINED_AS = np.unique(
    [re.sub(r"_(in_text|behind_best|\d+)$", "", name) for name in NAMES], return_inverse=True
)
_WEIGHTS, _ABOUT = "weights.safetensors", "ranker.json"


class Ranker:
    """Gives each token its probability of being in the pun, from lexical features alone.

    `details` is about the top token, marked or not: under `features` what the strongest features add to its
    log-odds, and under `sounds_like` what it was heard as, if anything.

    >>> tokens = "The crushed grape let out a little whine .".split()
    >>> [location] = Ranker.pretrained("en").locate([Text(tokens, "en")])
    >>> location.answer, location.details["sounds_like"]
    (7, 'wine')
    """

    Settings = RankerSettings
    version = 2
    document_threshold: float | None = None
    possible_threshold: float | None = None

    def __init__(self, settings: RankerSettings | None = None) -> None:
        self.settings = settings or RankerSettings()
        self._fitted: tuple[Network, bool, Marking] | None = None

    @classmethod
    def pretrained(cls, language: str, *, documents: bool = False) -> Self:
        """With the shipped weights. They have seen the public corpora, so never score them on those.

        Those for `documents` have also learned from running text.
        """
        ranker = cls()
        ranker.load(weights_folder(PRETRAINED, language, documents))
        return ranker

    def fingerprint(self, language: str) -> dict[str, str]:
        return fingerprint(language)

    @one_thread()
    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        """Learns the weights on `train`, and the threshold on `dev`, or on `train` if `dev` has no pun."""
        labels = np.array([place in text.gold for text in train for place in range(len(text.tokens))], bool)
        if labels.all() or not labels.any():
            raise LocatorError("ranker needs training texts with puns, and with words that are not puns.")
        rows = np.concatenate([matrix for _, matrix in read(train)])
        if content_only := _content_only(rows, labels):
            rows, labels = rows[content := rows[:, _CONTENT] > 0], labels[content]
        used = np.array([name.partition(".")[0] in self.settings.features for name in NAMES])
        network = fit_network(rows, labels, used, self.settings)
        held_out = dev if any(text.gold for text in dev) else train
        scores = [_scores(network, content_only, *text) for text in read(held_out)]
        marking = choose_marking(train, held_out, scores, self.settings.false_alarms)
        self._fitted = network, content_only, marking

    def _parts(self) -> tuple[Network, bool, Marking]:
        if self._fitted is None:
            raise LocatorError("ranker is not trained. Call fit or load, or use Ranker.pretrained(language).")
        return self._fitted

    @property
    def threshold(self) -> float:
        return self._parts()[2].threshold

    def mark_from(self, threshold: float) -> None:
        network, content_only, marking = self._parts()
        self._fitted = network, content_only, replace(marking, threshold=threshold, abstains=True)

    @one_thread()
    def locate(self, texts: Sequence[Text]) -> list[Location]:
        network, content_only, marking = self._parts()
        locations = []
        for reading, matrix in read(texts):
            scores = _scores(network, content_only, reading, matrix)
            locations.append(
                Location(scores, marking.marked(scores), _details(network, reading, matrix, scores))
            )
        return locations

    def save(self, folder: Path) -> None:
        from safetensors.numpy import save

        network, content_only, marking = self._parts()
        folder.mkdir(parents=True, exist_ok=True)
        arrays = {name: np.ascontiguousarray(array) for name, array in asdict(network).items()}
        (folder / _WEIGHTS).write_bytes(save(arrays))
        about = {
            "version": self.version,
            "content_only": content_only,
            "marking": asdict(marking),
            "document_threshold": self.document_threshold,
            "possible_threshold": self.possible_threshold,
            "features": NAMES,
        }
        (folder / _ABOUT).write_text(json.dumps(about, indent=1) + "\n", encoding="utf-8")

    def load(self, folder: Path) -> None:
        from safetensors.numpy import load

        about = json.loads((folder / _ABOUT).read_bytes())
        if about["version"] > self.version:
            raise LocatorError(f"{folder} holds a later version of ranker. Upgrade punbench.")
        if tuple(about["features"]) != NAMES:
            raise LocatorError(f"{folder} holds a ranker with other features. Train it again.")
        arrays = load((folder / _WEIGHTS).read_bytes())
        network = Network(*(arrays[field.name] for field in fields(Network)))
        # Weights of the wrong shape fail here, and not at the first text.
        network.log_odds(np.zeros((1, len(NAMES)), np.float32))
        self._fitted = network, about["content_only"], Marking(**about["marking"])
        self.document_threshold = about.get("document_threshold")
        self.possible_threshold = about.get("possible_threshold")


def _content_only(rows: Floats, labels: NDArray[np.bool_]) -> bool:
    """Whether the puns are nearly all content words. Then no other token is worth the networks' effort."""
    content = rows[:, _CONTENT] > 0
    return bool(content[labels].mean() >= _NEARLY_ALL and not labels[content].all())


def _scores(network: Network, content_only: bool, reading: Reading, matrix: Floats) -> list[float]:
    """A sign may lie inside a pun's span, but it is never the top token: it scores below the top word."""
    probabilities = np.full(len(matrix), _UNLIKELY)
    ranked = matrix[:, _CONTENT] >= content_only
    probabilities[ranked] = network.probabilities(matrix[ranked])
    scored = list(zip(probabilities.tolist(), reading.entries, strict=True))
    ceiling = 0.99 * max((score for score, entry in scored if entry.is_word), default=0.0)
    return [score if entry.is_word else min(score, ceiling) for score, entry in scored]


def _details(network: Network, reading: Reading, matrix: Floats, scores: list[float]) -> dict[str, Any]:
    if (top := top_token(scores)) is None:
        return {"features": {}, "sounds_like": None}
    contributions = np.bincount(_EXPLAINED_AS, network.contributions(matrix[top]))
    strongest = np.argsort(-abs(contributions))[:_EXPLAINED].tolist()
    return {
        "features": {str(_REASONS[reason]): round(float(contributions[reason]), 3) for reason in strongest},
        "sounds_like": hearing.sounds_like(reading, top),
    }
