"""SemEval-2017 Task 7 (Miller, Hempelmann and Gurevych, 2017)."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from defusedxml import ElementTree

from corpora.corpus import Corpus, Fold, Item, Metric
from corpora.download import fetch, manifest
from corpora.records import Example
from corpora.splits import cross_validation, with_groups

_KINDS = {"hom": "homographic", "het": "heterographic"}
_DATA = "semeval2017_task7/data/test/"
_ANSWERS = "semeval2017_task7/results/location/"
_DETECTIONS = "semeval2017_task7/results/detection/"


def read_xml(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each text's id, with its tokens by word id."""
    for text in ElementTree.parse(path).getroot().iter("text"):
        yield text.attrib["id"], {word.attrib["id"]: word.text or "" for word in text.iter("word")}


def _columns(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text(encoding="utf-8").splitlines()]


def _lemmas(sense_keys: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(key.split("%")[0].replace("_", " ") for key in sense_keys.split(";")))


@lru_cache(maxsize=4)
def _folds(sources: tuple[tuple[str, Path, Path], ...], senses: Path, folds: int) -> tuple[Fold, ...]:
    sounds_like = {word_id: _lemmas(target) for word_id, _, target in _columns(senses)}
    items = []
    for pun_type, xml, gold_file in sources:
        pun_word = {row[0]: row[1] for row in _columns(gold_file)}
        for text_id, words in read_xml(xml):
            word_id = pun_word.get(text_id, "")
            gold = [list(words).index(word_id)] if word_id else []
            example = Example(list(words.values()), "en", gold, alternatives=sounds_like.get(word_id, ()))
            items.append(Item(text_id, example, {"pun_type": pun_type}))
    return cross_validation(with_groups(items), folds, stratify="pun_type")


def _load(name: str, subtask: int, id_prefix: str, metric: Metric, folds: int) -> Corpus:
    sources = tuple(
        (kind, fetch(f"{_DATA}subtask{subtask}-{kind}-test.xml"), fetch(f"{_DATA}subtask2-{kind}-test.gold"))
        for kind in _KINDS.values()
    )
    split = _folds(sources, fetch(f"{_DATA}subtask3-heterographic-test.gold"), folds)
    items = tuple(item for fold in split for item in fold.test if item.id.startswith(id_prefix))
    return Corpus(name, "en", metric, items, split, participants=participant_files(name))


def load_homographic(folds: int) -> Corpus:
    return _load("semeval-hom", 2, "hom", "answer", folds)


def load_heterographic(folds: int) -> Corpus:
    return _load("semeval-het", 2, "het", "answer", folds)


def load_joint(folds: int) -> Corpus:
    """Subtask 1's texts with subtask 2's locations, so that a locator must abstain."""
    corpus = _load("semeval-joint", 1, "", "token", folds)
    return replace(corpus, breakdowns={"pun_type": "The file of subtask 1"}, detectors=detector_files())


def detector_files() -> dict[str, list[str]]:
    """The 2017 participants' answer files for subtask 1, by team, as names for `fetch`."""
    files = defaultdict(list)
    for name in manifest():
        if name.startswith(_DETECTIONS):
            team = name.removeprefix(_DETECTIONS).rpartition("_")[0]
            files[team.replace("_", " ")].append(name)
    return dict(files)


def participant_files(corpus_name: str) -> dict[str, str]:
    """The 2017 participants' answer files for a corpus, by team, as names for `fetch`."""
    ending = f"_{corpus_name.removeprefix('semeval-')}.txt"
    return {
        name.removeprefix(_ANSWERS).removesuffix(ending).replace("_", " ").replace("Punf", "PunF"): name
        for name in manifest()
        if name.startswith(_ANSWERS) and name.endswith(ending) and "baseline" not in name
    }
