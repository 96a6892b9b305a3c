import pytest

from rbmcore.store import RunStore
from rbmcore.training import paired
from rbmcore.training.trainer import Event
from rbmcore.training.validation_rows import validation_hits
from rbmcore.viz import run_table
from rbmcore.viz.comparison import group_runs
from tests.saved_runs import kept


def compared(digits, *changes):
    store = RunStore()
    keepers = [kept(store, digits, **each) for each in changes]
    groups = group_runs([store.read(keeper.id) for keeper in keepers], over_seeds=True)
    hits = {keeper.id: validation_hits(keeper.run) for keeper in keepers}
    pairing = run_table.pair(run_table.pairable(groups), hits)
    return run_table.run_table(groups, pairing), pairing, [*hits.values()]


def test_one_table_has_the_runs_their_settings_and_their_paired_difference(digits):
    steered = {"seed": 1, "script": [Event(15, {"k1": 2})]}
    table, pairing, hits = compared(digits, {"n_hidden": 2}, {"n_hidden": 30}, steered)
    assert table["Run"][1] == "B: k₁ 5, hidden units 30, seed 0"
    assert table["Hidden units"].tolist() == [2, 30, 12]
    assert table["k₁"].tolist() == ["5", "5", "5 → 2 at epoch 5"] and "λ" not in table
    assert table["Verdict"].tolist() == ["worse", "best", "other rows"]
    assert table[run_table.BEHIND][0] == pytest.approx(table["Last %"][1] - table["Last %"][0])
    expected = paired.difference_on_rows(hits[1].hits, hits[0].hits)
    assert run_table.verdict(pairing) == f"B against A: {expected.text()}."
    assert paired.ROWS_ONLY in pairing.coverage


def test_means_over_the_same_seeds_are_paired_by_seed_and_the_test_rows_judge_nothing(digits):
    _, pairing, _ = compared(digits, *({"lam": lam, "seed": seed} for lam in (1, 2) for seed in (0, 1)))
    assert (pairing.coverage, [*pairing.behind]) == (
        "Paired over 2 seeds.",
        ["A: λ 1 (2 seeds)", "B: λ 2 (2 seeds)"],
    )
    store = RunStore()
    tested = [store.read(kept(store, digits, validation=0, lam=lam, until=1).id) for lam in (1, 2)]
    assert not run_table.pairable(group_runs(tested))
