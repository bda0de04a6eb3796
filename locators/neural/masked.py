"""What a masked language model expects in the place of a word."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from corpora import Text
from locators.neural.batching import Batch
from locators.neural.devices import Hardware
from locators.neural.encoder import Encoder
from locators.neural.inference import for_inference, inference_budget, map_batches
from locators.neural.network import WordNetwork
from locators.neural.windows import Window

# Only a word's first subword is predicted, so each further one adds this to its log-probability.
PER_PIECE = -4.0
_SUBWORDS_EACH_SIDE = 62
# Each has a figure for the whole vocabulary, which is 1 MB in a multilingual model.
_GAPS_AT_ONCE = 128
_GAP = "\0"
_TYPING = (
    (r"' '|''", '"'),
    (r"(?i)(?<=[\w\0]) ['’] (?=(s|t|m|d|re|ve|ll)\b)", "'"),
    (r"(?<=[\w\0]) - (?=[\w\0])", "-"),
    (r'" ([^"]*) "', r'"\1"'),
    (r" (?=[.,!?;:])", ""),
)


class Gap(NamedTuple):
    """The tokens `start:end` of a text, hidden."""

    text: Text
    start: int
    end: int

    def sides(self, most: int) -> tuple[Sequence[str], Sequence[str]]:
        """At most that many tokens before the gap and after it. The first may be of the passage before."""
        tokens = self.text.tokens
        earlier = [*self.text.before, *tokens[max(self.start - most, 0) : self.start]]
        return earlier[-most:], tokens[self.end : self.end + most]


def around(gap: Gap) -> tuple[str, str]:
    """The text before and after the gap, spaced as people type it, since that is what the model has read.

    >>> around(Gap(Text("' ' It ' s a whine , ' ' he said .".split(), "en"), 6, 7))
    ('"It\\'s a', '," he said.')
    """
    sides = gap.sides(_SUBWORDS_EACH_SIDE)
    prose = f" {_GAP} ".join(" ".join(side).replace(_GAP, "") for side in sides).strip()
    for spaced, typed in _TYPING:
        prose = re.sub(spaced, typed, prose)
    before, after = prose.split(_GAP)
    return before.rstrip(), after


class MaskedModel:
    """`encoder` is what `load_encoder(name, masked=True)` gives."""

    def __init__(self, encoder: Encoder, hardware: Hardware, token_budget: int = 0) -> None:
        self.whole = encoder.frozen_whole().to(hardware.device)
        self.aligner, self.mask_id, self.hardware = encoder.aligner, encoder.mask_id, hardware
        self.name = encoder.name
        self._running = for_inference(WordNetwork(self.whole), hardware)
        self._budget = inference_budget(token_budget, hardware)
        self._embeddings = self.whole.get_input_embeddings().weight.detach()
        self._centre = self._embeddings.mean(0)

    def subwords(self, words: Sequence[str]) -> list[list[int]]:
        """Of each word, as it stands after a space."""
        return [ids or [self.aligner.unknown_id] for ids in self._ids([f" {word}" for word in words])]

    def directions(self, ids: Tensor) -> Tensor:
        """Unit vectors of subwords out of context. Those of like meaning point the same way."""
        return torch.nn.functional.normalize(
            self._embeddings[ids.to(self.hardware.device)] - self._centre, dim=-1
        )

    def _ids(self, texts: Sequence[str]) -> list[list[int]]:
        whole = [text.encode(errors="replace").decode() for text in texts]
        return [cut.ids for cut in self.aligner.tokenizer.encode_batch_fast(whole, add_special_tokens=False)]

    def _windows(self, gaps: Sequence[Gap]) -> list[Window]:
        sides = self._ids([side for gap in gaps for side in around(gap)])
        opening, *_, closing = self.aligner.tokenizer.encode("a").ids
        windows = []
        for number, (before, after) in enumerate(zip(sides[::2], sides[1::2], strict=True)):
            left = [opening, *before[-_SUBWORDS_EACH_SIDE:]]
            windows.append(
                Window([*left, self.mask_id, *after[:_SUBWORDS_EACH_SIDE], closing], [len(left)], number)
            )
        return windows

    def _expected(self, batch: Batch, _: list[Window]) -> tuple[Tensor, Tensor]:
        def only_gaps(module: Any, inputs: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state.flatten(0, 1)[batch.starts][:, None]

        # The head is a third of the model, and only the gaps need it.
        with self._running.encoder.base_model.register_forward_hook(only_gaps):
            logits = self._running.encode(batch, every_layer=False).logits
        return batch.words, logits[:, 0].float().log_softmax(-1)

    def expected(self, gaps: Sequence[Gap]) -> Iterator[tuple[list[int], Tensor]]:
        """In parts: the numbers of some gaps, and for each the log-probability of every subword there."""
        windows = sorted(self._windows(gaps), key=lambda window: (len(window.ids), window.ids))
        for start in range(0, len(windows), _GAPS_AT_ONCE):
            part = windows[start : start + _GAPS_AT_ONCE]
            for numbers, rows in map_batches(
                self._expected, part, self.aligner.pad_id, self.hardware, self._budget
            ):
                yield numbers.tolist(), rows
