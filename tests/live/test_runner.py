import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from rbmcore import work
from rbmcore.errors import InputError
from rbmcore.live import registry as registry_module
from rbmcore.live import runner as live_module
from rbmcore.live import scheduler as scheduler_module
from rbmcore.live.registry import EVICT_AFTER, PAUSE_AFTER, Registry
from rbmcore.live.runner import LiveRun
from rbmcore.live.scheduler import Scheduler, share_out
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training import scoring
from rbmcore.training.group import RunGroup
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run


@pytest.fixture(autouse=True)
def two_slots(monkeypatch):
    scheduler = Scheduler(workers=1, threads=1, slots=2)
    monkeypatch.setattr(live_module, "scheduler", lambda: scheduler)
    yield
    scheduler.stop()


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def new_run(data, epochs=10_000):
    return Run(data, resolve(data, "hybrid", n_train=200, n_relevant=3, n_irrelevant=5, epochs=epochs))


def playing(run, **more):
    live = LiveRun(run, **more)
    live.speed = math.inf
    live.play()
    return live


def test_watching_stepping_and_pausing_give_the_unwatched_weights(digits):
    live = LiveRun(new_run(digits, 30), {"twin": {"n_irrelevant": 0}})
    live.step()
    until(lambda: not live.busy)
    assert live.frame.epoch == live.frame.twins["twin"].epoch == 1
    live.speed = 100
    while not live.frame.done:
        live.play()
        time.sleep(0.03)
        live.pause()
        live.snapshot()
    until(lambda: not live.busy)
    unwatched = new_run(digits, 30).train(measure=False)
    assert (live.frame.filters == unwatched.trainer.learner.model.components().cpu().numpy()).all()
    assert live.frame.final["test"] == unwatched.test_accuracy()


def test_a_slow_speed_does_not_outlast_its_change(digits):
    live = LiveRun(new_run(digits, 3))
    live.speed = 1e-6
    live.step()
    until(lambda: not live.busy)
    live.play()
    live.speed = math.inf
    until(lambda: live.frame.done)
    assert live.frame.epoch == 3


def test_only_a_run_that_is_alone_trains_its_twin_abreast(digits, monkeypatch):
    asked, advance = [], RunGroup.advance
    monkeypatch.setattr(RunGroup, "advance", lambda *given: (asked.append(given[2]), advance(*given)))
    live = playing(new_run(digits), twins={"twin": {"n_irrelevant": 0}})
    until(lambda: any(asked))
    other = playing(new_run(digits))
    until(lambda: other.frame.epoch)
    asked.clear()
    epoch = live.frame.epoch
    until(lambda: live.frame.epoch > epoch + 3)
    assert set(asked) == {0}


def test_runs_beyond_the_slots_wait_in_command(digits):
    first, second, third, fourth = runs = [playing(new_run(digits)) for _ in range(4)]
    until(lambda: first.frame.epoch and second.frame.epoch)
    assert [live.place for live in runs] == [0, 0, 1, 2]
    assert third.frame.epoch == 0
    first.pause()
    until(lambda: third.frame.epoch)
    assert fourth.place == 1


def test_an_error_in_one_run_spares_the_others(digits, monkeypatch):
    broken = new_run(digits)
    monkeypatch.setattr(broken.trainer.learner, "update", lambda *_: 1 / 0)
    stopped, healthy = playing(broken), playing(new_run(digits, 2))
    until(lambda: healthy.frame.done and not stopped.busy)
    assert "ZeroDivisionError" in stopped.problem


def test_an_abandoned_run_pauses_and_is_evicted_without_loss(digits, tmp_path):
    connected, now = {"tab"}, [0.0]
    registry = Registry(connected.__contains__, lambda: now[0])
    checkpointer = Checkpointer(RunStore(tmp_path), new_run(digits))
    registry.add(("me", "run"), "tab", live := playing(checkpointer.run, checkpointer=checkpointer))
    until(lambda: live.frame.epoch)

    def after(seconds):
        now[0] += seconds
        registry.sweep()

    after(10 * EVICT_AFTER)
    assert live.playing
    assert registry.get(("someone else", "run"), "their tab") is None
    connected.clear()
    after(PAUSE_AFTER + 1)
    assert not live.playing
    after(EVICT_AFTER)
    assert registry.get(("me", "run"), "tab") is None
    assert (
        checkpointer.store.load(checkpointer.id)
        .trainer.learner.model.components()
        .equal(checkpointer.run.model.components())
    )


def test_a_full_server_evicts_idle_runs_and_never_busy_ones(digits, monkeypatch):
    monkeypatch.setattr(registry_module, "MAX_RUNS", 2)
    registry = Registry(lambda _: True)
    registry.add(("a", "busy"), "tab", playing(new_run(digits)))
    registry.add(("b", "idle"), "tab", LiveRun(new_run(digits)))
    registry.add(("c", "busy"), "tab", playing(new_run(digits)))
    assert registry.get(("b", "idle"), "tab") is None
    with pytest.raises(InputError, match="server is full"):
        registry.add(("d", "late"), "tab", LiveRun(new_run(digits)))


@pytest.mark.parametrize("cores", [1, 2, 3, 4, 6, 8, 16, 64])
def test_training_threads_leave_a_core_free(cores):
    workers, threads = share_out(cores)
    assert cores / 2 <= workers * threads <= max(cores - 1, 1)


class Stuck:
    """Makes a function endless until released: in steps that give way, or in one call, as LAPACK's is."""

    def __init__(self, monkeypatch, owner, name, gives_way=True):
        self.calls, self.left, self.released, function = 0, 0, threading.Event(), getattr(owner, name)

        def stuck(*arguments):
            self.calls += 1
            try:
                while not self.released.wait(0.01 if gives_way else 60):
                    work.give_way()
            finally:
                self.left += 1
            return function(*arguments)

        monkeypatch.setattr(owner, name, stuck)


@pytest.mark.parametrize("gives_way", [True, False])
def test_a_long_score_holds_up_neither_other_runs_nor_its_own_page(digits, monkeypatch, gives_way):
    stuck = Stuck(monkeypatch, run := Run(digits, resolve(digits, "nn")), "predict", gives_way)
    scored = playing(run)
    until(lambda: stuck.calls)
    other = playing(new_run(digits, 2))
    until(lambda: other.frame.final)
    assert scored.snapshot().trainer.done
    assert (str(scored.progress), stuck.left) == ("Scoring 359 test rows", 0)
    stuck.released.set()
    until(lambda: not scored.busy)
    assert (scored.frame.final["test"], scored.progress) == (run.test_accuracy(), None)


def test_a_run_that_is_left_while_it_is_scored_stops_and_is_saved(digits, monkeypatch, tmp_path):
    monkeypatch.setattr(live_module, "QUICK_SCORE", 0)
    stuck = Stuck(monkeypatch, run := Run(digits, resolve(digits, "pca")), "predict")
    live = playing(run, checkpointer=Checkpointer(store := RunStore(tmp_path), run))
    until(lambda: stuck.calls)
    live.stop()
    assert live.save_now()
    until(lambda: not live.busy)
    assert (stuck.calls, stuck.left, live.problem) == (1, 1, None)
    assert [(saved.status, saved.final_scores) for saved in store.list()] == [("finished", {})]


@pytest.mark.parametrize("gives_way", [True, False])
def test_a_solution_that_is_paused_or_outdated_is_dropped(digits, monkeypatch, gives_way):
    run = Run(digits, resolve(digits, "mfa", k1=3))
    stuck, live = Stuck(monkeypatch, run.trainer.learner, "solve", gives_way), playing(run)
    until(lambda: stuck.calls)
    if gives_way:
        live.pause()
        until(lambda: not live.busy)
        assert (live.frame.epoch, live.problem) == (0, None)
        live.play()
        until(lambda: stuck.calls == 2)
    live.steer_by(lambda _: {"k1": 20})
    stuck.released.set()
    until(lambda: live.frame.final)
    assert live.frame.epoch == 1
    assert (live.frame.filters == Run(digits, resolve(digits, "mfa", k1=20)).train().model.filters()).all()


def test_the_lab_scores_a_sample_until_asked_for_all_rows(digits, monkeypatch):
    monkeypatch.setattr(scoring, "MAX_PAIRS", 0)
    monkeypatch.setattr(scoring, "FEWEST_SCORED", 300)
    live = playing(run := Run(digits, resolve(digits, "nn")))
    until(lambda: not live.busy)
    assert live.frame.sampled == {"test": (300, 359)}
    live.score_all_rows()
    until(lambda: not live.busy)
    assert (live.frame.sampled, live.frame.final["test"]) == ({}, run.test_accuracy())


def test_long_work_of_many_pages_has_one_slice_a_round(monkeypatch):
    monkeypatch.setattr(scheduler_module, "OVERDUE", 60)
    monkeypatch.setattr(scheduler_module, "SLICE_SECONDS", -1)
    scheduler, turns = live_module.scheduler(), []

    class Job:
        place, busy = 0, True

        def ready_at(self, has_slot):
            return 0.0

        def work(self, has_slot):
            turns.append("run")

    def page(name):
        with scheduler.taking_turns(lambda _: None, after=-1):
            for _ in range(5):
                work.give_way()
                turns.append(name)

    scheduler.submit(Job())
    with ThreadPoolExecutor(3) as pages:
        list(pages.map(page, "abc"))
    assert sorted(name for name in turns if name != "run") == sorted("abc" * 5)
    assert all("run" in pair for pair in pairwise(turns))
