"""The table of meanings: vectors from the dictionaries' co-occurrences, by PPMI and a truncated SVD.

Another language borrows the English space: a word's vector is the sum of those of its WordNet senses.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from locators.lexicon import lexicon_of, rarity
from scripts import open_text

DIMENSIONS = 128
ENGLISH_LEMMAS = 32_000
CONTEXT_LEMMAS = 12_000
MAX_SENSES = 16
# Senses are kept for words that a pun's hearer would know well.
SENSES_ZIPF = 2.8
# A unit vector's entries are rounded to steps of this size, which take under four bits each once packed.
STEP = 0.04


def _english_lemmas(document: str) -> list[str]:
    lexicon = lexicon_of("en")
    words = map(lexicon.word, [form for form in re.findall("[a-z]{2,}", document.lower()) if _known(form)])
    return [word.lemma for word in words if word.lemma]


@cache
def _known(form: str) -> bool:
    return lexicon_of("en").zipf(form) >= 2


def _ppmi(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """Of lemmas that share a document, with the usual smoothing of the context's frequency."""
    commonest = np.argsort(-np.asarray(counts.sum(0)).ravel(), kind="stable")[:CONTEXT_LEMMAS]
    # A long entry would otherwise count with the square of its length.
    pairs = (normalize(counts).T @ counts[:, commonest]).tocoo()
    rows, columns = np.asarray(pairs.sum(1)).ravel(), np.asarray(pairs.sum(0)).ravel() ** 0.75
    pairs.data = np.log(pairs.data * columns.sum() / (rows[pairs.row] * columns[pairs.col])).clip(min=0)
    positive = pairs.tocsr()
    positive.eliminate_zeros()
    return positive


def _centred(vectors: np.ndarray) -> np.ndarray:
    return normalize(vectors - vectors.mean(0))


@cache
def _english_space(corpora: Path, gcide: Path) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The vector of each English lemma, and that of each synset."""
    synsets = open_text.synsets(corpora)
    described = [
        " ".join([*synset.words, synset.gloss, *(synsets[key].words[0] for key in synset.related[:8])])
        for synset in synsets.values()
    ]
    counter = CountVectorizer(analyzer=_english_lemmas, binary=True, min_df=2, dtype=np.float32)
    counts = counter.fit_transform([*described, *open_text.gcide_documents(gcide)])
    names = counter.get_feature_names_out()
    # The list has the most frequent forms first, and a lemma is as frequent as its commonest form.
    ranked = dict.fromkeys(lexicon_of("en").lemma(form) for form in rarity.frequencies("en") if _known(form))
    columns = [counter.vocabulary_[lemma] for lemma in ranked if lemma in counter.vocabulary_]
    kept = np.sort(columns[:ENGLISH_LEMMAS])
    counts = counts[:, kept]
    left, weights, _ = randomized_svd(normalize(_ppmi(counts)), DIMENSIONS, n_iter=3, random_state=0)
    words = _centred(normalize(left * np.sqrt(weights)))
    senses = _centred(normalize(TfidfTransformer().fit_transform(counts[: len(described)]) @ words))
    return dict(zip(names[kept], words, strict=True)), dict(zip(synsets, senses, strict=True))


def _senses_by_lemma(language: str, words: Mapping[str, Iterable[str]]) -> dict[str, dict[str, str]]:
    """Each lemma's synsets, with the word as it is written there."""
    lexicon = lexicon_of(language)
    senses: dict[str, dict[str, str]] = defaultdict(dict)
    for key, written in words.items():
        for word in written:
            if word.isalpha() and lexicon.zipf(word) >= 2 and (lemma := lexicon.word(word).lemma):
                senses[lemma][key] = word
    return senses


def _profile(senses: Mapping[str, str], synsets: Mapping[str, open_text.Synset]) -> list[int]:
    parts = Counter(key[-1] for key in senses)
    names = sum(word[0].isupper() for word in senses.values())
    categories = len({synsets[key].category for key in senses})
    return [*(min(parts[part], 255) for part in "nvar"), categories, 100 * names // max(len(senses), 1)]


def _most_distinct(keys: Sequence[str], vectors: Mapping[str, np.ndarray]) -> list[str]:
    """At most MAX_SENSES, each as far as can be from those before it."""
    if len(keys) <= MAX_SENSES:
        return list(keys)
    matrix, chosen = np.array([vectors[key] for key in keys]), [0]
    while len(chosen) < MAX_SENSES:
        chosen.append(int((matrix @ matrix[chosen].T).max(1).argmin()))
    return [keys[place] for place in chosen]


def write_meanings(language: str, corpora: Path, gcide: Path, out: Path) -> None:
    synsets, lexicon = open_text.synsets(corpora), lexicon_of(language)
    vectors, sense_vectors = _english_space(corpora, gcide)
    if language == "en":
        senses = _senses_by_lemma("en", {key: synset.words for key, synset in synsets.items()})
    else:
        words = open_text.translations(language, corpora)
        senses = _senses_by_lemma(language, {key: words[key] for key in words if key in synsets})
        vectors = {lemma: np.sum([sense_vectors[key] for key in keys], 0) for lemma, keys in senses.items()}

    lemmas = ["", *sorted(vectors)]
    kept_senses = [
        _most_distinct(list(keys), sense_vectors)
        if len(keys := senses.get(lemma, {})) > 1 and max(map(lexicon.zipf, keys.values())) >= SENSES_ZIPF
        else []
        for lemma in lemmas
    ]
    used = dict.fromkeys(key for keys in kept_senses for key in keys)
    row_of = {key: row for row, key in enumerate(used, len(lemmas))}
    matrix = [np.zeros(DIMENSIONS), *map(vectors.get, lemmas[1:]), *map(sense_vectors.get, used)]
    np.savez_compressed(
        out,
        lemmas=np.frombuffer("\n".join(lemmas).encode("utf-8"), np.uint8),
        vectors=np.rint(normalize(np.array(matrix)) / STEP).astype(np.int8),
        starts=np.cumsum([0, *map(len, kept_senses)], dtype=np.int32),
        senses=np.array([row_of[key] for keys in kept_senses for key in keys], np.int32),
        profiles=np.array([_profile(senses.get(lemma, {}), synsets) for lemma in lemmas], np.uint8),
    )
