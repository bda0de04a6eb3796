import pytest

from corpora.alignment import align


@pytest.mark.parametrize(
    ("text", "words", "exact", "loose"),
    [
        ("Moles dig what moles dig", "“DIG.”", [(1,), (4,)], None),
        ("A purr-fect nap", "purr", [(1,)], None),
        ("A purr-fect purr", "purr", [(2,)], None),
        ("The lamps lamp on", "lamp", [(2,)], None),
        ("The kettle sang", "sing", [], [(2,)]),
        ("The kite took off", "take off", [], [(2, 3)]),
        ("A Sea-Saw ride", "sea saw", [], [(1,)]),
        ("A sea saw ride", "sea-saw", [], [(1, 2)]),
        ("Two quackulators", "quackulator", [], [(1,)]),
        ("She wound it up", "wound up", [], [(1, 3)]),
        ("The oven is on call", "call on", [], [(3, 4)]),
        ("She wound the clock up", "wound up", [], []),
        ("A catalogue", "cat", [], []),
        ("A dash - here", " ", [], []),
        ("No dash", "-", [], []),
    ],
)
def test_places(text, words, exact, loose):
    assert align(text.split(), words) == exact
    assert align(text.split(), words, lemmas="en") == (exact if loose is None else loose)


@pytest.mark.parametrize(
    ("text", "words", "places"),
    [
        ("Un avocat mange l'avocat", "avocat", [(1,), (3,)]),
        ("Un avocat mange l’avocat", "l'avocat", [(3,)]),
        ("Voici l' avocat", "L’avocat", [(1, 2)]),
        ("Voici l ' avocat", "l'avocat", [(1, 2, 3)]),
        ("Voici l'avocat général", "«\u202favocat général\u00a0»", [(1, 2)]),
        ("Voici «avocat»", "avocat", [(1,)]),
        ("Jusqu'à l'eau-de-vie", "eau-de-vie", [(1,)]),
        ("Owls do n't care", "don't", [(1, 2)]),
        ("Owls ca n't care", "can’t care", [(1, 2, 3)]),
        ("A purr - fect nap", "purr-fect", [(1, 2, 3)]),
        ("A non-stick pan", "stick pan", [(1, 2)]),
        ("fun is #fun", "#fun", [(2,)]),
        ("Ask Dr. Who", "Dr", [(1,)]),
        ("Go a way", "away", []),
        ("Go away", "a way", []),
        ("很 有 时 间 。", "“时间”", [(2, 3)]),
        ("很 有 时间 。", "有时间", [(1, 2)]),
        ("鱼店 有 鱼", "鱼", [(2,)]),
        ("鱼店 老板", "鱼", [(0,)]),
        ("哈 哈 哈", "哈哈", [(0, 1), (1, 2)]),
        ("布 団 が ふ っ と ん だ", "「ふっとんだ」", [(3, 4, 5, 6, 7)]),
        ("カ レ ー が 辛 え", "ｶﾚｰ", [(0, 1, 2)]),
        ("新 iPhone 到 了", "iphone到", [(1, 2)]),
    ],
)
def test_however_the_text_was_cut(text, words, places):
    assert align(text.split(), words) == places


def test_lemmas_in_other_languages():
    assert align(["Il", "mange", "l'avocat"], "avocats", lemmas="fr") == [(2,)]
    assert align(["很", "好"], "坏", lemmas="zh") == []
