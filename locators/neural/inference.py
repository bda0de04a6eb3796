"""Running a network over texts."""

import copy
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from corpora import Text
from locators.neural import packing
from locators.neural.batching import Batch, Result, TokenBudget, collate
from locators.neural.devices import Hardware
from locators.neural.kernels import steady_kernels
from locators.neural.network import Output, WordNetwork
from locators.neural.windows import Window


def for_inference(network: WordNetwork, hardware: Hardware) -> WordNetwork:
    """A copy with its matrices cast once, where autocast would cast them for every batch."""
    shared = {id(parameter): parameter for parameter in network.parameters()}
    running = copy.deepcopy(network, shared).eval()
    if packing.can_pack(hardware):
        packing.pack(running.encoder, hardware)
    for module in running.modules():
        if type(module) is nn.Linear:
            for name, parameter in list(module.named_parameters()):
                setattr(module, name, nn.Parameter(parameter.detach().to(hardware.dtype), False))
    return running


def inference_budget(tokens: int, hardware: Hardware) -> TokenBudget:
    """0 is the device's default."""
    return TokenBudget(tokens or hardware.token_budget)


def map_batches(
    read: Callable[[Batch, list[Window]], Result],
    windows: Sequence[Window],
    pad_id: int,
    hardware: Hardware,
    budget: TokenBudget,
) -> list[Result]:
    """What `read` makes of each batch and its windows, on the device and at its precision."""

    def read_all(batches: Iterator[list[Window]]) -> list[Result]:
        return [read(collate(own, pad_id, hardware.device), own) for own in batches]

    with steady_kernels(hardware.device), torch.inference_mode(), hardware.autocast():
        return budget.run(windows, read_all)


def predict(
    network: WordNetwork, windows: Sequence[Window], pad_id: int, hardware: Hardware, budget: TokenBudget
) -> dict[str, np.ndarray]:
    """`scores` and the network's stored outputs, with one row per word, in the order of the texts."""

    def forward(batch: Batch, _: list[Window]) -> tuple[Tensor, Output]:
        output = network(batch)
        scores = output["logits"].softmax(-1)[:, 1]
        return batch.words, {"scores": scores} | {name: output[name] for name in network.stored}

    if not windows:
        return {name: np.zeros(0) for name in ("scores", *network.stored)}
    if network.training:
        network.eval()
    words, outputs = zip(*map_batches(forward, windows, pad_id, hardware, budget), strict=True)
    # Results stay on the device until here, so the host prepares a batch while the last one runs.
    order = torch.cat(words).argsort()
    return {name: torch.cat([part[name] for part in outputs])[order].cpu().numpy() for name in outputs[0]}


def by_text(per_word: np.ndarray, texts: Sequence[Text]) -> list[list]:
    """Cut an array with one row per word into one list per text."""
    rows, result, start = per_word.tolist(), [], 0
    for text in texts:
        result.append(rows[start : start + len(text.tokens)])
        start += len(text.tokens)
    return result
