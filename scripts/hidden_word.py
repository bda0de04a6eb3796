"""The hidden word when the pun's place is given, and the rule that is its baseline."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from bench.results import presets, store
from bench.results.sources import Source
from corpora import Example, Text
from corpora.corpus import Corpus
from corpora.hidden_words import hidden_words, is_form_of
from locators.lexicon import lexicon_of
from locators.lexicon.alike import sound_index_of
from locators.neural.devices import choose_hardware
from locators.neural.encoder import load_encoder
from locators.neural.masked import PER_PIECE, Gap, MaskedModel
from locators.pivot.hidden.namer import Namer, run_around
from locators.ranker.hearing import sounds_like
from locators.ranker.reading import Reading
from locators.support import memo

_LEAST_FIT = -6.0


def masked_model(language: str) -> MaskedModel:
    encoder = load_encoder(lexicon_of(language).adapter.MASKED_MODEL, masked=True)
    return MaskedModel(encoder, choose_hardware("auto", "auto"))


def by_rule(texts: Sequence[Text], places: Sequence[int], listens: bool) -> list[str | None]:
    """`ranker`'s sound-alike. Where pivot `listens`, one that fits better than the written word wins."""
    words = [sounds_like(Reading(text), place) for text, place in zip(texts, places, strict=True)]
    if listens:
        model, lexicon, sounds = masked_model("en"), lexicon_of("en"), sound_index_of("en")
        for numbers, rows in model.expected(
            [Gap(text, at, at + 1) for text, at in zip(texts, places, strict=True)]
        ):
            for number, row in zip(numbers, rows, strict=True):
                written = lexicon.word(texts[number].tokens[places[number]])
                near = [
                    *lexicon.homophones(written.form),
                    *sounds.near(written.form),
                    *sounds.hidden(written.form),
                ]
                near = [word for word in near if lexicon.word(word).key != written.key]
                fits = [float(row[ids[0]]) + PER_PIECE * (len(ids) - 1) for ids in model.subwords(near)]
                least = max(float(row[model.subwords([written.form])[0][0]]), _LEAST_FIT)
                if fits and max(fits) > least:
                    words[number] = max(zip(fits, near, strict=True))[1]
    return words


def write_baseline(corpus: Corpus, row: str, out: Path) -> None:
    """The published row's answers with the rule's hidden words, for `punbench score`: a file a seed."""
    run = store.read(Path("reports/standard"))
    if not (published := run.row(row, corpus.name)):
        raise SystemExit(f"reports/standard has no row {row} on {corpus.name}.")
    seeds = run.predictions(published)
    answers = sorted(
        {(found.id, found.answer) for seed in seeds for found in seed if found.answer is not None}
    )
    listens = corpus.language == "en" and not all(item.example.gold for item in corpus.items)
    texts = [corpus.by_id[text_id].example.text for text_id, _ in answers]
    words = by_rule(texts, [place for _, place in answers], listens)
    word_of: dict[tuple[str, int | None], str | None] = dict(zip(answers, words, strict=True))
    out.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        lines = []
        for found in seed:
            word = word_of.get((found.id, found.answer))
            line = {"id": found.id, "marked": found.marked, "answer": found.answer, "sounds_like": word}
            lines.append(json.dumps(line) + "\n")
        (out / f"{number}.jsonl").write_text("".join(lines), encoding="utf-8")


def is_right(word: str | None, pun: Example) -> bool:
    return any(is_form_of(word or "", gold, pun.language) for gold in hidden_words(pun))


def print_given_place(corpus: Corpus) -> None:
    """Where a text has several runs of gold tokens, the last is given."""
    model, right = masked_model(corpus.language), dict[str, list[bool]]()
    for fold in corpus.folds:
        train = [item.example for item in fold.train]
        puns = [item.example for item in corpus.scored(fold) if hidden_words(item.example)]
        gaps = [run_around(pun, pun.gold, pun.gold[-1]) for pun in puns]
        namer, forgetful = (Namer.fitted(model, train, 0, remembers) for remembers in (True, False))
        answers = {
            "the rule": by_rule(puns, [pun.gold[-1] for pun in puns], listens=False),
            "pivot": namer.name(gaps),
            "pivot, told that a word is hidden": namer.name(gaps, two_meanings_from=2),
            "the same, remembering no pairs": forgetful.name(gaps, two_meanings_from=2),
        }
        for name, words in answers.items():
            right.setdefault(name, []).extend(map(is_right, words, puns))
    for name, results in right.items():
        print(f"{corpus.name}, {name}: {fmean(results):.3f} of {len(results):,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--part", choices=("dev", "test"), default="dev")
    parser.add_argument("--baseline", type=Path, help="write the rule's answers on test to this folder")
    given = parser.parse_args()
    corpus = Source(given.corpus, part="test" if given.baseline else given.part).load(
        presets.load("standard")
    )
    if given.baseline:
        write_baseline(corpus, "pivot@hidden-word", given.baseline)
    else:
        with memo.sharing():
            print_given_place(corpus)


if __name__ == "__main__":
    main()
