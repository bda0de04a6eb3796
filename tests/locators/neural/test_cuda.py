"""The GPU path against the CPU's answers. These need no corpus, spaCy, NLTK or wordfreq."""

import numpy as np
import pytest
import torch

from corpora import Text
from locators.moe import MoESettings
from locators.moe.losses import balance_loss, focal_loss
from locators.moe.network import MixtureOfExperts
from locators.neural.encoder import load_encoder
from tests.locators.neural import toy

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
every_tagger = pytest.mark.parametrize("name", ["gameiro", "moe-nogate", "pcpr"])
TEXTS = [*toy.texts(40), Text([*toy.PLAIN] * 30, "en")]


def require(precision):
    if precision == "bf16" and not torch.cuda.is_bf16_supported(including_emulation=False):
        pytest.skip("this GPU has no bf16")


def exhaust_memory():
    torch.empty(2 * torch.cuda.get_device_properties(0).total_memory, dtype=torch.uint8, device="cuda")


def test_the_gpu_is_chosen_by_itself_at_reduced_precision():
    facts = toy.create("gameiro", device="auto", precision="auto").fingerprint("en")
    assert facts["device"] == "cuda"
    assert facts["precision"] in ("bf16", "fp16")


@every_tagger
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("bf16", 0.05), ("fp16", 0.02)])
def test_inference_agrees_with_the_cpu(name, precision, tolerance, tmp_path):
    require(precision)
    on_cpu, on_gpu = toy.fitted(name), toy.create(name, device="cuda", precision=precision)
    on_cpu.save(tmp_path)
    on_gpu.load(tmp_path)
    assert all(parameter.is_cuda for parameter in on_gpu.networks[0].parameters())
    np.testing.assert_allclose(toy.scores(on_gpu, TEXTS), toy.scores(on_cpu, TEXTS), atol=tolerance)


@every_tagger
def test_a_training_step_agrees_with_the_cpu(name):
    on_cpu, on_gpu = toy.trainer(name), toy.trainer(name, device="cuda")
    assert on_gpu.step(on_gpu.windows).item() == pytest.approx(on_cpu.step(on_cpu.windows).item(), abs=1e-4)
    torch.testing.assert_close(toy.gradients(on_gpu), toy.gradients(on_cpu), atol=1e-4, rtol=1e-3)


@every_tagger
@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
def test_a_model_learns_on_the_gpu_and_then_runs_on_the_cpu(name, precision, tmp_path):
    require(precision)
    unseen = toy.examples(40, seed=3)
    on_gpu, on_cpu = toy.taught(name, device="cuda", precision=precision), toy.create(name)
    on_gpu.save(tmp_path)
    on_cpu.load(tmp_path)
    for locator in (on_gpu, on_cpu):
        assert [at.marked for at in locator.locate([e.text for e in unseen])] == [e.gold for e in unseen]


@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
def test_pivot_learns_on_the_gpu_and_then_runs_on_the_cpu(precision, tmp_path):
    require(precision)
    unseen, on_cpu = toy.examples(40, seed=3), toy.create("pivot", lexical=False)
    on_gpu = toy.fitted(
        "pivot", toy.examples(96), epochs=8, lexical=False, device="cuda", precision=precision
    )
    on_gpu.save(tmp_path)
    on_cpu.load(tmp_path)
    for locator in (on_gpu, on_cpu):
        assert [at.marked for at in locator.locate([e.text for e in unseen])] == [e.gold for e in unseen]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("gameiro", {}),
        ("gameiro", {"dev_loss_every": 4}),
        ("moe-nogate", {}),
        ("moe", {"authors": True}),
        ("pcpr", {}),
        ("pivot", {"lexical": False}),
    ],
)
def test_a_seed_repeats_its_scores_exactly(name, settings):
    train, dev = toy.examples(96), toy.examples(16, seed=2)
    first, second = (toy.fitted(name, train, dev, device="cuda", precision="auto", **settings) for _ in "12")
    np.testing.assert_array_equal(toy.scores(first, TEXTS), toy.scores(second, TEXTS))


def test_listening_on_the_gpu_leaves_the_cached_model_on_the_host():
    settings = {"lexical": False, "listen": True, "device": "cuda"}
    pivot = toy.fitted("pivot", toy.examples(32), toy.examples(16, seed=2), **settings)
    assert len(pivot.locate(TEXTS)) == len(TEXTS)
    assert all(parameter.is_cuda for parameter in pivot._parts()[0].listener.model.whole.parameters())
    assert all(parameter.is_cpu for parameter in load_encoder(toy.TINY, masked=True).whole.parameters())


def test_routing_and_its_losses_never_make_the_host_wait():
    torch.manual_seed(0)
    mixture, states, labels = MixtureOfExperts(32, MoESettings()), torch.randn(64, 32), torch.arange(64) % 2

    def route():
        output, gates, chosen = mixture(states)
        (balance_loss(gates, chosen, 0.1) + focal_loss(output[:, :2], labels, 0.75, 2.0, 0.1)).backward()
        return output.detach(), chosen

    expected = route()
    mixture, states, labels = mixture.cuda(), states.cuda(), labels.cuda()
    route()  # the first call sets up the libraries
    torch.cuda.set_sync_debug_mode("error")
    try:
        found = route()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4, check_device=False)


@every_tagger
def test_inference_goes_on_after_the_gpu_runs_out_of_memory(name):
    locator = toy.fitted(name, device="cuda")
    expected = toy.scores(locator, TEXTS)
    sizes = toy.limit_memory(locator._running[0], 256, exhaust_memory)
    np.testing.assert_allclose(toy.scores(locator, TEXTS), expected, atol=1e-4)
    assert len(sizes) > 1


def test_training_goes_on_after_the_gpu_runs_out_of_memory():
    whole, halved = toy.trainer("gameiro"), toy.trainer("gameiro", device="cuda")
    sizes = toy.limit_memory(halved.network, 60, exhaust_memory)
    whole.step(whole.windows)
    halved.step(halved.windows)
    torch.testing.assert_close(toy.gradients(halved), toy.gradients(whole), atol=1e-4, rtol=1e-3)
    assert len(sizes) > 1


@every_tagger
def test_parts_that_overlap_give_the_scores_of_one_call(name, monkeypatch):
    locator = toy.fitted(name, device="cuda", trained_layers=1)
    expected = toy.scores(locator, TEXTS)
    monkeypatch.setattr("locators.neural.inference.TEXTS_AT_ONCE", 8)
    np.testing.assert_allclose(toy.scores(locator, TEXTS), expected, atol=1e-4)
