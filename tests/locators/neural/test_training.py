"""The training loop: its schedule, early stopping, and what it leaves alone."""

import numpy as np
import pytest
import torch

from corpora import Example
from locators import LocatorError
from locators.neural.encoder import load_encoder
from locators.neural.training import warmup_then_decay
from locators.support import progress
from tests.locators.neural import toy


def test_the_rate_rises_over_the_warm_up_and_then_falls():
    assert [warmup_then_decay(step, 2, 6) for step in range(6)] == [0.5, 1, 1, 0.75, 0.5, 0.25]
    assert [warmup_then_decay(step, 0, 2) for step in range(2)] == [1, 0.5]


@pytest.mark.parametrize(("warmup_steps", "share"), [(0, 1 / 4), (200, 1 / 200)])
def test_the_warm_up_is_a_tenth_of_all_steps_unless_it_is_set(warmup_steps, share):
    trainer = toy.trainer("gameiro", epochs=40, learning_rate=0.01, warmup_steps=warmup_steps)
    trainer.step(trainer.windows)
    assert [group["lr"] for group in trainer.optimizer.param_groups] == pytest.approx([0.01 * share] * 2)


def test_biases_and_norms_have_no_weight_decay():
    trainer = toy.trainer("gameiro", weight_decay=0.3)
    decay = {
        id(p): group["weight_decay"] for group in trainer.optimizer.param_groups for p in group["params"]
    }
    head, norm = trainer.network.classifier, trainer.network.encoder.embeddings.LayerNorm
    assert [decay[id(p)] for p in (head.weight, head.bias, norm.weight)] == [0.3, 0, 0]


@pytest.mark.parametrize(
    ("dev_scores", "epochs_run", "kept"),
    [
        ([0.3, 0.6, 0.5, 0.4, 0.9], 4, 1),
        ([0.6, 0.5, 0.7, 0.6, 0.5], 5, 2),
        ([0.1, 0.2, 0.3, 0.5, 0.4], 5, 3),
        ([0.1, 0.2, 0.3, 0.4, 0.5], 5, 4),
        ([0.0, 0.0, 0.0, 0.0, 0.0], 5, 4),
    ],
)
def test_training_stops_two_epochs_after_the_best_and_returns_to_it(dev_scores, epochs_run, kept):
    trainer, after_each = toy.trainer("gameiro", epochs=5, patience=2), []

    def weights():
        return torch.cat([parameter.detach().flatten() for parameter in trainer.trained])

    def dev_score():
        after_each.append(weights())
        return dev_scores[len(after_each) - 1]

    assert trainer.run(0, dev_score, lambda fraction: None) == dev_scores[:epochs_run]
    assert [epoch for epoch, then in enumerate(after_each) if torch.equal(weights(), then)] == [kept]


def test_the_dev_score_is_the_token_f1_of_the_marks():
    dev = toy.examples(10, seed=2)
    words = sum(len(example.tokens) for example in dev)
    # A threshold of 0 marks every word, and 5 of them are puns.
    assert toy.fitted("gameiro", dev=dev, threshold=0.0).dev_history == [[pytest.approx(10 / (words + 5))]]


def test_dev_is_read_after_so_many_steps_and_at_the_end():
    trainer, seen = toy.trainer("gameiro", epochs=5, batch_size=4, dev_loss_every=4), []
    trainer.run(0, lambda: seen.append(trainer.steps) or 0.0, lambda _: None)
    assert seen == [4, 8, 10]


def test_the_lowest_loss_on_dev_is_kept():
    # Dev's puns are plain words of training, so its loss rises once those are learned.
    dev = [Example(["baker", "dough", "maps"], "en", [0]), Example(["coal", "ore"], "en", [0])]
    locator = toy.fitted("gameiro", toy.examples(32), dev, dev_loss_every=2, epochs=3, patience=9)
    (history,), scores = locator.dev_history, toy.scores(locator, dev)
    loss = -np.log(np.where([1, 0, 0, 1, 0], scores, 1 - scores)).mean()
    assert len(history) == 6 and max(history) > history[-1]
    assert loss == pytest.approx(-max(history), abs=1e-5)


def test_dropout_is_back_on_after_each_look_at_dev():
    trainer, modes = toy.trainer("gameiro", epochs=2), []
    trainer.run(
        0, lambda: float(trainer.network.eval().training), lambda _: modes.append(trainer.network.training)
    )
    assert modes == [True, True]


def test_a_loss_that_is_not_finite_is_an_error():
    with pytest.raises(LocatorError, match=r"diverged\. Lower learning_rate"):
        toy.fitted("gameiro", learning_rate=1e30, epochs=3)


@pytest.mark.parametrize(
    ("settings", "trained"),
    [
        ({"freeze_embeddings": False}, [True, True, True, True]),
        ({}, [False, True, True, True]),
        ({"trained_layers": 2}, [False, False, False, True]),
        ({"trained_layers": 6}, [False, True, True, True]),  # more than the encoder has
    ],
)
def test_only_a_copy_of_what_is_not_frozen_is_trained(settings, trained):
    parts = ["embeddings.word_embeddings", "embeddings.position_embeddings"]
    parts += [f"encoder.layer.{layer}.output.dense" for layer in (1, 2)]
    pretrained = load_encoder(toy.TINY).model
    before = {name: tensor.clone() for name, tensor in pretrained.state_dict().items()}
    after = toy.fitted("gameiro", **settings).networks[0].encoder.state_dict()
    assert [not torch.equal(after[f"{part}.weight"], before[f"{part}.weight"]) for part in parts] == trained
    torch.testing.assert_close(dict(pretrained.state_dict()), before, rtol=0, atol=0)


def test_progress_runs_through_all_members():
    fractions = []
    with progress.listening(fractions.append):
        toy.fitted("moe-nogate", members=2)
    assert fractions == [0.25, 0.5, 0.75, 1]
