"""Every encoder model off the host: where its tensors are, and which kernels it asks for."""

from contextlib import nullcontext

import pytest
import torch

from locators.moe import losses
from locators.neural import devices, inference, standin, training
from locators.neural.kernels import steady_kernels
from tests.locators.neural import fake_gpu, toy

SMALL = {
    "gameiro": {"threshold": "dev"},
    "moe": {"gate": False, "members": 1, "last_layers": 1, "experts": 2},
    "pcpr": {"dev_loss_every": 1},
    "pivot": {"members": 1},
}
STEADY = (2, False)  # deterministic or an error, and no cuDNN attention
# These add atomically on CUDA, or pick an attention kernel.
UNSTEADY = ("index_add", "index_put", "scatter", "embedding_dense_backward", "softmax", "scaled_dot_product")


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setitem(standin.SHAPES, "shallow", (8, 1, 1, 20_000))
    monkeypatch.setattr(devices, "choose_device", lambda name: fake_gpu.DEVICE)
    monkeypatch.setitem(devices._TOKEN_BUDGETS, fake_gpu.DEVICE.type, 1000)
    # torch has no autocast, fused optimiser or foreach kernels for this device.
    monkeypatch.setattr(devices.Hardware, "autocast", lambda self: nullcontext())
    monkeypatch.setattr(torch, "autocast", lambda *args, **kwargs: nullcontext())
    adamw, clip = torch.optim.AdamW, torch.nn.utils.clip_grad_norm_
    monkeypatch.setattr(torch.optim, "AdamW", lambda *args, fused, **kwargs: adamw(*args, **kwargs))
    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", lambda *args, foreach=None: clip(*args))
    return fake_gpu.FakeGpu()


def fit_and_locate(name, gpu):
    examples = toy.examples(2)
    with gpu:
        locator = toy.fitted(name, examples, examples, encoder="random-weights:shallow", **SMALL[name])
        found = locator.locate([example.text for example in examples])
    assert [len(at.scores) for at in found] == [len(example.tokens) for example in examples]


@pytest.mark.parametrize("name", SMALL)
def test_fit_and_locate_stay_on_the_device_and_on_steady_kernels(name, gpu):
    before = fake_gpu.switches()
    fit_and_locate(name, gpu)
    unsteady = {op: seen for op, seen in gpu.ran.items() if any(part in op for part in UNSTEADY)}
    assert "index_add" in unsteady
    assert unsteady == {op: {STEADY} for op in unsteady}
    assert fake_gpu.switches() == before != STEADY


@pytest.mark.parametrize("module", [training, inference])
def test_a_batch_left_on_the_host_is_caught(module, gpu, monkeypatch):
    collate = module.collate
    monkeypatch.setattr(module, "collate", lambda windows, pad, _: collate(windows, pad, torch.device("cpu")))
    with pytest.raises(RuntimeError, match=r"(?i)device"):
        fit_and_locate("gameiro", gpu)


def test_a_tensor_made_on_the_host_inside_a_loss_is_caught(gpu, monkeypatch):
    monkeypatch.setattr(losses, "routed_fraction", lambda chosen, experts: torch.zeros(experts))
    with pytest.raises(RuntimeError, match=r"(?i)device"):
        fit_and_locate("moe", gpu)


def test_a_cpu_keeps_its_kernels():
    before = fake_gpu.switches()
    with steady_kernels(torch.device("cpu")):
        assert fake_gpu.switches() == before


def test_the_chosen_card_is_current_and_an_error_leaves_no_switch_behind(monkeypatch):
    current, before = [], fake_gpu.switches()
    monkeypatch.setattr(torch.cuda, "device", lambda index: current.append(index) or nullcontext())
    with pytest.raises(KeyError), steady_kernels(torch.device("cuda:1")):
        assert (current, fake_gpu.switches()) == ([1], STEADY)
        raise KeyError
    assert fake_gpu.switches() == before
    assert torch.utils.deterministic.fill_uninitialized_memory
