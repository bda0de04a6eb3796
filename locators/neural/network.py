"""What the training loop needs of a model."""

from typing import Any, Self

import torch
from torch import Tensor, nn

from locators.neural import layers
from locators.neural.batching import Batch

Output = dict[str, Tensor]


class _ToFloat(nn.Module):
    def forward(self, input: Tensor) -> Tensor:
        return input.float()


def _mask_attention_in_fp32(encoder: Any) -> None:
    """DeBERTa v1 masks its scores with the least fp32 number, which overflows bf16 and fp16.
    Its place for an optional layer just before the mask takes a cast, which has no weights to save."""
    if getattr(encoder.config, "model_type", "") == "deberta":
        for module in list(encoder.modules()):
            if getattr(module, "head_logits_proj", ...) is None:
                module.head_logits_proj = _ToFloat()


class WordNetwork(nn.Module):
    """`forward` returns tensors with one row per word: `logits` over (plain, pun), and whatever else."""

    stored: tuple[str, ...] = ()  # outputs that are kept with a prediction
    layers_read = 1  # the encoder's last ones
    encoder_dropout = True

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        _mask_attention_in_fp32(encoder)
        self.encoder = encoder
        self._attention = encoder.config._attn_implementation

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for module in self.encoder.modules():
            trained = [parameter.requires_grad for parameter in module.parameters()]
            if trained and not any(trained):
                module.eval()  # a frozen layer has nothing to overfit, and dropout is slow
        if not self.encoder_dropout:
            self.encoder.eval()
        # The CPU's fused attention has no dropout, and what torch falls back on is slower than eager.
        eager = mode and next(self.parameters()).is_cpu
        self.encoder.set_attn_implementation("eager" if eager else self._attention)
        return self

    def encode(self, batch: Batch, every_layer: bool) -> Any:
        mask = batch.mask
        if layers.is_stack(self.encoder):
            mask = layers.attention_mask(self.encoder, mask)
        elif mask is not None:
            mask = mask.long()  # as tokenizers give it: DeBERTa v2's convolution subtracts it from 1
        return self.encoder(input_ids=batch.ids, attention_mask=mask, output_hidden_states=every_layer)

    def word_states(self, batch: Batch, last_layers: int = 1) -> Tensor:
        """Each word's first subword, in the last layers side by side. Padding is left behind here."""
        if lower := batch.lower:
            words = layers.above(self.encoder, lower.states, batch.mask, lower.depth, batch.starts)
            return torch.cat(words[-last_layers:], dim=-1)
        output = self.encode(batch, every_layer=last_layers > 1)
        states = output.hidden_states[-last_layers:] if last_layers > 1 else [output.last_hidden_state]
        return torch.cat([layer.flatten(0, 1).index_select(0, batch.starts) for layer in states], dim=-1)

    def shared_depth(self, trained_layers: int) -> int:
        """How many of the lowest layers can run once for all members: they are frozen, and none but the
        highest is read."""
        if not (trained_layers and layers.is_stack(self.encoder)):
            return 0
        return max(0, self.encoder.config.num_hidden_layers - max(trained_layers, self.layers_read - 1))

    def loss(self, output: Output, labels: Tensor) -> Tensor:
        return nn.functional.cross_entropy(output["logits"], labels)


class ExactLinear(nn.Linear):
    """Stays in fp32 under autocast: with 8 bits of precision, near scores would tie."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())
