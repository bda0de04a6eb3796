"""Rebuild the tables of each language in locators/lexicon. NOTICE.md says where the sources come from."""

import argparse
import gzip
import tempfile
from collections.abc import Iterable
from pathlib import Path

import simplemma

from locators.lexicon import LANGUAGES, lexicon_of, meanings, npmi, phrases, rarity
from locators.lexicon.index import build_index
from locators.lexicon.resources import VOCABULARY, adapter_of, table_path
from locators.lexicon.words import COMMON_ZIPF
from scripts import open_text, word_vectors

VOCABULARY_ZIPF = 2.0


def write_rows(path: Path, rows: Iterable[Iterable[object]]) -> None:
    text = "\n".join("\t".join(map(str, row)) for row in rows)
    path.write_bytes(gzip.compress(text.encode("utf-8"), mtime=0))


def build_vocabulary(language: str, sources: argparse.Namespace) -> None:
    adapter = adapter_of(language)
    forms = [
        form
        for form, zipf in rarity.frequencies(language).items()
        if zipf >= VOCABULARY_ZIPF and form.isalpha() and max(form) <= "ÿ"
    ]

    def listed(form: str) -> bool:
        # simplemma knows names too, and gives them a capital.
        return (
            len(form) > 1
            and simplemma.is_known(form, language)
            and simplemma.lemmatize(form, language).islower()
        )

    write_rows(
        table_path(language, VOCABULARY),
        ((form, adapter.lemma(form), " ".join(adapter.sounds(form)), int(listed(form))) for form in forms),
    )


def build_npmi(language: str, sources: argparse.Namespace) -> None:
    documents = (
        open_text.english_documents(sources.nltk_data / "corpora", sources.gcide)
        if language == "en"
        else open_text.translated_documents(language, sources.nltk_data / "corpora")
    )
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "text.txt")
        text.write_text("\n\n".join(documents), encoding="utf-8")
        print(language, build_index([text], language, table_path(language, npmi.SHIPPED)))


def build_meanings(language: str, sources: argparse.Namespace) -> None:
    out = table_path(language, meanings.SHIPPED)
    word_vectors.write_meanings(language, sources.nltk_data / "corpora", sources.gcide, out)


def build_phrases(language: str, sources: argparse.Namespace) -> None:
    corpora, lexicon = sources.nltk_data / "corpora", lexicon_of(language)
    written = (
        open_text.english_phrases(corpora, sources.gcide)
        if language == "en"
        else open_text.translated_phrases(language, corpora)
    )
    found = set()
    for forms in (phrase.replace("-", " ").split() for phrase in written):
        if 1 < len(forms) <= phrases.MAX_WORDS and all(
            form.isalpha() and lexicon.zipf(form) >= COMMON_ZIPF for form in forms
        ):
            found.add(" ".join(lexicon.word(form).key for form in forms))
    write_rows(table_path(language, phrases.SHIPPED), ([phrase] for phrase in sorted(found)))


# In the order in which they depend on each other.
TABLES = {
    "vocabulary": build_vocabulary,
    "npmi": build_npmi,
    "meanings": build_meanings,
    "phrases": build_phrases,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nltk-data", type=Path, required=True)
    parser.add_argument("--gcide", type=Path, default=Path("/usr/share/dictd/gcide.dict.dz"))
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    arguments = parser.parse_args()
    for language in arguments.languages:
        for table in arguments.tables:
            TABLES[table](language, arguments)


if __name__ == "__main__":
    main()
