"""Naming the word behind a pun."""

from collections import Counter
from copy import copy
from dataclasses import replace

import pytest
import torch

from bench.results import presets
from bench.running.recipes import recipes
from corpora import Example, Text
from locators import LocatorError, storage
from locators.neural.devices import choose_hardware
from locators.neural.encoder import load_encoder
from locators.neural.masked import Gap, MaskedModel
from locators.pivot.hidden import features, namer
from locators.pivot.hidden.candidates import vocabulary_of
from locators.pivot.hidden.features import Candidates
from locators.pivot.hidden.namer import Namer
from tests.locators.neural import toy

HIDDEN = {"dough": ["doe"], "seams": ["seems"], "ore": []}


def puns(count):
    return [
        Example(pun.tokens, "en", pun.gold, pun.group, HIDDEN[pun.tokens[pun.gold[0]]])
        for pun in toy.examples(count, all_puns=True)
    ]


@pytest.fixture(scope="module")
def model():
    return MaskedModel(load_encoder(toy.TINY, masked=True), choose_hardware("cpu", "fp32"))


@pytest.fixture(scope="module")
def naming():
    return toy.fitted("pivot", puns(18), hidden_word=True, masked_model=toy.TINY, members=1, epochs=12)


@pytest.mark.parametrize(
    ("written", "hidden"),
    [
        ("whine", "wine"),
        ("purrfect", "perfect"),
        ("bitingly", "byte"),
        ("a peel", "appeal"),
        ("carpet", "car pet"),
    ],
)
def test_candidates_come_by_sound_spelling_parts_and_joins(written, hidden):
    assert hidden in next(vocabulary_of("en").near([written], [{}]))


def test_a_far_word_is_a_candidate_only_if_it_fits():
    alone, expected = vocabulary_of("en").near(["bellicose"] * 2, [{}, {"varicose": -1.0, "?": -0.1}])
    assert set(expected) - set(alone) == {"varicose"}


def test_the_edits_between_two_sounds_are_counted_by_kind():
    def edits(written, heard):
        counts = zip(features._EDITS, features._edits(written, heard), strict=True)
        return {edit: round(root**2) for edit, root in counts if root}

    assert edits("lis", "liv") == {"other class": 1}
    assert edits("pat", "bit") == {"same class": 1, "first replaced": 1, "vowel for vowel": 1}
    assert edits("prom", "promə") == {"insert last": 1, "vowel comes or goes": 1}
    assert edits("swarm", "warm") == {"delete first": 1}


def test_the_written_word_comes_first_and_no_other_form_of_it_follows(model):
    [found] = features.Describer(model).describe([Gap(Text(["She", "Whined", "."], "en"), 1, 2)])
    assert found.words[0] == "whined" and "wind" in found.words and "whine" not in found.words
    assert len(found.features) == len(found.words) and torch.from_numpy(found.features).isfinite().all()


@pytest.mark.parametrize("token", ["", " ", "?", "4th", "x" * 500, "🙂", "\ud800"])
def test_any_token_can_be_described(model, token):
    [found] = features.Describer(model).describe([Gap(Text([token], "en"), 0, 1)])
    assert torch.from_numpy(found.features).isfinite().all()


@pytest.mark.parametrize(
    ("probabilities", "word"),
    [([0.1, 0.25, 0.3, 0.35], "wines"), ([0.6, 0, 0, 0.4], "wind"), ([0.7, 0.3, 0, 0], None)],
)
def test_a_lemmas_forms_count_together_and_a_likely_written_word_hides_none(probabilities, word):
    class Fixed:
        def probabilities(self, rows):
            return probabilities

    words, keys = ["whine", "wine", "wines", "wind"], ["whine", "wine", "wine", "wind"]
    candidates = Candidates(words, keys, torch.zeros(4, 1).numpy())
    assert Namer(None, Fixed(), Counter())._name(candidates, namer.TWO_MEANINGS_FROM) == word


def test_a_joke_does_not_remember_its_own_pair(model, monkeypatch):
    learned = []
    monkeypatch.setattr(
        namer.Chooser, "learn", lambda _, rows, right: learned.extend(zip(rows, right, strict=True))
    )
    told = [
        ("whine", "wine", "a"),
        ("whine", "wine", "a"),
        ("knight", "night", "b"),
        ("night", "knight", "c"),
    ]
    train = [Example(["a", written], "en", [1], group, [hidden]) for written, hidden, group in told]
    assert Namer.fitted(model, train, 0).pairs == {"whine|wine": 1, "knight|night": 2}
    assert [round(float(rows[right, -1].expm1().max())) for rows, right in learned] == [0, 0, 1, 1]


def test_pivot_names_the_hidden_word_or_says_two_meanings(naming):
    found = naming.locate([Text(["the", "baker", word], "en") for word in HIDDEN])
    assert [(at.answer, at.sounds_like, at.details["two_meanings"]) for at in found] == [
        (2, "doe", False),
        (2, "seems", False),
        (2, None, True),
    ]


def test_a_low_threshold_marks_more_words_and_names_the_same_one(naming):
    wide, texts = copy(naming), [Text(["the", "baker", word], "en") for word in HIDDEN]
    scorer, marking = naming._parts()
    wide._fitted = scorer, replace(marking, spans=True)
    wide.mark_from(0)
    assert [(at.marked, at.sounds_like) for at in wide.locate(texts)] == [
        ((0, 1, 2), word) for word in ("doe", "seems", None)
    ]


def test_naming_changes_no_score(naming):
    plain = toy.fitted("pivot", puns(18), members=1, epochs=12)
    assert toy.scores(plain, toy.texts(4)).tolist() == toy.scores(naming, toy.texts(4)).tolist()
    assert {at.sounds_like for at in plain.locate([Text(["dough"], "en")])} == {None}


def test_a_saved_model_names_as_it_did(naming, tmp_path):
    storage.save(naming, "pivot", "en", tmp_path / "model")
    loaded, _ = storage.load(tmp_path / "model", settings={"precision": "fp32"})
    texts = [pun.text for pun in puns(6)]
    assert [at.sounds_like for at in loaded.locate(texts)] == [at.sounds_like for at in naming.locate(texts)]


def test_a_training_set_without_hidden_words_is_refused():
    with pytest.raises(LocatorError, match="sounds_like"):
        toy.fitted("pivot", hidden_word=True, masked_model=toy.TINY)


def test_the_setting_names_its_row():
    [recipe] = recipes("pivot", presets.load("quick"), ["pivot.hidden_word=true"])
    assert recipe.name == "pivot@hidden-word"


def test_a_remembered_pair_is_no_sign_of_a_pun(naming):
    gaps = [Gap(Text(["the", "dough"], "en"), 1, 2)]
    assert naming.namer.pairs["doe|dough"] > 1
    [(_, expected)] = naming.namer.model.expected(gaps)
    forgetful = replace(naming.namer, pairs=Counter())
    assert naming.namer.hear(gaps, expected)[0].cues == forgetful.hear(gaps, expected)[0].cues
