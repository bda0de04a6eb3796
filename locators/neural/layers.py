"""Running some of an encoder's layers, for the families that are plain stacks of BERT's."""

from typing import Any

import torch
from torch import Tensor

_STACKS = ("bert", "roberta", "xlm-roberta", "camembert")


def is_stack(encoder: Any) -> bool:
    return encoder.config.model_type in _STACKS and not getattr(encoder.config, "is_decoder", False)


def attention_mask(encoder: Any, mask: Tensor | None) -> Tensor | None:
    """As the layers take it. transformers would first look at its values, for which the host must wait."""
    if mask is None:
        return None
    square = mask[:, None, None].expand(-1, 1, mask.shape[1], -1)
    if encoder.config._attn_implementation == "sdpa":
        return square
    return torch.where(square, 0.0, torch.finfo(torch.float32).min)


def lowest(encoder: Any, ids: Tensor, mask: Tensor | None, depth: int) -> Tensor:
    """The states after `depth` layers."""
    states, seen = encoder.embeddings(input_ids=ids), attention_mask(encoder, mask)
    for layer in encoder.encoder.layer[:depth]:
        states = layer(states, seen)
    return states


def above(encoder: Any, states: Tensor, mask: Tensor | None, depth: int, places: Tensor) -> list[Tensor]:
    """The `states` after `depth` layers, and those after each higher one, at `places` of the flat batch."""

    def chosen(whole: Tensor) -> Tensor:
        return whole.flatten(0, 1).index_select(0, places)

    *middle, top = encoder.encoder.layer[depth:]
    found, seen = [chosen(states)], attention_mask(encoder, mask)
    for layer in middle:
        found.append(chosen(states := layer(states, seen)))
    # Nothing attends to the top layer's other subwords, so they skip the rest of it.
    attended = top.attention.output(chosen(top.attention.self(states, attention_mask=seen)[0]), found[-1])
    return [*found, top.output(top.intermediate(attended), attended)]
