"""Running a network over texts."""

import copy
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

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
from locators.support.garbage import collector_paused

Arrays = dict[str, np.ndarray]
Under = Callable[[Batch, Sequence[Window]], Batch]
TEXTS_AT_ONCE = 8192


def for_inference(network: WordNetwork, hardware: Hardware) -> WordNetwork:
    """A copy with its matrices cast once, where autocast would cast them for every batch."""
    shared = {id(parameter): parameter for parameter in network.parameters()}
    running = copy.deepcopy(network, shared).eval()
    if packing.gains_from_packing(hardware):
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
        return [read(collate(part, pad_id, hardware.device), part) for part in batches]

    with steady_kernels(hardware.device), torch.inference_mode(), hardware.autocast():
        return budget.run(windows, read_all)


def _fetch(tensors: Sequence[Output], device: torch.device) -> Callable[[], list[Arrays]]:
    """Queue the copies to the host. The function waits for them, and not for work that is queued later."""
    queued = device.type == "cuda"
    copies = [
        {name: tensor.to("cpu", non_blocking=queued) for name, tensor in part.items()} for part in tensors
    ]
    arrived = torch.cuda.current_stream(device).record_event() if queued else None

    def wait() -> list[Arrays]:
        if arrived is not None:
            arrived.synchronize()
        return [{name: tensor.numpy() for name, tensor in part.items()} for part in copies]

    return wait


def start_predicting(
    networks: Sequence[WordNetwork],
    windows: Sequence[Window],
    pad_id: int,
    hardware: Hardware,
    budget: TokenBudget,
    under: Under | None = None,
) -> Callable[[], list[Arrays]]:
    """Give the device its work. The function returns `predict`'s result for each network.

    `under` adds to a batch the states of the lower layers that the networks share.
    """

    def outputs(network: WordNetwork, batch: Batch) -> Output:
        output = network(batch)
        return {"scores": output["logits"].softmax(-1)[:, 1]} | {
            name: output[name] for name in network.stored
        }

    def forward(batch: Batch, in_batch: list[Window]) -> tuple[Tensor, list[Output]]:
        batch = under(batch, in_batch) if under else batch
        return batch.words, [outputs(network, batch) for network in networks]

    if not windows:
        return lambda: [{name: np.zeros(0) for name in ("scores", *network.stored)} for network in networks]
    for network in networks:
        if network.training:
            network.eval()
    words, batches = zip(*map_batches(forward, windows, pad_id, hardware, budget), strict=True)
    # Results stay on the device until here, so the host prepares a batch while the last one runs.
    order = torch.cat(words).argsort()
    joined = [
        {name: torch.cat([part[name] for part in parts])[order] for name in parts[0]}
        for parts in zip(*batches, strict=True)
    ]
    return _fetch(joined, hardware.device)


def predict(
    network: WordNetwork,
    windows: Sequence[Window],
    pad_id: int,
    hardware: Hardware,
    budget: TokenBudget,
    under: Under | None = None,
) -> Arrays:
    """`scores` and the network's stored outputs, with one row per word, in the order of the texts."""
    return start_predicting([network], windows, pad_id, hardware, budget, under)()[0]


def overlapped(
    texts: Sequence[Text], start: Callable[[Sequence[Text]], Callable[[], list[Result]]]
) -> list[Result]:
    """`start` gives the device a part of the texts, and returns the function that decodes their results.

    The host starts the next part before it decodes one, so the device always has work.
    """
    results: list[Result] = []
    finish: Callable[[], list[Result]] = list
    with collector_paused():
        for first in range(0, len(texts), TEXTS_AT_ONCE):
            earlier, finish = finish, start(texts[first : first + TEXTS_AT_ONCE])
            results += earlier()
        return results + finish()


def by_text(per_word: np.ndarray, texts: Sequence[Text]) -> list[list]:
    """Cut an array with one row per word into one list per text."""
    rows, edges = per_word.tolist(), accumulate([len(text.tokens) for text in texts], initial=0)
    return [rows[start:end] for start, end in pairwise(edges)]
