import numpy as np
import pytest
import scipy.stats

from bench.scoring import stats


def answers(right):
    """Counts of texts with one answer each."""
    return np.stack([right, np.ones_like(right), np.ones_like(right)], axis=-1).astype(float)


def token_counts(rng, size, skill=0.6):
    gold, extra = rng.integers(0, 3, size), rng.integers(0, 2, size)
    right = rng.binomial(gold, skill)
    return np.stack([right, right + extra, gold], axis=-1).astype(float)


def test_f1_by_hand():
    assert stats.f1(np.array([[3.0, 4, 6], [0, 0, 0]])).tolist() == [0.6, 0]


def test_groups_are_summed():
    counts = np.array([[1, 1, 1], [0, 2, 0], [0, 1, 1]])
    assert stats.by_group(counts, ["b", "a", "b"]).tolist() == [[0, 2, 0], [1, 2, 2]]


def test_interval_matches_scipy_and_is_seeded():
    counts = token_counts(np.random.default_rng(1), 300)
    theirs = scipy.stats.bootstrap(
        tuple(counts.T),
        lambda right, claimed, gold, axis: 2 * right.sum(axis) / (claimed + gold).sum(axis),
        paired=True,
        method="percentile",
        random_state=1,
    )
    ours = stats.interval(stats.bootstrap(counts))
    assert ours == pytest.approx(theirs.confidence_interval, abs=0.004)
    assert ours.tolist() == stats.interval(stats.bootstrap(counts)).tolist()


def test_intervals_cover_the_truth_95_times_in_100_only_if_twins_are_resampled_together():
    right = np.repeat(np.random.default_rng(2).random((200, 1000)) < 0.7, 2, axis=0)
    twins = [str(index // 2) for index in range(400)]

    def covered(counts):
        low, high = stats.interval(stats.bootstrap(counts, 1000)).T
        return np.mean((low <= 0.7) & (high >= 0.7))

    assert covered(stats.by_group(answers(right), twins)) == pytest.approx(0.95, abs=0.02)
    assert covered(answers(right)) < 0.88


def test_paired_test_matches_scipys_exact_one():
    rng = np.random.default_rng(3)
    both = np.concatenate([token_counts(rng, 12, 0.9), token_counts(rng, 12, 0.3)])
    exact = scipy.stats.permutation_test(
        (np.arange(12), np.arange(12, 24)),
        lambda one, other: stats.f1(both[one.astype(int)].sum(0)) - stats.f1(both[other.astype(int)].sum(0)),
        permutation_type="samples",
        vectorized=False,
    )
    assert stats.paired_p(both[:12, None], both[12:])[0] == pytest.approx(exact.pvalue, abs=0.015)


def test_with_one_answer_a_text_it_is_the_sign_test():
    one, other = np.array([1] * 20 + [0] * 9 + [1] * 50), np.array([0] * 20 + [1] * 9 + [1] * 50)
    p = stats.paired_p(answers(one)[:, None], answers(other))[0]
    assert p == pytest.approx(scipy.stats.binomtest(9, 29).pvalue, abs=0.01)


def test_a_system_against_itself_gives_one():
    counts = token_counts(np.random.default_rng(4), 50)
    assert stats.paired_p(counts[:, None], counts).tolist() == [1]


def test_equal_systems_raise_5_false_alarms_in_100_and_a_better_one_is_found():
    rng = np.random.default_rng(5)

    def alarms(skill, trials):
        # Five systems share each reference and its tosses, which are most of the cost.
        ones = token_counts(rng, (trials // 5, 200, 5), skill)
        found = [stats.paired_p(own, token_counts(rng, 200), 199) for own in ones]
        return np.mean(np.array(found) <= stats.ALPHA)

    assert alarms(0.6, 2000) == pytest.approx(0.05, abs=0.015)
    assert alarms(0.9, 50) > 0.9


def test_holm_by_hand():
    adjusted = stats.holm(np.array([0.6, 0.01, 0.02, 0.021, 0.7]))
    assert adjusted == pytest.approx([1, 0.05, 0.08, 0.08, 1])


def test_with_two_rows_the_tukey_test_is_the_paired_one_and_a_copy_gives_one():
    rng = np.random.default_rng(6)
    best, other = token_counts(rng, 80, 0.8), token_counts(rng, 80)
    plain = stats.paired_p(other[:, None], best)[0]
    assert stats.max_t_p(np.stack([best, other], 1), 0).tolist() == [1, plain] and 0.001 < plain < 0.9
    assert stats.max_t_p(np.stack([best, other, best], 1), 0).tolist() == [1, plain, 1]


def test_picking_the_best_of_12_equal_rows_is_allowed_for():
    rng, tukey, holm = np.random.default_rng(7), [], []
    for _ in range(400):
        counts = answers(rng.random((150, 12)) < 0.7)
        best = stats.f1(counts.sum(0)).argmax()
        tukey.append(stats.max_t_p(counts, best, 299).min())
        holm.append(stats.holm(stats.paired_p(np.delete(counts, best, 1), counts[:, best], 299)).min())
    assert np.mean(np.array(tukey) < stats.ALPHA) <= 0.065 < np.mean(np.array(holm) < stats.ALPHA)


@pytest.mark.parametrize("others", [0.97, 0.5])
def test_a_real_gap_is_found_even_among_weak_rows(others):
    rng, skills = np.random.default_rng(8), [0.97, 0.9, *[others] * 10]
    found = [stats.max_t_p(answers(rng.random((800, 12)) < skills), 0, 199)[1] for _ in range(20)]
    assert np.mean(np.array(found) < stats.ALPHA) >= 0.9
