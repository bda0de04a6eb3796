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
