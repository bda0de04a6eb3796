"""The word hidden behind a pun: "wine", where the text has "whine"."""

import regex

from corpora.alignment import lemma
from corpora.records import Example
from corpora.tokens import composed

_WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+")


def _words(phrase: str) -> list[str]:
    return _WORD.findall(composed(phrase, "NFKC").casefold())


def keys(phrase: str, language: str) -> set[str]:
    """Its spelling and its lemmas, without case or punctuation. Two forms of one word share a key.

    >>> sorted(keys("Faded away!", "en"))
    ['fade away', 'faded away']
    """
    words = _words(phrase)
    return {" ".join(words), " ".join(lemma(word, language) for word in words)} - {""}


def is_form_of(named: str, gold: str, language: str) -> bool:
    """Whether a named word, or phrase, counts as the gold one.

    >>> [is_form_of(named, "wine", "en") for named in ("Wines", "whine", "red wine")]
    [True, False, False]
    """
    return not keys(named, language).isdisjoint(keys(gold, language))


def hidden_words(example: Example) -> tuple[str, ...]:
    """The `alternatives` that are not written in the pun, in any form. To name any one of them is right.

    Corpora also list the written word, or its lemma, for a pun of one spelling. A blend may have both parts.

    >>> hidden_words(Example(["A", "little", "whine"], "en", [2], alternatives=["whines", "wine"]))
    ('wine',)
    """
    written = _words(" ".join(example.tokens[index] for index in example.gold))

    def is_hidden(phrase: str) -> bool:
        size = len(_words(phrase))
        runs = (" ".join(written[start : start + size]) for start in range(len(written)))
        return size > 0 and not any(is_form_of(run, phrase, example.language) for run in runs)

    return tuple(filter(is_hidden, dict.fromkeys(example.alternatives))) if example.gold else ()
