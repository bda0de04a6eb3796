"""What `authors=true` changes, against cases worked by hand."""

from math import log

import pytest
import torch
from torch import nn, tensor

from locators.moe.losses import authors_balance_loss, authors_focal_loss
from locators.neural.batching import collate
from tests.locators.neural import toy


def network_and_batch(**settings):
    locator = toy.fitted("moe-nogate", members=1, epochs=0, **settings)
    return locator.networks[0], collate(locator.windows(toy.texts(4)), 0, torch.device("cpu"))


def test_the_focal_loss_smooths_the_gold_probability():
    logits = tensor([[0.2, 0.8], [0.4, 0.6]]).log()
    each = [0.75 * (1 - p) ** 2 * -log(p) for p in (0.9 * 0.8 + 0.1 * 0.2, 0.9 * 0.4 + 0.1 * 0.6)]
    assert authors_focal_loss(logits, tensor([1, 0]), 0.75, 2, 0.1).item() == pytest.approx(sum(each) / 2)


def test_the_focal_loss_of_a_sure_answer_has_a_finite_gradient():
    logits = tensor([[200.0, -200.0]] * 2, requires_grad=True)
    authors_focal_loss(logits, tensor([0, 1]), 0.75, 0.5, 0).backward()
    assert logits.grad.isfinite().all()


def test_the_balance_loss_is_the_distance_from_an_even_share():
    gates = tensor([[0.1, 0.4, 0.2, 0.3], [0.5, 0.3, 0.1, 0.1]])
    assert authors_balance_loss(gates, 0.1).item() == pytest.approx(0.1 * (0.05**2 + 0.1**2) / 2)


def test_there_is_one_residual():
    network, batch = network_and_batch(authors=True)
    mixed = network.eval().mixture(network.projection(network.word_states(batch, 4)))[0]
    torch.testing.assert_close(network(batch)["logits"], network.classifier(network.norm(mixed)))


@pytest.mark.parametrize(("authors", "times"), [(False, 1), (True, 2 + 4 + 1)])
def test_how_often_dropout_is_applied(authors, times):
    network, batch = network_and_batch(authors=authors)
    rates = []
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.register_forward_hook(lambda module, *_: rates.append(module.p))
    network.train()(batch)
    assert rates.count(0.35) == times


def test_training_balances_every_position_and_scores_only_the_words():
    network, batch = network_and_batch(authors=True, dropout=0.0, encoder_dropout=False)
    everywhere = network.eval()(batch._replace(starts=torch.arange(batch.ids.numel())))
    words, trained = network(batch), network.train()(batch)
    torch.testing.assert_close(trained["logits"], words["logits"])
    torch.testing.assert_close(trained["mean_gates"], everywhere["mean_gates"])
    assert not torch.allclose(trained["mean_gates"], words["mean_gates"])


@pytest.mark.parametrize("trained_layers", [0, 3])
def test_it_learns(trained_layers):
    locator = toy.taught("moe-nogate", authors=True, members=1, dropout=0.1, trained_layers=trained_layers)
    assert locator.dev_history[0][-1] > 0.9
