"""What the shipped weights for documents learn from: jokes, scenes with puns, and ordinary prose."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import punbench
from corpora import Example, catalog
from corpora.corpus import Fold, Item
from corpora.protocols import far_from, trained_on
from corpora.twins import twins_of
from locators.neural.twins import twin_maker
from scripts import prose, scenes
from scripts.scenes import Scene, words

# SemEval has only dictionary words, and no headlines. These are model-labelled.
_COINED = Path(__file__).with_name("data") / "coined-en.tsv"
_TWINS_OF_A_JOKE = 2
# A twin still has its pun's setup. With all of them, fewer of dev's puns stand out from its prose.
_SCENES_TWINS_FOR_EACH_KEPT = 4
_SHARE_SET_IN_PROSE = 0.15
# What stands before a joke that a character tells, and after it.
_TOLD = {
    "en": [
        ('"', '" said the old man.'),
        ('"', '" she said, and went back to her work.'),
        ('"', '" he replied, without looking up.'),
        ('My brother shrugged and said, "', '"'),
    ],
    "pt": [
        ("—", "— disse o velho."),
        ("—", "— respondeu ela, e voltou ao trabalho."),
        ("—", "— explicou ele, sem levantar os olhos."),
        ('Meu irmão deu de ombros e disse: "', '"'),
    ],
}


class Part(NamedTuple):
    """`prose` has the passages of each source, which are taken to have no pun."""

    jokes: list[Example]
    scenes: list[Scene]
    prose: dict[str, list[Example]]

    def all_prose(self) -> list[Example]:
        return [passage for passages in self.prose.values() for passage in passages]

    def examples(self) -> list[Example]:
        twins = scenes.twins_in(self.scenes)[::_SCENES_TWINS_FOR_EACH_KEPT]
        return [*self.jokes, *scenes.passages_in(self.scenes), *twins, *self.all_prose()]

    def for_pivot(self) -> list[Example]:
        """Prose counts twice, after which more of dev's puns stand out from its prose."""
        return self.examples() + self.all_prose()

    def for_ranker(self) -> list[Example]:
        """Jokes count twice, and half of the prose is left out, or it finds fewer of dev's jokes."""
        return [*self.jokes, *self.jokes, *scenes.passages_in(self.scenes), *self.all_prose()[::2]]


def fold_of(language: str) -> Fold:
    """Its test texts stay unseen, so the shipped weights can be scored on them."""
    if language == "en":
        return trained_on(catalog.load("pun-unintended"), catalog.load("semeval-twins")).folds[0]
    return catalog.load("puntuguese-grouped").folds[0]


def examples(items: Sequence[Item]) -> list[Example]:
    return [item.example for item in items]


def with_hyphens_joined(example: Example) -> Example:
    """SemEval cuts "well-read" in three, so a whole one would be taken for a sign of prose."""
    tokens: list[str] = []
    places = []
    old = ["", "", *example.tokens, ""]
    for index, token in enumerate(example.tokens, 2):
        if any(
            old[at] == "-" and old[at - 1].isalpha() and old[at + 1].isalpha() for at in (index - 1, index)
        ):
            tokens[-1] += token
        else:
            tokens.append(token)
        places.append(len(tokens) - 1)
    return replace(example, tokens=tokens, gold=[places[place] for place in example.gold])


def _with_few_twins(items: Sequence[Item]) -> list[Item]:
    twins = Counter[str]()
    kept = []
    for item in items:
        if item.twin_of:
            twins[item.twin_of] += 1
        if not item.twin_of or twins[item.twin_of] <= _TWINS_OF_A_JOKE:
            kept.append(item)
    return kept


def _jokes(items: Sequence[Item], language: str) -> list[Example]:
    jokes = examples(_with_few_twins(items))
    return list(map(with_hyphens_joined, jokes)) if language == "en" else jokes


def _coined(test: Sequence[Item]) -> list[Item]:
    """Each three times, which did best on those that were held out, and with its twins."""
    puns = far_from(punbench.load(_COINED, lang="en").items, examples(test))
    replacements = twin_maker("en").replacements(examples(puns))
    items: list[Item] = []
    for pun, twin_words in zip(puns, replacements, strict=True):
        items += [pun, pun, pun, *twins_of(pun, twin_words)]
    return items


def told(joke: Example, opening: str, closing: str) -> Example:
    """As a character's speech.

    >>> joke = told(Example(["A", "whine", "."], "en", [1]), '"', '" he said.')
    >>> " ".join(joke.tokens), joke.gold
    ('" A whine , " he said .', (2,))
    """
    first, speech, last = words(opening), list(joke.tokens), words(closing)
    if len(last) > 1 and speech[-1] == "." and len(speech) - 1 not in joke.gold:
        speech[-1:] = [","] if joke.language == "en" else []
    return replace(joke, tokens=[*first, *speech, *last], gold=[place + len(first) for place in joke.gold])


def _set_in_prose(joke: Example, passages: Sequence[Example]) -> Example:
    """Some jokes follow a passage that has nothing to do with them. A joke and its twins fare alike."""
    chance = random.Random(joke.group)
    if chance.random() >= _SHARE_SET_IN_PROSE:
        return joke
    joke = replace(joke, before=chance.choice(passages).tokens)
    return told(joke, *chance.choice(_TOLD[joke.language])) if chance.random() < 0.5 else joke


def _far_from(all_scenes: Sequence[Scene], test: Sequence[Item]) -> list[Scene]:
    """Without the puns that retell a joke of the test part, since a language model knows many."""
    puns = [Item(pun.group, pun) for pun in scenes.passages_in(all_scenes) if pun.gold]
    kept = {item.id for item in far_from(puns, examples(test))}
    return [
        [one for one in scene if not one.example.gold or one.example.group in kept] for scene in all_scenes
    ]


def train_and_dev(nltk_data: Path, language: str) -> tuple[Part, Part]:
    fold = fold_of(language)
    train_scenes, dev_scenes = scenes.train_and_dev(language)
    jokes = _jokes(fold.train, language)
    if language == "en":
        jokes += _jokes(_coined(fold.test), language)
    train = Part(jokes, _far_from(train_scenes, fold.test), prose.passages(nltk_data, language, "train"))
    # In a list of jokes, the passage before is another joke.
    settings = train.all_prose() + jokes[:: len(jokes) // 1000]
    train = train._replace(jokes=[_set_in_prose(joke, settings) for joke in jokes])
    return train, Part(_jokes(fold.dev, language), dev_scenes, prose.passages(nltk_data, language, "dev"))
