"""The memo, the limit on threads, and the vectorised forms of what is defined for one text."""

import random
from itertools import chain, product
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from corpora import Example, Text
from locators.lexicon.sieve import Sieve, hashed
from locators.marking import Marking
from locators.ranker import features
from locators.ranker.network import fit_network
from locators.ranker.reading import Reading
from locators.ranker.settings import RankerSettings
from locators.support import memo
from locators.support.threads import one_thread

SENTENCES = [
    "Such an oar",
    "deal , a stiff upper",
    "lid . ? Oar - deal , , a stiff upper lid !",
    "",
    "lid lid",
]
TEXTS = [Text(sentence.split(), "en") for sentence in SENTENCES]


def test_the_memo_forgets_what_was_used_longest_ago():
    held, asked = memo.Memo(limit=3), []

    def recall(items, kind="upper"):
        return "".join(held.recall(kind, items, lambda new: asked.extend(new) or map(str.upper, new), len))

    assert [recall("abac"), recall("ad"), recall("acb"), recall("a", "other")] == ["ABAC", "AD", "ACB", "A"]
    assert ("".join(asked), held.size) == ("abcdba", 3)
    assert recall("vwxyz") == "VWXYZ"
    held.clear()
    assert (held.size, memo.active()) == (0, None)


def test_a_fit_is_charged_once_for_what_an_earlier_one_worked_out(monkeypatch):
    held, clock = memo.Memo(), iter([0, 6, 10, 11])
    monkeypatch.setattr(memo, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    saved = []
    for calls in (["abc", "a"], ["abd", "ad"]):
        with memo.sharing(held) as use:
            for items in calls:
                held.recall("upper", items, lambda new: map(str.upper, new), len)
        saved.append(use.saved_s)
    assert saved == [0, 4]


def test_features_are_shared_only_on_request_and_are_equal(monkeypatch):
    expected, worked, original = features.matrix(TEXTS), [], features._work_out
    monkeypatch.setattr(features, "_work_out", lambda batch: worked.extend(batch) or original(batch))
    with memo.sharing(memo.Memo()):
        for _, rows in features.read([Example(text.tokens, "en", [0]) for text in TEXTS[:2]]):
            rows[:] = 9
        assert np.array_equal(features.matrix(TEXTS), expected)
    assert worked == TEXTS
    features.matrix(TEXTS)
    assert worked == TEXTS * 2


def test_no_join_phrase_or_position_reaches_into_the_next_text():
    for text, (reading, rows) in zip(TEXTS, features.read(TEXTS), strict=True):
        assert np.array_equal(rows, features.matrix([text]))
        assert all(map(np.array_equal, reading.runs, Reading(text).runs))
    assert Reading(TEXTS[2]).runs.joined[3:6].tolist() == ["ordeal"] * 3
    assert features.matrix([]).shape == (0, len(features.NAMES))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("clause_start", [1, 1 / 2, 1 / 3, 1, 1 / 2, 1, 1, 1 / 2]),
        ("clause_end", [1 / 2, 1, 1 / 2, 1, 1, 1 / 2, 1, 1]),
        ("clauses_after", [0.5, 0.5, 0.25, 0.25, 0.25, 0, 0, 0]),
        ("last_sentence", [0, 0, 0, 0, 0, 1, 1, 1]),
        ("said_before", [0, 0, 0, 0, 0, 0, 1, 0]),
        ("said_again", [1, 0, 0, 0, 0, 0, 1, 0]),
    ],
)
def test_positions_by_hand(name, expected):
    rows = features.matrix([Text(["Dogs", "bark", ",", "cats", ".", "!", "Dog", "."], "en")])
    assert rows[:, features.NAMES.index(f"position.{name}")].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("merging", [False, True])
def test_the_hash_of_pieces_is_that_of_the_whole(merging):
    triples = list(product(["", "a", "aa", "aʃ", "ʃa", "\udce9"], repeat=3))

    def join(left, right):
        return left + (right[1:] if merging and left[-1:] == right[:1] else right)

    wholes = [join(join(a, b), c) for a, b, c in triples]
    first, second, third = map(hashed, zip(*triples, strict=True))
    joined = first.then(second, merging).then(third, merging)
    assert np.array_equal(np.array(joined, object), np.array(hashed(wholes), object))
    assert Sieve(["aʃa", "a"]).may_hold(joined).tolist() == [whole in ("aʃa", "a") for whole in wholes]


@pytest.mark.parametrize(("threshold", "abstains", "spans"), list(product([0, 0.3, 1], *[[True, False]] * 2)))
def test_marking_many_texts_is_marking_each(threshold, abstains, spans):
    rng, marking = random.Random(0), Marking(threshold, abstains, spans)
    texts = [np.float32(rng.choices([0, 0.1, 0.3, 0.7], k=rng.randrange(4))).tolist() for _ in range(100)]
    for some in (texts, [[]], []):
        found = marking.marked_in_each(np.float32(list(chain(*some))), list(map(len, some)))
        assert found == list(map(marking.marked, some))


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_rankers_networks_learn_on_one_thread_and_the_users_limit_comes_back(monkeypatch):
    from sklearn.neural_network import MLPClassifier

    seen, fit = [], MLPClassifier.fit
    monkeypatch.setattr(MLPClassifier, "fit", lambda *given: seen.append(blas_threads()) or fit(*given))
    with threadpool_limits(2):
        if blas_threads() != {2}:
            pytest.skip("this BLAS has no threads to choose")
        fit_network(
            np.eye(4, dtype=np.float32), np.arange(4) < 2, np.ones(4, bool), RankerSettings(members=1)
        )
        with one_thread():
            with one_thread():
                pass
            seen.append(blas_threads())
        assert (seen, blas_threads()) == ([{1}, {1}], {2})
