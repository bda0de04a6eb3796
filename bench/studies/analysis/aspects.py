"""What a token is like, in each of the respects of the MoE paper's Tables 11 to 13."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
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


@dataclass
class Aspects:
    """Each of `values` gives what it finds in a (text, token). `notes` say what is missing, and why."""

    values: dict[str, Callable[[int, int], Iterable[str]]]
    notes: list[str] = field(default_factory=list)


def aspects_of(items: Sequence[Item], language: str) -> Aspects:
    tokens = [item.example.tokens for item in items]
    found = Aspects(
        {
            "position": lambda text, at: [quarter(at, len(tokens[text]))],
            "tokens": lambda text, at: [tokens[text][at].lower()],
        }
    )
    if language in LANGUAGES:
        found.values["phonemes"] = lambda text, at: phonemes(tokens[text][at], language)
    else:
        found.notes.append(f"Phonemes are left out: there is no lexicon for '{language}'.")
    if nlp := pipeline(language):
        tags = _tagged(nlp, items)
        found.values["part of speech"] = lambda text, at: tags[text][at][:1]
        found.values["named entity"] = lambda text, at: tags[text][at][1:]
        name = f"{language}_{nlp.meta['name']} {nlp.meta['version']}"
        found.notes.append(f"Parts of speech and named entities are as spaCy's {name} finds them.")
    else:
        name = f"{language}_core_{'web' if language in ('en', 'zh') else 'news'}_sm"
        found.notes.append(
            f"Parts of speech and named entities need a spaCy pipeline: python -m spacy download {name}"
        )

    def tagged_as(tag: str) -> Callable[[int, int], list[str]]:
        return lambda text, at: [items[text].tags.get(tag, "none")]

    for tag in ("pun_type", "variety"):
        if any(tag in item.tags for item in items):
            found.values[tag.replace("_", " ")] = tagged_as(tag)
    return found
