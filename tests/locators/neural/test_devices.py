"""The choice of device and precision, on made-up machines."""

import pytest
import torch

from locators import LocatorError
from locators.neural import devices
from locators.neural.devices import choose_hardware, is_out_of_memory

P100, T4, L4, H100 = (6, 0), (7, 5), (8, 9), (9, 0)  # compute capabilities
BUILT = "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 compute_120"


@pytest.fixture
def machine(monkeypatch):
    def have(gpus=0, cards=(), built=BUILT, mps=False, avx512_bf16=False, amx=False, intel=False):
        cards = cards or [H100] * gpus
        monkeypatch.setattr(devices, "_is_intel", lambda: intel)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(cards))
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(cards))
        monkeypatch.setattr(torch.cuda, "get_arch_list", built.split)
        monkeypatch.setattr(
            torch.cuda, "get_device_capability", lambda at: cards[torch.device(at).index or 0]
        )
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: avx512_bf16)
        monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", lambda: amx)

    return have


@pytest.mark.parametrize(
    ("has", "asked", "expected"),
    [
        ({"gpus": 1, "mps": True}, (), ("cuda", "bf16")),
        ({"cards": [T4]}, (), ("cuda", "fp16")),
        ({"cards": [T4, L4]}, ("cuda:1",), ("cuda:1", "bf16")),
        ({"cards": [L4, T4]}, ("cuda:1",), ("cuda:1", "fp16")),
        ({"cards": [P100]}, (), ("cpu", "fp32")),
        ({"cards": [(7, 0)]}, (), ("cpu", "fp32")),
        ({"cards": [P100, H100]}, (), ("cuda:1", "bf16")),
        ({"cards": [H100], "built": "sm_80"}, (), ("cpu", "fp32")),
        ({"cards": [H100], "built": "sm_80 compute_80"}, (), ("cuda", "bf16")),
        ({"cards": [(12, 1)]}, (), ("cuda", "bf16")),
        ({"cards": [(9, 4)], "built": "gfx90a gfx942"}, (), ("cuda", "bf16")),
        ({"mps": True, "avx512_bf16": True}, (), ("mps", "fp32")),
        ({"avx512_bf16": True}, (), ("cpu", "bf16")),
        ({"avx512_bf16": True, "intel": True}, (), ("cpu", "fp32")),
        ({"amx": True, "intel": True}, (), ("cpu", "bf16")),
        ({}, (), ("cpu", "fp32")),
        ({"gpus": 1}, ("cpu",), ("cpu", "fp32")),
        ({"gpus": 2}, ("cuda:1", "fp32"), ("cuda:1", "fp32")),
        ({}, ("auto", "bf16"), ("cpu", "bf16")),
    ],
)
def test_choice(machine, has, asked, expected):
    machine(**has)
    hardware = choose_hardware(*asked)
    assert (str(hardware.device), hardware.precision) == expected


@pytest.mark.parametrize(("gpus", "name"), [(0, "cuda"), (1, "cuda:1"), (1, "mps"), (0, "tpu")])
def test_an_absent_device_is_an_error_and_never_a_substitute(machine, gpus, name):
    machine(gpus)
    with pytest.raises(LocatorError, match=f"no device '{name}' here. Choose from: auto, .*cpu"):
        choose_hardware(name)


@pytest.mark.parametrize("name", ["cuda", "cuda:0"])
def test_a_named_card_that_is_too_old_is_an_error_with_a_remedy(machine, name):
    machine(cards=[P100, H100])
    with pytest.raises(LocatorError, match=rf"no kernels for '{name}'.* 6\.0\. Install.*auto, cuda:1, cpu"):
        choose_hardware(name)


@pytest.mark.parametrize(
    ("precision", "dtype"), [("fp32", torch.float32), ("bf16", torch.bfloat16), ("fp16", torch.float16)]
)
def test_products_are_taken_at_the_chosen_precision(precision, dtype):
    with choose_hardware("cpu", precision).autocast():
        assert (torch.ones(2, 2) @ torch.ones(2, 2)).dtype == dtype


def test_the_cpus_real_allocation_failure_is_recognised():
    with pytest.raises(RuntimeError) as caught:
        torch.empty(2**60, dtype=torch.uint8)
    assert is_out_of_memory(caught.value)
    assert is_out_of_memory(RuntimeError("MPS backend out of memory"))
    assert not is_out_of_memory(RuntimeError("device-side assert triggered"))


@pytest.mark.parametrize(("quota", "asked", "expected"), [(2, "", [2]), (2, "8", []), (16, "", [])])
def test_torch_keeps_to_a_containers_quota_unless_the_user_chose(quota, asked, expected, monkeypatch):
    chosen = []
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    monkeypatch.delenv("MKL_NUM_THREADS", raising=False)
    monkeypatch.setattr("joblib.cpu_count", lambda: quota)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 8)
    monkeypatch.setattr(torch, "set_num_threads", chosen.append)
    monkeypatch.setattr(devices, "_keep_to_the_quota", devices._keep_to_the_quota.__wrapped__)
    choose_hardware("cpu")
    assert chosen == expected
