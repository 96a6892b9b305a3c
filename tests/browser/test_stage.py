"""The stage in the lab: it moves, answers the pointer, rewinds, and outlasts a cut connection."""

import re

from PIL import Image
from playwright.sync_api import expect

from benchmarks.serving import COUNT_PICTURES, button, epoch_shown, free_port, serve, set_speed

PLAYING = "/?dataset=digits&method=hybrid&n_relevant=8&epochs=40&patience=0"
KEEP_SOCKETS = """window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(address, ...more) {
    const isStage = String(address).includes("/stage/");
    super(isStage && window.isCut ? `${address}/cut` : address, ...more);
    if (isStage) sockets.push(this);
  }
};"""


def test_a_playing_run_moves_answers_rewinds_and_branches(visit):
    page = visit(PLAYING + "&class=3")
    status, card = page.locator(".stage .status"), page.get_by_role("tooltip").filter(has=page.locator("b"))
    units = page.get_by_role("img", name="Relevant to class 3: all 8")
    set_speed(page, "1 epoch a second")
    button(page, "Play").click()
    expect(status).to_contain_text(re.compile(r"Epoch [3-9].* left"))
    assert page.evaluate(COUNT_PICTURES, 1.5) >= 2

    units.hover(position={"x": 20, "y": 20})
    expect(card).to_contain_text(re.compile(r"Unit 24, relevant to class 3.*excite it most.*Norm \d"))
    page.get_by_role("img", name="redrawn as each class").press("ArrowRight")
    expect(card).to_contain_text(re.compile(r"A validation row.*%.*P\(y\|x\)\. It switches on \d+ of"))

    curves = page.get_by_role("img", name="Accuracy on validation rows")
    for key in ("Home", "ArrowRight", "ArrowRight"):
        curves.press(key)
    expect(status).to_contain_text("The pictures are from epoch 2")
    reached = epoch_shown(page)
    expect(status).not_to_contain_text(f"Epoch {reached:g} of")  # the run plays on
    before = re.search(r"live=(\w+)", page.url)[1]
    page.get_by_role("button", name="Branch here").dblclick()
    page.wait_for_url(re.compile(f"tries={before}&"))
    expect(curves).to_have_attribute("aria-label", re.compile("earlier try"))
    expect(status).not_to_contain_text("The pictures are from")

    with page.expect_download() as saved:
        page.get_by_role("button", name="Save “Mean feature norm”").click()
    assert saved.value.suggested_filename == "mean-feature-norm.png"
    assert len(Image.open(saved.value.path()).getcolors(10**6)) > 50

    units.click(position={"x": 20, "y": 20}, delay=300)
    page.wait_for_url(re.compile("/inspect_run.*unit=24"))
    page.go_back()
    button(page, "Pause").click()
    expect(units).to_be_visible()


def test_a_typed_value_joins_a_comparison_alone_and_every_value_is_in_view(visit):
    page = visit("/?dataset=digits&method=mfa-rbm&n_hidden=10&vary=lam:0,0.2,0.5,2")
    box = page.get_by_test_id("stMultiSelect").locator("input")
    box.press_sequentially("7")
    box.press("Enter")
    page.wait_for_url(re.compile("vary=lam%3A0%2C0.2%2C0.5%2C2%2C7&"))
    values = page.get_by_test_id("stMultiSelectTagsContainer")
    assert values.evaluate("box => box.scrollHeight <= box.clientHeight")


def test_the_picture_says_when_it_is_cut_off_and_comes_back(visit):
    page = visit(PLAYING, script=KEEP_SOCKETS)
    status, alert = page.locator(".stage .status"), page.locator(".stage .alert")
    expect(status).to_contain_text("Epoch 0 of")
    page.evaluate("window.isCut = true; sockets.at(-1).close()")
    expect(alert).to_contain_text("The connection to the server is lost")
    button(page, "Step").click()
    page.evaluate("window.isCut = false")
    expect(status).to_contain_text(re.compile(r"Epoch 1 of 40\s*Paused"))
    expect(alert).to_be_hidden()


def test_the_run_comes_back_by_itself_after_a_restart_of_the_server(window, tmp_path):
    port = free_port()
    with window.new_page() as page:
        status, alert = page.locator(".stage .status"), page.locator(".stage .alert")
        with serve(tmp_path, port=port, OMP_NUM_THREADS="1") as server:
            page.goto(server.url + PLAYING)
            button(page, "Step").click()
            expect(status).to_contain_text("Paused")
        expect(alert).to_be_visible()
        with serve(tmp_path, port=port, OMP_NUM_THREADS="1"):
            expect(alert).to_be_hidden()
            button(page, "Step").click()
            expect(status).to_contain_text(re.compile(r"Epoch 2 of 40\s*Paused"))
    window.clear_cookies()
