"""Each action on saved work reaches its own object, once, however slow the network and quick the hand."""

import hashlib
import re
import secrets
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from benchmarks.serving import button
from rbmcore import load_dataset
from rbmcore.data.storage import dataset_key, save_dataset
from rbmcore.experiments.sweeps.driver import run_sweep
from rbmcore.experiments.sweeps.plan import Plan
from rbmcore.experiments.sweeps.sweep import Sweep
from rbmcore.experiments.sweeps.trials import ranked
from rbmcore.store import RunStore
from rbmcore.ui.visitor import COOKIE
from tests.saved_runs import SHELLS, kept, tiny

DELAY_MS = 600


@pytest.fixture
def visitor(server, window, visit):
    """A visitor on a slow network, whose `home` a test can fill before it calls `open`."""
    token = secrets.token_hex(16)
    window.add_cookies([{"name": COOKIE, "value": token, "url": server.url}])
    return SimpleNamespace(
        home=server.home / "visitors" / hashlib.sha256(token.encode()).hexdigest()[:24],
        open=lambda path: visit(path, delay_ms=DELAY_MS),
    )


def click_again_and_again(target):
    """On one spot, as a double click, and then for as long as the answer takes and beyond."""
    page = target.page
    target.hover()
    for pause_ms in (80, DELAY_MS / 2, DELAY_MS, DELAY_MS, DELAY_MS + 200):
        page.mouse.down()
        page.mouse.up()
        page.wait_for_timeout(pause_ms)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def test_a_run_is_deleted_alone_and_branched_once(visitor, digits):
    store = RunStore(visitor.home / "runs")
    staying, going = (kept(store, digits, seed=seed).id for seed in (0, 1))
    page, stale = visitor.open(f"/runs?run={going}"), visitor.open(f"/runs?run={going}")
    for tab in (page, stale):
        expect(tab.locator(".mosaic canvas")).to_be_visible()
        button(tab, "Delete").click()
    click_again_and_again(button(page, "Delete this run"))
    button(stale, "Delete this run").click()
    for tab in (page, stale):
        expect(tab.get_by_text("That run was deleted")).to_be_visible()
    assert [run.id for run in store.list()] == [staying]

    page.get_by_text(staying[:6]).click()
    page.locator(".mosaic canvas").click(position={"x": 5, "y": 5})
    expect(page).to_have_url(re.compile(f"inspect_run.*run={staying}"))
    expect(page.locator(".heading b", has_text=re.compile("^Unit 0$"))).to_be_visible()
    page.go_back()
    button(page, "Branch").click()
    button(page, "Train the branch").dblclick(delay=100)
    expect(page.locator(".status")).to_contain_text(re.compile("Epoch [5-8]"))
    assert len(store.list()) == 2


def test_a_kept_dataset_is_deleted_alone_and_an_upload_trains_once(visitor):
    for seed in range(3):
        data = load_dataset(SHELLS, split_seed=seed)
        save_dataset(data, visitor.home / "uploads" / dataset_key(data))
    page = visitor.open("/your_data")
    expect(page.locator("input[type=file]")).to_have_count(3)  # the boxes load late, and move what is below
    button(page, "Delete").first.click()
    click_again_and_again(button(page, "Delete this dataset"))
    expect(button(page, "Delete")).to_have_count(2)
    assert len([*visitor.home.glob("uploads/*")]) == 2

    button(page, "Try an example table").click()
    button(page, "Train in the lab").dblclick(delay=150)
    expect(page.locator(".status")).to_contain_text(re.compile(r"Epoch ([2-9]|\d\d)"))
    assert len(RunStore(visitor.home / "runs").list()) == 1


def test_the_trial_picked_last_is_the_one_to_choose_and_back_finds_it(visitor, digits):
    plan = Plan.of(tiny(digits), {"lam": "0.1,5", "dip": "2,6"})
    other, sweep = (Sweep.create(digits, plan, home=visitor.home) for _ in range(2))
    run_sweep(sweep, workers=1)
    best, second, *_ = (trial.number for trial in ranked(sweep.trials()))
    page = visitor.open(f"/tune?sweep={sweep.id}")
    for _ in range(2):
        page.get_by_test_id("stDataFrame").click(position={"x": 100, "y": 85}, delay=50)  # its second row
        expect(button(page, f"Choose trial {second}")).to_be_visible()
        page.locator("[class*=st-key-overview] svg text", has_text="★").click(force=True)
        expect(button(page, f"Choose trial {best}")).to_be_visible()
    page.get_by_test_id("stDataFrame").click(position={"x": 100, "y": 85}, delay=50)
    expect(button(page, f"Choose trial {second}")).to_be_visible()

    button(page, "Branch").dblclick(delay=100)
    expect(button(page, "Train the branch")).to_be_visible()
    assert len(RunStore(visitor.home / "runs").list()) == 1
    page.go_back()
    expect(button(page, f"Choose trial {second}")).to_be_visible()

    stale = visitor.open(f"/tune?sweep={sweep.id}")
    expect(button(stale, f"Choose trial {best}")).to_be_visible()
    button(page, "Delete").click()
    click_again_and_again(button(page, "Delete this sweep"))
    button(stale, "Open in the lab").click()
    for tab in (page, stale):
        expect(tab.get_by_text("That sweep was deleted")).to_be_visible()
    assert [folder.name for folder in visitor.home.glob("sweeps/*")] == [other.id]
