"""semeval-twins: what its stored replacements promise."""

from collections import Counter

import pytest

from corpora import Example
from corpora.corpus import Item
from corpora.twins import REPLACEMENTS, twins_of
from locators.neural.twins import keeps_the_pun


@pytest.fixture(scope="module")
def corpus(public):
    return public("semeval-twins")


def test_one_word_takes_the_place_of_a_whole_run():
    pun = Item("p", Example(["they", "stick", "around", "."], "en", [1, 2], "g", ["stay"]), {"kind": "x"})
    [twin] = twins_of(pun, ["linger"])
    assert twin == Item(
        "p.twin1", Example(["they", "linger", "."], "en", (), "g"), {"kind": "x"}, twin_of="p"
    )


def test_it_is_semeval_joint_with_twins_and_plain_sentences(corpus, public):
    kinds = Counter("twin" if item.twin_of else item.id.partition("_")[0] for item in corpus.items)
    assert kinds == {"hom": 2250, "het": 1780, "twin": 4 * 2878, "plain": 495}
    for fold, joint in zip(corpus.folds, public("semeval-joint").folds, strict=True):
        groups = []
        for part in ("train", "dev", "test"):
            items = getattr(fold, part)
            assert tuple(i for i in items if i.id[0] == "h" and not i.twin_of) == getattr(joint, part)
            groups += {item.example.group for item in items}
        assert len(groups) == len(set(groups))


def test_a_twin_differs_from_its_pun_in_the_stored_place_alone(corpus):
    for line in REPLACEMENTS.read_text(encoding="utf-8").splitlines()[1:]:
        text_id, position, words = line.split("\t")
        pun = corpus.by_id[text_id].example
        assert pun.gold == (int(position),) and len(set(words.lower().split())) == 4
        for number, word in enumerate(words.split(), 1):
            twin = corpus.by_id[f"{text_id}.twin{number}"].example
            assert [new for new, old in zip(twin.tokens, pun.tokens, strict=True) if new != old] == [word]
            assert (twin.gold, twin.group, twin.alternatives) == ((), pun.group, ())


def test_no_replacement_is_a_form_or_sound_alike_of_either_reading(corpus):
    for twin in (item for item in corpus.items if item.twin_of):
        pun = corpus.by_id[twin.twin_of].example
        word, readings = twin.example.tokens[pun.gold[0]], " ".join(pun.alternatives).split()
        assert not any(keeps_the_pun(word, old, "en") for old in (pun.tokens[pun.gold[0]], *readings))
