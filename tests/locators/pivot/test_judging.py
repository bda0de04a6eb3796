"""Whether there is a pun at all: twins' weights, the listener, and the calibration."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from scipy.special import expit

from bench.results import presets
from corpora import Example, Text
from locators import LocatorError, storage
from locators.lexicon.resources import adapter_of, weights_folder
from locators.marking import choose_marking, text_weights
from locators.neural.devices import choose_hardware
from locators.neural.encoder import load_encoder
from locators.neural.masked import Gap, MaskedModel
from locators.pivot import Pivot, PivotSettings, locator
from locators.pivot.calibration import calibrated, fit_correction
from locators.pivot.hidden.namer import Namer
from locators.pivot.listening import Listener
from locators.pivot.network import Heads
from locators.pivot.training import loss
from locators.ranker import features
from tests.locators.neural import toy
from tests.locators.neural.test_encoder import write_encoder

WHINE = Text(["a", "little", "whine", "."], "en")


@pytest.fixture(scope="module")
def model():
    return MaskedModel(load_encoder(toy.TINY, masked=True), choose_hardware("cpu", "fp32"))


@pytest.fixture(scope="module")
def listening():
    train = [
        replace(text, alternatives=["seems"]) if "seams" in text.tokens else text for text in toy.examples(48)
    ]
    named = {"hidden_word": True, "masked_model": toy.TINY}
    return toy.fitted("pivot", train, toy.examples(24, seed=2), listen=True, members=1, epochs=4, **named)


def test_texts_without_a_group_are_not_twins():
    assert text_weights([Example(["a"], "en", [0]), Example(["b"], "en"), Example(["c"], "en")]) == [1, 1, 1]


def test_more_twins_do_not_move_the_threshold():
    def threshold(twins):
        dev, scores = [], []
        for group, (pun, twin) in enumerate([(0.9, 0.1), (0.4, 0.6)]):
            dev += [Example(["a"], "en", [0], str(group)), *[Example(["b"], "en", (), str(group))] * twins]
            scores += [[pun], *[[twin]] * twins]
        return choose_marking(dev, dev, scores).threshold

    assert 0.1 < threshold(1) == threshold(8) < 0.4


def test_the_threshold_rises_just_enough_to_keep_within_the_false_alarms():
    dev = [Example(["a"], "en", [0])] * 8 + [Example(["b"], "en")] * 4
    scores = [[0.2]] * 8 + [[0.05], [0.05], [0.41], [0.71]]
    found = [choose_marking(dev, dev, scores, most).threshold for most in (1, 0.5, 0.25, 0)]
    assert found[0] == found[1] < 0.2 and found[2:] == [0.42, 0.72]


def test_a_twins_judgement_costs_its_weight():
    no_words, weights = torch.zeros(0), torch.tensor([1, 0.25])
    cost = loss(no_words, torch.zeros(2), no_words, no_words.long(), True, weights)
    assert cost == pytest.approx(1.25 / 2 * math.log(2))


def test_calibration_finds_the_true_odds_behind_overconfident_heads():
    rng = np.random.default_rng(0)
    cues = np.column_stack([rng.normal(0, 4, 20_000), rng.normal(5, 2, 20_000), np.ones(20_000)])
    truth = expit(cues[:, 0] / 2 + (cues[:, 1] - 5) / 4 - 1)
    correction = fit_correction(cues, rng.random(20_000) < truth, [1] * 20_000)
    assert abs(calibrated(cues, correction) - truth).max() < 0.03


def test_two_dev_texts_hardly_change_the_heads_judgement():
    cues = np.array([[2.0], [-2.0]])
    assert calibrated(cues, fit_correction(cues, [True, False], [1, 1])) == pytest.approx(
        [0.88, 0.12], abs=0.01
    )


def test_the_gaps_predictions_are_the_language_models_own(model):
    texts = [WHINE, Text(["we", "[UNK]", "ate", "the", "lot", "of", "it"], "en")]
    found = dict(
        pair for part in model.expected([Gap(t, 2, 3) for t in texts]) for pair in zip(*part, strict=True)
    )
    tokenizer = model.aligner.tokenizer
    ids = [*tokenizer.encode("a little").ids[:-1], model.mask_id, *tokenizer.encode(".").ids[1:]]
    wanted = model.whole.eval()(input_ids=torch.tensor([ids])).logits[0, -3].log_softmax(-1)
    torch.testing.assert_close(found[0], wanted, atol=1e-4, rtol=0)


def test_the_listener_hears_the_homophone_that_the_model_expects(model):
    expected = torch.full((1, 20_000), -12.0)
    (wine, *rest), (whine, *_) = model.subwords(["wine", "whine"])
    expected[0, wine], expected[0, whine] = -0.5, -9
    [heard] = Listener(model, lexical=True).hear([Gap(WHINE, 2, 3)], expected)
    cues = dict(zip(Listener.CUES, heard.cues, strict=True))
    assert len(rest) == 1  # whose price is 4
    assert (cues["written"], cues["homophone"], cues["homophone_gain"], cues["likeliest"]) == (
        -9,
        -4.5,
        4.5,
        -0.5,
    )
    [unaided] = Listener(model, lexical=False).hear([Gap(WHINE, 2, 3)], expected)
    assert unaided.cues[Listener.CUES.index("homophone")] == -16


def test_no_word_is_likelier_than_the_pun_and_an_answer_ignores_the_other_texts(listening):
    texts = [Text([], "en"), *toy.texts(6), Text(["dough"] * 300, "en")]
    together = listening.locate(texts)
    assert together[0].details == {"has_pun": 0}
    for text, found in zip(texts, together, strict=True):
        assert max(found.scores, default=0) <= found.details["has_pun"] + 1e-6
        assert listening.locate([text])[0].scores == pytest.approx(found.scores, abs=1e-4)


def test_a_saved_model_listens_without_the_hub(listening, tmp_path):
    storage.save(listening, "pivot", "en", tmp_path / "model")
    loaded, _ = storage.load(tmp_path / "model", settings={"precision": "fp32"})
    assert loaded._parts()[0].listener
    assert toy.scores(loaded, toy.texts(4)) == pytest.approx(toy.scores(listening, toy.texts(4)), abs=1e-5)


def test_an_encoder_that_predicts_no_words_cannot_listen(tmp_path):
    with pytest.raises(LocatorError, match="of a masked language model"):
        toy.fitted("pivot", dev=toy.examples(4), encoder=str(write_encoder(tmp_path)), listen=True)


def test_shipped_heads_answer_as_their_fit_did(listening, tmp_path, monkeypatch, cli):
    listening.save_pretrained(tmp_path / "en")
    about = json.loads((tmp_path / "en" / "pivot.json").read_bytes())
    assert about["settings"]["encoder"] == f"{toy.TINY}@random"
    about["settings"]["encoder"] = toy.TINY
    (tmp_path / "en" / "pivot.json").write_text(json.dumps(about), encoding="utf-8")
    monkeypatch.setattr(locator, "PRETRAINED", tmp_path)
    monkeypatch.setattr(locator, "download", lambda name: None)
    shipped = Pivot.pretrained("en", precision="fp32")
    assert toy.scores(shipped, toy.texts(4)) == pytest.approx(toy.scores(listening, toy.texts(4)), abs=0.01)
    flags = ("locate", "--locator", "pivot", "--device", "cpu", "--explain", "--json")
    details = json.loads(cli(*flags, "--threshold", "0", "The grape let out a whine").out)["details"]
    assert details.keys() == {"has_pun", "two_meanings"}
    assert "cannot take that value" in cli(*flags, "--set", "pivot.units=3", "a b").err


@pytest.mark.parametrize("documents", [False, True])
@pytest.mark.parametrize("language", ["en", "pt"])
def test_the_shipped_heads_are_small_whole_and_of_the_published_design(language, documents):
    folder = weights_folder(locator.PRETRAINED, language, documents)
    scans = documents or language == "pt"
    about = json.loads((folder / "pivot.json").read_bytes())
    shipped = PivotSettings(**about["settings"])
    published = PivotSettings(**presets.load("standard").settings("pivot", language))
    name, commit = shipped.encoder.split("@")
    assert (
        replace(shipped, encoder=name)
        == replace(published, tidy=True, skip=True, hidden_word=True, context=36 * scans)
        and len(commit) == 40
    )
    assert (about["features"], about["listens"]) == (features.VERSION, published.listen)
    assert len(about["correction"]) == 3 + len(Listener.CUES + Namer.CUES) * published.listen
    lower = about["possible_threshold"] if documents else about["marking"]["threshold"]
    assert about["document_threshold"] > lower
    assert len(about["margins"]) == 2 * scans
    assert shipped.encoder == adapter_of(language).MASKED_MODEL
    heads = Heads(768 + len(features.NAMES), 768, True, shipped)
    heads.load_state_dict(load_file(folder / "heads.safetensors"))
    assert sum(path.stat().st_size for path in folder.iterdir()) < 2_000_000
