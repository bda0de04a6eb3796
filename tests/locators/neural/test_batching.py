"""Batches, and what happens when one does not fit in memory."""

import random

import numpy as np
import pytest
import torch

from locators import LocatorError
from locators.neural.batching import TokenBudget, collate, training_batches, within_budget
from locators.neural.windows import Window
from tests.locators.neural import toy

CPU = torch.device("cpu")


def of_lengths(*lengths):
    return [Window([5] * length, [1], index) for index, length in enumerate(lengths)]


def lengths(batches):
    return [[len(window.ids) for window in batch] for batch in batches]


def test_collate_pads_and_points_at_each_word():
    batch = collate([Window([2, 7, 8, 9, 3], [1, 3], 10), Window([2, 6, 3], [1], 4)], 99, CPU)
    assert batch.ids.tolist() == [[2, 7, 8, 9, 3], [2, 6, 3, 99, 99]]
    assert batch.mask.int().tolist() == [[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]]
    assert batch.ids.flatten()[batch.starts].tolist() == [7, 9, 6]
    assert batch.words.tolist() == [10, 11, 4]


def test_a_batch_without_padding_has_no_mask():
    assert collate(of_lengths(4, 4), 0, CPU).mask is None


def test_batches_are_of_like_length_within_the_budget():
    batches = within_budget(of_lengths(3, 20, 6, 4, 5, 3, 4, 3), 12)
    assert lengths(batches) == [[20], [6, 5], [4, 4, 3], [3, 3]]


def test_an_epoch_has_every_window_once_beside_its_like_in_a_seeded_order():
    windows, rng = of_lengths(*[3, 9, 5, 7] * 8), random.Random(0)
    first, second = training_batches(windows, 4, rng), training_batches(windows, 4, rng)
    assert sorted(window.first_word for batch in first for window in batch) == list(range(32))
    assert sorted(lengths(first)) == [[size] * 4 for size in (3, 3, 5, 5, 7, 7, 9, 9)]
    assert lengths(first) != sorted(lengths(first))
    assert first == training_batches(windows, 4, random.Random(0)) != second


def test_the_budget_halves_until_the_work_fits_and_stays_there():
    budget, tried = TokenBudget(1000), []

    def work(batches):
        tried.append(max(map(len, batches)))
        if tried[-1] > 2:
            raise RuntimeError("DefaultCPUAllocator: can't allocate memory")
        return "done"

    assert [budget.run(of_lengths(*[10] * 8), work) for _ in range(2)] == ["done", "done"]
    assert tried == [8, 4, 2, 2]


def test_another_error_is_not_taken_for_lack_of_memory():
    def work(batches):
        raise RuntimeError("shapes differ")

    with pytest.raises(RuntimeError, match="shapes differ"):
        TokenBudget(100).run(of_lengths(3, 3), work)


@pytest.mark.parametrize("name", ["gameiro", "moe-nogate"])
def test_inference_gives_the_same_scores_after_halving(name):
    locator, texts = toy.fitted(name, epochs=0), toy.texts(30)
    expected = toy.scores(locator, texts)
    sizes = toy.limit_memory(locator._running[-1], 60)
    np.testing.assert_allclose(toy.scores(locator, texts), expected, atol=1e-5)
    assert len(sizes) > 4


# The balance loss is a product of two means, so it alone is not the sum of its parts.
@pytest.mark.parametrize(("name", "settings"), [("gameiro", {}), ("moe", {"balance": 0.0})])
def test_a_training_step_is_the_same_after_halving(name, settings):
    whole, halved = toy.trainer(name, **settings), toy.trainer(name, **settings)
    sizes = toy.limit_memory(halved.network, 60)
    torch.testing.assert_close(halved.step(halved.windows), whole.step(whole.windows))
    torch.testing.assert_close(toy.gradients(halved), toy.gradients(whole))
    assert len(sizes) > 1
    assert halved.steps == 1


def test_gradients_from_before_memory_ran_out_are_dropped():
    whole, halved = toy.trainer("gameiro"), toy.trainer("gameiro", token_budget=80)
    calls = []

    def fail_on_the_second_part(module, arguments):
        calls.append(len(arguments[0].ids))
        if len(calls) == 2:
            raise torch.OutOfMemoryError

    halved.network.register_forward_pre_hook(fail_on_the_second_part)
    whole.step(whole.windows)
    halved.step(halved.windows)
    assert sum(calls[2:]) == len(whole.windows)
    torch.testing.assert_close(toy.gradients(halved), toy.gradients(whole))


def test_a_text_that_never_fits_is_an_error_with_a_remedy():
    locator = toy.fitted("gameiro", epochs=0)
    toy.limit_memory(locator._running[0], 2)
    with pytest.raises(LocatorError, match=r"does not fit in memory\. Use a smaller encoder"):
        locator.locate(toy.texts(4))
