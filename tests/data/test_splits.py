import numpy as np
import pytest

from rbmcore.data.splits import balanced_order, equal_parts, split_by_class


@pytest.mark.parametrize("is_mixed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_split_keeps_groups_whole_and_classes_in_proportion(is_mixed, seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, 300, 1500)
    y = rng.choice(3, 1500, p=[0.6, 0.3, 0.1])[np.arange(1500) if is_mixed else groups]
    kept, held = split_by_class(y, 0.2, seed, groups)
    assert sorted([*kept, *held]) == [*range(1500)]
    assert not set(groups[kept]) & set(groups[held])
    np.testing.assert_allclose(np.bincount(y[held]) / np.bincount(y), 0.2, atol=0.05)
    assert set(held) != set(split_by_class(y, 0.2, seed + 1, groups)[1])


def test_a_class_of_one_group_trains_and_something_is_held_out_if_it_can_be():
    groups = np.repeat([0, 1, 2, 3], 10)
    y = np.array([0, 0, 1, 2])[groups]
    assert all(set(y[split_by_class(y, 0.05, seed, groups)[1]]) == {0} for seed in range(9))
    assert not len(split_by_class(y, 0.5, 0, y)[1])


@pytest.mark.parametrize("sizes", [[3] * 40, [100, 1, 1, 1, 1], [5, 5, 5]])
def test_parts_are_whole_groups_and_empty_only_for_want_of_groups(sizes):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    for seed in range(5):
        parts = equal_parts(balanced_order(0 * groups, seed, groups), 5, groups)
        assert sum(len(set(groups[part])) for part in parts) == len(sizes)
        assert (len(parts), sum(len(part) > 0 for part in parts)) == (5, min(5, len(sizes)))
