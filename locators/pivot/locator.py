import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

import torch
from safetensors.torch import load_file

from corpora import Example, Text
from locators.interface import Location, LocatorError, UnsupportedLanguage
from locators.lexicon.resources import adapter_of, weights_folder
from locators.marking import Marking, choose_marking
from locators.neural import blueprint
from locators.neural.devices import Hardware, choose_hardware, reuse_freed_memory
from locators.neural.encoder import Encoder, download, encoder_facts, load_encoder, revision
from locators.neural.inference import by_text
from locators.neural.masked import Gap, MaskedModel
from locators.pivot.hidden.namer import Namer, require_hidden_words, run_around
from locators.pivot.inputs import WordReader
from locators.pivot.listening import Listener
from locators.pivot.network import Heads
from locators.pivot.scorer import Scorer, scored_by
from locators.pivot.settings import PivotSettings
from locators.pivot.tidying import TextT, Tidier
from locators.pivot.training import fit_heads, judges
from locators.pivot.weights import save_weights
from locators.ranker import features
from locators.settings import OF_THE_MACHINE
from locators.support.garbage import collector_paused

PRETRAINED = Path(__file__).with_name("pretrained")
_TEXTS_AT_ONCE = 4096
_HEADS, _SIEVE, _ABOUT, _MASKED_MODEL = "heads.safetensors", "sieve.safetensors", "pivot.json", "masked-model"


class Pivot:
    """Where it learned to judge texts, `details` has under `has_pun` the probability that there is one.

    With `hidden_word`, a marked pun has its `sounds_like`, or `details` says that it has `two_meanings`.
    """

    Settings: TypeAlias = PivotSettings
    version = 2
    document_threshold: float | None = None
    possible_threshold: float | None = None

    def __init__(self, settings: PivotSettings | None = None) -> None:
        self.settings = settings or PivotSettings()
        self._fitted: tuple[Scorer, Marking] | None = None
        self._threshold: float | None = None
        self._hurries = False
        self._tidier: Tidier | None = None
        self.namer: Namer | None = None
        reuse_freed_memory()

    @classmethod
    def pretrained(cls, language: str, *, documents: bool = False, **machine: Any) -> Self:
        """With the shipped heads, over the encoder that they were fitted on, which downloads once.

        `machine` takes `device`, `precision` and `token_budget`. The heads have seen SemEval or PUNTUGUESE.
        Those for `documents` have also learned from running text.
        """
        folder = weights_folder(PRETRAINED, language, documents)
        about = json.loads((folder / _ABOUT).read_bytes())
        pivot = cls(PivotSettings(**about["settings"], **machine))
        choose_hardware(pivot.settings.device)  # a missing device is reported before the long download
        download(pivot.settings.encoder)
        encoder = load_encoder(pivot.settings.encoder, masked=True)
        pivot._restore(encoder, encoder, folder, about)
        return pivot

    @property
    def hardware(self) -> Hardware:
        return choose_hardware(self.settings.device, self.settings.precision)

    def fingerprint(self, language: str) -> dict[str, Any]:
        try:
            lexical = features.fingerprint(language) if self.settings.lexical else {}
        except UnsupportedLanguage as error:
            raise UnsupportedLanguage(f"{error} Leave it out with --set pivot.lexical=false.") from None
        facts = encoder_facts(self.settings.encoder, self.hardware) | {"models": self.settings.members}
        if self.settings.hidden_word:
            name = self._masked_model(language)
            facts |= {"masked_model": name, "masked_revision": revision(name)}
        return facts | lexical

    def _masked_model(self, language: str) -> str:
        return self.settings.masked_model or adapter_of(language).MASKED_MODEL

    def _masked(self, encoder: Encoder) -> MaskedModel:
        return MaskedModel(encoder, self.hardware, self.settings.token_budget)

    def _open(self, encoder: Encoder, listens: bool) -> tuple[WordReader, Listener | None]:
        self._tidier = Tidier(encoder.aligner) if self.settings.tidy else None
        lower = encoder.frozen_model(self.settings.depth)
        listener = Listener(self._masked(encoder), self.settings.lexical) if listens else None
        return WordReader(lower, encoder.aligner, self.settings, self.hardware), listener

    def _in_view(self, text: TextT) -> TextT:
        """With as much of the passage before as `context` has room for."""
        room = self.settings.context - len(text.tokens)
        if len(text.before) <= max(room, 0):
            return text
        return replace(text, before=text.before[-room:] if room > 0 else ())

    def _prepared(self, examples: Sequence[Example]) -> list[Example]:
        if self._tidier:
            examples = [self._tidier.tidied(example).text for example in examples]
        return list(map(self._in_view, examples))

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        """Learns the heads on `train`, and the threshold on `dev`, or on `train` if `dev` has no pun.

        The judgement is calibrated on `dev`, if that has texts of both kinds.
        """
        settings = self.settings
        if not any(example.gold for example in train):
            raise LocatorError("pivot needs training texts with puns.")
        if settings.hidden_word:
            require_hidden_words(train)
        calibrates = judges(train, settings) and len({bool(example.gold) for example in dev}) == 2
        listens = calibrates and settings.listen
        reader, listener = self._open(load_encoder(settings.encoder, masked=listens), listens)
        if not settings.epochs:  # nothing is learned, so the encoder need not read them all
            puns, plain = [text for text in train if text.gold], [text for text in train if not text.gold]
            train = puns[: settings.batch_size] + plain[: settings.batch_size]
        train = self._prepared(train)
        dev = self._prepared(dev)
        rows = reader.read(train)
        self.namer = None
        if settings.hidden_word:
            self.namer = self._fitted_namer(train, (dev or train)[0].language, listener)
        heads = fit_heads(rows, reader.vector_size, train, settings)
        scorer = Scorer(reader, heads, listener, namer=self.namer)
        if calibrates:
            scorer, scored = scorer.calibrated_on(dev)
        elif any(example.gold for example in dev):
            scored = scorer.score(dev, 0)
        else:
            dev, scored = train, scored_by(scorer.heads, rows, train)
        marking = choose_marking(train, dev, by_text(scored.words, dev), settings.false_alarms)
        if settings.skip and calibrates:
            sieve = fit_heads(rows[:, reader.vector_size :].cpu(), 0, train, replace(settings, members=1))
            scorer = replace(scorer, sieve=sieve).with_margins(dev, marking.threshold)
        self._fitted = scorer, marking

    def list_from(self, threshold: float, dev: Sequence[Example]) -> None:
        """Sets the `possible_threshold`, and learns on `dev` which texts are too far below it to go on."""
        scorer, marking = self._parts()
        self.possible_threshold = threshold
        if scorer.sieve:
            self._fitted = scorer.with_margins(self._prepared(dev), threshold), marking

    def _fitted_namer(self, train: Sequence[Example], language: str, listener: Listener | None) -> Namer:
        encoder = load_encoder(self._masked_model(language), masked=True)
        model = listener.model if listener and listener.model.name == encoder.name else self._masked(encoder)
        return Namer.fitted(model, [text for text in train if text.language == language], self.settings.seed)

    def _parts(self) -> tuple[Scorer, Marking]:
        if self._fitted is None:
            raise LocatorError("This locator must be fitted or loaded before it locates.")
        return self._fitted

    @classmethod
    def adjustable(cls, fitted: PivotSettings, wanted: PivotSettings) -> list[str]:
        return ["precision", "token_budget"]

    @property
    def threshold(self) -> float:
        return self._parts()[1].threshold if self._threshold is None else self._threshold

    def mark_from(self, threshold: float) -> None:
        self._threshold = threshold

    def hurry(self) -> None:
        self._hurries = True

    def _located(self, texts: Sequence[Text]) -> list[Location]:
        texts = list(map(self._in_view, texts))
        scorer, marking = self._parts()
        # The margins were learned here, and a higher threshold must not lose what a lower one finds above it.
        lowest = min(self.threshold, self.possible_threshold or marking.threshold)
        if self._threshold is not None:
            marking = replace(marking, threshold=self._threshold, abstains=True)
        scored = scorer.score(texts, lowest if self._hurries else 0)
        marked = marking.marked_in_each(scored.words, scored.sizes.tolist())
        chances = scored.has_pun.round(6).tolist()
        details = ({"has_pun": chance} if scorer.heads.judges else None for chance in chances)
        locations = list(map(Location, by_text(scored.words, texts), marked, details))
        if self.namer:
            self._name(self.namer, texts, locations, scored.hidden_words)
        return locations

    def _name(
        self, namer: Namer, texts: Sequence[Text], locations: list[Location], heard: Mapping[Gap, str | None]
    ) -> None:
        """Gives each marked location its hidden word. What was `heard` already needs no second pass."""
        # The fitted threshold says where the pun ends, so that another one names the same word.
        _, marking = self._parts()
        gaps = {
            number: run_around(text, marking.marked(found.scores), found.answer)
            for number, (text, found) in enumerate(zip(texts, locations, strict=True))
            if found.answer is not None
        }
        unheard = [gap for gap in gaps.values() if gap not in heard]
        words = {**heard, **dict(zip(unheard, namer.name(unheard), strict=True))}
        for number, gap in gaps.items():
            details = {**(locations[number].details or {}), "two_meanings": words[gap] is None}
            locations[number] = replace(locations[number], details=details, sounds_like=words[gap])

    def _best_readings(self, tidier: Tidier, texts: Sequence[Text]) -> list[Location]:
        tidied = map(tidier.tidied, texts)
        # Heads that learned from running text have met the tags of speech.
        readings = [[text] if self.settings.context else text.readings() for text in tidied]
        found = iter(self._located([reading.text for of_text in readings for reading in of_text]))
        located = ([reading.as_given(next(found)) for reading in of_text] for of_text in readings)
        return [max(of_text, key=lambda location: max(location.scores, default=0)) for of_text in located]

    def locate(self, texts: Sequence[Text]) -> list[Location]:
        self._parts()
        locations: list[Location] = []
        with collector_paused():
            for start in range(0, len(texts), _TEXTS_AT_ONCE):
                part = texts[start : start + _TEXTS_AT_ONCE]
                locations += self._best_readings(self._tidier, part) if self._tidier else self._located(part)
        return locations

    def _state(self) -> dict[str, Any]:
        scorer, marking = self._parts()
        return {
            "judges": scorer.heads.judges,
            "listens": scorer.listener is not None,
            "correction": list(scorer.correction),
            "margins": list(scorer.margins),
            "marking": asdict(replace(marking, threshold=self.threshold)),
            "document_threshold": self.document_threshold,
            "possible_threshold": self.possible_threshold,
            "features": features.VERSION,
        }

    def _restore(self, encoder: Encoder, for_namer: Encoder, folder: Path, state: dict[str, Any]) -> None:
        if self.settings.lexical and state["features"] != features.VERSION:
            raise LocatorError(f"{folder} holds a pivot with other lexical features. Train it again.")
        reader, listener = self._open(encoder, state.get("listens", False))
        if self.settings.hidden_word:
            model = listener.model if listener and for_namer is encoder else self._masked(for_namer)
            self.namer = Namer.load(model, folder)
        heads = Heads(reader.size, reader.vector_size, state["judges"], self.settings)
        heads.load_state_dict(load_file(folder / _HEADS))
        heads.to(self.hardware.device).eval()
        sieve = None
        if margins := state.get("margins", ()):
            sieve = Heads(len(features.NAMES), 0, True, replace(self.settings, members=1)).eval()
            sieve.load_state_dict(load_file(folder / _SIEVE))
        scorer = Scorer(reader, heads, listener, state.get("correction", ()), sieve, margins, self.namer)
        self._fitted = scorer, Marking(**state["marking"])
        self.document_threshold = state.get("document_threshold")
        self.possible_threshold = state.get("possible_threshold")

    def _save_learned(self, folder: Path, dtype: torch.dtype) -> None:
        scorer, _ = self._parts()
        for name, heads in ((_HEADS, scorer.heads), (_SIEVE, scorer.sieve)):
            if heads:
                save_weights(heads, folder / name, dtype)
        if self.namer:
            self.namer.save(folder, dtype)

    def save(self, folder: Path) -> None:
        """With the layers that it reads, or the whole language model if it listens."""
        scorer, _ = self._parts()
        model, state = scorer.reader.encoder, self._state()
        if scorer.listener:
            model, state["mask_id"] = scorer.listener.model.whole, scorer.listener.model.mask_id
            state["names_as_it_listens"] = bool(self.namer and self.namer.model is scorer.listener.model)
        blueprint.save_frozen(folder, model, scorer.reader.aligner, state)
        self._save_learned(folder, torch.float32)
        if self.namer and not state.get("names_as_it_listens"):
            masked = self.namer.model
            blueprint.save_frozen(
                folder / _MASKED_MODEL, masked.whole, masked.aligner, {"mask_id": masked.mask_id}
            )

    def load(self, folder: Path) -> None:
        encoder, state = blueprint.load_frozen(folder)
        for_namer = encoder
        if self.settings.hidden_word and not state.get("names_as_it_listens"):
            for_namer, _ = blueprint.load_frozen(folder / _MASKED_MODEL)
        self._restore(encoder, for_namer, folder, state)

    def save_pretrained(self, folder: Path) -> None:
        """What `pretrained` reads: the heads at half precision, and the encoder's name and commit."""
        settings = {
            name: value for name, value in asdict(self.settings).items() if name not in OF_THE_MACHINE
        }
        settings["encoder"] = f"{self.settings.encoder.partition('@')[0]}@{revision(self.settings.encoder)}"
        folder.mkdir(parents=True, exist_ok=True)
        self._save_learned(folder, torch.float16)
        about = json.dumps(self._state() | {"settings": settings}, indent=1)
        (folder / _ABOUT).write_text(about + "\n", encoding="utf-8")
