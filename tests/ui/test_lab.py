import hashlib
import time
from dataclasses import replace
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from rbmcore import load_dataset
from rbmcore.data import sources
from rbmcore.data.catalogue import CATALOGUE
from rbmcore.lessons.demos import DEMOS
from rbmcore.paths import app_dir, page_path
from rbmcore.stage.lab_view import TITLES
from rbmcore.stage.scene import panels_of
from rbmcore.training.methods import METHODS
from rbmcore.training.presets import presets_for, resolve
from rbmcore.training.settings import settings_of
from rbmcore.ui import datasets
from rbmcore.ui.lab_config import LabConfig
from rbmcore.ui.session import registry
from rbmcore.ui.shell import PAGES
from rbmcore.ui.visitor import COOKIE
from tests.data.stand_ins import mirror, write_yale
from tests.visiting import keyed, on_stage, visit


def open_lab(**query):
    app = AppTest.from_file(str(app_dir() / "app.py"), default_timeout=120)
    app.query_params.update({"dataset": "digits"} | query)
    app.session_state["speed"] = float("inf")
    return app.run()


def live_of(app):
    return next(entry.live for (_, key), entry in registry()._listing() if key == app.session_state["run_id"])


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    return settled(app)


def settled(app):
    for _ in range(6000):
        if not live_of(app).busy:
            return app.run()
        time.sleep(0.01)
    raise AssertionError("the run never came to rest")


def assert_clean(app):
    assert not app.exception
    assert [error.value for error in app.error] == []


def test_every_page_is_in_the_navigation():
    assert {name for name, _, _ in PAGES} == {path.stem for path in (app_dir() / "pages").glob("*.py")}


@pytest.mark.parametrize("name", [name for name, _, _ in PAGES])
def test_every_page_opens_by_a_deep_link(name):
    app = AppTest.from_file(str(page_path(name)), default_timeout=120).run()
    assert_clean(app)
    assert len(app.main.children) > 1


@pytest.mark.parametrize("method", METHODS)
def test_every_method_trains_and_draws_every_view(method):
    short = {"epochs": "3", "twin": "1"} if "epochs" in settings_of(method) else {}
    app = press(open_lab(method=method, n_train="200", **short), "Play")
    assert 0.2 < live_of(app).frame.final["test"] <= 1
    for name, title in TITLES.items():
        if title in app.segmented_control[0].options:
            assert_clean(app.segmented_control[0].set_value(name).run())
            assert app.query_params["view"] in (name, [name])
            assert len(panels_of(on_stage(app, epoch=1, row=0).layout)) >= 3
    assert on_stage(app, unit=1).answer.title.startswith("Unit 1")


def test_the_invitation_to_play_goes_with_the_first_epoch():
    app = open_lab(n_train="200")
    assert "Press Play" in on_stage(app).status.invitation
    assert not on_stage(press(app, "Step")).status.invitation
    assert "Press Play" in on_stage(press(app, "Reset")).status.invitation


def test_only_the_methods_settings_are_shown():
    labels = [slider.label for slider in open_lab(method="fda-rbm").select_slider]
    assert labels == ["Regulariser strength (λ)", "Hidden units", "Learning rate (η)"]


def test_a_live_setting_steers_and_is_marked():
    app = press(open_lab(method="mfa-rbm"), "Step")
    live = live_of(app)
    settled(keyed(app.select_slider, "lab.k1.stops").set_value(7).run())
    press(app, "Start the regulariser now")
    assert live_of(app) is live
    assert live.frame.marks == [(1, "dip, k₁ → 7")]
    assert (app.query_params["k1"], app.query_params["dip"]) in [("7", "1"), (["7"], ["1"])]


def test_a_setting_that_needs_a_restart_keeps_the_run():
    app = press(open_lab(method="rbm", epochs="3"), "Step")
    live = live_of(app)
    keyed(app.select_slider, "lab.n_hidden.stops").set_value(50).run()
    assert "Needs a restart: Hidden units" in app.info[0].value
    assert (live_of(app), live.frame.epoch) == (live, 1)
    assert not press(app, "Undo").info
    press(keyed(app.select_slider, "lab.n_hidden.stops").set_value(50).run(), "Run with the new settings")
    assert (live_of(app).frame.epoch, len(live_of(app).frame.filters)) == (3, 50)
    assert live.checkpointer.id in live.checkpointer.store


def test_train_further_adds_epochs_to_the_same_run():
    app = press(press(open_lab(method="rbm", epochs="2"), "Play"), "Train further")
    assert [point["epoch"] for point in live_of(app).frame.history] == [0, 1, 2, 3]
    assert not app.info


def test_an_evicted_run_comes_back_whole():
    app = press(open_lab(method="rbm"), "Step")
    before = live_of(app)
    registry().close()
    assert live_of(app.run()) is not before
    assert (live_of(app).frame.filters == before.frame.filters).all()


def test_divergence_says_what_to_change():
    app = press(open_lab(method="rbm", visible="gaussian", learning_rate="5"), "Play")
    assert "Lower the learning rate" in app.error[0].value
    settled(keyed(app.select_slider, "lab.learning_rate.stops").set_value(0.005).run())
    assert_clean(press(app, "Step"))
    assert live_of(app).frame.epoch == 1


def test_a_bad_link_is_explained_and_the_rest_is_used():
    app = open_lab(dataset="../../etc", method="rbm", preset="x", n_hidden="![a](b)", epochs="7")
    assert_clean(app)
    assert "n\\_hidden must be" in app.warning[0].value
    assert "![a](b)" not in app.warning[0].value
    assert (live_of(app).data.name, live_of(app).settings.epochs) == ("mnist-5k", 7)


def test_settings_over_the_limit_are_refused_at_once():
    app = open_lab(n_relevant="2000", batch_size="5000")
    assert "over the limit" in app.error[0].value
    assert keyed(app.select_slider, "lab.n_relevant.stops").value == 2000  # so that it can be mended


def test_the_bare_address_opens_the_demo_and_released_links_keep_their_meaning():
    assert visit("lab").session_state["config"] == LabConfig("mnist-5k", "mfa-hybrid", twin="no-irrelevant")
    assert open_lab(dataset="mnist-5k", method="hybrid").session_state["config"] == LabConfig(
        "mnist-5k", "hybrid"
    )


def test_one_click_plays_each_demo_and_a_second_does_no_harm():
    app = open_lab()
    app.session_state["speed"] = 0.25
    for demo in (demo for demo in DEMOS.values() if CATALOGUE[demo.dataset].is_available()):
        title, config, view = demo.title, LabConfig.of_demo(demo), demo.view
        runs = [live_of(next(b for b in app.button if b.label == title).click().run()) for _ in range(2)]
        assert_clean(app)
        assert app.segmented_control[0].value == view
        assert runs[0] is runs[1] and runs[0].playing and not app.warning and not app.info
        assert (runs[0].settings, bool(runs[0].twins)) == (
            config.settings(runs[0].data),
            bool(config.twin or demo.vary),
        )
    runs[0].stop()


def test_a_demo_shows_its_terms_and_plays_once_its_dataset_is_downloaded(tmp_path, monkeypatch):
    write_yale(path := tmp_path / "yale-b" / "YaleB_32x32.mat")
    file = sources.RemoteFile(path.name, path.stat().st_size, hashlib.sha256(path.read_bytes()).hexdigest())
    entry = replace(CATALOGUE["yale-b"], source=replace(sources.YALE_B, files=(file,)))
    monkeypatch.setitem(CATALOGUE, "yale-b", entry)
    app = open_lab()
    app.session_state["speed"] = 0.25
    with mirror(tmp_path) as server:
        monkeypatch.setenv("RBMCORE_MIRROR", f"{server.url}/good")
        next(button for button in app.button if button.label == "Faces and lighting").click().run()
        assert any("Free for research" in text.value for text in app.markdown)
        assert not (server.requested or app.error or app.warning or live_of(app).playing)
        app.button(key="download").click().run()
    assert_clean(app)
    assert live_of(app).playing and live_of(app).data.name == "yale-b"
    assert not [button for button in app.button if button.key == "download"]
    live_of(app).stop()


def test_a_second_tab_shows_the_runs_present_settings_and_leaves_it_playing(monkeypatch):
    first = press(open_lab(method="mfa-hybrid", twin="1", n_train="200", epochs="3000"), "Step")
    second = AppTest.from_file(str(app_dir() / "app.py"), default_timeout=120)
    second.session_state[COOKIE] = first.session_state[COOKIE]
    second.query_params.update(first.query_params)
    live = live_of(second.run())
    keyed(first.select_slider, "lab.k1.stops").set_value(7).run()
    next(box for box in first.selectbox if box.label == "Twin").set_value("plain-hybrid").run()
    assert keyed(second.run().select_slider, "lab.k1.stops").value == 7 and not second.info
    assert second.session_state["config"].twin == "plain-hybrid"
    assert list(live.twins) == ["twin: plain hybrid"] and live is live_of(first)

    monkeypatch.setattr(registry(), "_is_connected", lambda session: True)
    registry().get(next(key for key, entry in registry()._listing() if entry.live is live), "the first tab")
    live.speed = 0.25
    live.play()
    next(button for button in second.button if button.label == "Reset").click().run()
    assert live.playing and live_of(second) is not live
    live.stop()


def test_a_runs_config_names_the_nearest_preset():
    data = load_dataset("mnist-5k")
    for method in ("hybrid", "mfa-rbm"):
        for preset in presets_for(data, method):
            config = LabConfig.of("mnist-5k", data, resolve(data, method, preset, seed=3))
            assert (config.preset, config.changes) == (preset, {"seed": 3})


def test_undo_brings_back_the_preset():
    app = press(open_lab(dataset="mnist-5k", method="rbm", preset="small"), "Step")
    keyed(app.selectbox, "lab.preset").set_value("paper").run()
    assert keyed(press(app, "Undo").selectbox, "lab.preset").value == "small"
    assert not app.info


def test_a_dip_past_the_last_epoch_is_warned_of():
    assert "labels never join in" in open_lab(method="mfa-rbm", epochs="4", dip="9").warning[0].value


def test_the_twin_outlasts_a_restart_of_the_server_on_another_page():
    app = press(open_lab(method="mfa-rbm", twin="1"), "Step")
    registry().close()
    again = AppTest.from_file(str(app_dir() / "app.py"), default_timeout=120).switch_page("pages/datasets.py")
    again.session_state[COOKIE] = app.session_state[COOKIE]
    again.query_params["live"] = app.query_params["live"]
    settled(again.run().switch_page("pages/lab.py").run())
    assert [twin.epoch for twin in live_of(again).frame.twins.values()] == [1]
    next(b for b in again.switch_page("pages/datasets.py").run().button if "the lab" in b.label).click().run()
    assert live_of(again).untouched and live_of(again).twins


def test_the_lab_carries_on_when_its_dataset_is_deleted():
    key = datasets.keep_upload(load_dataset(Path(__file__).parents[1] / "data/readers/samples/shells.csv"))
    app = open_lab(dataset=key)
    datasets.delete_upload(key)
    assert_clean(app.run())
    assert "deleted" in app.warning[0].value
    assert live_of(app).data.name == "mnist-5k" and not datasets.uploads()
