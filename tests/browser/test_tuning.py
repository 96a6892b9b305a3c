import re
import zipfile
from itertools import product

import pandas as pd
from playwright.sync_api import expect

from benchmarks.serving import button, go_to
from rbmcore.experiments.sweeps.sweep import scan_sweeps

SMALL = "dataset=digits&method=mfa-rbm&epochs=8&n_hidden=12&n_train=200"
SETTLED = """() => document.querySelector("[data-testid=stApp]").dataset.testScriptState === "notRunning"
  && document.querySelector("[class*=st-key-overview] .scatterlayer text")"""


def enter(page, role, name, text):
    box = page.get_by_role(role, name=name)
    box.fill(text)
    box.press("Enter")


def download(page, what, ending, folder):
    with page.expect_download() as started:
        page.locator(f".st-key-download_{what}_{ending} button").click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_start_a_sweep_once_click_the_best_trial_branch_compare_and_export(visit, server, tmp_path):
    page = visit(f"/tune?{SMALL}", delay_ms=600)
    enter(page, "textbox", "Plain epochs first", "4, 6")
    expect(page.get_by_text(re.compile(r"^8 trials, 30 epochs instead of 64"))).to_be_visible()
    enter(page, "spinbutton", "Workers", "1")
    expect(page.get_by_text(re.compile(r"on 1 worker$"))).to_be_visible()
    page.get_by_role("textbox", name="Regulariser strength").fill("0.1, 5")  # typed, and never entered
    button(page, "Start the sweep").dblclick(delay=150)
    page.wait_for_url(re.compile("sweep="))
    expect(page.locator(".status")).to_contain_text("of 4 trials")

    page.close()  # the sweep goes on
    page = visit(page.url)
    expect(page.locator(".status")).to_contain_text("4 of 4 trialsFinished", timeout=180_000)
    (folder,) = server.home.glob(f"visitors/*/sweeps/{re.search('sweep=([^&]+)', page.url)[1]}")
    ((sweep,), _) = scan_sweeps(folder.parents[1])
    assert {(trial["dip"], trial["lam"]) for trial in sweep.plan.grid()} == {*product((4, 6), (0.1, 5))}
    best = re.search(r"Best, trial (\d+)", page.locator(".status").inner_text())[1]
    shown = page.locator(".heading b", has_text=re.compile(r"^Trial \d"))
    page.set_viewport_size({"width": 1366, "height": 768})
    cells = page.locator("[class*=st-key-overview] .scatterlayer text")  # the best first
    cells.last.click(force=True, delay=100)
    expect(shown).not_to_contain_text(f"Trial {best}:")
    page.wait_for_function(SETTLED)
    cells.filter(has_text="★").click(force=True, delay=100)
    expect(shown).to_contain_text(f"Trial {best}:")
    page.wait_for_function(SETTLED)
    page.get_by_test_id("stDataFrame").hover()
    toolbar = page.get_by_test_id("stElementToolbarButtonContainer").last.bounding_box()
    choose = page.get_by_role("button", name="Choose trial").bounding_box()
    assert toolbar["y"] >= choose["y"] + choose["height"]
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")
    with page.expect_download() as picture:
        page.locator("[class*=st-key-overview] [data-title^=Download]").click()
    assert picture.value.suggested_filename == "accuracy-by-the-validation-split.png"
    expect(page.locator(".mosaic img")).to_be_visible()
    button(page, "Open in the lab").click()
    expect(page.locator(".status")).to_contain_text("Epoch 8 of 8")

    go_to(page, "Runs")
    page.get_by_role("slider", name="Epoch").press("ArrowLeft")
    expect(page.get_by_text("Epoch 7 ·")).to_be_visible()
    button(page, "Branch").click()
    enter(page, "spinbutton", "From epoch", "6")
    page.get_by_role("spinbutton", name="Neighbours in the class").fill("-3")
    button(page, "Train the branch").click()
    expect(page.get_by_role("dialog")).to_contain_text("not -3")
    enter(page, "spinbutton", "Neighbours in the class", "2")
    button(page, "Train the branch").click()
    expect(page.locator(".status")).to_contain_text("Finished")

    go_to(page, "Compare")
    expect(page.get_by_test_id("stDataFrame")).to_contain_text("→ 2 at epoch 6")
    expect(page.locator(".mosaic canvas")).to_have_count(2)
    button(page, "Export").click()
    curves = pd.read_csv(download(page, "curves", "csv", tmp_path)).pivot(index="epoch", columns="run")[
        "norm"
    ]
    parent, branch = (curves[name] for name in curves)
    assert (parent[6], branch.name) == (branch[6], "B: Branch at 6: k₁ 2")
    assert parent[8] != branch[8]
    assert download(page, "filters", "pdf", tmp_path).read_bytes().startswith(b"%PDF")
    assert "<h1>A comparison on digits" in download(page, "page", "html", tmp_path).read_text("utf-8")
    page.keyboard.press("Escape")

    go_to(page, "Runs")
    expect(button(page, "Replay")).to_be_visible()
    button(page, "Export").click()
    archive = download(page, "run", "zip", tmp_path)
    assert "run.json" in zipfile.ZipFile(archive).namelist()

    stranger = visit(page.url, stranger=True)  # the server keeps visitors apart
    expect(stranger.get_by_text("None is yet")).to_be_visible()
    stranger.get_by_text("Import a run").click()
    stranger.locator("input[type=file]").set_input_files(archive)
    expect(stranger.get_by_role("textbox", name="Name")).to_have_value("Branch at 6: k₁ 2")
