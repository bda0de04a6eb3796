"""The heads. They read the words of many texts end to end, so nothing is padded.

P(the word is in a pun) = P(the text has a pun) * P(the word is in it | it has one).
"""

import torch
from torch import Tensor, nn

from locators.neural.kernels import steady_kernels
from locators.pivot.settings import PivotSettings

# Scaling a nearly constant feature to unit variance would make its rare values huge.
_LEAST_SPREAD = 0.05
_VECTOR_DROPOUT = 0.2


def text_maxima(values: Tensor, owners: Tensor, texts: int) -> Tensor:
    """Each text's largest values. `owners` says which text each word is in."""
    index = owners[:, None].expand_as(values)
    return values.new_zeros(texts, values.shape[1]).scatter_reduce(
        0, index, values, "amax", include_self=False
    )


def weighted_vote(votes: Tensor, logits: Tensor, owners: Tensor, texts: int) -> Tensor:
    """Each text's mean vote, weighted by a softmax over its words' logits."""
    weights = (logits - text_maxima(logits.detach()[:, None], owners, texts)[owners, 0]).exp()
    sums = votes.new_zeros(texts, 2).index_add(0, owners, torch.stack([weights * votes, weights], 1))
    return sums[:, 0] / sums[:, 1].clamp(min=1)  # the top word weighs 1, so this changes only an empty text


def with_neighbours(states: Tensor, owners: Tensor) -> Tensor:
    """Each word's state between those before and after it, which are 0 past the ends of its text."""
    joined = (owners[1:] == owners[:-1])[:, None]
    before = nn.functional.pad(states[:-1] * joined, (0, 0, 1, 0))
    after = nn.functional.pad(states[1:] * joined, (0, 0, 0, 1))
    return torch.cat([before, states, after], 1)


class Head(nn.Module):
    def __init__(self, size: int, vector_size: int, settings: PivotSettings) -> None:
        super().__init__()
        units, self.vector_size = settings.units, vector_size
        self.word = nn.Sequential(nn.Linear(size, units), nn.LayerNorm(units), nn.GELU())
        self.near, self.whole = nn.Linear(3 * units, units), nn.Linear(units, units)
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(units, 2)

    def forward(self, rows: Tensor, owners: Tensor, texts: int) -> tuple[Tensor, Tensor]:
        """The log-odds of each word, given a pun, and of each text. The likely pun words judge the text."""
        if self.training:
            # The vector is most of a row, and would drown the features. One draw a batch is quick.
            kept = rows.new_ones(rows.shape[1])
            kept[: self.vector_size] = nn.functional.dropout(kept[: self.vector_size], _VECTOR_DROPOUT)
            rows = rows * kept
        states = self.dropout(self.word(rows))
        whole = self.whole(text_maxima(states, owners, texts)).index_select(0, owners)
        states = states + nn.functional.gelu(self.near(with_neighbours(states, owners)) + whole)
        logits, votes = self.output(self.dropout(states)).unbind(1)
        return logits, weighted_vote(votes, logits, owners, texts)


class Heads(nn.Module):
    """Members that differ in their seed. Unless it `judges`, a word's probability stands alone."""

    mean: Tensor
    spread: Tensor

    def __init__(self, size: int, vector_size: int, judges: bool, settings: PivotSettings) -> None:
        super().__init__()
        self.judges = judges
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))
        self.members = nn.ModuleList(Head(size, vector_size, settings) for _ in range(settings.members))

    def learn_scale(self, rows: Tensor) -> None:
        spread, self.mean = torch.std_mean(rows, 0, correction=0)
        # A feature that never varied keeps its random first weights, so it is silenced.
        self.spread = spread.clamp(min=_LEAST_SPREAD).where(spread > 1e-6, torch.inf)

    def scaled(self, rows: Tensor) -> Tensor:
        return (rows - self.mean).div_(self.spread)

    @torch.no_grad()
    def probabilities(self, rows: Tensor, sizes: list[int]) -> tuple[Tensor, Tensor]:
        """Of each word and of each text, as the members' mean. `sizes` counts each text's words."""
        if not len(rows):
            return torch.zeros(0), torch.zeros(len(sizes))
        counts = torch.tensor(sizes, device=rows.device)
        owners = torch.repeat_interleave(counts, output_size=len(rows))
        rows, of_words, of_texts = self.scaled(rows), [], []
        with steady_kernels(rows.device):
            for member in self.members:
                words, texts = (logits.sigmoid() for logits in member(rows, owners, len(sizes)))
                of_texts.append(texts * (counts > 0))
                of_words.append(words * texts[owners] if self.judges else words)
        return torch.stack(of_words).mean(0).cpu(), torch.stack(of_texts).mean(0).cpu()
