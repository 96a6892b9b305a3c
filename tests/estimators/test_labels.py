import numpy as np
import pytest

from rbmcore import FDA, ClassRBM, HybridRBM, SubspaceRBM
from rbmcore.errors import InputError

X = np.random.default_rng(0).random((60, 5))


@pytest.mark.parametrize("kind", [HybridRBM, ClassRBM, SubspaceRBM, FDA])
@pytest.mark.parametrize("labels", [[0, 0, 0, 1, 1, 1, 1, -1, -1, -1], ["cat", "dog", "-1"]], ids=str)
def test_a_minus_one_that_could_be_the_marker_is_refused_with_both_choices(kind, labels):
    with pytest.raises(InputError, match=r"unlabelled=-1 .* unlabelled=False"):
        kind().fit(X, np.resize(labels, 60))


@pytest.mark.parametrize("classes", [[-1, 1], [-1, 0], [-2, -1, 0, 1]], ids=str)
def test_a_minus_one_that_is_plainly_a_class_stays_one(classes):
    model = HybridRBM(2, 2, epochs=1).fit(X, np.resize(classes, 60))
    assert model.classes_.tolist() == classes
    assert 0 <= model.score(X[:3], np.resize(classes[-3:], 3)) <= 1


def test_a_score_does_not_count_marked_rows_as_mistakes():
    with pytest.raises(InputError, match="unlabelled=-1"):
        ClassRBM(2, epochs=1).fit(X, np.resize([0, 1], 60)).score(X, np.resize([0, 1, -1], 60))


def test_a_projection_leaves_unlabelled_rows_out():
    y = np.resize([0, 1, -1], 60)
    marked, alone = FDA(unlabelled=-1).fit(X, y), FDA().fit(X[y >= 0], y[y >= 0])
    np.testing.assert_array_equal(marked.components_, alone.components_)
