"""Batches of like length, sized by a token budget that shrinks when memory runs out."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from locators.interface import LocatorError
from locators.neural.devices import is_out_of_memory
from locators.neural.windows import Window
from locators.support.arrays import ranges

Result = TypeVar("Result")


class Lower(NamedTuple):
    """A batch's states after its encoder's lowest `depth` layers."""

    depth: int
    states: Tensor


class Batch(NamedTuple):
    """`starts` index the flattened `ids`; `words` say which words of the call those are.
    `extras` are the windows', end to end."""

    ids: Tensor
    mask: Tensor | None
    starts: Tensor
    words: Tensor
    lower: Lower | None = None
    extras: Tensor | None = None


def send(array: np.ndarray, device: torch.device) -> Tensor:
    """Without waiting for the work that a GPU has queued."""
    tensor = torch.from_numpy(array)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def collate(windows: Sequence[Window], pad_id: int, device: torch.device) -> Batch:
    subwords, places, first_words, _, extras = zip(*windows, strict=True)
    lengths, counts = np.array(list(map(len, subwords))), np.array(list(map(len, places)))
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, pad_id, dtype=np.int64)
    ids[mask] = np.fromiter(chain.from_iterable(subwords), np.int64)
    starts = np.fromiter(chain.from_iterable(places), np.int64)
    starts += np.repeat(np.arange(len(windows)) * mask.shape[1], counts)
    words = ranges(np.array(first_words), counts)
    padded = None if mask.all() else send(mask, device)
    joined = None if extras[0] is None else send(np.concatenate(extras), device)
    return Batch(send(ids, device), padded, send(starts, device), send(words, device), extras=joined)


def within_budget(windows: Sequence[Window], budget: int) -> Iterator[list[Window]]:
    """Batches of at most `budget` subwords with padding, or of one window. The longest come first."""
    ordered = sorted(windows, key=lambda window: (len(window.ids), window.ids), reverse=True)
    start = 0
    while start < len(ordered):
        longest = len(ordered[start].ids)
        batch = ordered[start : start + max(1, budget // longest)]
        yield batch
        start += len(batch)


def training_batches(windows: Sequence[Window], size: int, rng: random.Random) -> list[list[Window]]:
    """One epoch: windows of like length together, drawn and ordered at random."""
    ordered = sorted(windows, key=lambda window: (len(window.ids), rng.random()))
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    rng.shuffle(batches)
    return batches


class TokenBudget:
    def __init__(self, tokens: int) -> None:
        self.tokens = tokens

    def run(self, windows: Sequence[Window], work: Callable[[Iterator[list[Window]]], Result]) -> Result:
        """Give `work` the windows in batches. If memory runs out, halve the batches and start it again."""
        while True:
            try:
                return work(within_budget(windows, self.tokens))
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
            largest = max(within_budget(windows, self.tokens), key=len)
            if len(largest) == 1:
                raise LocatorError("One text does not fit in memory. Use a smaller encoder or max_length.")
            self.tokens = min(self.tokens, len(windows) * max(len(window.ids) for window in windows)) // 2
            torch.cuda.empty_cache()
