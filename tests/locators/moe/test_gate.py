"""Stage 1, on invented texts and against the paper's figures."""

import numpy as np
import pytest
import skops.io

from corpora import Example, Text
from locators.moe.gate import Gate, _stop_words
from tests.locators.neural import toy


@pytest.fixture(scope="module")
def small_forest():
    """The paper's figures need its whole forest."""


@pytest.fixture(scope="module")
def gate():
    return Gate().fit(toy.examples(120))


def test_it_learns_which_texts_have_a_pun(gate):
    probabilities = gate.probabilities(toy.texts(20, seed=3))
    assert max(probabilities[::2]) < min(probabilities[1::2])
    assert gate.probabilities([]) == []


def test_it_reads_words_and_bigrams_without_stop_words(gate):
    assert gate._pipeline[0].build_analyzer()("The Baker spoke of dough .") == [
        *("baker", "spoke", "dough"),
        *("baker spoke", "spoke dough"),
    ]


@pytest.mark.parametrize("language", ["en", "pt", "de"])
def test_its_stop_words_are_spacys(language):
    from spacy.util import get_lang_class

    assert set(_stop_words(language)) == set(
        filter(str.isalpha, get_lang_class(language).Defaults.stop_words)
    )


def test_its_probability_is_the_mean_of_three_classifiers(gate):
    words, vote = gate._pipeline
    each = [voter.predict_proba(words.transform(["baker dough"]))[0, 1] for voter in vote.estimators_]
    assert len(set(each)) == 3
    assert gate.probabilities([Text(["baker", "dough"], "en")]) == pytest.approx([sum(each) / 3])


@pytest.mark.parametrize(
    "train",
    [
        toy.examples(10, all_puns=True),
        toy.examples(10)[::2],
        toy.examples(10, all_puns=True) + toy.examples(1),
        [Example(["the", "!"], "en", gold) for gold in ([0], [], [0], [])],
    ],
    ids=["only puns", "no puns", "one text without a pun", "only stop words"],
)
def test_a_gate_with_nothing_to_learn_passes_everything(train):
    assert Gate().fit(train).probabilities(toy.texts(3)) == [1.0] * 3


def test_a_language_without_a_stop_list_keeps_every_word():
    train = [Example(example.tokens, "qq", example.gold) for example in toy.examples(10)]
    assert "the" in Gate().fit(train)._pipeline[0].vocabulary_


def test_a_saved_gate_may_hold_only_known_types(tmp_path):
    skops.io.dump(Text(["a"], "en"), tmp_path / "gate.skops")
    with pytest.raises(TypeError, match="Untrusted"):
        Gate().load(tmp_path / "gate.skops")


def test_accuracy_on_puntuguese_is_the_papers(public):
    (fold,) = public("puntuguese").folds
    gate = Gate().fit([item.example for item in fold.train])
    probabilities = np.array(gate.probabilities([item.example.text for item in fold.test]))
    has_pun = np.array([bool(item.example.gold) for item in fold.test])
    assert np.mean((probabilities >= 0.5) == has_pun) == pytest.approx(0.80, abs=0.02)
    assert np.mean((probabilities >= 0.4) == has_pun) == pytest.approx((564 + 322) / 1140, abs=0.02)


def test_its_matrix_products_give_scikit_learns_probabilities(gate, monkeypatch):
    monkeypatch.setattr("locators.moe.gate._TEXTS_AT_ONCE", 7)
    texts = [*toy.texts(30, seed=4), Text([], "en"), Text(["unheard", "of"], "en")]
    expected = gate._pipeline.predict_proba([" ".join(text.tokens) for text in texts])[:, 1]
    np.testing.assert_allclose(gate.probabilities(texts), expected, rtol=0, atol=1e-12)
