"""Equations 8 to 10 and 14 to 15. Every row of every tensor is a word, so padding never counts."""

import torch
from torch import Tensor


def routed_fraction(chosen: Tensor, experts: int) -> Tensor:
    """Equation 9: the share of words that have each expert among their top K."""
    return torch.zeros(len(chosen), experts, device=chosen.device).scatter_(1, chosen, 1.0).mean(0)


def mean_probability(gates: Tensor) -> Tensor:
    """Equation 10: each expert's mean router probability."""
    return gates.mean(0)


def balance_loss(gates: Tensor, chosen: Tensor, coefficient: float) -> Tensor:
    """Equation 8."""
    experts = gates.shape[1]
    return coefficient * experts * (routed_fraction(chosen, experts) * mean_probability(gates)).sum()


def smooth_labels(labels: Tensor, epsilon: float) -> Tensor:
    """Equation 15, for the classes (plain, pun)."""
    return (1 - epsilon) * torch.stack([1 - labels, labels], dim=1) + epsilon / 2


def focal_loss(logits: Tensor, labels: Tensor, alpha: float, gamma: float, epsilon: float) -> Tensor:
    """Equation 14, averaged over words, with its cross-entropy term taken against the smoothed labels."""
    log_p = logits.log_softmax(-1)
    cross_entropy = -(smooth_labels(labels, epsilon) * log_p).sum(-1)
    # With two classes, 1 - p_t is the other class's probability; in logs its gradient stays finite.
    modulation = (gamma * log_p.gather(1, 1 - labels[:, None]).squeeze(1)).exp()
    return (torch.where(labels == 1, alpha, 1 - alpha) * modulation * cross_entropy).mean()
