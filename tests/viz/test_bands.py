from rbmcore.viz.bands import Curve, overlay


def test_a_curve_that_runs_below_the_axis_says_so():
    dipping = overlay([Curve("run", "#000", [0, 1, 5, 10], [95, 81, 95, 96])], percent=True).layout
    assert dipping.yaxis.range[0] > 81 and [note.text for note in dipping.annotations] == ["▼ 81 %"]
    assert not overlay([Curve("run", "#000", [0, 10], [96, 96])], percent=True).layout.annotations
