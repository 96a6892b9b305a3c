"""What Python sends of the machine. tests/browser/test_machine.py has what the browser works out from it."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.lessons import last_frames
from rbmcore import load_dataset
from rbmcore.lessons.lesson import find_lessons, parse_lesson
from rbmcore.live.frame import Frame
from rbmcore.stage.carryover import Carryover
from rbmcore.stage.lesson_view import LessonView, views_of
from rbmcore.stage.machine import machine_panel
from rbmcore.stage.scene import Machine, Scene, panels_of
from rbmcore.stage.wire import Encoder
from rbmcore.training.methods import METHODS
from rbmcore.training.presets import method_defaults
from rbmcore.training.run import Run
from tests.offline_pages import LESSON


def frame_of(data, method, until=1, **changes):
    settings = method_defaults(method)
    small = {"epochs": 2, "dip": 1, "n_train": 100, "n_components": 2}
    settings = settings.changed({name: small[name] for name in small.keys() & settings.used()} | changes)
    return Frame.of(Run(data, settings).train(until, measure=False))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_drawn_or_told_why_not(method):
    panel = machine_panel(frame_of(load_dataset("dots"), method), "it")
    Encoder().encode(Scene(panel))
    assert isinstance(panel, Machine) == (method == "rbm" or method.endswith(("-rbm", "hybrid")))
    assert "Point at a weight" in panel.hint or "can be drawn" in panel.hint  # too many units to be exact


def test_a_large_hybrid_shows_its_real_weights_and_answers(digits):
    frame = frame_of(digits, "mfa-hybrid", n_relevant=3, n_irrelevant=5)
    machine = machine_panel(frame, "it")
    units = [0, 1, 3, 4, 6, 7, 9, 10, 30, 31, 32]
    assert machine.unit_names == [f"unit {unit}" for unit in units] and not machine.is_exact
    assert np.allclose(machine.weights.weights, frame.filters[units][:, machine.pixels], atol=1e-4)
    assert [block.label for block in machine.blocks] == [0, 1, 2, 3, None]
    assert [(term.blocks, term.is_on) for term in machine.terms] == [([0, 1, 2, 3], False), ([4], False)]

    x, y = frame.held_out
    shown = next(row for row in machine.examples if row.label == 2)
    answers = frame.model.features(x[y == 2][:1])[0, units].numpy()
    assert shown.picture and np.allclose(shown.features, answers, atol=1e-3)
    assert np.allclose(shown.h, answers * [0, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1], atol=1e-3)


def test_xies_term_is_drawn_as_at_work_only_after_dip(digits):
    def terms(until, lam):
        frame = frame_of(digits, "mfa-rbm", until, lam=lam, n_hidden=8)
        return [term.is_on for term in machine_panel(frame, "it").terms]

    assert (terms(1, 1), terms(2, 1), terms(2, 0)) == ([False], [True], [])


def test_the_first_lesson_shows_each_run_and_they_learn_what_its_text_says():
    lesson = find_lessons()[0]["0-machine"]
    first, *others = last_frames(lesson)
    first.twins.update(zip([*views_of(lesson).values()][1:], others, strict=True))
    plain, xie, luo = (
        panels_of(LessonView(lesson, show).layout(first, first, Carryover()))[0] for show in views_of(lesson)
    )
    assert all(one.is_exact for one in (plain, xie, luo))
    assert np.allclose([row.share for row in plain.examples], [0.25] * 4, atol=0.02)

    def dot_and_bar(machine):
        sizes = np.abs(machine.weights.weights)
        return sizes[:, ::2].sum(1), sizes[:, 1::2].sum(1)

    assert dot_and_bar(xie)[0].sum() > 1.1 * dot_and_bar(plain)[0].sum()
    assert np.greater(*dot_and_bar(luo)).tolist() == [True, True, False, False]
    alone = replace(lesson, runs={"rbm": lesson.runs["rbm"]})
    assert not alone.judge(last_frames(alone, n_hidden=1))[0].holds


def test_the_machine_is_one_more_view_of_a_lesson_with_pictures():
    lesson = parse_lesson("mine", LESSON.replace('"filters"', '"filters", "machine"'))
    assert [*views_of(lesson)] == ["excites", "weights", "machine"]
    assert [*views_of(parse_lesson("mine", LESSON))] == ["excites", "weights"]
