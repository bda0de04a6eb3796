"""A tagger: one or more networks over an encoder, each scoring every word."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from safetensors.torch import load_model, save_model

from corpora import Example, Text
from locators import progress
from locators.interface import LocatorError
from locators.neural import blueprint
from locators.neural.batching import TokenBudget
from locators.neural.devices import Hardware, choose_hardware, reuse_freed_memory
from locators.neural.encoder import encoder_facts, load_encoder
from locators.neural.inference import by_text, for_inference, predict
from locators.neural.network import WordNetwork
from locators.neural.settings import NeuralSettings
from locators.neural.training import Trainer
from locators.neural.windows import Window
from locators.postprocessing import mark

SettingsT = TypeVar("SettingsT", bound=NeuralSettings)


class Tagger(ABC, Generic[SettingsT]):
    """A subclass says which network to build and with which seeds, and turns scores into locations."""

    Settings: type[SettingsT]

    def __init__(self, settings: SettingsT | None = None) -> None:
        self.settings = settings or self.Settings()
        self.networks: list[WordNetwork] = []
        reuse_freed_memory()

    @abstractmethod
    def build(self, encoder: Any) -> WordNetwork: ...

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
        self.always_answer = all(example.gold for example in train)
        windows = self.aligner.windows(train, settings.max_length)
        if not windows:
            raise LocatorError("This locator learns from examples, and the training part is empty.")
        labels = torch.tensor(
            [int(i in example.gold) for example in train for i in range(len(example.tokens))]
        )
        self.networks, self.dev_history = [], []
        for member, seed in enumerate(seeds):
            torch.manual_seed(seed)
            model = encoder.fresh_model(settings.freeze_embeddings, settings.trained_layers)
            network = self.build(model).to(hardware.device)
            dev_score = partial(self._dev_f1, network, dev) if any(example.gold for example in dev) else None
            on_step = partial(_report_member, member, len(seeds))
            trainer = Trainer(network, windows, labels, self.aligner.pad_id, settings, hardware)
            self.dev_history.append(trainer.run(seed, dev_score, on_step))
            del trainer  # its optimiser state is twice the size of the network
            self.networks.append(network)
        self._prepare()

    def _prepare(self) -> None:
        self._budget = self._new_budget()
        self._running = [for_inference(network, self.hardware) for network in self.networks]

    def _new_budget(self) -> TokenBudget:
        return TokenBudget(self.settings.token_budget or self.hardware.token_budget)

    def _windows(self, texts: Sequence[Text]) -> list[Window]:
        return self.aligner.windows(texts, self.settings.max_length)

    def _dev_f1(self, network: WordNetwork, dev: Sequence[Example]) -> float:
        output = predict(network, self._windows(dev), self.aligner.pad_id, self.hardware, self._new_budget())
        right = claimed = 0
        for example, scores in zip(dev, by_text(output["scores"], dev), strict=True):
            marked = self.mark(scores)
            right += len(set(marked).intersection(example.gold))
            claimed += len(marked) + len(example.gold)
        return 2 * right / claimed

    def mark(self, scores: Sequence[float]) -> list[int]:
        return mark(scores, self.settings.threshold, self.always_answer)

    def require_fitted(self) -> None:
        if not self.networks:
            raise LocatorError("This locator must be fitted or loaded before it locates.")

    def member_outputs(self, texts: Sequence[Text]) -> list[dict[str, np.ndarray]]:
        """For each network, its outputs with one row per word of the texts."""
        self.require_fitted()
        windows, hardware = self._windows(texts), self.hardware
        return [
            predict(network, windows, self.aligner.pad_id, hardware, self._budget)
            for network in self._running
        ]

    def save(self, folder: Path) -> None:
        self.require_fitted()
        state = {"always_answer": self.always_answer}
        blueprint.save(folder, self.networks[0].encoder, self.aligner, state)
        for member, network in enumerate(self.networks):
            save_model(network, str(folder / f"member{member}.safetensors"))

    def load(self, folder: Path) -> None:
        self.aligner, state = blueprint.load(folder)
        self.always_answer = state["always_answer"]
        self.networks = []
        for member in range(len(self.member_seeds())):
            network = self.build(blueprint.empty_encoder(folder))
            load_model(network, folder / f"member{member}.safetensors")
            self.networks.append(network.to(self.hardware.device))
        self._prepare()


def _report_member(member: int, members: int, fraction: float) -> None:
    progress.report((member + fraction) / members)
