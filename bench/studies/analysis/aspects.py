"""What a token is like, in each of the respects of the MoE paper's Tables 11 to 13."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from corpora.corpus import Item
from locators.lexicon.resources import LANGUAGES, adapter_of

_QUARTERS = ("first quarter", "second quarter", "third quarter", "last quarter")
_DIPHTHONGS = {"W": "aʊ", "Y": "aɪ"}  # the English lexicon writes each as one letter


def quarter(place: int, size: int) -> str:
    """The quarter of a text that holds the middle of a token.

    >>> quarter(7, 10), quarter(6, 10)
    ('last quarter', 'third quarter')
    """
    return _QUARTERS[(4 * place + 2) // size]


def has_internal_capital(token: str) -> bool:
    """A capital straight after a small letter, so that acronyms do not count.

    >>> has_internal_capital("TrataRuga"), has_internal_capital("NASA")
    (True, False)
    """
    return any(first.islower() and second.isupper() for first, second in pairwise(token))


@cache
def phonemes(token: str, language: str) -> list[str]:
    sounds = adapter_of(language).sounds(token.lower())
    return [f"/{_DIPHTHONGS.get(phoneme, phoneme)}/" for phoneme in (sounds[0] if sounds else "")]


@cache
def pipeline(language: str) -> Any:
    """The first installed spaCy pipeline of the language, by name, or None."""
    import spacy

    names = sorted(name for name in spacy.util.get_installed_models() if name.startswith(f"{language}_core_"))
    return spacy.load(names[0], exclude=["parser", "lemmatizer"]) if names else None


def _tagged(nlp: Any, items: Sequence[Item]) -> list[list[tuple[str, str]]]:
    """Each of the corpus's own tokens, as its part of speech and its kind of entity."""
    from spacy.tokens import Doc

    documents = (Doc(nlp.vocab, [token or " " for token in item.example.tokens]) for item in items)
    return [[(token.pos_, token.ent_type_ or "none") for token in doc] for doc in nlp.pipe(documents)]


class Aspect:
    """`values` gives what a (text, token) has in this respect. `overall` counts them in all tokens."""

    def __init__(self, name: str, items: Sequence[Item], values: Callable[[int, int], Iterable[str]]) -> None:
        self.name, self._values = name, values
        sizes = (len(item.example.tokens) for item in items)
        self.overall = self.counts((text, at) for text, size in enumerate(sizes) for at in range(size))

    def counts(self, places: Iterable[tuple[int, int]]) -> Counter[str]:
        return Counter(value for place in places for value in self._values(*place))


def aspects_of(items: Sequence[Item], language: str) -> tuple[list[Aspect], list[str]]:
    """With notes that say what is missing, and why."""
    tokens, notes = [item.example.tokens for item in items], []
    values: dict[str, Callable[[int, int], Iterable[str]]] = {
        "position": lambda text, at: [quarter(at, len(tokens[text]))],
        "token": lambda text, at: [tokens[text][at].lower()],
        "internal capital": lambda text, at: ["yes" if has_internal_capital(tokens[text][at]) else "no"],
    }
    if language in LANGUAGES:
        values["phoneme"] = lambda text, at: phonemes(tokens[text][at], language)
    else:
        notes.append(f"Phonemes are left out: there is no lexicon for '{language}'.")
    if nlp := pipeline(language):
        tags = _tagged(nlp, items)
        values["part of speech"] = lambda text, at: tags[text][at][:1]
        values["named entity"] = lambda text, at: tags[text][at][1:]
        name = f"{language}_{nlp.meta['name']} {nlp.meta['version']}"
        notes.append(f"Parts of speech and named entities are as spaCy's {name} finds them.")
    else:
        name = f"{language}_core_{'web' if language in ('en', 'zh') else 'news'}_sm"
        notes.append(
            f"Parts of speech and named entities need a spaCy pipeline: python -m spacy download {name}"
        )

    def tagged_as(tag: str) -> Callable[[int, int], list[str]]:
        return lambda text, at: [items[text].tags.get(tag, "none")]

    for tag in ("pun_type", "variety"):
        if any(tag in item.tags for item in items):
            values[tag.replace("_", " ")] = tagged_as(tag)
    return [Aspect(name, items, of_token) for name, of_token in values.items()], notes
