import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file
from torch import Tensor

from corpora import Example, Text
from corpora.hidden_words import hidden_words, is_form_of
from locators.interface import LocatorError
from locators.neural.masked import Gap, MaskedModel
from locators.pivot.hidden import features
from locators.pivot.hidden.features import Candidates, Describer
from locators.pivot.hidden.network import Chooser
from locators.pivot.listening import Heard
from locators.pivot.weights import save_weights

# Corpora leave some hidden words out, so "none" is learned as likelier than it is.
TWO_MEANINGS_FROM = 2 / 3
_TINY = 1e-6
_WEIGHTS, _ABOUT = "hidden.safetensors", "hidden.json"


def run_around(text: Text, marked: Sequence[int], place: int) -> Gap:
    """The unbroken run of marked tokens that holds a place.

    >>> run_around(Text("a b c d e".split(), "en"), [0, 2, 3], 3)[1:]
    (2, 4)
    """
    start, end = place, place + 1
    while start - 1 in marked:
        start -= 1
    while end in marked:
        end += 1
    return Gap(text, start, end)


def _pairs(candidates: Candidates) -> list[str]:
    """Each candidate with the written word, whichever of them a pun writes."""
    return ["|".join(sorted([candidates.keys[0], key])) for key in candidates.keys]


def _rows(candidates: Candidates, counts: Sequence[int]) -> Tensor:
    """`counts` say how many other jokes of the training set have each pair."""
    remembered = torch.tensor([[math.log1p(count)] for count in counts])
    return torch.cat([torch.from_numpy(candidates.features), remembered], 1)


def _right(candidates: Candidates, example: Example) -> list[bool]:
    hidden = hidden_words(example)
    others = [
        any(is_form_of(word, gold, example.language) for gold in hidden) for word in candidates.words[1:]
    ]
    return [not hidden, *others]


def require_hidden_words(train: Sequence[Example]) -> None:
    if not any(map(hidden_words, train)):
        raise LocatorError(
            "pivot.hidden_word learns from puns that name their hidden word, and this training set has none. "
            "Add a column sounds_like, or --train on a corpus that has them."
        )


@dataclass(frozen=True)
class Namer:
    """`pairs` counts the training set's jokes by their written and hidden lemma."""

    CUES = ("odds of two meanings", "best candidate", "its share", "strength of all candidates")

    describer: Describer
    chooser: Chooser
    pairs: Counter[str]

    @property
    def model(self) -> MaskedModel:
        return self.describer.model

    @classmethod
    def fitted(cls, model: MaskedModel, train: Sequence[Example], seed: int, remembers: bool = True) -> Self:
        """A pun that names no hidden word teaches that its written word has two meanings."""
        puns = [
            (example, run_around(example, example.gold, place))
            for example in train
            for place in example.gold
            if place - 1 not in example.gold
        ]
        describer, jokes = Describer(model), defaultdict(set)
        lessons = []
        for number, ((example, _), candidates) in enumerate(
            zip(puns, describer.describe([gap for _, gap in puns]), strict=True)
        ):
            if any(right := _right(candidates, example)):
                lessons.append((joke := example.group or number, candidates, right))
                for pair in compress(_pairs(candidates), right if remembers else ()):
                    jokes[pair].add(joke)
        if not lessons:
            raise LocatorError("No hidden word of the training set sounds like its pun. Check sounds_like.")
        rows = [
            _rows(candidates, [len(jokes.get(pair, set()) - {joke}) for pair in _pairs(candidates)])
            for joke, candidates, _ in lessons
        ]
        torch.manual_seed(seed)
        chooser = Chooser(rows[0].shape[1])
        chooser.learn(rows, [torch.tensor(right) for _, _, right in lessons])
        return cls(describer, chooser, Counter({pair: len(jokes[pair]) for pair in sorted(jokes)}))

    def _name(self, candidates: Candidates, two_meanings_from: float) -> str | None:
        rows = _rows(candidates, [self.pairs[pair] for pair in _pairs(candidates)])
        written, *others = self.chooser.probabilities(rows)
        if written >= two_meanings_from or not others:
            return None
        of_lemma: dict[str, float] = defaultdict(float)
        for key, probability in zip(candidates.keys[1:], others, strict=True):
            of_lemma[key] += probability
        ranked = zip(map(of_lemma.get, candidates.keys[1:]), others, candidates.words[1:], strict=True)
        return max(ranked)[2]

    def name(self, gaps: Sequence[Gap], two_meanings_from: float = TWO_MEANINGS_FROM) -> list[str | None]:
        """The likeliest form of each pun's likeliest hidden lemma, or None for a pun of one spelling."""
        return [self._name(candidates, two_meanings_from) for candidates in self.describer.describe(gaps)]

    def _cues(self, candidates: Candidates) -> list[float]:
        # No pair is remembered here, or a known pun word would seem a pun wherever it stands.
        logits = self.chooser.logits(_rows(candidates, [0] * len(candidates.words)))
        written, *others = logits.softmax(1).mean(0).clamp(_TINY, 1 - _TINY).tolist()
        best, strength = max(others), float(logits[:, 1:].logsumexp(1).mean())
        return [math.log(written / (1 - written)), best, best / sum(others), strength]

    def hear(self, gaps: Sequence[Gap], expected: Tensor) -> list[Heard]:
        """Each gap's CUES of whether a word is hidden there, and that word. `expected` has their rows."""
        return [
            Heard(self._cues(candidates), self._name(candidates, TWO_MEANINGS_FROM))
            for candidates in self.describer.describe_with(gaps, expected)
        ]

    def save(self, folder: Path, dtype: torch.dtype) -> None:
        save_weights(self.chooser, folder / _WEIGHTS, dtype)
        about = {"features": features.VERSION, "pairs": self.pairs}
        (folder / _ABOUT).write_text(json.dumps(about, indent=0) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, model: MaskedModel, folder: Path) -> Self:
        about, weights = json.loads((folder / _ABOUT).read_bytes()), load_file(folder / _WEIGHTS)
        if about["features"] != features.VERSION:
            raise LocatorError(f"{folder} names hidden words by other features. Upgrade punbench.")
        chooser = Chooser(len(weights["mean"]))
        chooser.load_state_dict(weights)
        return cls(Describer(model), chooser.eval(), Counter(about["pairs"]))
