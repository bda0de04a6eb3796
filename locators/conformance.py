"""The checks that every locator must pass. They need no test framework.

>>> from locators.baselines import LastWord
>>> check_locator(LastWord)
"""

import math
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

from corpora import Example, Text
from locators.contract import check_locations
from locators.interface import Location, Locator, Storable

# Sums in another order differ in their last digits. Reduced precision needs more: check at fp32.
TOLERANCE = 1e-4
_WORDS = {
    "en": (
        "baker tailor pilot miner",
        "dough seams plane ore",
        "bread shirts maps coal",
        "The {} spoke of {} .",
    ),
    "pt": ("padeiro músico piloto juiz", "massa dó cela pena", "pão fado mapas leis", "O {} falou de {} ."),
}


@dataclass
class Trial:
    """A way to make the locator, and the invented texts that it is checked on."""

    make: Callable[[], Locator]
    language: str = "en"

    @cached_property
    def examples(self) -> list[Example]:
        people, puns, plain, frame = _WORDS.get(self.language, _WORDS["en"])
        return [
            Example(frame.format(person, word).split(), self.language, gold, f"{person}{index}")
            for person, (index, pair) in product(
                people.split(), enumerate(zip(puns.split(), plain.split(), strict=True))
            )
            for word, gold in zip(pair, ([4], []), strict=True)
        ]

    @cached_property
    def texts(self) -> list[Text]:
        """Twins among them, and texts of other lengths."""
        twins = [example.text for example in self.examples[-6:]]
        return [*twins, Text(twins[0].tokens[2:], self.language), Text([*twins[1].tokens] * 3, self.language)]

    def fit(self) -> Locator:
        locator = self.make()
        locator.fit(self.examples[:24], self.examples[24:])
        return locator

    @cached_property
    def fitted(self) -> Locator:
        return self.fit()

    def answers(self, texts: Sequence[Text], locator: Locator | None = None) -> list[Location]:
        locations = (self.fitted if locator is None else locator).locate(texts)
        check_locations(texts, locations, [repr(" ".join(text.tokens)[:40]) for text in texts])
        return locations


def _require_same(first: Sequence[Location], second: Sequence[Location], rule: str) -> None:
    for one, other in zip(first, second, strict=True):
        close = all(
            math.isclose(a, b, abs_tol=TOLERANCE) for a, b in zip(one.scores, other.scores, strict=True)
        )
        if not (close and one.marked == other.marked and one.not_in_text == other.not_in_text):
            raise AssertionError(f"{rule}: {one} became {other}")


def answers_an_empty_call(trial: Trial) -> None:
    trial.answers([])


def scores_every_token_of_odd_texts(trial: Trial) -> None:
    odd = [[], ["."], [" ", "\u00a0", "a"], ["", "-", "-"], ["🦆", "<s>", "[SEP]"], ["ÉÇÃ", "x" * 300, "1,5"]]
    trial.answers([Text(tokens, trial.language) for tokens in odd])


def scores_every_token_of_a_long_text(trial: Trial) -> None:
    trial.answers([Text([*trial.texts[0].tokens] * 200, trial.language)])


def ignores_the_other_texts_in_a_call(trial: Trial) -> None:
    together = trial.answers(trial.texts)
    alone = [trial.answers([text])[0] for text in trial.texts]
    _require_same(together, alone, "An answer must not depend on the other texts in the call")
    _require_same(together, trial.answers(trial.texts[::-1])[::-1], "An answer must not depend on order")


def fits_the_same_way_twice(trial: Trial) -> None:
    again = trial.answers(trial.texts, trial.fit())
    _require_same(trial.answers(trial.texts), again, "Two fits with the same settings must agree")


def loads_what_it_saved(trial: Trial) -> None:
    """Applies to a locator that has `save` and `load`."""
    loaded = trial.make()
    if isinstance(trial.fitted, Storable) and isinstance(loaded, Storable):
        with tempfile.TemporaryDirectory() as folder:
            trial.fitted.save(Path(folder))
            loaded.load(Path(folder))
            again = trial.answers(trial.texts, loaded)
        _require_same(trial.answers(trial.texts), again, "A loaded locator must answer as the saved one")


CHECKS = (
    answers_an_empty_call,
    scores_every_token_of_odd_texts,
    scores_every_token_of_a_long_text,
    ignores_the_other_texts_in_a_call,
    fits_the_same_way_twice,
    loads_what_it_saved,
)


def check_locator(make: Callable[[], Locator], language: str = "en") -> None:
    """Try a locator on made-up texts, and raise an error at the first rule that it breaks.

    `make` returns a new, unfitted locator, so a class will do. The locator must answer empty, odd and long
    texts. Two fits must agree, a saved one must answer the same, and no answer may depend on the other texts
    in the call.
    """
    trial = Trial(make, language)
    for check in CHECKS:
        try:
            check(trial)
        except Exception as error:
            error.add_note(f"The locator failed the check that it {check.__name__.replace('_', ' ')}.")
            raise
