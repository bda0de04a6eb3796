"""What speaks for each candidate: its sound, its frequency, and how it fits the pun's place and the topic."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, Levenshtein, Postfix, Prefix
from torch import Tensor

from corpora import Text
from locators.lexicon import lexicon_of
from locators.lexicon.meanings import meanings_of
from locators.lexicon.npmi import table_of
from locators.lexicon.tokens import normal_form
from locators.lexicon.words import MAX_WORD_LENGTH
from locators.neural.masked import PER_PIECE, Gap, MaskedModel
from locators.pivot.hidden.candidates import VOWEL, Forms, class_of, vocabulary_of
from locators.support import memo

Floats = NDArray[np.float32]
# Raised whenever a value of the features changes.
VERSION = 1
_FILLS = 1000
_CONTEXT = 30  # tokens on each side
_REMEMBERED = 50_000
_EDITS = (
    "vowel for vowel", "same class", "other class",
    *(f"{kind} {place}" for kind in ("insert", "delete") for place in ("first", "inside", "last")),
    "vowel comes or goes", "first replaced",
)  # fmt: skip


class Candidates(NamedTuple):
    """The first of `words` is the written one. `keys` are equal for the forms of one word."""

    words: list[str]
    keys: list[str]
    features: Floats


def _edits(written: str, heard: str) -> list[float]:
    """How many changes of each of _EDITS turn one sound into the other."""
    counts: Counter[str] = Counter()
    before, after = class_of(written), class_of(heard)
    for edit in Levenshtein.editops(written, heard):
        kind, old, new = edit.tag, edit.src_pos, edit.dest_pos
        if kind == "replace":
            alike = "vowel for vowel" if before[old] == VOWEL else "same class"
            counts[alike if before[old] == after[new] else "other class"] += 1
            counts["first replaced"] += old == 0
        else:
            is_last = old >= len(written) if kind == "insert" else new >= len(heard)
            counts[f"{kind} {'first' if 0 in (old, new) else 'last' if is_last else 'inside'}"] += 1
            counts["vowel comes or goes"] += (after[new] if kind == "insert" else before[old]) == VOWEL
    return [math.sqrt(counts[edit]) for edit in _EDITS]


def _likeness(written: Forms, heard: Forms) -> list[float]:
    values = []
    for first, second in zip(written, heard, strict=True):
        shortest = max(min(len(first), len(second)), 1)
        values += [
            Levenshtein.normalized_similarity(first, second),
            Indel.similarity(first, second) / 2 / shortest,
            Prefix.similarity(first, second) / shortest,
            Postfix.similarity(first, second) / shortest,
            first == second,
            second in first,
        ]
    return [*values, *_edits(written.exact, heard.exact), math.log1p(len(heard.sound))]


def _written(gap: Gap) -> str:
    return " ".join(map(normal_form, gap.text.tokens[gap.start : gap.end]))[:MAX_WORD_LENGTH]


def _best_two(values: Floats) -> Floats:
    """Of each row, the highest value and the mean of the two highest."""
    top = np.sort(np.pad(values, ((0, 0), (2, 0)), constant_values=0), axis=1)[:, -2:]
    return np.column_stack([top[:, 1], top.mean(1)])


class Describer:
    def __init__(self, model: MaskedModel) -> None:
        self.model = model
        self._spelled = lru_cache(_REMEMBERED)(self._spell)
        self._subwords = lru_cache(_REMEMBERED)(self._cut)
        self._word = lru_cache(_REMEMBERED)(self._out_of_context)

    def _spell(self, subword: int) -> str:
        return self.model.aligner.tokenizer.decode([subword]).strip().lower()

    def _cut(self, word: str) -> list[list[int]]:
        """As it stands, and as a name."""
        return self.model.subwords([word, word.title()])

    def _out_of_context(self, phrase: str, language: str) -> tuple[Forms, str, list[float]]:
        lexicon, meanings = lexicon_of(language), meanings_of(language)
        words = [lexicon.word(word) for word in phrase.split() or [""]]
        rarest = min(words, key=lambda word: word.zipf)
        nouns, verbs, adjectives, adverbs, categories, names = meanings.profiles[
            meanings.row(rarest.key)
        ].tolist()
        values = [
            *(rarest.zipf, lexicon.zipf(rarest.key), lexicon.is_listed(rarest.form), bool(rarest.lemma)),
            *map(math.log1p, (nouns + verbs + adjectives + adverbs, categories, len(words))),
            *(names / 100, rarest.key == rarest.form),
        ]
        return vocabulary_of(language).forms(phrase), " ".join(word.key for word in words), values

    def _fits(self, words: Sequence[str], expected: Tensor) -> Floats:
        """The log-probability of each word's first subword, and how many follow it; also as a name."""
        cuts = [self._subwords(word) for word in words]
        firsts = expected.numpy()[[[ids[0] for ids in cut] for cut in cuts]]
        further = np.array([[len(ids) - 1 for ids in cut] for cut in cuts])
        return np.column_stack([(firsts + PER_PIECE * further).max(1), firsts, further.clip(max=2)])

    def _directions(self, words: Sequence[str]) -> Tensor:
        cuts = [self._subwords(word)[0] for word in words]
        pieces = self.model.directions(
            torch.tensor([piece for ids in cuts for piece in ids], dtype=torch.long)
        )
        owners = torch.repeat_interleave(torch.tensor(list(map(len, cuts)), dtype=torch.long))
        return torch.nn.functional.normalize(
            torch.zeros(len(cuts), pieces.shape[1]).index_add(0, owners, pieces.cpu())
        )

    def _topic(self, gap: Gap, words: Sequence[str], keys: Sequence[str], fills: Sequence[str]) -> Floats:
        """How near each word is to the other words of the text, and to those expected in its place."""
        language = gap.text.language
        lexicon, meanings, table = lexicon_of(language), meanings_of(language), table_of(language)
        earlier, later = gap.sides(_CONTEXT)
        context = [word for word in map(lexicon.word, [*earlier, *later]) if word.lemma]
        lemmas, expected = [word.lemma for word in context], [lexicon.word(fill).key for fill in fills]
        vectors, directions = meanings.vectors[list(map(meanings.row, keys))], self._directions(words)
        partners = [table.ids.get(lemma) for lemma in lemmas]
        nearness = [
            vectors @ meanings.vectors[list(map(meanings.row, lemmas))].T,
            vectors @ meanings.vectors[list(map(meanings.row, expected))].T,
            (directions @ self._directions([word.form for word in context]).T).numpy(),
            (directions @ self._directions(fills).T).numpy(),
            np.array([table.row(key, partners) for key in keys], np.float32),
        ]
        to_written = [vectors @ vectors[0], (directions @ directions[0]).numpy()]
        return np.column_stack([*map(_best_two, nearness), *to_written, [key in lemmas for key in keys]])

    def _fills(self, expected: Tensor) -> dict[str, float]:
        """The likeliest words, in that order, with their log-probabilities."""
        fits, subwords = expected.topk(min(_FILLS, len(expected)))
        fills: dict[str, float] = {}
        for subword, fit in zip(subwords.tolist(), fits.tolist(), strict=True):
            fills.setdefault(self._spelled(subword), fit)
        return fills

    def _describe(self, gap: Gap, expected: Tensor, fills: list[str], near: list[str]) -> Candidates:
        language, written = gap.text.language, _written(gap)
        forms, key, _ = self._word(written, language)
        words = [
            written,
            *(word for word in near if word != written and self._word(word, language)[1] != key),
        ]
        described = [self._word(word, language) for word in words]
        vocabulary = vocabulary_of(language)
        keys, root = [key for _, key, _ in described], vocabulary.forms(vocabulary.root(written))
        fits = self._fits(words, expected)
        best_of_key: dict[str, float] = {}
        for word_key, fit in zip(keys, fits[:, 0].tolist(), strict=True):
            best_of_key[word_key] = max(fit, best_of_key.get(word_key, fit))
        likeness = [
            [
                *_likeness(forms, heard),
                Levenshtein.normalized_similarity(root.sound, heard.sound),
                root.sound == heard.sound,
                *values,
            ]
            for heard, _, values in described
        ]
        of_context = np.column_stack(
            [fits, [best_of_key[key] for key in keys], self._topic(gap, words, keys, fills[:10])]
        )
        # Each is weighed against the written word, so every row ends with that one's.
        of_written = [*of_context[0], *described[0][2], math.log1p(len(forms.sound)), float(expected.max())]
        rows = np.column_stack([likeness, of_context, np.tile(of_written, (len(words), 1))])
        return Candidates(words, keys, rows.astype(np.float32))

    def describe_with(self, gaps: Sequence[Gap], expected: Tensor) -> list[Candidates]:
        """`expected` has the model's row for each gap."""
        described = {}
        rows = expected.cpu()
        for language in {gap.text.language for gap in gaps}:
            part = [number for number, gap in enumerate(gaps) if gap.text.language == language]
            fills = [self._fills(rows[number]) for number in part]
            near = vocabulary_of(language).near([_written(gaps[number]) for number in part], fills)
            for number, fits, words in zip(part, fills, near, strict=True):
                described[number] = self._describe(gaps[number], rows[number], list(fits), words)
        return [described[number] for number in range(len(gaps))]

    def _describe_all(self, gaps: Sequence[Gap]) -> list[Candidates]:
        described: dict[int, Candidates] = {}
        for numbers, rows in self.model.expected(gaps):
            found = self.describe_with([gaps[number] for number in numbers], rows)
            described.update(zip(numbers, found, strict=True))
        return [described[number] for number in range(len(gaps))]

    def describe(self, gaps: Sequence[Gap]) -> list[Candidates]:
        """The folds of a run share the work."""
        if (held := memo.active()) is None or not self.model.name:
            return self._describe_all(gaps)
        # An example's answer is no part of a key.
        plain = [
            Gap(Text(text.tokens, text.language, before=text.before), start, end) for text, start, end in gaps
        ]
        kind = "candidates", self.model.name, self.model.hardware
        return held.recall(kind, plain, self._describe_all, lambda found: found.features.nbytes)
