"""A bad answer is refused with its text's name and the rule that it breaks."""

import numpy as np
import pytest

from corpora import Text
from locators import Location, LocatorError
from locators.contract import broken_rule, check_locations

TEXT = Text(["a", "pun"], "en")
GOOD = Location([0.0, 1.0], [1])


@pytest.mark.parametrize(
    ("answer", "rule"),
    [
        (1, "must be a Location, not int"),
        (Location([0.5], []), "one score per token, but 2 tokens got 1"),
        (Location([0.5, float("nan")], []), "finite numbers, but one is nan"),
        (Location([0.5, float("-inf")], []), "finite numbers, but one is -inf"),
        (Location([0.5, "1"], []), "finite numbers, but one is '1'"),
        (Location([0, 1], [2]), "from 0 to 1, but one is 2"),
        (Location([0, 1], [-1]), "from 0 to 1, but one is -1"),
        (Location([0, 1], [1.0]), "from 0 to 1, but one is 1.0"),
        (Location([0, 1], [False, True]), "from 0 to 1, but one is False"),
        (Location([0, 1], [1, 1]), "marked only once"),
        (Location([0, 1], [], {"seen": {1}}), "details must be JSON"),
        (Location([0, 1], [], {"gate": float("nan")}), "details must be JSON"),
    ],
)
def test_the_error_names_the_text_and_the_rule(answer, rule):
    with pytest.raises(LocatorError, match=f"^Text second: .*{rule}"):
        check_locations([TEXT] * 3, [GOOD, answer, None], ["first", "second", "third"])


@pytest.mark.parametrize(
    ("answers", "got"),
    [([GOOD], "1"), ([GOOD] * 3, "3"), (None, "NoneType"), (iter([GOOD] * 2), "list_iterator")],
)
def test_there_must_be_one_answer_per_text(answers, got):
    with pytest.raises(LocatorError, match=f"one Location per text: 2, not {got}"):
        check_locations([TEXT] * 2, answers, ["first", "second"])


@pytest.mark.parametrize(
    "answer",
    [GOOD, Location([-3, 40], [], {"fired": ["f1"]}), Location(np.float32([0.1, 0.9]), np.array([1, 0]))],
)
def test_any_finite_scores_and_numpy_numbers_are_accepted(answer):
    assert broken_rule(TEXT, answer) is None


@pytest.mark.parametrize(("marked", "answer"), [([], None), ([3, 0], 0), ([2, 1], 2), ([3], 3)])
def test_the_answer_is_the_best_marked_token_and_the_later_on_a_tie(marked, answer):
    assert Location([0.5, 0.7, 0.7, 0.1], marked).answer == answer
