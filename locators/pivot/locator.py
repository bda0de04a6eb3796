import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

from safetensors.torch import load_file, load_model, save_file, save_model

from corpora import Example, Text
from locators.interface import Location, LocatorError, UnsupportedLanguage
from locators.lexicon.resources import adapter_of
from locators.marking import Marking, choose_marking, top_token
from locators.neural import blueprint
from locators.neural.devices import Hardware, choose_hardware, reuse_freed_memory
from locators.neural.encoder import Encoder, as_encoder, download, encoder_facts, load_encoder, revision
from locators.neural.inference import by_text
from locators.neural.masked import MaskedModel
from locators.pivot.inputs import WordReader
from locators.pivot.listening import Listener
from locators.pivot.network import Heads
from locators.pivot.scorer import Scorer
from locators.pivot.settings import PivotSettings
from locators.pivot.training import fit_heads, judges
from locators.ranker import features, hearing
from locators.ranker.reading import Reading
from locators.settings import OF_THE_MACHINE
from locators.support.garbage import collector_paused

PRETRAINED = Path(__file__).with_name("pretrained")
_TEXTS_AT_ONCE = 4096
_ENCODER, _HEADS, _ABOUT = "encoder.safetensors", "heads.safetensors", "pivot.json"


class Pivot:
    """Where it learned to judge texts, `details` has under `has_pun` the probability that there is one."""

    Settings: TypeAlias = PivotSettings
    version = 2

    def __init__(self, settings: PivotSettings | None = None) -> None:
        self.settings = settings or PivotSettings()
        self._fitted: tuple[Scorer, Marking] | None = None
        reuse_freed_memory()

    @classmethod
    def pretrained(cls, language: str, **machine: Any) -> Self:
        """With the shipped heads, over the encoder that they were fitted on, which downloads once.

        `machine` takes `device`, `precision` and `token_budget`. The heads have seen SemEval or PUNTUGUESE.
        """
        adapter_of(language)
        about = json.loads((PRETRAINED / language / _ABOUT).read_bytes())
        pivot = cls(PivotSettings(**about["settings"], **machine))
        choose_hardware(pivot.settings.device)  # a missing device is reported before the long download
        download(pivot.settings.encoder)
        pivot._restore(load_encoder(pivot.settings.encoder, about["listens"]), PRETRAINED / language, about)
        return pivot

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

    def _reader(self, encoder: Encoder) -> WordReader:
        lower = encoder.frozen_model(self.settings.depth)
        return WordReader(lower, encoder.aligner, self.settings, self.hardware)

    def _listener(self, encoder: Encoder) -> Listener | None:
        if encoder.whole is None:
            return None
        return Listener(
            MaskedModel(encoder, self.hardware, self.settings.token_budget), self.settings.lexical
        )

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        """Learns the heads on `train`, and the threshold on `dev`, or on `train` if `dev` has no pun.

        The judgement is calibrated on `dev`, if that has texts of both kinds.
        """
        settings = self.settings
        if not any(example.gold for example in train):
            raise LocatorError("pivot needs training texts with puns.")
        calibrates = judges(train, settings) and len({bool(example.gold) for example in dev}) == 2
        encoder = load_encoder(settings.encoder, masked=calibrates and settings.listen)
        if not settings.epochs:  # nothing is learned, so the encoder need not read them all
            puns, plain = [text for text in train if text.gold], [text for text in train if not text.gold]
            train = puns[: settings.batch_size] + plain[: settings.batch_size]
        reader = self._reader(encoder)
        rows = reader.read(train)
        scorer = Scorer(reader, fit_heads(rows, reader.vector_size, train, settings), self._listener(encoder))
        if calibrates and scorer.heads.judges:
            scorer, words = scorer.calibrated_on(dev)
        elif any(example.gold for example in dev):
            words = scorer.score(dev).words
        else:
            dev, words = train, scorer.score(train, rows).words
        self._fitted = scorer, choose_marking(train, dev, by_text(words, dev), settings.false_alarms)

    def _parts(self) -> tuple[Scorer, Marking]:
        if self._fitted is None:
            raise LocatorError("This locator must be fitted or loaded before it locates.")
        return self._fitted

    @classmethod
    def adjustable(cls, fitted: PivotSettings, wanted: PivotSettings) -> list[str]:
        return ["precision", "token_budget"]

    def mark_from(self, threshold: float) -> None:
        scorer, marking = self._parts()
        self._fitted = scorer, replace(marking, threshold=threshold, abstains=True)

    def _located(self, texts: Sequence[Text]) -> tuple[list[Location], list[str | None]]:
        """With the sound-alike that the listener heard in each text."""
        scorer, marking = self._parts()
        locations: list[Location] = []
        alikes: list[str | None] = []
        with collector_paused():
            for start in range(0, len(texts), _TEXTS_AT_ONCE):
                words, whole, heard = scorer.score(part := texts[start : start + _TEXTS_AT_ONCE])
                marked = marking.marked_in_each(words, [len(text.tokens) for text in part])
                details = (
                    {"has_pun": own} if scorer.heads.judges else None for own in whole.round(6).tolist()
                )
                locations += map(Location, by_text(words, part), marked, details)
                alikes += heard
        return locations, alikes

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        return self._located(texts)[0]

    def explained(self, texts: Sequence[Text]) -> list[Location]:
        """`locate`, with what the top word `sounds_like` in `details`. That is slower."""
        locations = []
        for text, location, alike in zip(texts, *self._located(texts), strict=True):
            if not alike and self.settings.lexical and (top := top_token(location.scores)) is not None:
                alike = hearing.sounds_like(Reading(text), top)
            locations.append(replace(location, details={**(location.details or {}), "sounds_like": alike}))
        return locations

    def _state(self) -> dict[str, Any]:
        scorer, marking = self._parts()
        return {
            "judges": scorer.heads.judges,
            "listens": scorer.listener is not None,
            "correction": list(scorer.correction),
            "marking": asdict(marking),
            "features": features.VERSION,
        }

    def _restore(self, encoder: Encoder, folder: Path, state: dict[str, Any]) -> None:
        if self.settings.lexical and state["features"] != features.VERSION:
            raise LocatorError(f"{folder} holds a pivot with other lexical features. Train it again.")
        reader = self._reader(encoder)
        heads = Heads(reader.size, reader.vector_size, state["judges"], self.settings)
        heads.load_state_dict(load_file(folder / _HEADS))
        heads.to(self.hardware.device).eval()
        scorer = Scorer(reader, heads, self._listener(encoder), state.get("correction", ()))
        self._fitted = scorer, Marking(**state["marking"])

    def save(self, folder: Path) -> None:
        """The layers that it reads, or the whole language model if it listens."""
        scorer, _ = self._parts()
        model, state = scorer.reader.encoder, self._state()
        if scorer.listener:
            model, state["mask_id"] = scorer.listener.model.whole, scorer.listener.model.mask_id
        blueprint.save(folder, model, scorer.reader.aligner, state)
        save_model(model, str(folder / _ENCODER))
        save_model(scorer.heads, str(folder / _HEADS))

    def load(self, folder: Path) -> None:
        aligner, state = blueprint.load(folder)
        load_model(model := blueprint.empty_encoder(folder, "mask_id" in state), folder / _ENCODER)
        self._restore(as_encoder(model, aligner, state.get("mask_id")), folder, state)

    def save_pretrained(self, folder: Path) -> None:
        """What `pretrained` reads: the heads at half precision, and the encoder's name and commit."""
        heads, settings = self._parts()[0].heads, asdict(self.settings)
        settings["encoder"] = f"{self.settings.encoder.partition('@')[0]}@{revision(self.settings.encoder)}"
        for name in OF_THE_MACHINE:
            del settings[name]
        halved = {name: own.detach().half() for name, own in heads.named_parameters()}
        folder.mkdir(parents=True, exist_ok=True)
        save_file(heads.state_dict() | halved, folder / _HEADS)
        about = json.dumps(self._state() | {"settings": settings}, indent=1)
        (folder / _ABOUT).write_text(about + "\n", encoding="utf-8")
