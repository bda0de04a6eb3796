"""Linear layers for inference on a CPU, with their weights laid out once as oneDNN reads them.

torch would lay them out again for every batch. These operators are the ones that `torch.compile` emits,
which would take minutes and a C++ compiler to get here.
"""

from typing import Any

import torch
from torch import Tensor, nn

from locators.neural.devices import Hardware

_LINEAR_THEN_ACTIVATION = ("BertIntermediate", "RobertaIntermediate", "XLMRobertaIntermediate")


class PackedLinear(nn.Module):
    """`linear`, followed by the exact GELU if `gelu` is set."""

    def __init__(self, linear: nn.Linear, hardware: Hardware, gelu: bool = False) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias  # some encoders read them
        self._dtype = hardware.dtype
        self._activation: tuple[str, list[float], str] = ("gelu", [], "none") if gelu else ("none", [], "")
        self._bias = None if linear.bias is None else linear.bias.detach().to(self._dtype)
        cast = linear.weight.detach().to(self._dtype)
        self._packed = torch.ops.mkldnn._reorder_linear_weight(cast, hardware.token_budget)

    def forward(self, input: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(
            input.to(self._dtype), self._packed, self._bias, *self._activation
        )


def can_pack(hardware: Hardware) -> bool:
    if hardware.device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    if hardware.precision == "bf16":
        return torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return hardware.precision == "fp32" and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def gains_from_packing(hardware: Hardware) -> bool:
    """With AVX2 alone, plain layers read batches a quarter faster, though one short text takes longer."""
    return can_pack(hardware) and (
        hardware.precision == "bf16" or torch.backends.cpu.get_cpu_capability() == "AVX512"
    )


def pack(encoder: Any, hardware: Hardware) -> None:
    """Replace the encoder's linear layers. In BERT and RoBERTa, a feed-forward layer takes in its GELU."""
    exact_gelu = getattr(encoder.config, "hidden_act", None) == "gelu"
    for parent in list(encoder.modules()):
        fused = exact_gelu and type(parent).__name__ in _LINEAR_THEN_ACTIVATION
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear:
                setattr(parent, name, PackedLinear(child, hardware, fused))
        if fused:
            parent.intermediate_act_fn = nn.Identity()
    if hardware.precision == "bf16":
        encoder.set_attn_implementation("eager")  # on short texts, the CPU's fused attention is the slower
