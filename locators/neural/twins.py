"""Words to put in a pun's place, so that the joke keeps its shape and loses its pun."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import torch
from torch import Tensor

from corpora import Example
from locators.lexicon import lexicon_of
from locators.lexicon.alike import sound_index_of
from locators.neural.devices import choose_hardware
from locators.neural.encoder import load_encoder
from locators.neural.masked import Gap, MaskedModel

# Three are the model's fills. From those alone a locator learns that any odd word is a pun, so the last is
# the word of another pun.
KINDS = ("likeliest", "as rare", "like meaning", "borrowed")
_CONSIDERED = 1000
_FLUENT = 30
_SHORTEST = 3
_STEM = 4


def keeps_the_pun(word: str, pun: str, language: str) -> bool:
    """Whether the word is a form of the pun, holds it or lies in it, or sounds nearly like it.

    >>> [keeps_the_pun(word, "whine", "en") for word in ("whining", "wine", "fine", "sigh")]
    [True, True, True, False]
    """
    lexicon, sounds = lexicon_of(language), sound_index_of(language)
    new, old = lexicon.word(word), lexicon.word(pun)
    shorter, longer = sorted((new.form, old.form), key=len)
    return (
        new.key == old.key
        or new.form[:_STEM] == old.form[:_STEM]
        or (len(shorter) >= _SHORTEST and shorter in longer)
        or sounds.sound(new.form) == sounds.sound(old.form)
        or not set(lexicon.sounds(new.form)).isdisjoint(lexicon.sounds(old.form))
        or new.form in sounds.near(old.form)
    )


def in_case_of(word: str, replaced: str) -> str:
    """
    >>> in_case_of("sigh", "WHINE"), in_case_of("sigh", "Whine"), in_case_of("Sigh", "whine")
    ('SIGH', 'Sigh', 'sigh')
    """
    if replaced.isupper() and len(replaced) > 1:
        return word.upper()
    return word.capitalize() if replaced[:1].isupper() else word.lower()


def is_one_run(example: Example) -> bool:
    """Only a pun in one place can give way to one word."""
    return bool(example.gold) and example.gold[-1] - example.gold[0] == len(example.gold) - 1


class TwinMaker:
    def __init__(self, model: MaskedModel, language: str) -> None:
        self._model, self._language, self._lexicon = model, language, lexicon_of(language)
        tokenizer = model.aligner.tokenizer
        spelled = tokenizer.decode_batch([[number] for number in range(tokenizer.get_vocab_size())])
        words = sorted({word for word in map(str.strip, spelled) if self._is_content_word(word)})
        whole = [
            (word, ids[0]) for word, ids in zip(words, model.subwords(words), strict=True) if len(ids) == 1
        ]
        self._words = [word for word, _ in whole]
        self._ids = torch.tensor([number for _, number in whole], device=model.hardware.device)
        self._capitalised = torch.tensor([not word.islower() for word in self._words]).to(self._ids.device)
        self._directions = model.directions(self._ids)

    def _is_content_word(self, word: str) -> bool:
        listed = len(word) >= _SHORTEST and word.isalpha() and self._lexicon.is_listed(word.lower())
        return listed and bool(self._lexicon.word(word).lemma)

    def replacements(
        self, puns: Sequence[Example], lenders: Sequence[Example] | None = None
    ) -> list[list[str]]:
        """For each pun, a word of each of KINDS, as far as there are any. Each pun `is_one_run`.

        Words are borrowed from the one-word puns of `lenders`, or else of `puns`.
        """
        chosen: list[list[str]] = [[] for _ in puns]
        single = [pun for pun in (puns if lenders is None else lenders) if len(pun.gold) == 1]
        lent = sorted({word for pun in single if (word := pun.tokens[pun.gold[0]]).isalpha()})
        for numbers, rows in self._model.expected([Gap(pun, pun.gold[0], pun.gold[-1] + 1) for pun in puns]):
            for number, row in zip(numbers, rows[:, self._ids], strict=True):
                chosen[number] = self._choose(puns[number], row, lent)
        return chosen

    def _choose(self, pun: Example, likelihoods: Tensor, lent: Sequence[str]) -> list[str]:
        lexicon, written = self._lexicon, [pun.tokens[place] for place in pun.gold]
        readings = [*written, *" ".join(pun.alternatives).split()]
        taken = {lexicon.word(token).key for token in pun.tokens}

        def allowed(words: Iterable[str]) -> Iterator[str]:
            for word in words:
                fresh = lexicon.word(word).key not in taken
                if fresh and not any(keeps_the_pun(word, other, self._language) for other in readings):
                    yield word

        if written[0].islower():
            likelihoods = likelihoods.masked_fill(self._capitalised, -torch.inf)
        best = likelihoods.topk(min(_CONSIDERED, len(likelihoods))).indices
        fills = [self._words[place] for place in best.tolist()]
        meant = [
            self._model.directions(best.new_tensor(ids)).mean(0) for ids in self._model.subwords(readings)
        ]
        likeness = (self._directions[best] @ torch.nn.functional.normalize(torch.stack(meant)).T).amax(1)
        zipf = min(lexicon.word(word).zipf for word in written)
        seeded = random.Random(" ".join(pun.tokens).encode(errors="replace"))
        chosen = []
        for ranked in (
            fills,
            sorted(islice(allowed(fills), _FLUENT), key=lambda word: abs(lexicon.word(word).zipf - zipf)),
            [fills[place] for place in likeness.argsort(descending=True, stable=True).tolist()],
            seeded.sample(lent, min(_FLUENT, len(lent))),
        ):
            if word := next(allowed(ranked), ""):
                taken.add(lexicon.word(word).key)
                chosen.append(in_case_of(word, written[0]))
        return chosen


def twin_maker(language: str, encoder: str = "", device: str = "auto") -> TwinMaker:
    usual = lexicon_of(language).adapter.MASKED_MODEL  # another language is refused before a download
    model = MaskedModel(load_encoder(encoder or usual, masked=True), choose_hardware(device, "auto"))
    return TwinMaker(model, language)
