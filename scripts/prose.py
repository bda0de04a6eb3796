"""Ordinary prose from NLTK's data, cut as `scan` cuts it. NOTICE.md credits the sources.

No text is in two parts, and the test part's sources are in no other.
"""

import random
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from corpora import Example
from corpora.documents.passages import passages_of
from corpora.tokens import tokenize
from scripts.open_text import synsets
from scripts.scenes import words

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
        "MASC": (_masc, 1800),
        "Edgeworth": (partial(_books, "gutenberg/edgeworth*"), 700),
        "Melville": (partial(_books, "gutenberg/melville*"), 1000),
        "Bryant and Burgess": (partial(_books, "gutenberg/b[ru]*"), 500),
        "WordNet": (_wordnet, 1000),
    },
    ("en", "dev"): {
        "Chesterton": (partial(_books, "gutenberg/chesterton*"), 700),
        "ABC news": (partial(_lines, "abc/*.txt"), 200),
    },
    ("en", "test"): {
        "Austen": (partial(_books, "gutenberg/austen*"), 1000),
        "Brown corpus": (_brown, 1000),
    },
    ("pt", "train"): {
        "Machado's novels": (partial(_books, "machado/romance/*.txt"), 1600),
        "Machado's plays": (partial(_books, "machado/teatro/*.txt"), 600),
        "Machado's criticism": (partial(_books, "machado/critica/*.txt"), 400),
        "Folha's news": (partial(_folha, "[a-e]*.txt"), 1200),
        "Europarl": (partial(_lines, "europarl_raw/portuguese/*17.pt"), 100),
    },
    ("pt", "dev"): {
        "Machado's columns": (partial(_books, "machado/cronica/*0[1-4].txt"), 500),
        "Folha's arts pages": (partial(_folha, "[im]*.txt"), 300),
        "Machado's uncollected stories": (partial(_books, "machado/contos/*0[1-4][0-9].txt"), 800),
    },
    ("pt", "test"): {
        "Machado's stories": (partial(_books, "machado/contos/*00[1-7].txt"), 1000),
        "Público": (_publico, 1000),
    },
}
FICTION_IN_DEV = {"en": "Chesterton", "pt": "Machado's uncollected stories"}
# Its examples follow nothing.
_UNCONNECTED = "WordNet"
# By their lines in NLTK's file.
_PUNS_IN_ALICE = {
    438: "driest", 550: "tail", 609: "knot", 1347: "axes", 1665: "beating", 1705: "murdering", 1818: "well",
    1824: "drew", 2236: "bite", 2248: "mine", 2388: "taught", 2431: "Reeling", 2449: "Mystery",
    2463: "Laughing", 2477: "lessen", 2635: "Soles", 2643: "porpoise", 2943: "T", 2972: "speaker",
    2988: "lower", 2990: "SIT", 3250: "FIT",
}  # fmt: skip


def passages(nltk_data: Path, language: str, part: str) -> dict[str, list[Example]]:
    """A seeded sample of each source, each passage with the one before it. They are taken to have no pun.

    Only training leaves out the longest, which cost the most.
    """
    samples = {}
    for name, (read, count) in SOURCES[language, part].items():
        before: dict[str, str] = {}
        for document in read(nltk_data / "corpora"):
            texts = ["", *(passage.text for passage in passages_of(document, language))]
            for earlier, text in pairwise(texts):
                before.setdefault(text, "" if name == _UNCONNECTED else earlier)
        kept = sorted(text for text in before if part != "train" or len(words(text)) <= _MOST_TOKENS)
        sample = random.Random(0).sample(kept, count)
        samples[name] = [Example(words(text), language, before=words(before[text])) for text in sample]
    return samples


def puns_in_alice(nltk_data: Path) -> list[Example]:
    """The well-known puns of a published book, which no part has. They are model-labelled."""
    book = next(_books("gutenberg/carroll-alice.txt", nltk_data / "corpora"))
    puns = []
    for earlier, passage in pairwise(passages_of(book, "en")):
        gold = [
            place
            for place, (token, start, _) in enumerate(tokenize(passage.text))
            if _PUNS_IN_ALICE.get(passage.origin(start).number) == token
        ]
        if gold:
            puns.append(Example(words(passage.text), "en", gold, before=words(earlier.text)))
    return puns
