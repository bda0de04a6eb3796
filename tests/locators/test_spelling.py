import random
from itertools import pairwise

from locators.ranker.spelling import likeness


def test_many_words_at_once_are_as_alike_as_their_sets_of_pairs_say():
    generator = random.Random(0)

    def word():
        return "".join(generator.choices("abã \0猫\ud800\U0010ffff", k=generator.randrange(7)))

    def share(one, other):
        pairs = set(pairwise(f" {one} "))
        return len(pairs.intersection(pairwise(f" {other} "))) / len(pairs)

    words = [word() for _ in range(300)]
    rivals = [[word() for _ in range(generator.randint(1, 4))] for _ in words]
    expected = [max(share(one, other) for other in others) for one, others in zip(words, rivals, strict=True)]
    assert likeness(words, rivals).tolist() == expected
