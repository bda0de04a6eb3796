"""Locators by name, imported on first use."""

import copy
import pkgutil
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

from locators import external
from locators.interface import Locator, LocatorError
from locators.settings import Setting, setting_of


@dataclass(frozen=True)
class Paper:
    """The system that a locator reimplements. `team` is its name among a shared task's participants.

    `citation` is a key of bench/report/references.py. `outside_rows` are the published rows of the authors'
    own answers, each with the key of the encoder that they used.

    `reported` has the paper's own F1 by corpus, each with a sentence on how it was measured. `measure`
    names that kind of F1 among a row's measures.
    """

    citation: str
    reported: Mapping[str, tuple[float, str]] = field(default_factory=dict)
    team: str = ""
    measure: str = "f1"
    outside_rows: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Caveat:
    """What favours a locator on some `corpora`, or with none named, on any.

    `text` has `{row}` for the row's name, and may name the row's facts likewise. With a `version`, it
    holds for rows of that version alone. It never holds for a row that has the assignment `unless`.
    """

    text: str
    corpora: tuple[str, ...]
    version: str = ""
    unless: str = ""

    def worded(self, row: str, facts: Mapping[str, str]) -> str:
        return self.text.format_map(defaultdict(str, facts, row=row))


@dataclass(frozen=True)
class Entry:
    """`settings` are what the name stands for, and `cost` orders a run, cheapest first.

    An entry with `fit_of` differs from that one only after training: its `settings` are put on a copy of
    that locator once it is fitted, so the two share one fit. If it `only_marks`, its scores are that one's
    too, and go through its own `marked`.

    `marking` has the settings that only turn scores into marks, each with the value that every fit uses.
    Another value marks a cached fit's scores again, through the locator's `learn_marking` and `marked`.

    One that `learns` uses its training texts, and was designed on the corpora that say so. One with an
    `encoder` runs it, and has epochs. One that `judges` gains a stage from training texts without a pun, so
    its speed depends on what it learned from. One with `lexicon` reads the shipped tables of words.
    `remark` follows the summary in a report.

    One that `needs` a setting runs only when that is given, and is left out of `all` otherwise. One that is
    not `in_all` runs only when it is named. One that is `remote` has the methods of `Remote`, and its speed
    is a server's. `tags` name the rows of some settings.
    """

    target: str
    summary: str
    cost: int = 1
    settings: Mapping[str, Any] = field(default_factory=dict)
    fit_of: str = ""
    marking: Mapping[str, Any] = field(default_factory=dict)
    learns: bool = False
    encoder: bool = False
    lexicon: bool = False
    judges: bool = False
    tunes_threshold: bool = False
    paper: Paper | None = None
    caveats: tuple[Caveat, ...] = ()
    remark: str = ""
    needs: str = ""
    remote: bool = False
    only_marks: bool = False
    in_all: bool = True
    tags: Mapping[str, str] = field(default_factory=dict)


_UNKNOWN_COST = 20
_VECHTOMOVA = "locators.vechtomova:Vechtomova"
_GAMEIRO = "locators.gameiro:Gameiro"
_MOE = "locators.moe:TwoStageMoE"
_THRESHOLD = {"threshold": 0.5}

_VECHTOMOVA_2017 = "vechtomova-2017-uwaterloo"
_GAMEIRO_2024 = "gameiro-2024-sequence"
_ANCHIETA = "anchieta-token-level"
_ZHOU_2020 = "zhou-2020-boating"
_ALL_HOM = "Vechtomova's is on all 1,607 texts, before she corrected f7."
_ALL_HET = "Vechtomova's are on all 1,271 texts."
_BERTIMBAU = "They are with BERTimbau."
_SINGLE_MODELS = "That of moe-nogate is the mean of three single BERTimbau models."
# For stored rows of that version.
_CALIBRATED_ON_TEST = Caveat(
    "{row} is calibrated on Vechtomova's answers to these test texts, after test F1 had been seen.",
    ("semeval-hom", "semeval-het", "semeval-joint"),
    version="2",
    unless="calibrated=false",
)
_CHOSEN_ON_TEST = Caveat("The features of {row} were chosen by its author on these texts.", ("semeval-het",))
_MAY_HAVE_READ = Caveat("{row} prompts {model}. Public texts may be in that model's training data.", ())
_neural = partial(Entry, learns=True, encoder=True)

LOCATORS = {
    "random": Entry("locators.baselines:RandomWord", "Baseline: any word", 0),
    "last-word": Entry("locators.baselines:LastWord", "Baseline: the last word", 0),
    "rarest-word": Entry(
        "locators.baselines:RarestWord", "Baseline: the least frequent word", 0, lexicon=True
    ),
    "every-word": Entry("locators.baselines:EveryWord", "Baseline: every word", 0),
    "vechtomova": Entry(
        _VECHTOMOVA,
        "Vechtomova's rules as submitted, calibrated on dev",
        paper=Paper(
            _VECHTOMOVA_2017,
            {"semeval-hom": (0.6523, _ALL_HOM), "semeval-het": (0.7971, _ALL_HET)},
            "UWaterloo",
        ),
        lexicon=True,
        caveats=(_CALIBRATED_ON_TEST,),
    ),
    "vechtomova-best": Entry(
        _VECHTOMOVA,
        "Vechtomova's rules, with her best set of features",
        settings={
            "features": ("f1", "f4", "f6", "f7", "f8", "f10", "f11", "f12", "f13"),
            "calibrated": False,
        },
        paper=Paper(_VECHTOMOVA_2017, {"semeval-het": (0.8492, _ALL_HET)}, "UWaterloo"),
        lexicon=True,
        caveats=(_CHOSEN_ON_TEST,),
    ),
    "ranker": Entry(
        "locators.ranker:Ranker",
        "Ours: learned lexical features, no encoder",
        10,
        learns=True,
        lexicon=True,
        tunes_threshold=True,
        remark="It averages five small networks.",
    ),
    "pivot": _neural(
        "locators.pivot:Pivot",
        "Ours: a frozen encoder and the lexical features together",
        50,
        lexicon=True,
        judges=True,
        tunes_threshold=True,
        remark="Its models are small heads, which share one pass through the encoder.",
        tags={"hidden_word=true": "hidden-word"},
    ),
    "pivot@large": _neural(
        "locators.pivot:Pivot",
        "Ours: pivot on large encoders",
        70,
        lexicon=True,
        judges=True,
        tunes_threshold=True,
        in_all=False,
    ),
    "gameiro": _neural(
        _GAMEIRO,
        "Gameiro's tagger: a fine-tuned token classifier",
        100,
        marking=_THRESHOLD,
        paper=Paper(
            _GAMEIRO_2024,
            {"puntuguese": (0.57, _BERTIMBAU)},
            measure="segment_f1",
            outside_rows={
                "gameiro-2024-albertina-ptbr": "rodrigues-2023-albertina",
                "gameiro-2024-albertina-ptpt": "rodrigues-2023-albertina",
            },
        ),
    ),
    "gameiro-lw": _neural(
        _GAMEIRO,
        "gameiro, keeping its last marked word",
        100,
        {"postprocess": "lw"},
        "gameiro",
        only_marks=True,
        paper=Paper(_GAMEIRO_2024),
    ),
    "gameiro-ls": _neural(
        _GAMEIRO,
        "gameiro, keeping its last run of marked words",
        100,
        {"postprocess": "ls"},
        "gameiro",
        only_marks=True,
        paper=Paper(_GAMEIRO_2024, {"puntuguese": (0.75, _BERTIMBAU)}, measure="segment_f1"),
    ),
    "pcpr": _neural(
        "locators.pcpr:Pcpr",
        "Zhou's tagger: an encoder joined with attention over each word's phonemes",
        110,
        lexicon=True,
        marking=_THRESHOLD,
        paper=Paper(_ZHOU_2020),
    ),
    "moe": _neural(
        _MOE,
        "Anchiêta's gate, then an ensemble of mixtures of experts",
        200,
        judges=True,
        marking=_THRESHOLD,
        paper=Paper(_ANCHIETA, {"puntuguese": (0.74, _BERTIMBAU)}),
    ),
    "moe-nogate": _neural(
        _MOE,
        "moe without its gate",
        200,
        {"gate": False},
        "moe",
        paper=Paper(_ANCHIETA, {"puntuguese": (0.63, _SINGLE_MODELS)}),
    ),
    "llm": Entry(
        "locators.llm:Llm",
        "A prompted language model on a server, named by llm.model",
        5,  # before any training, so that a wrong key shows at once
        caveats=(_MAY_HAVE_READ,),
        remark="A refused, cut-off or unreadable reply, or a text that is too long, counts as a wrong "
        "answer, also where there is no pun.",
        needs="model",
        remote=True,
    ),
}


def names() -> list[str]:
    """The built-in locators, then those of installed packages."""
    return list(dict.fromkeys([*LOCATORS, *external.installed()]))


def entry(name: str) -> Entry:
    """`name` is a registered one, or `module:Class`."""
    if name in LOCATORS:
        return LOCATORS[name]
    target = name if ":" in name else external.installed().get(name)
    if target is None:
        raise LocatorError(f"Unknown locator '{name}'. Choose from: {', '.join(names())}, or module:Class.")
    return Entry(target, f"From {target}", _UNKNOWN_COST)


def locator_class(name: str) -> Any:
    target = entry(name).target
    if name in LOCATORS:
        return pkgutil.resolve_name(target)
    if name == target:
        external.search_current_folder()
    return external.import_class(target)


def fitted_as(name: str) -> str:
    """The locator whose fit this one uses: itself, unless it is a variant."""
    return entry(name).fit_of or name


def variants(name: str) -> list[str]:
    """Every locator that shares this one's fit, itself included."""
    base = fitted_as(name)
    return [base, *(other for other, candidate in LOCATORS.items() if candidate.fit_of == base)]


def default_settings(name: str) -> dict[str, Any]:
    """The locator's settings with their values before any preset."""
    settings_class = getattr(locator_class(name), "Settings", None)
    if settings_class is None:
        return {}
    settings = settings_class(**entry(name).settings)
    return {declared.name: getattr(settings, declared.name) for declared in fields(settings) if declared.init}


def setting(name: str, key: str) -> Setting:
    if key not in (known := default_settings(name)):
        raise LocatorError(f"{name} has no setting '{key}'. It has: {', '.join(known) or 'none'}.")
    return setting_of(locator_class(name).Settings, key)


def parse(name: str, key: str, text: str) -> Any:
    """A setting's value, from what was typed after `--set`.

    >>> parse("vechtomova", "features", "f1+f4"), parse("vechtomova", "m", "0.5")
    (('f1', 'f4'), 0.5)
    """
    return setting(name, key).parsed(text)


def checked_settings(name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Each value as its annotation has it. A user's plain dataclass would check none itself."""
    return {key: setting(name, key).checked(value) for key, value in settings.items()}


def create(name: str, /, **settings: Any) -> Locator:
    """A new, unfitted locator.

    >>> create("gameiro-ls", epochs=1).settings.postprocess
    'ls'
    """
    cls = locator_class(name)
    chosen = {**entry(name).settings, **checked_settings(name, settings)}
    return cls(cls.Settings(**chosen)) if hasattr(cls, "Settings") else cls()


def as_variant(fitted: Locator, name: str) -> Locator:
    """The variant `name` of a fitted locator. The two share their weights."""
    if not entry(name).fit_of:
        return fitted
    variant: Any = copy.copy(fitted)
    variant.settings = replace(variant.settings, **entry(name).settings)
    return variant
