import random

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer

from corpora import Example, Text, signatures, similarity
from corpora.corpus import CorpusError, Item
from corpora.similarity import NEAR_DUPLICATE_COSINE, NearDuplicates, clusters, tfidf_vectors
from corpora.splits import holdout, with_groups


def texts(*lines):
    return [Text(line.split(), "en") for line in lines]


def test_the_vectors_are_scikit_learns():
    sample = [*random_texts(200, 50), *texts("...", "Pão pão PÃO", "")]
    theirs = TfidfVectorizer(analyzer=similarity._words, sublinear_tf=True).fit_transform(sample)
    assert abs(tfidf_vectors(sample) - theirs).max() < 1e-14


def random_texts(count, vocabulary):
    generator = random.Random(vocabulary)
    words, zipf = [f"w{rank}" for rank in range(vocabulary)], [1 / (rank + 1) for rank in range(vocabulary)]
    return [Text(generator.choices(words, zipf, k=generator.randint(1, 12)), "en") for _ in range(count)]


@pytest.mark.parametrize("vocabulary", [5, 50, 2000])
def test_the_search_finds_what_trying_every_pair_finds(vocabulary, monkeypatch):
    monkeypatch.setattr(similarity, "_MATCHES_PER_BLOCK", 2000)
    sample = random_texts(400, vocabulary)
    vectors = tfidf_vectors(sample)
    cosines = (vectors @ vectors.T).toarray().round(9)
    queries, targets = np.arange(0, 400, 2), np.arange(1, 400, 2)
    expected = {
        (i, j): cosines[i, j] for i in queries for j in targets if cosines[i, j] >= NEAR_DUPLICATE_COSINE
    }
    search = NearDuplicates(sample)
    found = {(i, j): c for block in search.pairs(queries, targets) for i, j, c in zip(*block, strict=True)}
    assert expected
    assert found == pytest.approx(expected)
    nearest = {query: cosine for query, (_, cosine) in search.nearest(queries, targets).items()}
    assert nearest == pytest.approx({i: cosines[i, targets].max() for i, _ in expected})


def by_brute_force(sample):
    vectors = tfidf_vectors(sample)
    near = (vectors @ vectors.T).toarray().round(9) >= NEAR_DUPLICATE_COSINE
    return connected_components(near, directed=False)[1].tolist()


@pytest.mark.parametrize("seed", range(24))
def test_clusters_are_those_of_trying_every_pair(seed, monkeypatch):
    generator = random.Random(seed)
    monkeypatch.setattr(signatures, "_BLOCK", generator.choice([3000, 100_000]))
    monkeypatch.setattr(signatures, "_STEPS_PER_PAIR", generator.choice([0.1, 3, 1000]))
    monkeypatch.setattr(similarity, "_MOST_WORDS_IN_SIGNED_TEXT", generator.choice([8, 100, 100]))
    # One search in six runs out of steps.
    monkeypatch.setattr(similarity, "_MATCHES_PER_STEP", 1e-9 if seed % 6 else 3)
    vocabulary, longest = generator.choice([(200, 14), (500, 12), (3000, 6), (3000, 14)])
    words, zipf = [f"w{rank}" for rank in range(vocabulary)], [1 / (rank + 3) for rank in range(vocabulary)]
    sample = [generator.choices(words, zipf, k=generator.randint(longest // 2, longest)) for _ in range(250)]
    sample += [old[generator.randrange(6) :] + generator.choices(words, zipf, k=3) for old in sample[:80]]
    sample = [Text(tokens, "en") for tokens in [*sample, *sample[:5]]]
    expected = by_brute_force(sample)
    assert 20 < len(set(expected)) < 320
    assert clusters(sample) == expected


def test_a_pair_just_on_the_threshold_is_joined(monkeypatch):
    monkeypatch.setattr(similarity, "_MATCHES_PER_STEP", 1e-9)
    assert clusters(texts("a b", "b c", "c a", "d e")) == [0, 0, 0, 1]


def test_a_chain_of_near_duplicates_is_one_cluster(monkeypatch):
    monkeypatch.setattr(similarity, "_MATCHES_PER_BLOCK", 1)
    chain = [" ".join(f"w{i}" for i in range(start, start + 6)) for start in (0, 6, 2, 4)]
    labels = clusters(texts(*chain, "something else"))
    assert len(set(labels[:4])) == 1
    assert labels[4] != labels[0]


def test_texts_without_words_match_only_their_copies():
    first, copy, other = clusters(texts("🐑 !", "🐑 !", "🦉 ?"))
    assert first == copy != other


def test_too_much_work_is_refused_before_it_starts(monkeypatch):
    monkeypatch.setattr(similarity, "MAX_WORD_MATCHES", 100)
    with pytest.raises(CorpusError, match="limit: 100 matches"):
        clusters(texts(*["the same words"] * 20))


def test_groups_and_split_do_not_depend_on_the_order_of_the_texts():
    items = [Item(str(i), Example(text.tokens, "en")) for i, text in enumerate(random_texts(200, 5000))]
    forward, backward = holdout(with_groups(items)), holdout(with_groups(items[::-1]))
    assert forward.test == backward.test[::-1] != ()


@pytest.mark.parametrize("large", "abcdefgh")
def test_a_large_group_goes_to_train(large):
    groups = [large] * 50 + [str(number) for number in range(50)]
    fold = holdout([Item(str(i), Example(["x"], "en", group=group)) for i, group in enumerate(groups)])
    assert [len(fold.train), len(fold.dev), len(fold.test)] == [70, 10, 20]
