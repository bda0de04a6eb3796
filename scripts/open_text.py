"""Readers for the openly licensed sources of the lexicon. NOTICE.md credits them."""

import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import langcodes

_WORDNET_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}


@dataclass(frozen=True)
class Synset:
    key: str
    category: int
    words: list[str]
    related: list[str]
    gloss: str


def synsets(corpora: Path) -> dict[str, Synset]:
    """WordNet 3.0. `related` holds the keys of hypernyms, domains, wholes and derived or similar words."""
    found = {}
    for part, name in _WORDNET_FILES.items():
        for line in (corpora / "wordnet" / f"data.{name}").read_text(encoding="utf-8").splitlines():
            if not line.startswith(" "):
                head, _, gloss = line.partition(" | ")
                offset, category, _, count, *rest = head.split()
                words = [
                    re.sub(r"\(.*", "", word).replace("_", " ") for word in rest[: 2 * int(count, 16) : 2]
                ]
                pointers = re.findall(r" (?:@i?|;c|#[pms]|[+&\\]) (\d{8}) ([nvar])", head)
                related = list(dict.fromkeys(f"{target}-{kind}" for target, kind in pointers))
                key = f"{offset}-{part}"
                found[key] = Synset(key, int(category), words, related, gloss.strip())
    return found


def translations(language: str, corpora: Path) -> dict[str, list[str]]:
    """Each synset's words in a language other than English, from its open wordnets and Wiktionary."""
    code = langcodes.Language.get(language).to_alpha3()
    wordnets = sorted((corpora / "omw-1.4").glob(f"*/wn-data-{code}.tab"))
    words: dict[str, list[str]] = defaultdict(list)
    for path in [*wordnets, corpora / "extended_omw" / "wikt" / f"wn-wikt-{code}.tab"]:
        for line in path.read_text(encoding="utf-8").splitlines()[1:]:
            key, kind, word, *_ = line.split("\t")
            if kind.endswith("lemma") and word not in words[key]:
                words[key].append(word)
    return dict(words)


def _gcide_text(gcide: Path) -> str:
    return gzip.decompress(gcide.read_bytes()).decode("utf-8", "replace")


def gcide_documents(gcide: Path) -> Iterator[str]:
    """One document for each sense."""
    for entry in re.split(r"\n\n(?=\S)", _gcide_text(gcide)):
        if "\\" in entry:
            # Out go the pronunciations, the etymologies and source tags, and the authors of quotations.
            text = re.sub(r"\\[^\\]*\\(,? *[a-z]+\.( *[ti]\.)?)?|\[[^\]]*\]|--[A-Z].*", " ", entry)
            headword, *senses = re.split(r"\n\s*\n(?= +\d+\. )", text)
            yield " ".join(headword.split())
            for sense in senses:
                yield " ".join([entry.split("\\")[0].strip(), *sense.split()[1:]])


def english_documents(corpora: Path, gcide: Path) -> Iterator[str]:
    for synset in synsets(corpora).values():
        yield f"{', '.join(synset.words)}: {synset.gloss}"
    yield from gcide_documents(gcide)


def english_phrases(corpora: Path, gcide: Path) -> Iterator[str]:
    """WordNet's entries, and the collocations that GCIDE sets in braces."""
    for synset in synsets(corpora).values():
        yield from synset.words
    for phrase in re.findall(r"\{([A-Za-z\s]+)\}", _gcide_text(gcide)):
        yield phrase.removeprefix("To ")


def translated_phrases(language: str, corpora: Path) -> Iterator[str]:
    for words in translations(language, corpora).values():
        yield from words


def translated_documents(language: str, corpora: Path) -> Iterator[str]:
    """Each synset's words with those of its relatives. Portuguese also has the works of Machado de Assis."""
    if language == "pt":
        for path in sorted((corpora / "machado").glob("*/*.txt")):
            yield " ".join(path.read_text(encoding="latin-1").split())
    words = translations(language, corpora)
    for key, synset in synsets(corpora).items():
        if key in words:
            yield ", ".join(word for other in (key, *synset.related) for word in words.get(other, ()))
