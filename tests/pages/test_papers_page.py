import re

import pytest

from rbmcore import load_dataset
from rbmcore.experiments.reproduction.papers import EXPERIMENTS
from rbmcore.training.presets import resolve
from tests.visiting import markup, visit


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_cell_shows_on_first_start_without_any_data(name):
    app = visit("papers", experiment=name)
    cells = [cell for table in EXPERIMENTS[name].tables for cell in table.cells]
    assert len([button for button in app.button if "/" in (button.key or "")]) == sum(
        cell.job is not None for cell in cells
    )
    assert sum("*cited*" in text.value for text in app.markdown) == sum(cell.job is None for cell in cells)


def test_cells_that_were_not_run_say_so_and_offer_the_download():
    app = visit("papers", experiment="luo-norb")
    assert "not run" in app.button[0].label
    app.button[0].click().run()
    assert app.button(key="download").label == "Download 262.7 MB"


def test_the_mosaics_show_what_excites_their_units_where_the_dataset_is_there(real_data, monkeypatch):
    def pictures(show):
        return re.findall('src="(data:[^"]*)', markup(visit("papers", experiment="luo-mnist", show=show)))

    weights = pictures("weights")
    assert len({*weights, *pictures("excites")}) == 6
    monkeypatch.setenv("RBMCORE_DATA", str(real_data / "nothing"))
    assert pictures("excites") == weights


def test_own_results_can_be_shown_instead(cli, real_data):
    cli("reproduce", "xie-mnist-1k", "--only", "nn")
    app = visit("papers", experiment="xie-mnist-1k")
    cell = "The paper's methods/PCA/300"
    assert "not run" not in app.button(key=cell).label
    app.pills(key="papers.results.buttons").set_value("own").run()
    assert "not run" in app.button(key=cell).label


def test_a_cell_opens_in_the_lab_with_its_settings(real_data):
    app = visit("papers", experiment="xie-pendigits")
    app.button(key="The paper's methods/MFA-RBM/100").click().run()
    assert any("--method mfa-rbm --preset paper --set n_hidden=100" in code.value for code in app.code)
    app.button(key="The paper's methods/MFA-RBM/100").click()  # AppTest reruns the page, not just the dialog
    next(button for button in app.button if button.label == "Open in the lab").click().run()
    plan = app.session_state["config"]
    assert (plan.dataset, plan.method) == ("pendigits", "mfa-rbm")
    data = load_dataset("pendigits")
    as_measured = {"n_hidden": 100, "full_supervised_step": False}  # the result is older than that setting
    assert plan.settings(data) == resolve(data, "mfa-rbm", "paper", **as_measured)
