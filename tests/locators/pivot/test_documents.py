"""What pivot does for real documents: tidying their text, and skipping steps."""

from copy import copy
from dataclasses import replace

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from corpora import Example, Text
from locators import Location, storage
from locators.neural.masked import MaskedModel
from locators.neural.windows import Aligner
from locators.pivot.inputs import WordReader
from locators.pivot.tidying import Tidier
from tests.locators.neural import toy


@pytest.fixture(scope="module")
def tidier():
    """As in a real vocabulary, the commoner spelling comes first."""
    common = ["a", "I", "the", "Tom", "let", "out", "whine", "don"]
    words = ["?", *common, *(word[0].swapcase() + word[1:] for word in common)]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    return Tidier(Aligner(tokenizer, 0, 0, 512))


@pytest.fixture(scope="module")
def skipping():
    train, dev = toy.examples(96), toy.examples(24, seed=2)
    return toy.fitted("pivot", train, dev, listen=True, skip=True, tidy=True, members=1, epochs=8)


@pytest.mark.parametrize(
    ("given", "tidied"),
    [
        ("THE TOM LET OUT A WHINE", "The Tom let out a whine ."),
        ("“ Let Tom out ! I Don'T Whine ”", '" Let Tom out ! I don\'t whine "'),
        ("' ' I don ' t - - whine . ' '", '" I don\'t -- whine . "'),
        ("The WHINE let Tom out loudly .", "The WHINE let Tom out loudly ."),
        ("", ""),
    ],
)
def test_a_text_is_read_as_people_type_it(tidier, given, tidied):
    assert tidier.tidied(Text(given.split(), "en")).text.tokens == tuple(tidied.split())


def test_gold_and_answers_follow_their_tokens(tidier):
    tidied = tidier.tidied(Example(["I", "don", "'", "t", "whine"], "en", [4]))
    assert tidied.text.gold == (2,)
    found = tidied.as_given(Location([0.1, 0.6, 0.7, 0.8], [1, 2, 3], sounds_like="wine"))
    assert found == Location([0.1, 0.6, 0, 0, 0.7], [1, 4], sounds_like="wine")


@pytest.mark.parametrize(
    ("given", "speech"),
    [
        ("“ I let out a whine , ” Tom said .", ["I let out a whine ."]),
        ("' I don ' t whine , Tom ! ' she said", ["I don't whine , Tom !"]),
        ('So I let out a whine , " Tom said .', ["So I let out a whine ."]),
        ('Tom said , " I let out a whine . "', []),
        ('" No , " Tom said .', []),
        ("I let out the boys ' whine .", []),
    ],
)
def test_speech_before_a_tag_is_also_read_alone(tidier, given, speech):
    tidied = tidier.tidied(Text(given.split(), "en"))
    whole, *others = tidied.readings()
    assert whole == tidied and [" ".join(other.text.tokens) for other in others] == speech


def test_a_tag_does_not_lower_the_score_of_a_pun(skipping):
    puns = [example for example in toy.examples(20, seed=3) if example.gold]
    alone = skipping.locate([Text([*pun.tokens, "!"], "en") for pun in puns])
    tagged = skipping.locate([Text(['"', *pun.tokens, "!", '"', "she", "said"], "en") for pun in puns])
    assert any(found.marked for found in alone)
    for plain, said in zip(alone, tagged, strict=True):
        assert max(said.scores) >= max(plain.scores) - 1e-4
        assert said.marked == tuple(place + 1 for place in plain.marked)


def test_capitals_get_the_scores_of_the_text_as_written(skipping):
    written = ["The", "baker", "spoke", "of", "dough"]
    found = [
        toy.scores(skipping, [Text(list(map(case, written)), "en")]) for case in (str, str.title, str.upper)
    ]
    assert found[0].tolist() == found[1].tolist() == found[2].tolist()


def count_texts(monkeypatch, cls, method):
    counts, real = [], getattr(cls, method)
    monkeypatch.setattr(
        cls, method, lambda self, texts, *more: counts.append(len(texts)) or real(self, texts, *more)
    )
    return counts


def test_unlikely_texts_skip_the_costly_steps_and_no_mark_changes(skipping, monkeypatch):
    texts = [Text([], "en"), *(skipping._tidier.tidied(text).text for text in toy.texts(20, seed=3))]
    scorer, marking = skipping._parts()
    read, heard = (
        count_texts(monkeypatch, WordReader, "read"),
        count_texts(monkeypatch, MaskedModel, "expected"),
    )
    whole = replace(scorer, margins=()).score(texts, marking.threshold)
    quick = scorer.score(texts, marking.threshold)
    assert read[0] == 21 and heard[0] == 20 and 10 <= heard[1] <= read[1] < 15
    marked = whole.tops() >= marking.threshold
    assert marked.sum() == 10 and (quick.tops() >= marking.threshold).tolist() == marked.tolist()
    assert quick.part(marked).words == pytest.approx(whole.part(marked).words, abs=1e-4)
    assert scorer.score(texts, 0).words == pytest.approx(whole.words, abs=1e-4)


def test_steps_are_skipped_only_in_a_hurry(skipping, monkeypatch):
    pivot, heard = copy(skipping), count_texts(monkeypatch, MaskedModel, "expected")
    pivot.locate(toy.texts(20, seed=3))
    pivot.hurry()
    pivot.locate(toy.texts(20, seed=3))
    assert heard[0] == 20 and heard[1] < 15


def test_a_batch_may_have_no_likely_text(skipping):
    (pivot := copy(skipping)).hurry()
    assert [at.marked for at in pivot.locate([Text(toy.PLAIN, "en"), Text([], "en")])] == [(), ()]


def test_a_saved_model_skips_as_it_did(skipping, tmp_path):
    storage.save(skipping, "pivot", "en", tmp_path / "model")
    loaded, _ = storage.load(tmp_path / "model", settings={"precision": "fp32"})
    loaded.hurry()
    (pivot := copy(skipping)).hurry()
    assert toy.scores(loaded, toy.texts(8)) == pytest.approx(toy.scores(pivot, toy.texts(8)), abs=1e-5)
