"""The lab's and the lessons' scenes say what their captions do."""

import json
import struct

import numpy as np
import pytest
import torch

from rbmcore.lessons.lesson import PANELS
from rbmcore.live.frame import Frame
from rbmcore.models.swap import swap_class
from rbmcore.stage import lesson_view
from rbmcore.stage.answers import about_row, about_unit, answer_to
from rbmcore.stage.carryover import Carryover
from rbmcore.stage.comparison_view import ComparisonView
from rbmcore.stage.curves import accuracy_chart
from rbmcore.stage.examples import swap_panel
from rbmcore.stage.lab_view import LabView
from rbmcore.stage.scene import Scene, panels_of
from rbmcore.stage.streaming import Budget
from rbmcore.stage.wire import Encoder
from rbmcore.training.calibration import calibrate
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.viz.mosaic import mosaic


@pytest.fixture(scope="module")
def run(digits):
    return Run(
        digits, resolve(digits, "mfa-hybrid", n_train=300, n_relevant=3, n_irrelevant=8, epochs=4)
    ).train()


def tile(picture, line, column):
    return picture.pixels[9 * line : 9 * line + 8, 9 * column : 9 * column + 8]


def test_each_tile_of_the_swap_is_its_lines_row_as_its_columns_class(run):
    frame = Frame.of(run)
    picture = swap_panel(frame, 3, range(10)).mosaic
    assert picture.column_labels[:4] == ("real", "relevant", "irrelevant", "0") and picture.grid == (3, 13)
    x = frame.held_out.x[[picture.rows[2 * 13 + 10]]]
    for column, expected in ((0, x), (10, swap_class(frame.generator, x, torch.tensor([7])))):
        drawn = mosaic(expected.numpy(), frame.data, 1, signed=False).pixels
        assert np.abs(tile(picture, 2, column).astype(int) - drawn).max() <= 1


def test_a_unit_that_has_learnt_nothing_gives_its_tile_to_one_that_has(digits):
    run = Run(digits, resolve(digits, "hybrid", n_relevant=14, n_train=50))
    run.model.relevant[0, [1, 10]] = 0
    frame = Frame.of(run)
    assert panels_of(LabView().layout(frame, frame, Carryover()))[0].mosaic.units[:3] == (0, 11, 2)


def test_with_no_irrelevant_units_there_is_no_rebuild_from_them(run):
    assert "irrelevant" not in swap_panel(Frame.of(run.twin()), 2, range(10)).mosaic.column_labels


def test_a_hybrids_accuracy_chart_has_four_lines_even_beside_a_twin(run):
    frame = Frame.of(run, {"twin: none": Frame.of(run.twin().train(1))})
    chart = panels_of(LabView().layout(frame, frame, Carryover()))[-2]
    assert [line.name for line in chart.lines] == ["P(y|x)", "1-NN relevant", "1-NN irrelevant", "raw pixels"]
    assert all(chart.axis.low <= line.points[-1][1] <= chart.axis.high for line in chart.lines)
    assert [line.name for line in accuracy_chart(frame).lines] == ["P(y|x)", "twin", "raw pixels"]


def compared(digits, name, first, *others):
    run = Run(digits, resolve(digits, "fda-rbm", n_train=200, n_hidden=10, epochs=3, **{name: first})).train()
    twins = {f"{name} {value}": Frame.of(run.twin_with({name: value}).train()) for value in others}
    return ComparisonView(f"{name} {first}"), Frame.of(run, twins)


def test_a_compared_value_that_fails_says_so_and_the_others_are_still_judged(digits):
    view, frame = compared(digits, "learning_rate", 0.01, 0.1, 100)
    status, panels = view.status(frame, Carryover()), panels_of(view.layout(frame, frame, Carryover()))
    assert status.scores[2].label == "learning_rate 100, ended at 0" and len(status.verdicts) == 1
    assert panels[2].hint == "Stopped at epoch 0."


def test_each_compared_dip_is_marked(digits):
    view, frame = compared(digits, "dip", 1, 2)
    assert panels_of(view.layout(frame, frame, Carryover()))[-1].marks == [(1, "dip 1"), (2, "dip 2")]


def test_a_twins_map_that_is_a_mirror_image_turns_to_lie_like_the_runs(run):
    frame, carryover = Frame.of(run), Carryover()
    own = carryover.points(frame)
    carryover._maps["twin"] = own * np.float32([1, -1])
    assert np.abs(carryover.points(frame, "twin") - own).max() < 0.2


def test_pointing_gives_a_units_norm_and_a_rows_calibrated_odds(run):
    frame, x = Frame.of(run), run.monitor.scored.x[5:6]
    unit = about_unit(frame, 7)
    assert unit.title == "Unit 7, relevant to class 2" and f"{run.model.filter_norms()[7]:.2f}" in unit.text
    row = about_row(frame, 5, Carryover())
    odds = run.model.class_probabilities(x, calibrate(run.model, run.split.task, run.settings))[0]
    assert row.bars[0] == (str(int(odds.argmax())), pytest.approx(float(odds.max())))
    assert np.allclose(row.activity, run.model.features(x)[0])
    assert about_unit(frame, 38) is about_unit(frame, -1) is about_row(frame, 10**6, Carryover()) is None


def test_pointing_at_a_twins_unit_answers_for_the_twin(run):
    frame = Frame.of(run, {"twin": Frame.of(twin := run.twin().train(1))})
    tiles = panels_of(LabView("twin").layout(frame, frame, Carryover()))[1].mosaic
    answer = answer_to(frame, tiles.units[4], None, Carryover())
    assert answer.title == "Unit 4, relevant to class 1 (twin)"
    assert answer.text == f"Norm {twin.model.filter_norms()[4]:.2f}."


def test_every_run_of_a_lesson_answers_the_pointer(run):
    twin = run.twin().train(1)
    frame = Frame.of(run, {"twin": Frame.of(twin)})
    given = lesson_view.Material({"run": frame} | frame.twins, Carryover(), "weights", False, 1)
    units, swaps = (lesson_view.PICTURES[name](given)[1].mosaic for name in ("filters", "swap"))
    assert answer_to(frame, units.units[0], None, Carryover()).title.endswith("(twin)")
    assert answer_to(frame, None, swaps.rows[0], Carryover()).title.endswith("(twin)")


def test_a_panel_that_has_not_changed_is_not_sent_again(run):
    frame, encoder = Frame.of(run), Encoder()

    def sent(view):
        data = encoder.encode(Scene(view.layout(frame, frame, Carryover())))
        (length,) = struct.unpack("<I", data[:4])
        return json.loads(data[4 : 4 + length]), data[4 + length :]

    first, arrays = sent(LabView())
    place, shown = (
        first["panels"][0]["mosaic"]["pixels"],
        panels_of(LabView().layout(frame, frame, Carryover())),
    )
    assert arrays[place["at"] : place["at"] + place["bytes"]] == shown[0].mosaic.pixels.tobytes()
    second, _ = sent(LabView(show="excites"))
    assert [panel is None for panel in second["panels"]] == [False, False, True, True, True]
    assert "palettes" in first and "palettes" not in second


def test_every_panel_that_a_lesson_may_name_has_a_painter():
    assert set(PANELS) - {lesson_view.MACHINE} == lesson_view.PICTURES.keys() | lesson_view.CHARTS.keys()


def test_stages_share_one_budget_so_that_more_of_them_get_fewer_frames():
    budget = Budget(0.1)
    assert [budget.spend(100.0, 0.01) for _ in range(3)] == pytest.approx([100.1, 100.2, 100.3])
    assert budget.spend(200.0, 0.01) == pytest.approx(200.1)
