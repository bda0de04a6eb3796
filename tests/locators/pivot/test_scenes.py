"""The model-written scenes that the shipped weights learn from."""

import pytest

from scripts import scenes


def test_a_pun_its_twin_and_its_setup_are_read_from_the_marks():
    text = "Chegou a orquestra.\n— Hoje tem [concerto|conserto|dia livre] — disse ele. Faltou [dó|=|-]."
    plain, pun, without_twin = scenes.scene_of(text, "pt")
    assert (plain.example.gold, plain.example.before, plain.twin) == ((), (), None)
    assert (pun.example.gold, pun.example.alternatives) == ((3,), ("conserto",))
    assert " ".join(pun.twin.tokens) == "— Hoje tem dia livre — disse ele ."
    assert pun.twin.before == pun.example.before == plain.example.tokens and not pun.twin.gold
    assert (without_twin.example.gold, without_twin.example.alternatives) == ((1,), ())
    assert without_twin.twin is None


@pytest.mark.parametrize("language", ["en", "pt"])
def test_train_and_dev_share_no_pun_word_and_keep_no_mark(language):
    train, dev = scenes.train_and_dev(language)
    assert len(scenes.pun_words(train)) > 500 and len(scenes.pun_words(dev)) > 100
    assert scenes.pun_words(train).isdisjoint(scenes.pun_words(dev))
    passages = scenes.passages_in([*train, *dev, *scenes.stories(language)])
    assert not [text.tokens for text in passages if {"[", "|", "]"} & set(text.tokens)]
