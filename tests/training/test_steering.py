"""A change that trained no batch is not part of a run."""

from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.run import Run
from rbmcore.training.trainer import Event
from rbmcore.viz.comparison import steering
from tests.saved_runs import kept, same_weights, tiny


def moved(checkpointer, **changes):
    checkpointer.run.trainer.change(changes)
    checkpointer.save(force=True)
    return checkpointer.store.read(checkpointer.id)


def test_a_slider_moved_on_a_finished_run_leaves_it_as_it_was(digits):
    store = RunStore()
    saved = moved(kept(store, digits, lam=20), lam=3, centre=False, epochs=5)
    assert (saved.settings, saved.events, steering(saved)) == (tiny(digits, lam=20), [], "")
    further = Checkpointer.resume(store, saved.id)
    further.run.trainer.change({"epochs": 10})
    further.run.train(callbacks=[further.save])
    assert same_weights(further.run, Run(digits, tiny(digits, lam=20), [Event(24, {"epochs": 10})]).train())
    assert same_weights(store.load(saved.id, 9), Run(digits, tiny(digits, lam=20, epochs=10)).train(9))


def test_on_a_paused_run_it_waits_for_the_next_batch_and_no_branch_takes_it(digits):
    store = RunStore()
    paused = kept(store, digits, lam=20, until=5)
    saved = moved(paused, lam=3)
    assert (saved.settings.lam, store.load(saved.id).settings.lam) == (20, 3)
    assert Checkpointer.branch(store, saved.id, 5, {"k1": 2}).run.trainer.events == [Event(15, {"k1": 2})]
    paused.run.advance()
    assert moved(paused, k1=1).events == [Event(15, {"lam": 3})]


def test_a_change_before_the_first_batch_or_taken_back_is_none_but_ending_early_is_one(digits):
    checkpointer = kept(RunStore(), digits, script=[Event(0, {"lam": 2.0})], until=5)
    checkpointer.run.trainer.change({"k1": 1})
    checkpointer.run.trainer.change({"k1": 5})
    saved = moved(checkpointer, epochs=5, k2=7)
    assert (saved.initial_settings.lam, saved.events) == (2, [Event(15, {"epochs": 5})])


def test_a_list_names_runs_by_what_sets_them_apart(digits):
    store = RunStore()
    for changes in ({"lam": 1}, {"lam": 20}, {"lam": 3, "name": "mine"}, {"method": "pca"}):
        kept(store, digits, until=1, **changes)
    titles = {"λ 1 · MFA-RBM on digits", "λ 20 · MFA-RBM on digits", "mine", "PCA on digits"}
    assert {saved.title for saved in store.list()} == titles
