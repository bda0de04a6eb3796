"""The two stages together, the ensemble, and the `paper` preset."""

from dataclasses import asdict

import numpy as np
import pytest
import torch
from transformers import AutoModel

from bench.results import presets
from locators import LocatorError, registry
from locators.neural import standin
from tests.locators.neural import toy

PAPER = presets.load("paper").settings("moe", "pt")


@pytest.fixture(scope="module")
def moe():
    return toy.fitted("moe", toy.examples(120), epochs=0)


def test_a_dropped_text_has_zero_scores_and_the_others_are_untouched(moe, monkeypatch):
    texts = toy.texts(4)
    monkeypatch.setattr(moe.gate, "probabilities", lambda texts: [0.399, 0.4, 0.0, 0.9])
    gated, ungated = moe.locate(texts), registry.as_variant(moe, "moe-nogate").locate(texts)
    assert [location.details["gate"] for location in gated] == [0.399, 0.4, 0.0, 0.9]
    for index in (0, 2):
        assert (gated[index].scores, gated[index].marked) == ((0.0,) * len(texts[index].tokens), ())
        assert min(ungated[index].scores) > 0
    for index in (1, 3):
        assert gated[index].scores == pytest.approx(ungated[index].scores, abs=1e-6)
        assert gated[index].marked == ungated[index].marked


def test_the_fitted_gate_drops_a_text_without_a_pun_even_if_no_other_is_left(moe):
    plain, pun = toy.texts(2, seed=3)
    assert [any(at.scores) for at in moe.locate([plain, pun])] == [False, True]
    assert not toy.scores(moe, [plain]).any()


def test_where_every_training_text_has_a_pun_every_text_gets_an_answer():
    locator = toy.fitted("moe", toy.examples(8, all_puns=True), epochs=0, members=1, gate_threshold=1.0)
    assert all(at.details["gate"] == 1 and at.answer is not None for at in locator.locate(toy.texts(6)))


def test_details_hold_each_members_scores_and_routing(moe):
    texts = toy.texts(3)
    for text, at in zip(texts, registry.as_variant(moe, "moe-nogate").locate(texts), strict=True):
        members, experts = np.array(at.details["members"]), np.array(at.details["experts"])
        assert len(np.unique(members, axis=0)) == 3
        assert at.scores == pytest.approx(members.mean(0), abs=1e-4)
        assert list(at.marked) == [index for index, score in enumerate(at.scores) if score >= 0.5]
        assert experts.shape == (3, len(text.tokens), 2)
        assert (experts[..., 0] != experts[..., 1]).all()
        assert set(experts.flat) <= {0, 1, 2, 3}


def test_no_two_members_or_repeats_share_a_seed():
    seeds = [seed for repeat in range(3) for seed in toy.create("moe", members=5, seed=repeat).member_seeds()]
    assert len(set(seeds)) == 15


def test_more_layers_than_the_encoder_has_are_refused():
    with pytest.raises(LocatorError, match="last_layers is 5, but the encoder has 4"):
        toy.fitted("moe-nogate", last_layers=5)


def test_the_paper_preset_is_table_3():
    table = {
        "encoder": "neuralmind/bert-base-portuguese-cased",
        "max_length": 128,
        "last_layers": 4,
        "experts": 4,
        "top_k": 2,
        "expert_size": 256,
        "focal_alpha": 0.75,
        "focal_gamma": 2.0,
        "label_smoothing": 0.1,
        "dropout": 0.35,
        "balance": 0.1,
        "learning_rate": 1e-5,
        "weight_decay": 0.05,
        "warmup_steps": 200,
        "batch_size": 8,
        "patience": 2,
        "members": 3,
    }
    in_the_text = {"threshold": 0.5, "gate": True, "gate_threshold": 0.4}
    locator = registry.create("moe", **PAPER)
    assert (table | in_the_text).items() <= asdict(locator.settings).items()
    assert locator.member_seeds() == [42, 123, 456]


def test_the_paper_preset_has_table_4s_parameters():
    def matrices(module):
        return sum(parameter.numel() for parameter in module.parameters() if parameter.ndim == 2)

    with torch.device("meta"):
        encoder = AutoModel.from_config(standin.config(PAPER["encoder"]))
        network = registry.create("moe", **PAPER).build(encoder)
    assert matrices(network.projection) == 768 * 3072
    assert matrices(network.mixture.experts) == 4 * 2 * 768 * 256
    assert matrices(network.classifier) == 768 * 2
    assert sum(parameter.numel() for parameter in network.parameters()) == pytest.approx(114e6, rel=0.015)


def test_the_paper_preset_takes_a_step_that_moves_every_weight(monkeypatch):
    # Full width, but only the four layers that the head reads, each with a thin feed-forward part.
    monkeypatch.setitem(standin.SHAPES, "wide", (768, 4, 12, 20_000))
    (config := standin.config("wide")).intermediate_size = 8
    monkeypatch.setattr(standin, "config", lambda name: config)
    trainer = toy.trainer("moe", **PAPER | {"encoder": "random-weights:wide"})
    before = {name: p.detach().clone() for name, p in trainer.network.named_parameters() if p.ndim == 2}
    trainer.network.train()
    assert 0 < trainer.step(trainer.windows).item() < 1
    assert isinstance(trainer.optimizer, torch.optim.AdamW)
    assert before["projection.0.weight"].shape == (768, 3072)
    assert [
        name for name, old in before.items() if torch.equal(trainer.network.get_parameter(name), old)
    ] == []
