"""A word's vector as the mean of its subwords'."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from torch import Tensor, nn

from locators.neural.batching import send
from locators.neural.windows import Window
from locators.support.arrays import firsts, ranges


def word_means(states: Tensor, windows: Sequence[Window]) -> Tensor:
    """The mean over each scored word's subwords. `states` is (windows, subwords with padding, size)."""
    words = np.array([len(window.starts) for window in windows])
    starts = np.fromiter(chain.from_iterable([window.starts for window in windows]), np.int64)
    ends = np.roll(starts, -1)
    ends[words.cumsum() - 1] = [window.end for window in windows]
    rows = (np.arange(len(windows)) * states.shape[1]).repeat(words)
    subwords, offsets = ranges(rows + starts, ends - starts), firsts(ends - starts)
    return nn.functional.embedding_bag(
        send(subwords, states.device), states.flatten(0, 1), send(offsets, states.device), mode="mean"
    )
