"""An encoder's frozen lower layers. A fit runs them once for a text, however many epochs and members."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from locators.neural import layers
from locators.neural.batching import Batch, Lower
from locators.neural.devices import Hardware
from locators.neural.inference import for_inference
from locators.neural.network import WordNetwork
from locators.neural.windows import Window
from locators.support import memo

Ids = tuple[int, ...]
_LENGTH_STEP = 4
_SUBWORDS_AT_ONCE = 512


class LowerLayers:
    """Rounding follows a batch's shape. So a window is always read in the one shape that its length gives,
    and its states are the same whichever windows were read with it, or before.

    `weights` names the pretrained weights. Only a CPU takes this way: a GPU would idle on such small batches.
    """

    def __init__(self, network: WordNetwork, weights: Hashable, pad_id: int, hardware: Hardware) -> None:
        self._network, self._pad_id, self._hardware = for_inference(network, hardware), pad_id, hardware
        self._depth = network.encoder.config.num_hidden_layers
        self._kind = ("lower layers", weights, self._depth, hardware, torch.get_num_threads())
        self._memo = memo.active() or memo.Memo()

    def read_ahead(self, windows: Sequence[Window]) -> None:
        """As many as the memo has room for. Together they fill the shapes better than a step's few."""
        room = self._memo.limit // (4 * self._network.encoder.config.hidden_size)
        self._states([window for window in windows if (room := room - len(window.ids)) >= 0])

    def under(self, batch: Batch, windows: Sequence[Window]) -> Batch:
        """The batch of these windows, with their states."""
        return batch._replace(lower=Lower(self._depth, pad_sequence(self._states(windows), batch_first=True)))

    def _states(self, windows: Sequence[Window]) -> list[Tensor]:
        wanted = [tuple(window.ids) for window in windows]
        return self._memo.recall(self._kind, wanted, self._read, lambda states: states.nbytes)

    def _read(self, wanted: list[Ids]) -> list[Tensor]:
        by_length: dict[int, list[Ids]] = defaultdict(list)
        for ids in wanted:
            by_length[len(ids) + -len(ids) % _LENGTH_STEP].append(ids)
        found: dict[Ids, Tensor] = {}
        for length, alike in by_length.items():
            rows = max(1, _SUBWORDS_AT_ONCE // length)
            for start in range(0, len(alike), rows):
                found |= self._read_in_shape(alike[start : start + rows], rows, length)
        return [found[ids] for ids in wanted]

    def _read_in_shape(self, wanted: list[Ids], rows: int, length: int) -> dict[Ids, Tensor]:
        filled = wanted + wanted[:1] * (rows - len(wanted))
        ids = torch.tensor([[*subwords, *[self._pad_id] * (length - len(subwords))] for subwords in filled])
        mask = torch.arange(length) < torch.tensor(list(map(len, filled)))[:, None]
        with torch.no_grad(), self._hardware.autocast():
            states = layers.lowest(self._network.encoder, ids, mask, self._depth)
        # Copies, since a view would keep its whole batch alive.
        return {subwords: row[: len(subwords)].clone() for subwords, row in zip(wanted, states, strict=False)}
