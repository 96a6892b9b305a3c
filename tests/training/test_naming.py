from rbmcore.training.naming import Attempt, names_apart
from rbmcore.training.settings import Settings

BASE = Settings("mfa-rbm", lam=1, dip=30, k1=3, k2=20)


def test_a_name_holds_only_what_differs():
    assert names_apart([BASE]) == ["MFA-RBM"]
    assert names_apart([BASE, BASE.changed({"lam": 20}), BASE]) == ["λ 1", "λ 20", "λ 1 (2)"]
    steered = Attempt(BASE, [(5, {"lam": 2.0}), (7.5, {"lam": 3.0})])
    assert names_apart([BASE, steered]) == ["λ 1", "λ 1 → … → 3 at epoch 7.5"]
    others = [Attempt(BASE, (), "digits"), Attempt(Settings("pca"), (), "digits"), Attempt(BASE, (), "wine")]
    assert names_apart(others) == ["MFA-RBM on digits", "PCA on digits", "MFA-RBM on wine"]


def test_among_many_differences_a_name_has_those_that_it_needs():
    runs = [BASE.changed(changes) for changes in ({"lam": 5}, {"dip": 10}, {"k1": 1}, {"k2": 50, "lam": 5})]
    assert names_apart(runs) == ["λ 5, k₂ 20", "dip 10", "k₁ 1", "k₂ 50"]
