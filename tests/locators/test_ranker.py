import json
import random

import numpy as np
import pytest

from corpora import Example, Text, catalog
from locators import LocatorError, UnsupportedLanguage, storage
from locators.contract import broken_rule
from locators.lexicon import LANGUAGES
from locators.marking import Marking, choose_marking
from locators.ranker import Ranker
from locators.ranker.features import NAMES, matrix, read
from locators.ranker.hearing import sounds_like
from locators.ranker.network import Network, fit_network
from locators.ranker.reading import Reading
from locators.ranker.settings import GROUPS, RankerSettings

SMALL = RankerSettings(members=2, units=16)
WHINE = "The crushed grape let out a little whine ."
OAR = "The paddle sale was quite an oar deal ."


def text(sentence, language="en"):
    return Text(sentence.split(), language)


def column(sentence, name, language="en"):
    """The tokens that have the feature, with its value."""
    values = matrix([text(sentence, language)])[:, NAMES.index(name)].tolist()
    return {token: round(value, 2) for token, value in zip(sentence.split(), values, strict=True) if value}


def test_every_feature_has_its_own_name_and_a_group():
    assert len(set(NAMES)) == len(NAMES) == matrix([text(WHINE)]).shape[1]
    assert {name.partition(".")[0] for name in NAMES} == set(GROUPS)


def test_a_batch_gives_each_text_the_matrix_that_it_has_alone():
    texts = [text(WHINE), text(""), text("?"), text(OAR), text("Ele só corre .", "pt"), text(f"{OAR} " * 250)]
    for one, (_, rows) in zip(texts * 2, read(texts * 2), strict=True):
        assert rows.shape == (len(one.tokens), len(NAMES))
        assert np.array_equal(rows, matrix([one]))


def test_position_and_shape_by_hand():
    sentence = "Why cats ? Dogs bark , PurrFect"
    assert column(sentence, "position.place")["bark"] == 4 / 5
    assert list(column(sentence, "position.after_question")) == ["Dogs", "bark", ",", "PurrFect"]
    assert list(column(sentence, "position.after_comma")) == ["PurrFect"]
    assert list(column(sentence, "shape.inner_capital")) == ["PurrFect"]
    assert list(column(sentence, "shape.question")) == ["?"]
    assert list(column(sentence, "shape.stop_after")) == ["cats"]


@pytest.mark.parametrize(
    ("language", "sentence", "words"),
    [("en", "Such an oar deal", ["oar", "deal"]), ("pt", "Ele só corre", ["só", "corre"])],
)
def test_words_that_join_into_one(language, sentence, words):
    assert list(column(sentence, "across.exact_join", language)) == words


def test_a_phrase_as_it_is_and_with_one_sound_changed():
    assert column("a stiff upper lip", "phrase.known")["lip"] == 3 / 4
    assert column("a stiff upper lid", "phrase.changed")["lid"] == 3 / 4
    assert "mug" not in column("a stiff upper mug", "phrase.changed")


def test_a_homophone_counts_where_it_suits_the_text():
    near_grape = column(WHINE, "alike.homophone_fit")["whine"]
    assert near_grape > 0.5 > column("The tired clerk let out a little whine", "alike.homophone_fit")["whine"]


def test_a_rare_sense_counts_where_it_suits_the_text():
    gains = [column(f"The {who} had a case", "senses.gain")["case"] for who in ("suitcase", "walrus")]
    assert gains[0] > gains[1]


@pytest.mark.parametrize(
    ("language", "sentence", "place", "heard"),
    [
        ("en", WHINE, 7, "wine"),
        ("en", OAR, 6, "ordeal"),
        ("en", "Potters keep a stiff upper lid", 5, "lip"),
        ("en", "The banker lost interest", 3, None),
        ("pt", "O bombeiro só corre", 3, "socorre"),
    ],
)
def test_what_a_word_sounds_like(language, sentence, place, heard):
    assert sounds_like(Reading(text(sentence, language)), place) == heard


def test_log_odds_and_contributions_by_hand():
    # The first unit gives 2 * 1 + 3 * 1 - 1 = 4, and the second is off.
    arrays = [1, 0], [[2, -1], [3, -1]], [-1, 0], [0.5, 7], [-2]
    network, row = Network(*(np.array(array, np.float32) for array in arrays)), np.array([2, 1], np.float32)
    assert network.probabilities(row[None]).tolist() == [0.5]
    assert network.contributions(row).tolist() == [1, 1.5]


def test_the_network_learns_from_the_columns_that_it_may_use():
    rows = np.random.default_rng(0).normal(size=(600, 3)).astype(np.float32)
    rows[:, 2], labels = 1, rows[:, 0] > 0
    network = fit_network(rows, labels, np.array([True, False, True]), SMALL)
    assert ((network.log_odds(rows) > 0) == labels).mean() > 0.95
    assert not network.hidden[1:].any()


def test_ctrl_c_is_not_taken_for_a_finished_fit(monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("sklearn.neural_network._multilayer_perceptron.gen_batches", interrupted)
    with pytest.raises(KeyboardInterrupt):
        fit_network(np.eye(2, dtype=np.float32), np.array([True, False]), np.ones(2, bool), SMALL)


@pytest.mark.parametrize(
    ("abstains", "spans", "sure", "unsure"),
    [(False, False, [2], [1]), (True, False, [2], []), (False, True, [1, 2], [1]), (True, True, [1, 2], [])],
)
def test_marking(abstains, spans, sure, unsure):
    marking = Marking(0.5, abstains, spans)
    assert marking.marked([0.1, 0.6, 0.9]) == sure
    assert marking.marked([0.1, 0.3, 0.2]) == unsure
    assert marking.marked([0.0, 0.0]) == []


def test_the_threshold_is_the_best_on_dev():
    dev = [Example(["a", "b"], "en", gold) for gold in ([0, 1], [])]
    marking = choose_marking(dev, dev, [[0.8, 0.9], [0.1, 0.6]])
    assert 0.6 < marking.threshold <= 0.8
    assert (marking.abstains, marking.spans) == (True, True)


def test_it_learns_to_mark_a_span_and_to_abstain():
    def example(has_pun):
        words = draw.choices(["dog", "table", "garden", "the", "of", "window"], k=6)
        if has_pun:
            words[(start := draw.randrange(5)) : start + 2] = ["Zorb", "Quux"]
        return Example(words, "en", [start, start + 1] if has_pun else [])

    draw, ranker = random.Random(0), Ranker(SMALL)
    examples = [example(number % 2) for number in range(100)]
    ranker.fit(examples[:70], examples[70:90])
    located = ranker.locate([example.text for example in examples[90:]])
    assert [location.marked for location in located] == [example.gold for example in examples[90:]]


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_shipped_weights_beat_the_last_word_on_texts_that_they_never_saw(language):
    puns = [item.example for item in catalog.load(f"sample-{language}").items if item.example.gold]
    located = Ranker.pretrained(language).locate([pun.text for pun in puns])
    right = sum(np.argmax(at.scores) in pun.gold for at, pun in zip(located, puns, strict=True))
    last = [max(place for place, token in enumerate(pun.tokens) if token[0].isalnum()) for pun in puns]
    assert right > sum(place in pun.gold for place, pun in zip(last, puns, strict=True))


def test_details_explain_the_top_token():
    [location] = Ranker.pretrained("en").locate([text(WHINE)])
    assert (location.marked, location.details["sounds_like"]) == ((7,), "wine")
    assert any(
        name.startswith("alike.") and value > 0 for name, value in location.details["features"].items()
    )


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    "tokens", [["?", "!"], ["🙂", "日本", "ß"], ["a-" * 99, "'", "h", "--"], ["the", "o"]]
)
def test_odd_texts_keep_the_contract_and_a_sign_is_never_the_answer(tokens, language):
    [location] = Ranker.pretrained(language).locate([odd := Text(tokens, language)])
    assert broken_rule(odd, location) is None
    assert location.answer is None or any(map(str.isalnum, tokens[location.answer]))


def test_a_folder_of_a_later_version_or_other_features_or_a_damaged_one_is_refused(tmp_path):
    storage.save(Ranker.pretrained("en"), "ranker", "en", folder := tmp_path / "model")
    (folder / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(LocatorError, match="damaged"):
        storage.load(folder)
    about = json.loads((folder / "ranker.json").read_bytes())
    for changes, message in [({"version": 99}, "later version"), ({"features": ["one"]}, "other features")]:
        (folder / "ranker.json").write_text(json.dumps(about | changes), encoding="utf-8")
        with pytest.raises(LocatorError, match=message):
            storage.load(folder)


def test_what_it_cannot_do_is_refused():
    with pytest.raises(LocatorError, match="not trained"):
        Ranker().locate([text(WHINE)])
    with pytest.raises(LocatorError, match="texts with puns"):
        Ranker().fit([Example(["No", "pun"], "en")], [])
    for call in (Ranker.pretrained, Ranker().fingerprint):
        with pytest.raises(UnsupportedLanguage, match="'de'"):
            call("de")


@pytest.mark.parametrize(
    "settings",
    [{"features": ("colour",)}, {"features": "shape"}, {"members": 0}, {"seed": 1.5}, {"penalty": -1}],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(LocatorError, match=next(iter(settings))):
        RankerSettings(**settings)


def test_it_keeps_its_accuracy_on_semeval_dev(public):
    fold, ranker = public("semeval-hom").folds[0], Ranker(SMALL)
    train, dev = ([item.example for item in part] for part in (fold.train, fold.dev))
    ranker.fit(train, dev)
    located = ranker.locate([example.text for example in dev])
    assert sum(at.answer in example.gold for at, example in zip(located, dev, strict=True)) > 0.8 * len(dev)


def test_a_lexicon_without_shipped_weights_is_an_unsupported_language(tmp_path, monkeypatch):
    monkeypatch.setattr("locators.ranker.locator.PRETRAINED", tmp_path)
    with pytest.raises(UnsupportedLanguage, match="No weights"):
        Ranker.pretrained("en")


@pytest.mark.parametrize("language", ["en", "pt"])
def test_documents_have_two_tiers_and_a_higher_threshold_for_likely(language):
    shipped = Ranker.pretrained(language, documents=True)
    assert 0 < shipped.possible_threshold < shipped.document_threshold < 1
    assert Ranker.pretrained(language).threshold < shipped.document_threshold
