"""Work that is done once: frozen layers for every epoch, member and fit, and none of it for a timing."""

import gc

import numpy as np
import pytest
import torch

from corpora import Text
from locators.neural import inference, layers
from locators.neural.devices import choose_hardware
from locators.neural.encoder import load_encoder
from locators.neural.lower import LowerLayers
from locators.neural.network import WordNetwork
from locators.support import memo
from tests.locators.neural import toy

UPPER = {"trained_layers": 1, "depth": 3, "encoder_dropout": False}
MOE = UPPER | {"last_layers": 2, "members": 2}


@pytest.fixture
def read(monkeypatch):
    """Collects the windows that a fit sends through the lower layers."""
    seen, original = [], LowerLayers._read
    monkeypatch.setattr(LowerLayers, "_read", lambda self, ids: seen.extend(ids) or original(self, ids))
    return seen


def test_a_text_goes_through_the_frozen_layers_once_for_all_fits_that_share(read):
    train, dev = toy.examples(12), toy.examples(4, seed=2)
    with memo.sharing(memo.Memo()):
        toy.fitted("moe-nogate", train, dev, epochs=2, **MOE)
        assert len(read) == 16
        toy.fitted("gameiro", train[4:] + dev, train[:4], **UPPER)
        assert len(read) == 16
        toy.fitted("gameiro", train, **UPPER | {"depth": 2})
        assert len(read) == 28
    toy.fitted("gameiro", train, epochs=2, **UPPER)
    assert len(read) == 40


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_answers_do_not_depend_on_what_the_memo_holds(precision):
    def scores():
        return toy.scores(toy.fitted("gameiro", precision=precision, **UPPER), toy.texts(5)).tolist()

    alone = scores()
    with memo.sharing(memo.Memo()):
        toy.fitted("gameiro", toy.examples(9)[::-1] + toy.examples(20, seed=7), precision=precision, **UPPER)
        assert scores() == alone
    with memo.sharing(memo.Memo(limit=4000)):
        assert scores() == alone


@pytest.mark.parametrize(("name", "settings"), [("gameiro", {}), ("moe-nogate", {"last_layers": 3})])
def test_a_step_over_remembered_layers_is_the_plain_step(name, settings):
    plain, shared = (toy.trainer(name, trained_layers=1, **settings) for _ in range(2))
    frozen = load_encoder(toy.TINY).frozen_model(shared.network.shared_depth(1))
    shared.lower = LowerLayers(WordNetwork(frozen), toy.TINY, 0, choose_hardware("cpu", "fp32"))
    torch.testing.assert_close(shared.step(shared.windows), plain.step(plain.windows))
    torch.testing.assert_close(toy.gradients(shared), toy.gradients(plain))


def test_members_share_one_pass_through_the_frozen_layers_and_keep_their_scores(monkeypatch, tmp_path):
    toy.fitted("moe-nogate", **MOE).save(tmp_path)
    (locator := toy.create("moe-nogate", **MOE)).load(tmp_path)
    assert locator.networks[0].encoder.config.num_hidden_layers == 3
    passes, lowest = [], layers.lowest
    monkeypatch.setattr(layers, "lowest", lambda *given: passes.append(given[-1]) or lowest(*given))
    with memo.sharing(held := memo.Memo()):
        together = toy.scores(locator, toy.texts(6))
    assert (passes, held.size) == ([2], 0)
    monkeypatch.setattr(WordNetwork, "shared_depth", lambda self, trained: 0)
    np.testing.assert_allclose(together, toy.scores(locator, toy.texts(6)), atol=1e-6)


@pytest.mark.parametrize("on", [True, False])
def test_the_encoders_dropout_can_be_off_while_the_heads_is_on(on):
    network = toy.fitted("gameiro", epochs=0, encoder_dropout=on).networks[0].train()
    assert (network.encoder.encoder.layer[-1].training, network.dropout.training) == (on, True)


def test_the_next_part_is_started_before_one_is_decoded(monkeypatch):
    monkeypatch.setattr(inference, "TEXTS_AT_ONCE", 2)
    events = []

    def start(part):
        events.append(f"start {part}")
        return lambda: events.append(f"decode {part}") or list(part)

    assert inference.overlapped("abcde", start) == list("abcde")
    assert events == ["start ab", "start cd", "decode ab", "start e", "decode cd", "decode e"]
    assert gc.isenabled()


@pytest.mark.parametrize("name", ["gameiro", "moe"])
def test_parts_give_the_answers_of_one_call(name, monkeypatch):
    locator, texts = toy.fitted(name, epochs=0), [Text([], "en"), *toy.texts(6)]
    whole = locator.locate(texts)
    monkeypatch.setattr(inference, "TEXTS_AT_ONCE", 1)
    for at, expected in zip(locator.locate(texts), whole, strict=True):
        assert (at.scores, at.marked) == (pytest.approx(expected.scores, abs=1e-6), expected.marked)
