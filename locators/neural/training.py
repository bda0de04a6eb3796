"""The one training loop: AdamW with a linear schedule, and early stopping on dev."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

import torch
from torch import Tensor

from locators.interface import LocatorError
from locators.neural.batching import Batch, TokenBudget, collate, training_batches
from locators.neural.devices import Hardware
from locators.neural.kernels import steady_kernels
from locators.neural.lower import LowerLayers
from locators.neural.network import WordNetwork
from locators.neural.settings import NeuralSettings
from locators.neural.windows import Window

MAX_GRADIENT_NORM = 1.0
_WORD_STEP = 32


def warmup_then_decay(step: int, warmup: int, total: int) -> float:
    """The share of the learning rate at a step: up to 1 over the warm-up, then down to 0."""
    return (step + 1) / warmup if step < warmup else (total - step) / max(1, total - warmup)


def _evened(batch: Batch) -> Batch:
    """With spare words at its end. oneDNN compiles a kernel for each new number of rows, which can take
    longer than the product itself."""
    pad, spare = torch.nn.functional.pad, -len(batch.starts) % _WORD_STEP
    extras = None if batch.extras is None else pad(batch.extras, (0, 0, 0, spare))
    return batch._replace(starts=pad(batch.starts, (0, spare)), extras=extras)


class Trainer:
    """`labels` holds 0 or 1 for every word of the training texts."""

    def __init__(
        self,
        network: WordNetwork,
        windows: Sequence[Window],
        labels: Tensor,
        pad_id: int,
        settings: NeuralSettings,
        hardware: Hardware,
        lower: LowerLayers | None = None,
    ) -> None:
        self.network, self.windows, self.pad_id, self.lower = network, windows, pad_id, lower
        self.settings, self.hardware = settings, hardware
        self.labels = labels.to(hardware.device)
        self.trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
        groups = [
            {"params": [p for p in self.trained if p.ndim > 1], "weight_decay": settings.weight_decay},
            {"params": [p for p in self.trained if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self.optimizer = torch.optim.AdamW(groups, lr=settings.learning_rate, fused=True)
        self.scaler = torch.amp.GradScaler(hardware.device.type, enabled=hardware.precision == "fp16")
        self.budget = TokenBudget(settings.token_budget or settings.batch_size * settings.max_length)
        self.epoch_steps = math.ceil(len(windows) / settings.batch_size)
        self.total_steps = settings.epochs * self.epoch_steps
        self.steps = 0

    def step(self, windows: Sequence[Window]) -> Tensor:
        """One update. A batch that is too large for memory is read in parts, whose gradients add up."""
        with steady_kernels(self.hardware.device):
            return self._step(windows)

    def _step(self, windows: Sequence[Window]) -> Tensor:
        words = sum(len(window.starts) for window in windows)

        def accumulate(parts: Iterator[list[Window]]) -> Tensor:
            self.optimizer.zero_grad()
            losses = []
            for part in parts:
                batch = collate(part, self.pad_id, self.hardware.device)
                if self.lower:
                    batch = _evened(self.lower.under(batch, part))
                with self.hardware.autocast():
                    output = {name: rows[: len(batch.words)] for name, rows in self.network(batch).items()}
                loss = self.network.loss(output, self.labels[batch.words]) * (len(batch.words) / words)
                self.scaler.scale(loss).backward()
                losses.append(loss.detach())
            return torch.stack(losses).sum()

        loss = self.budget.run(windows, accumulate)
        warmup = self.settings.warmup_steps or self.total_steps // 10
        for group in self.optimizer.param_groups:
            group["lr"] = self.settings.learning_rate * warmup_then_decay(
                self.steps, warmup, self.total_steps
            )
        self.scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(
            self.trained, MAX_GRADIENT_NORM, foreach=self.hardware.device.type != "mps"
        )
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.steps += 1
        return loss

    def _rounds(self, rng: random.Random) -> Iterator[list[list[Window]]]:
        """The batches between one look at dev and the next."""
        settings = self.settings
        epochs = (training_batches(self.windows, settings.batch_size, rng) for _ in range(settings.epochs))
        batches = chain.from_iterable(epochs)
        while part := list(islice(batches, settings.dev_loss_every or self.epoch_steps)):
            yield part

    def run(
        self, seed: int, dev_score: Callable[[], float] | None, on_step: Callable[[float], None]
    ) -> list[float]:
        """Train, leave the network at its best round, and return each round's dev score."""
        history: list[float] = []
        best: list[Tensor] = []
        for number, batches in enumerate(self._rounds(random.Random(seed))):
            self.network.train()
            total_loss = torch.zeros((), device=self.hardware.device)
            for windows in batches:
                total_loss += self.step(windows)
                on_step(self.steps / self.total_steps)
            self.optimizer.zero_grad()
            if not total_loss.isfinite():
                raise LocatorError("Training diverged. Lower learning_rate, or set precision=fp32.")
            if dev_score is None:
                continue
            history.append(dev_score())
            # On a tie the later round wins, so that a slow start at an F1 of 0 does not end training.
            best_round = max(range(number + 1), key=lambda index: (history[index], index))
            if best_round == number:
                last = self.steps == self.total_steps
                best = [] if last else [parameter.detach().clone() for parameter in self.trained]
            elif number - best_round >= self.settings.patience:
                break
        for parameter, kept in zip(self.trained, best, strict=False):
            parameter.data.copy_(kept)
        return history
