"""Fitting the heads on rows that the encoder has read once."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from corpora import Example
from locators.interface import LocatorError
from locators.marking import text_weights
from locators.neural.kernels import steady_kernels
from locators.neural.training import MAX_GRADIENT_NORM, warmup_then_decay
from locators.pivot.network import Heads
from locators.pivot.settings import PivotSettings
from locators.support import progress


def judges(train: Sequence[Example], settings: PivotSettings) -> bool:
    """Whether there is anything to learn about having a pun at all."""
    return settings.judge and not all(example.gold for example in train)


def loss(
    words: Tensor, texts: Tensor, labels: Tensor, owners: Tensor, judges: bool, weights: Tensor | None = None
) -> Tensor:
    """For each text, its words' summed cross-entropy, and that of the judgement if there is one.

    With a judgement, the words of a text without a pun cost nothing: their probabilities are given a pun.
    """
    if not judges:
        return cross_entropy(words, labels, reduction="sum") / len(texts)
    has_pun = torch.zeros_like(texts).index_add(0, owners, labels).clamp(max=1)
    located = cross_entropy(words, labels, has_pun[owners], reduction="sum") / len(texts)
    return located + cross_entropy(texts, has_pun, weights)


def fit_heads(rows: Tensor, vector_size: int, train: Sequence[Example], settings: PivotSettings) -> Heads:
    """`rows` has a row for each word of `train`."""
    torch.manual_seed(settings.seed)
    heads = Heads(rows.shape[1], vector_size, judges(train, settings), settings).to(rows.device)
    heads.learn_scale(rows)
    rows, sizes = heads.scaled(rows), torch.tensor([len(example.tokens) for example in train])
    labels = rows.new_tensor([place in text.gold for text in train for place in range(len(text.tokens))])
    words_of = [words for words in torch.arange(len(rows)).split(sizes.tolist()) if len(words)]
    weights = torch.tensor(text_weights(train))[sizes > 0]
    steps = settings.epochs * math.ceil(len(words_of) / settings.batch_size)
    for done, member in enumerate(heads.members):
        optimizer = torch.optim.AdamW(member.parameters(), weight_decay=settings.weight_decay, fused=True)
        epochs = (torch.randperm(len(words_of)).split(settings.batch_size) for _ in range(settings.epochs))
        for step, chosen in enumerate(batch for epoch in epochs for batch in epoch):
            texts = [words_of[index] for index in chosen.tolist()]
            words = torch.cat(texts).to(rows.device)
            owners = torch.repeat_interleave(torch.tensor(list(map(len, texts)))).to(rows.device)
            optimizer.zero_grad()
            with steady_kernels(rows.device):
                of_words, of_texts = member(rows[words], owners, len(texts))
                counted = weights[chosen].to(rows.device)
                loss(of_words, of_texts, labels[words], owners, heads.judges, counted).backward()
            torch.nn.utils.clip_grad_norm_(member.parameters(), MAX_GRADIENT_NORM)
            rate = settings.learning_rate * warmup_then_decay(step, steps // 10, steps)
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
        progress.report((done + 1) / settings.members)
    if not all(parameter.isfinite().all() for parameter in heads.parameters()):
        raise LocatorError("Training diverged. Lower learning_rate, or set precision=fp32.")
    return heads.eval()
