"""The machine of the first lesson, on its offline page: its sums against Python's, and how it is handled."""

import re
from dataclasses import replace
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from playwright.sync_api import expect

from rbmcore import load_dataset
from rbmcore.lessons.lesson import find_lessons
from rbmcore.live.frame import Frame
from rbmcore.offline.course import lesson_page
from rbmcore.stage.machine import machine_panel
from rbmcore.stage.scene import Scene
from rbmcore.stage.wire import Encoder
from rbmcore.training.run import Run

WORK_OUT = """async ([{ weights, blocks }, states]) => {
  const { Boltzmann, sample } = await import("stage/boltzmann.js");
  const model = new Boltzmann(weights, blocks), visits = model.patterns.map(() => 0), sweeps = 50000;
  for (let sweep = 0, x = model.patterns[0]; sweep < sweeps; sweep++) {
    x = sample(model.visibleGiven(sample(model.hiddenGiven(x, 0)), 0));
    visits[parseInt(x.join(""), 2)] += 1 / sweeps;
  }
  return {
    visits,
    patterns: model.probabilities(),
    labels: model.patterns.map(x => model.labelGiven(x)),
    energies: states.map(([x, h, y]) => model.energy(x, h, y)),
    up: states.map(([x, h, y]) => model.hiddenGiven(x, y)),
    down: states.map(([x, h, y]) => model.visibleGiven(h, y)),
  };
}"""
PATTERNS = torch.tensor([*product((0.0, 1.0), repeat=4)])


@pytest.fixture(scope="module")
def lesson():
    first = find_lessons()[0]["0-machine"]
    return replace(first, controls={}, settings=first.settings | {"epochs": 12})


@pytest.fixture(scope="module")
def address(lesson, tmp_path_factory):
    path = tmp_path_factory.mktemp("machine") / "lesson.html"
    path.write_text(lesson_page(lesson, [lesson]), "utf-8")
    return path.as_uri()


@pytest.fixture
def page(browser, address):
    context = browser.new_context(viewport={"width": 1366, "height": 768}, offline=True, has_touch=True)
    opened, faults = context.new_page(), []
    opened.on("pageerror", faults.append)
    opened.goto(address)
    expect(opened.get_by_role("switch", name="pixel 1")).to_be_visible()
    yield opened
    context.close()
    assert not faults


def trained(lesson, name, epochs, **changes):
    data = load_dataset(lesson.dataset)
    run = Run(data, lesson.settings_for(data, {})[name].changed(changes))
    return Frame.of(run.train(epochs, measure=False))


def probabilities(model):
    return (-model.marginal_free_energy(PATTERNS)).softmax(0).numpy()


def test_the_browsers_sums_are_those_of_the_model(page, lesson):
    for frame in (
        trained(lesson, "rbm", 3),
        trained(lesson, "xie", 3, dip=1, centre=True),
        trained(lesson, "luo", 2, n_relevant=2, class_bias_rate=5),
    ):
        model, (data,) = frame.model, Encoder().message(Scene(machine_panel(frame, "it")))["panels"]
        free, n_units = model.free_energy(PATTERNS), len(frame.filters)
        states = [*product(PATTERNS.tolist(), product((0.0, 1.0), repeat=n_units), range(free.shape[1]))]
        found = page.evaluate(WORK_OUT, [data, states])

        x, h, y = (torch.tensor(part) for part in zip(*states, strict=True))
        up = model.hidden_given(x, y)
        h = h * (up > 0)  # the label switches the other class's units off
        class_bias = model.tensors().get("class_bias", torch.zeros(2))
        wanted = {
            "patterns": probabilities(model),
            "labels": (-free).softmax(1),
            "energies": model.visible.energy(x) - (h * model.hidden_input(x)).sum(1) - class_bias[y],
            "up": up,
            "down": model.visible_given(h),
        }
        for name, values in wanted.items():
            np.testing.assert_allclose(found[name], values, atol=1e-3, err_msg=name)
        np.testing.assert_allclose(found["visits"], (-free[:, 0]).softmax(0), atol=0.03)


def shown_probabilities(page):
    names = page.locator("[data-part^=pattern]").evaluate_all("all => all.map(one => one.ariaLabel)")
    return np.array([float(re.search(r"([\d.]+) %", name)[1]) / 100 for name in sorted(names)])


def centre(locator):
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def test_the_mouse_the_keyboard_and_a_finger_edit_a_copy(page, lesson):
    model, note = trained(lesson, "rbm", 0).model, page.locator(".tools output")
    start = probabilities(model)
    np.testing.assert_allclose(shown_probabilities(page), start, atol=1e-3)

    page.get_by_role("button", name="Pattern 0 0 0 0").tap()
    page.get_by_role("switch", name="pixel 2").click()
    for unit in range(3):
        switch = page.get_by_role("switch", name=f"unit {unit + 1}")
        if switch.is_checked() != (unit == 0):
            switch.press("Space")
    energy = -float(model.weights[0, 1] + model.visible.bias[1] + model.hidden_bias[0])
    expect(page.get_by_text("Energy E")).to_have_text(f"Energy E = {energy:+.2f}".replace("-", "−"))

    first, second, third = (page.get_by_role("slider", name=f"pixel {at} and unit 1") for at in (1, 2, 3))
    at = centre(first)
    page.mouse.move(**at)
    expect(note).to_contain_text("only when pixel 1 and unit 1 are both on")
    page.mouse.down()
    page.mouse.move(at["x"], at["y"] - 40, steps=2)
    page.mouse.up()
    expect(note).to_contain_text("The run is unchanged")
    first.focus()
    for key in ("ArrowRight", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(second).to_be_focused()
    finger, at = page.context.new_cdp_session(page), centre(third)
    for kind, points in (("Start", [at]), ("Move", [at | {"y": at["y"] + 60}]), ("End", [])):
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    model.weights[0, :3] += torch.tensor([2, -0.5, -3])
    np.testing.assert_allclose(shown_probabilities(page), probabilities(model), atol=2e-3)

    with page.expect_download() as saved:
        page.get_by_role("button", name="as SVG").click()
    assert saved.value.suggested_filename == "the-machine-plain-rbm.svg"
    words = "".join(ElementTree.parse(saved.value.path()).getroot().itertext())
    assert "with edited weights" in words and "Energy E" in words
    page.get_by_role("button", name="Undo edits").click()
    np.testing.assert_allclose(shown_probabilities(page), start, atol=1e-3)


def test_steps_follow_the_weights_and_the_recording_replaces_edits(page, lesson):
    for name, key in (("unit 2", "PageUp"), ("pixel 4", "PageDown")):
        for _ in range(6):
            page.get_by_role("slider", name=f"Bias of {name}").press(key)
    page.evaluate("Math.random = () => 0.5")
    for name, step, ends_on in (("unit 2", "Step up", True), ("pixel 4", "Step down", False)):
        switch = page.get_by_role("switch", name=name)
        switch.set_checked(not ends_on)
        page.get_by_role("button", name=step).click()
        expect(switch).to_be_checked(checked=ends_on)

    page.locator("#epoch").press("End")
    expect(page.locator(".tools output")).to_have_text("The run's weights have replaced your edits.")
    for name in ("rbm", "luo"):
        page.get_by_role("button", name=lesson.runs[name].label, exact=True).click()
        wanted = probabilities(trained(lesson, name, 12).model)
        np.testing.assert_allclose(shown_probabilities(page), wanted, atol=1e-3)
    page.get_by_role("button", name="y = low").press("Enter")
    expect(page.get_by_role("switch", name="unit 1 of y = high")).not_to_be_checked()
