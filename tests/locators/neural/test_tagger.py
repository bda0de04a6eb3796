"""What holds for both taggers, from fit to answer."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from corpora import Text
from locators import LocatorError
from locators.marking import Marking
from tests.locators.neural import toy

ONE_NETWORK = {"gameiro": {}, "moe-nogate": {"members": 1}}


@pytest.fixture(scope="module", params=ONE_NETWORK)
def learned(request):
    return toy.taught(request.param, max_length=24, **ONE_NETWORK[request.param])


def test_equation_18_marks_what_reaches_the_threshold():
    assert Marking(0.5, abstains=True, spans=True).marked([0.49, 0.5, 0.1, 0.9]) == [1, 3]
    assert Marking(0.5, abstains=False, spans=True).marked([0.49, 0.5, 0.1, 0.9]) == [1, 3]


def test_the_top_word_is_the_later_one_on_a_tie():
    assert Marking(0.5, abstains=False, spans=True).marked([0.1, 0.3, 0.3, 0.2]) == [2]
    assert Marking(0.5, abstains=True, spans=True).marked([0.1, 0.3, 0.3, 0.2]) == []
    assert Marking(0.5, abstains=False, spans=True).marked([]) == []


@pytest.mark.parametrize("name", ONE_NETWORK)
@pytest.mark.parametrize("all_puns", [True, False])
def test_the_top_word_is_marked_only_where_every_training_text_has_a_pun(name, all_puns):
    locator = toy.fitted(
        name, toy.examples(8, all_puns=all_puns), epochs=0, threshold=1.0, **ONE_NETWORK[name]
    )
    for location in locator.locate(toy.texts(5)):
        assert list(location.marked) == ([np.argmax(location.scores)] if all_puns else [])


def test_a_tiny_model_learns_which_words_are_puns(learned):
    unseen = toy.examples(40, seed=3)
    assert [at.marked for at in learned.locate([e.text for e in unseen])] == [e.gold for e in unseen]


def test_a_pun_far_beyond_the_first_window_is_found(learned):
    tokens = [*toy.PLAIN] * 60
    tokens[3], tokens[597] = "ore", "dough"
    (location,) = learned.locate([Text(tokens, "en")])
    assert (len(location.scores), location.marked) == (600, (3, 597))


@pytest.mark.parametrize("name", ONE_NETWORK)
def test_at_fp32_answers_depend_on_neither_batch_size_nor_order(name):
    # Untrained scores lie near the threshold, and move with any padding that leaks in.
    texts = [*toy.texts(12), Text([], "en"), Text([*toy.PLAIN] * 20, "en")]
    runs = [toy.fitted(name, epochs=0, token_budget=n, **ONE_NETWORK[name]) for n in (1, 64, 10_000)]
    expected = runs[0].locate(texts)
    for locator in runs:
        found = locator.locate(texts)
        assert locator.locate(texts[::-1])[::-1] == found
        assert [at.marked for at in found] == [at.marked for at in expected]
        for at, other in zip(found, expected, strict=True):
            np.testing.assert_allclose(at.scores, other.scores, atol=1e-6)


@cache
def scores_at(name, precision):
    locator = toy.fitted(name, precision=precision, learning_rate=1e-4, **ONE_NETWORK[name])
    return toy.scores(locator, toy.texts(10))


@pytest.mark.parametrize("name", ONE_NETWORK)
@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_reduced_precision_trains_and_stays_near_fp32(name, precision):
    exact, reduced = scores_at(name, "fp32"), scores_at(name, precision)
    assert 0 < np.median(abs(exact - reduced)) < 0.01
    assert len(set(reduced)) == len(set(exact))  # the last layer stays in fp32, so nothing ties


def test_the_seed_decides_the_fit():
    first, again, other = (toy.scores(toy.fitted("gameiro", seed=s), toy.texts(4)) for s in (0, 0, 1))
    assert first.tolist() == again.tolist() != other.tolist()


def test_the_fingerprint_has_what_else_decides_the_output():
    assert toy.create("moe", precision="bf16").fingerprint("en") == {
        "encoder": toy.TINY,
        "revision": "random",
        "device": "cpu",
        "precision": "bf16",
        "models": 3,
    }


@pytest.mark.parametrize("name", ["gameiro", "moe"])
def test_an_unfitted_tagger_says_so(name, tmp_path):
    with pytest.raises(LocatorError, match="must be fitted or loaded"):
        toy.create(name).locate(toy.texts(1))
    with pytest.raises(LocatorError, match="must be fitted or loaded"):
        toy.create(name).save(tmp_path)
    with pytest.raises(LocatorError, match="training part is empty"):
        toy.fitted(name, [])


def test_a_saved_model_cannot_choose_its_attention_code(tmp_path):
    locator, loaded = toy.fitted("gameiro", epochs=0), toy.create("gameiro")
    locator.save(tmp_path)
    config = json.loads((tmp_path / "config.json").read_bytes()) | {"attn_implementation": "no-such-kernel"}
    (tmp_path / "config.json").write_text(json.dumps(config), encoding="utf-8")
    loaded.load(tmp_path)
    assert loaded.locate(toy.texts(3)) == locator.locate(toy.texts(3))


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("encoder", ""),
        ("epochs", -1),
        ("batch_size", 0),
        ("learning_rate", float("nan")),
        ("max_length", 7),
        ("threshold", 1.5),
        ("precision", "int8"),
        ("members", 0),
        ("top_k", 5),
        ("gate_threshold", -0.1),
        ("balance", -1.0),
    ],
)
def test_a_bad_setting_is_named(setting, value):
    with pytest.raises(LocatorError, match=f"Bad setting: .*{setting} must"):
        toy.create("moe", **{setting: value})


def test_the_neural_path_needs_no_spacy_nltk_or_wordfreq():
    script = """
import sys
sys.modules.update(dict.fromkeys(["spacy", "nltk", "wordfreq"]))
import tests.conftest, tests.locators.neural.test_cuda
from tests.locators.neural import toy
print([len(toy.fitted(name).locate(toy.texts(3))) for name in ("gameiro", "moe-nogate")])
print(len(toy.fitted("pivot", lexical=False).locate(toy.texts(2))))
"""
    root = Path(__file__).parents[3]
    done = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, encoding="utf-8")
    assert done.stdout == "[3, 3]\n2\n", done.stderr
