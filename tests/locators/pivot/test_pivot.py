"""pivot: its pieces against cases worked by hand, and what the whole learns on invented texts."""

import json
import math

import pytest
import torch

from corpora import Example, Text
from locators import LocatorError, UnsupportedLanguage, storage
from locators.neural.encoder import load_encoder
from locators.pivot import PivotSettings
from locators.pivot.inputs import word_means
from locators.pivot.network import Heads, text_maxima, weighted_vote, with_neighbours
from locators.pivot.training import loss
from tests.locators.neural import toy
from tests.locators.neural.test_encoder import write_encoder

OWNERS = torch.tensor([0, 0, 2])  # the second of three texts is empty


def taught(train, **settings):
    return toy.fitted("pivot", train, epochs=8, members=1, **settings)


def test_a_word_is_the_mean_of_its_subwords():
    # The stand-in cuts "baker" in two.
    windows = toy.aligner().windows([Text(["baker", "of"], "en"), Text(["baker"], "en")], 16)
    states = torch.arange(10.0).reshape(2, 5, 1)
    assert word_means(states, windows).flatten().tolist() == [1.5, 3, 6.5]


def test_a_windows_last_word_does_not_take_in_the_context_after_it():
    windows = toy.aligner().windows([Text(["baker"] * 12, "en")], 10)
    assert len(windows) > 2
    assert {window.end - window.starts[-1] for window in windows} == {2}


def test_a_word_sees_only_its_own_text():
    states = torch.tensor([[-1.0], [-2.0], [5.0]])
    assert with_neighbours(states, OWNERS).tolist() == [[0, -1, -2], [-1, -2, 0], [0, 5, 0]]
    assert text_maxima(states, OWNERS, 3).flatten().tolist() == [-1, 0, 5]


def test_the_likely_pun_words_have_most_say_in_the_judgement():
    votes, logits = torch.tensor([4.0, 8.0, -1.0]), torch.tensor([200 + math.log(3), 200, -200])
    assert weighted_vote(votes, logits, OWNERS, 3).tolist() == pytest.approx([5, 0, -1], abs=1e-4)


def test_with_a_judgement_only_the_words_of_puns_cost():
    words, texts, labels, owners = torch.zeros(3), torch.zeros(2), torch.tensor([0, 1.0, 0]), OWNERS // 2
    assert loss(words, texts, labels, owners, judges=True) == pytest.approx((2 / 2 + 1) * math.log(2))
    assert loss(words, texts, labels, owners, judges=False) == pytest.approx(3 / 2 * math.log(2))


@pytest.mark.parametrize(("judges", "expected"), [(True, (0.5 * 0.75 + 0.75 * 0.25) / 2), (False, 0.625)])
def test_a_score_is_the_members_mean_of_text_times_word(judges, expected):
    heads = Heads(2, 2, judges, PivotSettings(members=2)).eval()
    for member, odds in zip(heads.members, ([1, 3], [3, 1 / 3]), strict=True):
        member.output.weight.data.zero_()
        member.output.bias.data = torch.tensor(odds).log()
    words, texts = heads.probabilities(torch.ones(3, 2), [2, 0, 1])
    assert words.tolist() == pytest.approx([expected] * 3)
    assert texts.tolist() == pytest.approx([0.5, 0, 0.5])


def test_a_feature_that_never_varied_in_training_changes_nothing():
    heads = Heads(2, 1, True, PivotSettings())
    heads.learn_scale(torch.tensor([[1.0, 7.0], [5.0, 7.0]]))
    assert heads.scaled(torch.tensor([[7.0, 100.0]])).tolist() == [[2, 0]]


@pytest.mark.parametrize("lexical", [True, False])
def test_it_finds_the_puns_and_abstains_on_the_others(lexical):
    unseen = toy.examples(40, seed=3)
    found = taught(toy.examples(96), lexical=lexical).locate([example.text for example in unseen])
    assert [at.marked for at in found] == [example.gold for example in unseen]
    judged = torch.tensor([at.details["has_pun"] for at in found])
    assert judged[::2].mean() < 0.25 and judged[1::2].mean() > 0.75  # every other text has a pun


def test_where_every_training_text_has_a_pun_it_always_answers():
    [found] = taught(toy.examples(32, all_puns=True), lexical=False).locate([Text(toy.PLAIN, "en")])
    assert (len(found.marked), found.details) == (1, None)


def test_the_features_tell_apart_words_that_the_encoder_reads_alike():
    pair = [Text(["the", word], "en") for word in ("Dough", "dough")]  # the stand-in ignores case
    gaps = [
        abs(float(torch.tensor(toy.scores(locator, pair))[[1, 3]].diff()))
        for locator in (
            taught([Example(["the", "Ore"], "en", [1]), Example(["the", "ore"], "en")] * 8, lexical=lexical)
            for lexical in (True, False)
        )
    ]
    assert gaps[0] > 0.01 and gaps[1] < 1e-6


@pytest.mark.parametrize("kind", ["bert", "modernbert", "distilbert"])
def test_the_lower_layers_are_saved_alone_and_the_encoder_is_left_whole(kind, tmp_path):
    encoder = str(write_encoder(tmp_path / "encoder", kind))
    locator = toy.fitted("pivot", encoder=encoder, depth=1, lexical=False, members=1)
    storage.save(locator, "pivot", "en", tmp_path / "model")
    loaded = toy.create("pivot", depth=1, lexical=False, members=1)
    loaded.load(tmp_path / "model")
    assert toy.scores(loaded, toy.texts(4)) == pytest.approx(toy.scores(locator, toy.texts(4)), abs=1e-5)
    whole, lower = load_encoder(encoder).model, loaded._parts()[0].reader.encoder
    assert (whole.config.num_hidden_layers, lower.config.num_hidden_layers) == (2, 1)
    assert lower.num_parameters() < whole.num_parameters()


def test_a_model_with_other_features_is_refused(tmp_path):
    toy.fitted("pivot").save(tmp_path)
    state = json.loads((tmp_path / "tagger.json").read_bytes())
    (tmp_path / "tagger.json").write_text(json.dumps(state | {"features": 0}), encoding="utf-8")
    with pytest.raises(LocatorError, match="other lexical features"):
        toy.create("pivot").load(tmp_path)


def test_a_language_without_a_lexicon_needs_the_features_off():
    with pytest.raises(UnsupportedLanguage, match=r"pivot\.lexical=false"):
        toy.create("pivot").fingerprint("de")
    assert toy.create("pivot", lexical=False).fingerprint("de")["models"] == 3


def test_what_cannot_work_is_refused_by_name():
    with pytest.raises(LocatorError, match="training texts with puns"):
        toy.fitted("pivot", [Example(["plain"], "en")])
    with pytest.raises(LocatorError, match="fitted or loaded"):
        toy.create("pivot").locate([])
    with pytest.raises(LocatorError, match="members must be greater than 0"):
        toy.create("pivot", members=0)
    with pytest.raises(LocatorError, match="diverged"):
        toy.fitted("pivot", learning_rate=1e30, epochs=3, lexical=False)
