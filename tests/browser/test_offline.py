"""The offline pages, in a Chromium that has no network."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch
from playwright.sync_api import expect

from rbmcore import load_dataset, plot
from rbmcore.live.frame import Frame
from rbmcore.models.swap import swap_table
from rbmcore.offline.run_page import run_page
from rbmcore.probes.inputs import drawing_row, measure_layout
from rbmcore.store import RunStore
from rbmcore.training.calibration import calibrate
from rbmcore.training.run import Run
from tests.offline_pages import write_lesson
from tests.saved_runs import kept, tiny

pytestmark = pytest.mark.usefixtures("small_recordings")

SEVEN = [[(0.25, 0.2), (0.75, 0.2), (0.4, 0.85)], [(0.4, 0.5), (0.7, 0.5)]]
FORWARD = """async x => {
  const [{ unpack }, { Hybrid }] = [await import("offline/recording.js"), await import("offline/hybrid.js")];
  const data = await unpack(document.querySelector("script.drawing")), row = Float64Array.from(x);
  const [model, generator] = [data.model, data.generator ?? data.model].map(one => new Hybrid(one, 10));
  const swaps = generator.swaps(row, [0, 7], data.steps).map(one => [...one]);
  return [[...model.features(row)], model.classProbabilities(row, data.calibration), swaps];
}"""
PLACE = "async given => [...(await import('offline/placing.js')).drawingRow(...given)]"


@pytest.fixture
def page(browser):
    """It fails the test if a script does, or if a request gets as far as the network."""
    context, faults = browser.new_context(viewport={"width": 1366, "height": 768}, offline=True), []
    opened = context.new_page()
    opened.on("pageerror", faults.append)
    opened.on("requestfailed", lambda request: request.failure == "csp" or faults.append(request.url))
    yield opened
    context.close()
    assert not faults


def show(page, path, html):
    path.write_text(html, "utf-8")
    page.goto(path.as_uri())
    expect(page.locator("#loading")).to_have_count(0)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def pixels(canvas):
    return canvas.evaluate("canvas => canvas.toDataURL()")


def test_a_run_plays_scrubs_points_and_answers_a_drawing(page, digits, tmp_path):
    name = "</title></script><img src=x onerror=boom()>"
    run = kept(RunStore(), digits, "hybrid", epochs=3, name=name).run
    show(page, tmp_path / "page.html", plot.replay(name).page.html)
    status, units = page.locator("#stage .status"), page.locator("#stage .mosaic canvas").first
    expect(page.locator("h1")).to_have_text(name)
    expect(status).to_contain_text("Epoch 3 of 3")
    units.press("ArrowRight")
    expect(page.locator("#stage .card")).to_contain_text(f"Norm {run.model.filter_norms()[0]:.2f}.")
    page.locator("#epoch").focus()
    last = pixels(units)
    page.locator("#epoch").fill("0")
    expect(status).to_contain_text("Epoch 0 of 3")
    first = pixels(units)
    page.locator("#play").dblclick()
    expect(status).to_contain_text("Epoch 3 of 3")
    assert pixels(units) == last != first
    page.locator(".curves canvas").first.press("Home")
    expect(status).to_contain_text("The pictures are from epoch 0")
    assert pixels(units) == first

    press(page, "Swap")
    page.locator("#epoch").fill("2")
    page.reload()
    expect(status).to_contain_text("Epoch 2 of 3")
    units.press("ArrowRight")
    expect(page.locator("#stage .card")).to_contain_text("A validation row of class 0")

    press(page, "Draw")
    expect(page.locator("#odds li")).to_have_count(10)
    box, swap = page.locator("#pad canvas").bounding_box(), page.locator("#answer canvas").first
    blank = pixels(swap)
    for stroke in SEVEN:
        for at, (across, down) in enumerate(stroke):
            page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
            if not at:
                page.mouse.down()
        page.mouse.up()
    label = run.predict(torch.from_numpy(drawing_row(SEVEN, measure_layout(digits)))[None])
    expect(page.locator(".likeliest span").first).to_have_text(str(int(label)))
    assert pixels(swap) != blank
    press(page, "Clear")
    expect(page.locator(".likeliest")).to_have_count(0)


@pytest.mark.parametrize(
    "changes",
    [
        {"class_bias_rate": 5},
        {"visible": "gaussian", "centre": False, "finetune_epochs": 1, "learning_rate": 0.01},
    ],
    ids=["bernoulli", "gaussian"],
)
def test_the_browsers_forward_passes_are_pythons(page, digits, tmp_path, changes):
    run = Run(digits, tiny(digits, "mfa-hybrid", epochs=1, init_std=0.3, **changes)).train()
    show(page, tmp_path / "page.html", run_page(run).html)
    frame, x = Frame.of(run), torch.from_numpy(digits.x_test[:1])
    expected = [
        run.model.features(x),
        run.model.class_probabilities(x, calibrate(run.model, frame.task, run.settings)),
        swap_table(frame.generator, x, torch.tensor([0, 7])),
    ]
    for ours, theirs in zip(expected, page.evaluate(FORWARD, x[0].tolist()), strict=True):
        np.testing.assert_allclose(theirs, ours[0], rtol=2e-3, atol=1e-3)
    for data in (digits, load_dataset("shapes")):
        layout = measure_layout(data)
        placed = page.evaluate(PLACE, [[[[*point] for point in line] for line in SEVEN], vars(layout)])
        assert np.abs(placed - drawing_row(SEVEN, layout)).mean() < 0.015


def test_a_replay_plays_inside_a_notebooks_page(page, digits, tmp_path):
    replay = plot.replay(Run(digits, tiny(digits, "rbm", epochs=1)).train())
    show(page, tmp_path / "notebook.html", f"<meta charset=utf-8>{replay._repr_html_()}")
    inner = page.frame_locator("iframe")
    press(inner, "2-D map")
    expect(inner.locator("figure.map")).to_contain_text("two dimensions")


@pytest.mark.parametrize("is_hosted", [False, True], ids=["folder", "host"])
def test_the_course_works_from_a_folder_and_under_any_path(page, cli, tmp_path, request, is_hosted):
    write_lesson("9 #tiny?")
    site = tmp_path / "some" / "where else"
    assert cli("lessons", "export", site, "--lesson", "9 #tiny?").status == 0
    address = (site / "index.html").as_uri()
    if is_hosted:
        host = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
        threading.Thread(target=host.serve_forever, args=[0.01]).start()
        request.addfinalizer(host.server_close)
        request.addfinalizer(host.shutdown)
        page.context.set_offline(False)
        address = f"http://127.0.0.1:{host.server_port}/some/where%20else/"
    page.goto(address)
    page.get_by_role("link", name="Tiny <b>lesson</b>").click()
    expect(page.locator(".status")).to_contain_text("Epoch 0 of 3")
    expect(page.locator("math msup")).to_be_visible()
    strength, units = page.locator("select").all()
    strength.select_option(label="5")
    units.select_option(label="4")
    expect(strength.locator(":checked")).to_have_text("1")
    if not is_hosted:
        expect(page.locator(".verdicts")).to_contain_text("against")
    expect(page.locator(".mosaic canvas").first).to_have_attribute("aria-label", re.compile("2 by 2|1 by 4"))
    page.reload()
    expect(units.locator(":checked")).to_have_text("4")
    page.go_back()
    expect(page.locator("h1")).to_contain_text("the lessons")
