from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

from safetensors.torch import load_model, save_model

from corpora import Example, Text
from locators.interface import Location, LocatorError, UnsupportedLanguage
from locators.neural import blueprint
from locators.neural.devices import Hardware, choose_hardware, reuse_freed_memory
from locators.neural.encoder import encoder_facts, load_encoder
from locators.neural.inference import by_text
from locators.pivot.inputs import WordReader
from locators.pivot.network import Heads
from locators.pivot.settings import PivotSettings
from locators.pivot.training import fit_heads
from locators.postprocessing import Marking, choose_marking
from locators.ranker import features

_TEXTS_AT_ONCE = 4096
_ENCODER, _HEADS = "encoder.safetensors", "heads.safetensors"


def _scored(reader: WordReader, heads: Heads, texts: Sequence[Text]) -> Iterator[tuple[list[float], float]]:
    """Each text's scores, and its probability of having a pun."""
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        part = texts[start : start + _TEXTS_AT_ONCE]
        words, whole = heads.probabilities(reader.read(part), [len(text.tokens) for text in part])
        yield from zip(by_text(words.numpy(), part), whole.tolist(), strict=True)


class Pivot:
    """Where it learned to judge texts, `details` has under `has_pun` the probability that there is one."""

    Settings: TypeAlias = PivotSettings
    version = 1
    optional_stages: ClassVar = {"lexical": ("wordfreq", "nltk")}  # a setting, and the packages it needs

    def __init__(self, settings: PivotSettings | None = None) -> None:
        self.settings = settings or PivotSettings()
        self._fitted: tuple[WordReader, Heads, Marking] | None = None
        reuse_freed_memory()

    @property
    def hardware(self) -> Hardware:
        return choose_hardware(self.settings.device, self.settings.precision)

    def fingerprint(self, language: str) -> dict[str, Any]:
        try:
            lexical = features.fingerprint(language) if self.settings.lexical else {}
        except UnsupportedLanguage as error:
            raise UnsupportedLanguage(f"{error} Leave it out with --set pivot.lexical=false.") from None
        return (
            encoder_facts(self.settings.encoder, self.hardware) | {"models": self.settings.members} | lexical
        )

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        """Learns the heads on `train`, and the threshold on `dev`, or on `train` if `dev` has no pun."""
        settings = self.settings
        if not any(example.gold for example in train):
            raise LocatorError("pivot needs training texts with puns.")
        if not settings.epochs:  # nothing is learned, so the encoder need not read them all
            train = sorted(train, key=lambda example: not example.gold)[: settings.batch_size]
        encoder = load_encoder(settings.encoder)
        reader = WordReader(encoder.frozen_model(settings.depth), encoder.aligner, settings, self.hardware)
        rows = reader.read(train)
        heads = fit_heads(rows, reader.vector_size, train, settings)
        dev, rows = (dev, reader.read(dev)) if any(example.gold for example in dev) else (train, rows)
        words, _ = heads.probabilities(rows, [len(example.tokens) for example in dev])
        self._fitted = reader, heads, choose_marking(train, dev, by_text(words.numpy(), dev))

    def _parts(self) -> tuple[WordReader, Heads, Marking]:
        if self._fitted is None:
            raise LocatorError("This locator must be fitted or loaded before it locates.")
        return self._fitted

    @classmethod
    def adjustable(cls, fitted: PivotSettings, wanted: PivotSettings) -> list[str]:
        return ["precision", "token_budget"]

    def mark_from(self, threshold: float) -> None:
        reader, heads, marking = self._parts()
        self._fitted = reader, heads, replace(marking, threshold=threshold, abstains=True)

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        reader, heads, marking = self._parts()
        return [
            Location(scores, marking.marked(scores), {"has_pun": round(whole, 6)} if heads.judges else None)
            for scores, whole in _scored(reader, heads, texts)
        ]

    def save(self, folder: Path) -> None:
        reader, heads, marking = self._parts()
        state = {"judges": heads.judges, "marking": asdict(marking), "features": features.VERSION}
        blueprint.save(folder, reader.encoder, reader.aligner, state)
        save_model(reader.encoder, str(folder / _ENCODER))
        save_model(heads, str(folder / _HEADS))

    def load(self, folder: Path) -> None:
        aligner, state = blueprint.load(folder)
        if self.settings.lexical and state["features"] != features.VERSION:
            raise LocatorError(f"{folder} holds a pivot with other lexical features. Train it again.")
        load_model(encoder := blueprint.empty_encoder(folder), folder / _ENCODER)
        reader = WordReader(encoder, aligner, self.settings, self.hardware)
        load_model(
            heads := Heads(reader.size, reader.vector_size, state["judges"], self.settings), folder / _HEADS
        )
        self._fitted = reader, heads.to(self.hardware.device).eval(), Marking(**state["marking"])
