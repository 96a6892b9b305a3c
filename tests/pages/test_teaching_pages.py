import html
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from rbmcore.data.preprocessing import Preprocessing
from rbmcore.paths import home_dir
from rbmcore.probes.trace import trace_update
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.presets import method_defaults
from rbmcore.training.run import Run
from rbmcore.ui import choices
from rbmcore.ui.inspect.components import checked_strokes
from tests import visiting
from tests.visiting import keyed, markup, on_stage

VIEWS = ("filters", "mistakes", "map", "input", "swap", "generate")
HOSTILE = "<img src=x> ![a](b) $x$"


def checked(app):
    visiting.checked(app)
    assert all('alt="' in tag and 'alt=""' not in tag for tag in re.findall("<img [^>]*>", markup(app)))
    return app


visit = partial(visiting.visit, check=checked, timeout=60)


def text(app):
    shown = [element.value for element in (*app.markdown, *app.caption, *app.info, *app.warning)]
    return " ".join([html.unescape(re.sub("<[^>]*>", " ", markup(app))), *shown]).replace("\\", "")


def address(app):
    return {name: value if isinstance(value, str) else value[-1] for name, value in app.query_params.items()}


def press(app, label):
    next(button for button in app.button if button.label == label).click()
    return checked(app)


def saved(data, method, **changes):
    settings = method_defaults(method)
    small = {"epochs": 2, "dip": 1, "n_hidden": 9, "n_relevant": 2, "n_irrelevant": 5, "n_components": 3}
    small |= {"visible": data.visible, "learning_rate": 0.01}
    settings = settings.changed({name: small[name] for name in small.keys() & settings.used()} | changes)
    checkpointer = Checkpointer(RunStore(), Run(data, settings).train(measure=False))
    assert checkpointer.save(force=True) is None
    return checkpointer


def shaped(digits, kind):
    """A user's dataset of some kind, made from the digits."""
    own = replace(
        digits,
        name=HOSTILE,
        preprocessing=Preprocessing(source=kind),
        x_train=digits.x_train[:404],
        y_train=digits.y_train[:404],
    )
    if kind == "table":
        names = tuple(f"{HOSTILE} {number}" for number in range(10))
        x_train, x_test = own.x_train[:, 18:28] * 3 - 1, own.x_test[:, 18:28] * 3 - 1
        return replace(
            own,
            x_train=x_train,
            x_test=x_test,
            image_shape=None,
            visible="gaussian",
            class_names=names,
            feature_names=names,
        )
    if kind == "views":
        return replace(own, image_shape=(2, 4, 8), visible="gaussian")
    return replace(
        own, y_train=np.arange(404) % 101, class_names=tuple(f"{HOSTILE} {number}" for number in range(101))
    )


@pytest.mark.parametrize(
    ("kind", "method", "changes"),
    [
        ("table", "hybrid", {"n_irrelevant": 0, "sample_label": False, "alpha": 1}),
        ("table", "fda-rbm", {"validation": 0}),
        ("views", "hkmfa-rbm", {"cd_steps": 2}),
        ("classes", "hybrid", {"finetune_epochs": 1}),
        ("classes", "classrbm", {}),
        ("table", "mfa-hybrid", {}),
    ],
)
def test_every_view_and_slide_works_on_every_kind_of_data(digits, kind, method, changes):
    run_id = saved(shaped(digits, kind), method, **changes).id
    app = visit("inspect_run", run=run_id)
    for view in VIEWS[1:]:
        app.query_params.update(view=view, input="pick")
        assert "<img src=x>" not in markup(checked(app))
    assert "Gibbs" in text(app)
    app, equations = visit("slow_motion", run=run_id), set()
    while not next(button for button in app.button if button.label == "Next").disabled:
        equations.add(app.latex[0].value)
        assert "<img src=x>" not in markup(press(app, "Next"))
    assert len(equations) == 7 + ("hybrid" in method) + (method == "mfa-hybrid")
    assert "Their sum is the trainer's own update" in text(app)
    assert "Between classes" in text(visit("graphs", run=run_id))


@pytest.mark.parametrize("method", ["nn", "mfa"])
def test_a_baseline_is_told_what_does_not_apply(digits, method):
    run_id = saved(digits, method, n_train=100).id
    app = visit("inspect_run", run=run_id)
    seen = {}
    for view in VIEWS:
        app.query_params.update(view=view, input="pick")
        seen[view] = text(checked(app))
    assert "cannot rebuild" in seen["input"] and "not a generative model" in seen["generate"]
    assert "none to swap" in seen["swap"]
    assert "solved in one go" in text(visit("slow_motion", run=run_id))


def test_pages_without_a_run_say_what_to_do():
    assert "no run to inspect yet" in text(visit("inspect_run"))
    assert "no run to slow down yet" in text(visit("slow_motion"))


def test_the_mistakes_page_counts_what_the_run_scores(digits):
    checkpointer = saved(digits, "rbm")
    app = visit("inspect_run", run=checkpointer.id, view="mistakes")
    rows = len(checkpointer.run.split.task.validation.y)
    assert (
        f"(1-NN) gets {round(checkpointer.run.validation_accuracy() * rows)} of {rows} validation rows"
        in text(app)
    )


def test_inspect_shows_the_run_and_unit_that_the_link_names_or_none(digits):
    older, _ = saved(digits, "hybrid"), saved(digits, "rbm")
    app = visit("inspect_run", run=older.id, view="filters", unit="7")
    assert "Unit 7, relevant to class 3" in text(app)
    app.number_input[0].set_value(22)
    assert "Unit 22, class-irrelevant" in text(visit("inspect_run", **address(checked(app))))
    assert "There is no unit '25'" in text(visit("inspect_run", run=older.id, unit="25"))
    older.store.delete(older.id)
    for shown in (checked(app), visit("inspect_run", run="lesson.no-such-lesson.gone")):
        assert "is gone, or is not among yours" in text(shown) and "A copy" not in text(shown)


def test_a_link_to_a_lessons_model_never_opens_another_run(digits):
    saved(digits, "rbm")
    link = {"run": "lesson.0-machine.theirs", "run.set": "n_hidden:2,epochs:2,k1:many", "unit": "1"}
    app = visit("inspect_run", view="filters", **link)
    assert "the lesson “The machine”" in text(app) and "k1 must be" in text(app) and "A copy" not in text(app)
    assert "A copy, at epoch 2." in text(press(app, "Train it now")) and "Unit 1" in text(app)


def test_temperature_blurs_the_answer_and_noise_changes_it(digits):
    def leader():
        return float(re.search(r"The likeliest class has ([\d.]+)", text(checked(app)))[1])

    app = visit("inspect_run", run=saved(digits, "hybrid", learning_rate=0.5).id, view="input")
    assert "Draw in the square" in text(app)
    app.query_params["input"] = "pick"
    sharp = leader()
    keyed(app.slider, "inspect.noise.widget").set_value(80)
    assert leader() != sharp and "Redrawn as each class" in text(app)
    keyed(app.select_slider, "inspect.blur.widget").set_value(100.0)
    assert 10 <= leader() < 12 < sharp


def test_slow_motion_can_bring_dip_forward_and_move_on(digits):
    checkpointer = saved(digits, "mfa-rbm", dip=50)
    app = visit("slow_motion", run=checkpointer.id, slide="parts")
    assert "joins in at epoch 50" in text(app)
    keyed(app.toggle, "slow.early").set_value(True)
    assert "The regulariser's part" in text(checked(app))
    assert "Batch 2 of" in text(press(app, "Another batch")) and "The regulariser's part" in text(app)
    pictures = [
        re.findall('src="(data:[^"]*)', markup(shown))
        for shown in (app, *(visit("slow_motion", **address(app) | {"join": join}) for join in "01"))
    ]
    assert pictures[0] == pictures[1] != pictures[2]  # the labels took part in the update that was made
    assert checkpointer.store.read(checkpointer.id).epoch == 2


def test_the_hybrids_equation_has_what_its_pictures_use(digits):
    checkpointer = saved(digits, "hybrid", learning_rate=0.3, relevant_rate=4, rate_decay=1)
    app = visit("slow_motion", run=checkpointer.id, slide="parts")
    assert r"\tfrac{r \, \eta}{K}" in app.latex[0].value and app.latex[0].value.count(r"- \bar x") == 4
    assert all(part in text(app) for part in ("$eta$ = 0.1 (fallen from 0.3)", "$r$ = 4", "$g^-$ are"))


def test_a_term_has_one_length_on_every_slide(digits):
    run_id = saved(digits, "mfa-hybrid", alpha=2, learning_rate=0.3).id
    contrast, parts, last = (
        text(visit("slow_motion", run=run_id, slide=slide)) for slide in ("contrast", "parts", "new-filters")
    )
    cd_relevant, alpha, lam, cd_irrelevant, mu = re.findall(r"Mean length (\S+)\. ", parts)
    both = f"{cd_relevant} relevant, {cd_irrelevant} irrelevant"
    assert f"Mean length {both}." in contrast
    assert f"CD {both}; discriminative {alpha}; regulariser {lam}; removal {mu}." in last


def test_the_vote_on_the_negative_label_shows_the_most_doubted_rows_first(digits):
    checkpointer = saved(digits, "hybrid", learning_rate=0.5)
    trace = trace_update(checkpointer.run)
    own = trace.explanation.chain_steps[-1].labels.probabilities.gather(1, trace.batch.y[:, None])[:, 0]
    shown = markup(visit("slow_motion", run=checkpointer.id, slide="label-y"))
    assert re.findall('<bdi title="(.)"', shown)[:10] == [
        str(int(y)) for y in trace.batch.y[own.argsort()[:10]]
    ]


@pytest.mark.parametrize(
    ("n_irrelevant", "kinds"), [(5, ["relevant", "irrelevant", "both"]), (0, ["relevant"])]
)
def test_the_swap_view_rebuilds_from_the_kinds_of_unit_that_there_are(digits, n_irrelevant, kinds):
    app = visit("inspect_run", run=saved(digits, "hybrid", n_irrelevant=n_irrelevant).id, view="swap")
    assert re.findall("<bdi>(.*?)</bdi>", markup(app)) == ["input", *"0123456789", "input", *kinds]
    assert len(app.get("download_button")) == 6


def test_the_copy_stays_until_the_visitor_catches_up(digits):
    checkpointer = saved(digits, "hybrid")
    app = visit("inspect_run", run=checkpointer.id, view="mistakes")
    assert "Catch up" not in [button.label for button in app.button]
    checkpointer.run.trainer.change({"epochs": 5, "learning_rate": 0.5})
    checkpointer.run.train(measure=False)
    checkpointer.save(force=True)
    assert "A copy, at epoch 2." in text(checked(app))
    assert "A copy, at epoch 5." in text(press(app, "Catch up")) and not app.warning


def test_the_joint_models_graphs_are_those_that_it_trains_on(digits):
    checkpointer = saved(digits, "mfa-hybrid", learning_rate=0.5)
    shown = text(visit("graphs", run=checkpointer.id))
    counts = tuple(map(int, re.findall(r"classes: (\d+) edges", shown)))
    assert counts == trace_update(checkpointer.run).explanation.graphs.edge_counts()
    assert "distances on the answers of all its relevant units" in shown


def test_the_graphs_follow_their_controls_and_the_link(digits):
    def counts():
        return [int(count) for count in re.findall(r"classes: (\d+) edges", text(checked(app)))]

    checkpointer = saved(digits, "mfa-rbm")
    app = visit("graphs", run=checkpointer.id, **{"set.k1": "1", "set.k2": "2"})
    sizes = checkpointer.run.trainer.next_batch().y.bincount()
    classmates = int((sizes * (sizes - 1) // 2).sum())
    within, between = counts()
    assert 50 <= within < 100 and 10 <= between <= 20
    keyed(app.select_slider, "graphs.k1").set_value(20)
    assert counts() == [classmates, between]
    keyed(app.select_slider, "graphs.k2").set_value(0)
    assert counts() == [classmates, 4950 - classmates]
    keyed(app.selectbox, "graphs.criterion").set_value("fda")
    assert counts() == [classmates, 4950 - classmates]
    keyed(app.select_slider, "graphs.rows").set_value(20)
    assert sum(counts()) == 190
    link = address(app)
    assert (link["dataset"], link["rows"]) == ("digits", "20")
    app = visit("graphs", **link | {"run": "someone else's"})
    assert sum(counts()) == 190 and "A batch of digits" in text(app)


def test_a_click_that_brings_the_address_from_before_the_choice_of_a_run_keeps_the_run(digits, monkeypatch):
    monkeypatch.setattr(choices, "ROUND_TRIP_SECONDS", 1e6)
    run_id, app = saved(digits, "mfa-rbm").id, visit("graphs", dataset="digits")
    assert "A copy" not in text(app)
    keyed(app.selectbox, "subject.picker").set_value(run_id)
    del checked(app).query_params["run"]
    assert "A copy" in text(checked(app)) and address(app)["run"] == run_id


def test_every_lesson_opens_and_a_broken_one_spoils_nothing():
    (home_dir() / "lessons").mkdir(parents=True)
    (home_dir() / "lessons/mine.md").write_text("No settings.")
    app, questions = visit("learn", lesson="missing"), set()
    assert "In the lesson mine.md" in text(app) and "There is no lesson 'missing'" in text(app)
    for name in (
        "0-machine",
        "1-rbm",
        "2-lambda",
        "3-dip",
        "4-graphs",
        "5-relevant",
        "6-decay",
        "7-drawing",
        "8-unlabelled",
        "9-both",
    ):
        app.query_params["lesson"] = name
        assert on_stage(checked(app)).status.verdicts[0].word == "To check" and len(app.select_slider) == 2
        shown = {"1-rbm": "weights", "2-lambda": "excites", "3-dip": "excites", "5-relevant": "weights"}
        assert name not in shown or address(app)["show"] == shown[name]
        questions.add(app.subheader[0].value)
    assert len(questions) == 10


def test_a_link_carries_settings_and_hides_controls():
    link = {"set.lam": "0.7", "set.k1": "many", "hide": "n_hidden,lesson,show", "present": "1"}
    app = visit("learn", lesson="2-lambda", **link)
    assert [slider.value for slider in app.select_slider] == [0.7] and not app.pills
    assert "k1 must be a whole number" in text(app) and app.toggle(key="presenting.toggle").value
    app.multiselect(key="presenting.chosen").set_value(["lam"])
    made = checked(app).code[0].value
    assert "set.lam=0.7" in made and "hide=n_hidden,lesson,show,lam" in made and "k1" not in made


@pytest.mark.parametrize("sent", [None, 3, "text", [[1]], [[[0, float("nan")]]], [[[0, 0]] * 5000], [[{}]]])
def test_what_is_not_a_drawing_is_an_empty_one(sent):
    assert checked_strokes(sent) == []
