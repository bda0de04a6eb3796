"""Ordinary prose from NLTK's data, cut as `scan` cuts it. NOTICE.md credits the sources.

No text is in two parts, and the test part's sources are in no other.
"""

import random
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from corpora import Example
from corpora.documents.passages import passages_of
from corpora.tokens import tokenize
from scripts.open_text import synsets

Reader = Callable[[Path], Iterator[str]]
_SPACES_OF_TOKENS = re.compile(r" (?=[.,;:!?)»%]|n't\b|'(?:s|m|d|re|ve|ll)\b)|(?<=[(«$]) ")
_JOKING_GENRES = ("jokes", "twitter", "spam")
_BEFORE_AN_ARTICLE = {"de": "d", "em": "n", "por": "pel"}
_MOST_TOKENS = 60
_ENOUGH_CHARACTERS = 300_000


def _as_typed(tokens: str) -> str:
    return _SPACES_OF_TOKENS.sub("", re.sub(r"`` ?| ?''", '"', re.sub(r"([;?!]) \1", r"\1", tokens)))


def _books(pattern: str, corpora: Path) -> Iterator[str]:
    for path in sorted(corpora.glob(pattern)):
        yield path.read_text(encoding="cp1252", errors="ignore")[:_ENOUGH_CHARACTERS]


def _lines(pattern: str, corpora: Path) -> Iterator[str]:
    """Files with a paragraph or a sentence on each line."""
    for path in sorted(corpora.glob(pattern)):
        lines = path.read_text(encoding="utf-8", errors="ignore")[:_ENOUGH_CHARACTERS].splitlines()
        yield "\n\n".join(map(_as_typed, lines))


def _tagged(path: Path, separator: str) -> str:
    lines = path.read_text(encoding="utf-8", errors="ignore").splitlines()
    return "\n\n".join(
        _as_typed(" ".join(word.rpartition(separator)[0] for word in line.split())) for line in lines
    )


def _masc(corpora: Path) -> Iterator[str]:
    """Fiction, film scripts, talk, letters, blogs and news."""
    for line in (corpora / "masc_tagged" / "categories.txt").read_text(encoding="utf-8").splitlines():
        name, genre = line.split()
        if genre not in _JOKING_GENRES and (path := corpora / "masc_tagged" / name).exists():
            yield _tagged(path, "_")


def _brown(corpora: Path) -> Iterator[str]:
    """Every genre but humour."""
    return (_tagged(path, "/") for path in sorted((corpora / "brown").glob("c[a-p][0-9][05]")))


def _wordnet(corpora: Path) -> Iterator[str]:
    """Its examples are as short as jokes, and use words in their rarer senses."""
    examples = (
        example for synset in synsets(corpora).values() for example in re.findall('"(.+?)"', synset.gloss)
    )
    yield "\n\n".join(
        [f"{line[0].upper()}{line[1:].rstrip('.')}." for line in examples if line.count(" ") > 5][::3]
    )


def _folha(pattern: str, corpora: Path) -> Iterator[str]:
    """Mac-Morpho has a word a line, with contractions taken apart."""
    for path in sorted(corpora.glob(f"mac_morpho/{pattern}")):
        text = re.sub(r"_\S*\|\+\s+", "+", path.read_text(encoding="latin-1"))
        text = " ".join(line.rpartition("_")[0] for line in text.splitlines())
        text = re.sub(r"\b(de|em|por)\+(?=[aeiou])", lambda found: _BEFORE_AN_ARTICLE[found[1]], text)
        yield _as_typed(re.sub(r"\ba\+a", "à", text).replace("a+o", "ao").replace("+", "-"))


def _publico(corpora: Path) -> Iterator[str]:
    """Floresta's trees from Público. Each follows a line that has its sentence, after two labels."""
    lines = (corpora / "floresta" / "Floresta_7.4.ptb").read_text(encoding="latin-1").splitlines()
    yield "\n\n".join(" ".join(line.split()[2:]) for line in lines if re.match(r"#\S* +CP", line))


# Each source, with how many passages are taken from it.
SOURCES: dict[tuple[str, str], dict[str, tuple[Reader, int]]] = {
    ("en", "train"): {
        "MASC": (_masc, 2200),
        "Edgeworth": (partial(_books, "gutenberg/edgeworth*"), 700),
        "Melville": (partial(_books, "gutenberg/melville*"), 500),
        "Bryant and Burgess": (partial(_books, "gutenberg/b[ru]*"), 500),
        "WordNet": (_wordnet, 1200),
    },
    ("en", "dev"): {
        "Chesterton": (partial(_books, "gutenberg/chesterton*"), 800),
        "ABC news": (partial(_lines, "abc/*.txt"), 400),
    },
    ("en", "test"): {
        "Austen": (partial(_books, "gutenberg/austen*"), 1000),
        "Brown corpus": (_brown, 1000),
    },
    ("pt", "train"): {
        "Machado's novels": (partial(_books, "machado/romance/*.txt"), 900),
        "Machado's plays": (partial(_books, "machado/teatro/*.txt"), 500),
        "Folha's news": (partial(_folha, "[a-e]*.txt"), 1100),
        "Europarl": (partial(_lines, "europarl_raw/portuguese/*17.pt"), 200),
    },
    ("pt", "dev"): {
        "Machado's columns": (partial(_books, "machado/cronica/*0[1-4].txt"), 400),
        "Folha's arts pages": (partial(_folha, "[im]*.txt"), 400),
    },
    ("pt", "test"): {"Público": (_publico, 1000)},
}


def passages(nltk_data: Path, language: str, part: str) -> dict[str, list[str]]:
    """A seeded sample of each source. Only training leaves out the longest, which cost the most."""
    samples = {}
    for name, (read, count) in SOURCES[language, part].items():
        found = {
            passage.text for text in read(nltk_data / "corpora") for passage in passages_of(text, language)
        }
        kept = sorted(text for text in found if part != "train" or len(tokenize(text)) <= _MOST_TOKENS)
        samples[name] = random.Random(0).sample(kept, count)
    return samples


def examples(nltk_data: Path, language: str, part: str) -> list[Example]:
    """Taken to have no pun."""
    texts = (text for sample in passages(nltk_data, language, part).values() for text in sample)
    return [Example([token for token, _, _ in tokenize(text)], language) for text in texts]
