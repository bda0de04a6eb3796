"""A tagger: one or more networks over an encoder, each scoring every word."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from torch import Tensor

from corpora import Example, Text
from locators.interface import Location, LocatorError
from locators.marking import Marking, best_threshold, token_f1
from locators.neural import blueprint, layers
from locators.neural.batching import Batch, Lower, TokenBudget
from locators.neural.devices import Hardware, choose_hardware, reuse_freed_memory
from locators.neural.encoder import Encoder, encoder_facts, load_encoder, revision
from locators.neural.inference import (
    Arrays,
    by_text,
    for_inference,
    inference_budget,
    map_batches,
    overlapped,
    predict,
    start_predicting,
)
from locators.neural.lower import LowerLayers
from locators.neural.network import WordNetwork
from locators.neural.settings import PAPERS_THRESHOLD, TUNED, NeuralSettings
from locators.neural.training import Trainer
from locators.neural.windows import Window
from locators.support import progress

SettingsT = TypeVar("SettingsT", bound=NeuralSettings)


class Tagger(ABC, Generic[SettingsT]):
    """A subclass says which network to build. An ensemble also has `member_seeds` and its own `start`."""

    Settings: type[SettingsT]

    def __init__(self, settings: SettingsT | None = None) -> None:
        self.settings = settings or self.Settings()
        self.networks: list[WordNetwork] = []
        self._tuned_threshold = PAPERS_THRESHOLD
        reuse_freed_memory()

    @abstractmethod
    def build(self, encoder: Any) -> WordNetwork: ...

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        self.require_fitted()
        return overlapped(texts, self.start)

    def start(self, texts: Sequence[Text]) -> Callable[[], list[Location]]:
        """Give the device its work. The function waits for the locations."""
        outputs = self.start_members(texts)
        return lambda: list(starmap(Location, self.decoded(outputs()[0]["scores"], texts)))

    def member_seeds(self) -> list[int]:
        return [self.settings.seed]

    @property
    def hardware(self) -> Hardware:
        return choose_hardware(self.settings.device, self.settings.precision)

    def fingerprint(self, language: str) -> dict[str, Any]:
        return encoder_facts(self.settings.encoder, self.hardware) | {"models": len(self.member_seeds())}

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        settings, hardware, seeds = self.settings, self.hardware, self.member_seeds()
        encoder = load_encoder(settings.encoder)
        self.aligner = encoder.aligner
        self.learn_marking(train, [], [])
        windows = self.windows(train)
        if not windows:
            raise LocatorError("This locator learns from examples, and the training part is empty.")
        labels, judge = _labels(train), self._dev_gain if settings.dev_loss_every else self._dev_f1
        self.networks, self.dev_history = [], []
        judged, lower = dev if any(example.gold for example in dev) else [], None
        for member, seed in enumerate(seeds):
            torch.manual_seed(seed)
            model = encoder.fresh_model(settings.freeze_embeddings, settings.trained_layers, settings.depth)
            network = self.build(model).to(hardware.device)
            network.encoder_dropout = settings.encoder_dropout
            lower = lower or self._lower_layers(encoder, network, [*windows, *self.windows(judged)])
            dev_score = partial(judge, network, judged, lower) if judged else None
            on_step = partial(_report_member, member, len(seeds))
            trainer = Trainer(network, windows, labels, self.aligner.pad_id, settings, hardware, lower)
            self.dev_history.append(trainer.run(seed, dev_score, on_step))
            del trainer  # its optimiser state is twice the size of the network
            self.networks.append(network)
        self._prepare()
        if settings.threshold == TUNED:
            self.learn_marking(train, dev, [found.scores for found in self.locate([e.text for e in dev])])

    def _lower_layers(
        self, encoder: Encoder, network: WordNetwork, windows: Sequence[Window]
    ) -> LowerLayers | None:
        settings, hardware = self.settings, self.hardware
        depth = network.shared_depth(settings.trained_layers)
        if not (depth and settings.epochs and hardware.device.type == "cpu"):
            return None
        weights = settings.encoder, revision(settings.encoder)
        lower = LowerLayers(WordNetwork(encoder.frozen_model(depth)), weights, self.aligner.pad_id, hardware)
        lower.read_ahead(windows)
        return lower

    def learn_marking(
        self, train: Sequence[Example], dev: Sequence[Example], dev_scores: Sequence[Sequence[float]]
    ) -> None:
        """All that `marked` needs. It takes no network, so a cached fit can be marked again."""
        self.always_answer = all(example.gold for example in train)
        self._tuned_threshold = PAPERS_THRESHOLD
        if self.settings.threshold == TUNED and any(example.gold for example in dev):
            self._tuned_threshold = best_threshold(lambda at: partial(self._marked_at, at), dev, dev_scores)

    def _prepare(self) -> None:
        self._budget = self._new_budget()
        self._running = [for_inference(network, self.hardware) for network in self.networks]

    def _new_budget(self) -> TokenBudget:
        return inference_budget(self.settings.token_budget, self.hardware)

    def windows(self, texts: Sequence[Text]) -> list[Window]:
        if self.settings.lowercase:
            texts = [Text([token.lower() for token in text.tokens], text.language) for text in texts]
        return self.aligner.windows(texts, self.settings.max_length)

    def _dev_f1(self, network: WordNetwork, dev: Sequence[Example], lower: LowerLayers | None) -> float:
        windows, under = self.windows(dev), lower.under if lower else None
        output = predict(network, windows, self.aligner.pad_id, self.hardware, self._new_budget(), under)
        return token_f1(self.mark, dev, by_text(output["scores"], dev))

    def _dev_gain(self, network: WordNetwork, dev: Sequence[Example], lower: LowerLayers | None) -> float:
        """Minus the loss of a mean word, so that higher is better."""
        labels = _labels(dev).to(self.hardware.device)

        def summed(batch: Batch, windows: list[Window]) -> Tensor:
            output = network(lower.under(batch, windows) if lower else batch)
            return network.loss(output, labels[batch.words]) * len(batch.words)

        network.eval()
        parts = map_batches(summed, self.windows(dev), self.aligner.pad_id, self.hardware, self._new_budget())
        return -float(sum(parts)) / len(labels)

    @property
    def threshold(self) -> float:
        return self._tuned_threshold if self.settings.threshold == TUNED else float(self.settings.threshold)

    def mark(self, scores: Sequence[float]) -> list[int]:
        """Before any post-processing."""
        return self._marking(self.threshold).marked(scores)

    def postprocess(self, marked: list[int]) -> list[int]:
        return marked

    def _marking(self, threshold: float) -> Marking:
        return Marking(threshold, not self.always_answer, spans=True)

    def _marked_at(self, threshold: float, scores: Sequence[float]) -> list[int]:
        return self.postprocess(self._marking(threshold).marked(scores))

    def marked(self, scores: Sequence[float]) -> list[int]:
        return self._marked_at(self.threshold, scores)

    def decoded(self, scores: np.ndarray, texts: Sequence[Text]) -> Iterator[tuple[list[float], list[int]]]:
        """Each text's scores and what is `marked` in it. `scores` has one for each word of the texts."""
        marks = self._marking(self.threshold).marked_in_each(scores, [len(text.tokens) for text in texts])
        return zip(by_text(scores, texts), map(self.postprocess, marks), strict=True)

    def mark_from(self, threshold: float) -> None:
        self.settings, self.always_answer = replace(self.settings, threshold=threshold), False

    @classmethod
    def adjustable(cls, fitted: SettingsT, wanted: SettingsT) -> list[str]:
        # Only a fit has a dev part to tune the threshold on.
        return ["precision", "token_budget", *([] if wanted.threshold == TUNED else ["threshold"])]

    def require_fitted(self) -> None:
        if not self.networks:
            raise LocatorError("This locator must be fitted or loaded before it locates.")

    def start_members(self, texts: Sequence[Text]) -> Callable[[], list[Arrays]]:
        """Give the device its work. The function waits for each network's outputs, a row a word."""
        self.require_fitted()
        first, *others = self._running
        depth = first.shared_depth(self.settings.trained_layers) if others else 0

        def under(batch: Batch, _: Sequence[Window]) -> Batch:
            return batch._replace(
                lower=Lower(depth, layers.lowest(first.encoder, batch.ids, batch.mask, depth))
            )

        windows, pad_id = self.windows(texts), self.aligner.pad_id
        return start_predicting(
            self._running, windows, pad_id, self.hardware, self._budget, under if depth else None
        )

    def save(self, folder: Path) -> None:
        self.require_fitted()
        state = {"always_answer": self.always_answer, "tuned_threshold": self._tuned_threshold}
        blueprint.save(folder, self.networks[0].encoder, self.aligner, state)
        for member, network in enumerate(self.networks):
            save_model(network, str(folder / f"member{member}.safetensors"))

    def load(self, folder: Path) -> None:
        self.aligner, state = blueprint.load(folder)
        self.always_answer = state["always_answer"]
        self._tuned_threshold = state.get("tuned_threshold", PAPERS_THRESHOLD)
        self.networks = []
        for member in range(len(self.member_seeds())):
            network = self.build(blueprint.empty_encoder(folder))
            load_model(network, folder / f"member{member}.safetensors")
            self.networks.append(network.to(self.hardware.device))
        self._prepare()


def _labels(examples: Sequence[Example]) -> Tensor:
    return torch.tensor([int(i in example.gold) for example in examples for i in range(len(example.tokens))])


def _report_member(member: int, members: int, fraction: float) -> None:
    progress.report((member + fraction) / members)
