"""Equations 8 to 10 and 14 to 15, and the losses that the authors' code has in their place."""

import torch
from torch import Tensor

_TINY = 1e-7  # keeps a loss and its gradient finite without smoothing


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


def authors_focal_loss(logits: Tensor, labels: Tensor, alpha: float, gamma: float, epsilon: float) -> Tensor:
    """It smooths the gold class's probability, not the labels, and gives both classes the same `alpha`."""
    gold = logits.softmax(-1).gather(1, labels[:, None]).squeeze(1)
    smoothed = ((1 - epsilon) * gold + epsilon * (1 - gold)).clamp(_TINY, 1 - _TINY)
    return (alpha * (1 - smoothed) ** gamma * -smoothed.log()).mean()


def authors_balance_loss(gates: Tensor, coefficient: float) -> Tensor:
    """The mean squared distance of the experts' mean probabilities from an even share."""
    return coefficient * (mean_probability(gates) - 1 / gates.shape[1]).square().mean()
