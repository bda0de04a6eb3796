"""The paper's Equations 1 to 17, each against a case worked by hand. 18 is in neural/test_tagger.py."""

from math import log
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn, tensor

from locators.moe import MoESettings
from locators.moe.locator import soft_vote
from locators.moe.losses import balance_loss, focal_loss, mean_probability, routed_fraction, smooth_labels
from locators.moe.network import MixtureOfExperts, MoENetwork, expert, projection, top_k_weights
from locators.neural.batching import collate
from locators.neural.windows import Window
from tests.locators.neural import toy

# GELU(x) is x times the normal distribution function at x.
GELU_1, GELU_MINUS_1, GELU_2 = 0.84134, -0.15866, 1.95450
GATES = tensor([[0.1, 0.4, 0.2, 0.3], [0.5, 0.3, 0.1, 0.1]])
CHOSEN = tensor([[1, 3], [0, 1]])


def assert_near(found, expected):
    np.testing.assert_allclose(found.detach(), expected, atol=1e-4)


@torch.no_grad()
def assign(linear, weight, bias):
    linear.weight[:], linear.bias[:] = torch.as_tensor(weight), torch.as_tensor(bias)


class Numbered(nn.Module):
    """An encoder of 12 layers and width 3. A subword's state is (its layer, its id, 0)."""

    config = SimpleNamespace(
        model_type="bert", hidden_size=3, num_hidden_layers=12, _attn_implementation="eager"
    )

    def set_attn_implementation(self, name):
        pass

    def forward(self, input_ids, **_):
        states = [torch.stack([0 * input_ids + n, input_ids, 0 * input_ids], -1).float() for n in range(13)]
        return SimpleNamespace(hidden_states=states, last_hidden_state=states[-1])


def batch_of(*windows):
    return collate(windows, 0, torch.device("cpu"))


def test_equation_1_joins_layers_9_to_12_at_each_words_first_subword():
    network, batch = MoENetwork(Numbered(), MoESettings()), batch_of(Window([2, 50, 51, 60, 3], [1, 3], 0))
    seen = []
    network.projection.register_forward_pre_hook(lambda module, arguments: seen.extend(arguments[0].tolist()))
    network(batch)
    assert seen == [[9, i, 0, 10, i, 0, 11, i, 0, 12, i, 0] for i in (50, 60)]
    assert network.word_states(batch, 1).tolist() == [[12, 50, 0], [12, 60, 0]]


def test_equation_2_projects_then_normalises_then_activates():
    layer = projection(layers=2, size=2)
    assign(layer[0], [[1, 0, 1, 0], [0, 1, 0, 1]], [5, 0])
    # W h + b = (9, 6), which the norm makes (1, -1).
    assert_near(layer(tensor([[1.0, 2, 3, 4]])), [[GELU_1, GELU_MINUS_1]])


def test_equation_3_is_an_experts_two_layers():
    network = expert(size=2, hidden=1)
    assign(network[0], [[1, -1]], [1])
    assign(network[2], [[1], [-2]], [0.5, 0])
    assert_near(network(tensor([[4.0, 3]])), [[GELU_2 + 0.5, -2 * GELU_2]])


def test_equations_5_and_6_keep_two_of_four_and_renormalise():
    chosen, weights = top_k_weights(GATES, 2)
    assert chosen.tolist() == CHOSEN.tolist()
    assert_near(weights, [[0, 4 / 7, 0, 3 / 7], [5 / 8, 3 / 8, 0, 0]])


def test_equations_4_and_7_route_each_word_and_add_it_back():
    mixture = MixtureOfExperts(2, MoESettings())
    assign(mixture.router, tensor([[1, 5], [2, 1.5], [2, 1], [3, 1]]).log(), tensor([1, 2, 1, 1]).log())
    for network, constant in zip(mixture.experts, [[8, 0], [56, 0], [1000, 1000], [0, 7]], strict=True):
        assign(network[2], 0, constant)
    output, gates, chosen = mixture(tensor([[1.0, 0], [0, 1]]))
    assert_near(gates, GATES)
    assert chosen.tolist() == CHOSEN.tolist()
    # (1, 0) + 4/7 (56, 0) + 3/7 (0, 7), and (0, 1) + 5/8 (8, 0) + 3/8 (56, 0)
    assert_near(output, [[33, 3], [26, 1]])


def test_a_word_teaches_the_router_and_only_its_chosen_experts():
    torch.manual_seed(0)
    mixture = MixtureOfExperts(8, MoESettings())
    output, _, chosen = mixture(torch.randn(1, 8))
    output.sum().backward()
    taught = [index for index, network in enumerate(mixture.experts) if network[0].weight.grad.any()]
    assert taught == sorted(chosen[0].tolist())
    assert mixture.router.weight.grad.any()


def test_routing_reads_no_value_on_the_host():
    # A meta tensor has no values, so whatever would make the host wait for a GPU raises here.
    with torch.device("meta"):
        mixture = MixtureOfExperts(8, MoESettings())
        mixture.router = nn.Linear(8, 4)  # this device has no autocast to switch off
        output, gates, chosen = mixture(torch.empty(5, 8))
        assert (output.shape, balance_loss(gates, chosen, 0.1).shape) == ((5, 8), ())


def test_equations_8_to_10_are_the_balance_loss():
    assert_near(routed_fraction(CHOSEN, 4), [0.5, 1, 0, 0.5])
    assert_near(mean_probability(GATES), [0.3, 0.35, 0.15, 0.2])
    assert_near(balance_loss(GATES, CHOSEN, 0.1), 0.1 * 4 * (0.15 + 0.35 + 0 + 0.1))


def test_the_balance_loss_counts_words_and_no_padding():
    network = toy.trainer("moe").network
    short, long = Window([2, 50, 3], [1], 0), Window([2, *range(60, 80), 3], [1, 9], 1)
    padded, apart = network(batch_of(short, long)), [network(batch_of(w)) for w in (short, long)]
    gates, chosen = (torch.cat([part[name] for part in apart]) for name in ("gates", "experts"))
    assert padded["gates"].shape == (3, 4)
    assert_near(
        balance_loss(padded["gates"], padded["experts"], 0.1), balance_loss(gates, chosen, 0.1).item()
    )


def test_equations_11_to_13_add_the_projection_a_second_time():
    network = MoENetwork(Numbered(), MoESettings()).eval()
    network.projection = nn.Linear(12, 3)
    assign(network.projection, 0, [1, 0, -1])
    for each in network.mixture.experts:
        assign(each[2], 0, [-1, -1, 2])
    assign(network.classifier, [[1, 0, 0], [0, 2, 5]], [0, 1])
    # x + E(x) + x = (1, -1, 0), of variance 2/3. With one residual it would be (0, -1, 1).
    unit = 1.5**0.5
    assert_near(network(batch_of(Window([2, 50, 3], [1], 0)))["logits"], [[unit, 1 - 2 * unit]])


def test_equation_12_drops_35_percent_after_the_norm():
    torch.manual_seed(0)
    network = MoENetwork(Numbered(), MoESettings()).train()
    assign(network.classifier, [[1, 0, 0], [0, 0, 0]], 0)
    logits = network.head(tensor([[1.0, -1, 0]]).expand(10_000, 3), torch.zeros(3))[:, 0]
    assert_near(logits.unique(), [0, 1.5**0.5 / 0.65])
    assert (logits == 0).float().mean().item() == pytest.approx(0.35, abs=0.02)


@pytest.mark.parametrize(
    ("label", "epsilon", "expected"),
    [
        (1, 0.0, -0.75 * 0.2**2 * log(0.8)),
        (0, 0.0, -0.25 * 0.8**2 * log(0.2)),
        (1, 0.1, -0.75 * 0.2**2 * (0.95 * log(0.8) + 0.05 * log(0.2))),
        (0, 0.1, -0.25 * 0.8**2 * (0.95 * log(0.2) + 0.05 * log(0.8))),
    ],
)
def test_equation_14_is_the_focal_loss(label, epsilon, expected):
    assert_near(focal_loss(tensor([[0.2, 0.8]]).log() + 3, tensor([label]), 0.75, 2.0, epsilon), expected)


def test_a_certain_answer_has_a_finite_gradient():
    logits = tensor([[-200.0, 200], [-200, 200]], requires_grad=True)
    focal_loss(logits, tensor([1, 0]), 0.75, 0.5, 0.1).backward()
    assert logits.grad.isfinite().all()


def test_equation_15_smooths_the_labels():
    assert_near(smooth_labels(tensor([1, 0]), 0.1), [[0.05, 0.95], [0.95, 0.05]])


def test_equation_16_adds_the_two_losses():
    output = {"logits": torch.zeros(2, 2), "gates": GATES, "experts": CHOSEN}
    # At even odds, the focal loss is alpha_t / 4 * log 2, and alpha_t averages 1/2 over these two words.
    assert_near(MoENetwork(Numbered(), MoESettings()).loss(output, tensor([1, 0])), log(2) / 8 + 0.24)


def test_equation_17_averages_probabilities_and_not_votes():
    assert soft_vote([np.array(p) for p in ([0.9, 0.6], [0.4, 0.6], [0.35, 0.0])]) == pytest.approx(
        [0.55, 0.4]
    )
