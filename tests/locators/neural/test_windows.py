"""Words to subwords, and long texts to windows."""

import random

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from corpora import Text
from locators.neural.windows import Aligner, spans
from tests.locators.neural import toy


def read(aligner, tokens, max_length=128):
    """A short text's subwords, and each word's place among them."""
    (window,) = aligner.windows([Text(tokens, "en")], max_length)
    return [aligner.tokenizer.id_to_token(i) for i in window.ids], window.starts


def with_marks(tokenizer):
    tokenizer.add_special_tokens(["<pad>", "<unk>", "<s>", "</s>"])
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 3), ("<s>", 2))
    return Aligner(tokenizer, unknown_id=1, pad_id=0, positions=512)


def test_a_word_is_scored_at_its_first_subword():
    assert read(toy.aligner(), ["A", "kneaded", "pun", "."]) == (
        ["[CLS]", "a", "kne", "##ad", "##ed", "pun", ".", "[SEP]"],
        [1, 2, 5, 6],
    )


@pytest.mark.parametrize("blank", [" ", "\u00a0", "\t\n", "", "\u200b"])
def test_a_token_that_the_tokenizer_drops_keeps_its_place(blank):
    assert read(toy.aligner(), ["a", blank, "pun"]) == (["[CLS]", "a", "[UNK]", "pun", "[SEP]"], [1, 2, 3])


def test_an_undecodable_byte_is_still_a_word():
    assert read(toy.aligner(), ["\udce9", "pun"]) == (["[CLS]", "?", "pun", "[SEP]"], [1, 2])


@pytest.mark.parametrize("adds_space", [False, True])
def test_byte_level_words_get_exactly_one_space(adds_space):
    pieces = ["<pad>", "<unk>", "<s>", "</s>", "Ġ", "a", "b", "Ġa", "Ġb"]
    tokenizer = Tokenizer(models.BPE({p: i for i, p in enumerate(pieces)}, [("Ġ", "a"), ("Ġ", "b")]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=adds_space)
    assert read(with_marks(tokenizer), ["ab", " ", "b"]) == (["<s>", "Ġa", "b", "Ġ", "Ġb", "</s>"], [1, 3, 4])


def test_a_typed_mark_is_not_read_as_the_encoders_own():
    pieces = ["<pad>", "<unk>", "<s>", "</s>", "▁", "▁a"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=1))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    assert read(with_marks(tokenizer), ["</s>", "a"]) == (["<s>", "▁", "<unk>", "▁a", "</s>"], [1, 3])


def test_a_tokenizers_own_padding_and_cutting_are_ignored():
    tokenizer = toy.aligner().tokenizer
    tokenizer.enable_padding(length=8)
    tokenizer.enable_truncation(3)
    assert read(Aligner(tokenizer, 1, 0, 512), ["abcdefghi"])[0][1:-1] == ["abc", "##de", "##fg", "##hi"]


def test_windows_see_context_on_both_sides():
    assert list(spans([1] * 10, room=8)) == [(0, 0, 4, 6), (2, 4, 8, 10), (6, 8, 10, 10)]


@pytest.mark.parametrize("max_length", [8, 9, 17, 128])
def test_every_word_of_every_text_is_scored_once_at_its_own_subword(max_length):
    rng, aligner = random.Random(0), toy.aligner()
    lengths = [300, 0, 1, 7, 0, 64]
    texts = [
        Text(["".join(rng.choices("abcdefgh", k=rng.randint(1, 30))) for _ in range(length)], "en")
        for length in lengths
    ]
    windows = aligner.windows(texts, max_length)
    scored = [
        (window.first_word + place, aligner.tokenizer.id_to_token(window.ids[start]))
        for window in windows
        for place, start in enumerate(window.starts)
    ]
    assert scored == list(enumerate(token[:3] for text in texts for token in text.tokens))
    assert all(len(w.ids) <= max_length and (w.ids[0], w.ids[-1]) == (2, 3) for w in windows)


def test_words_keep_their_subwords_across_the_tokenizers_parts(monkeypatch):
    monkeypatch.setattr("locators.neural.windows._WORDS_AT_ONCE", 2)
    assert read(toy.aligner(), [" ", "", "kneaded", "\t", "a"]) == (
        ["[CLS]", "[UNK]", "[UNK]", "kne", "##ad", "##ed", "[UNK]", "a", "[SEP]"],
        [1, 2, 3, 6, 7],
    )
    assert toy.aligner().windows([], 16) == toy.aligner().windows([Text([], "en")], 16) == []


def test_a_text_is_split_only_when_it_does_not_fit():
    aligner = toy.aligner()
    assert [len(aligner.windows([Text(["a"] * size, "en")], 10)) for size in (8, 9)] == [1, 3]


def test_the_encoders_positions_limit_a_window():
    aligner = Aligner(toy.aligner().tokenizer, 1, 0, positions=10)
    assert max(len(window.ids) for window in aligner.windows([Text(["a"] * 50, "en")], 128)) == 10
