import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from benchmarks.serving import button, choose, epoch_shown, go_to, set_speed
from rbmcore.data.catalogue import CATALOGUE
from rbmcore.store import RunStore

LONG_RUN = "/?dataset=digits&method=mfa-rbm&n_train=300&epochs=3000&dip=2900&twin=1"
SLOWLY = (
    "1 epoch a second"  # so that it is still playing on any machine, and leaves the processor to the test
)


def test_play_steer_pause_and_reload(visit):
    page = visit(LONG_RUN)
    status = page.locator(".status")
    set_speed(page, SLOWLY)
    button(page, "Play").click()
    expect(status).to_contain_text(re.compile(r"Epoch [1-9].* left"))
    button(page, "Start the regulariser now").click()
    expect(button(page, "Start the regulariser now")).to_be_disabled()
    page.get_by_role("slider", name="Regulariser strength").press("ArrowLeft")
    page.wait_for_url(re.compile(r"lam=0\.3"))
    assert "dip=2900" not in page.url

    page.reload()
    expect(status).to_contain_text("left")  # still training
    go_to(page, "Runs")
    page.wait_for_url(re.compile("/runs"))
    page.get_by_role("link", name="Lab").click()
    button(page, "Pause").click()
    expect(status).to_contain_text("Paused")
    paused_at = epoch_shown(page)
    page.reload()
    expect(status).to_contain_text("Paused")
    assert epoch_shown(page) == paused_at > 0
    expect(page.get_by_text("Needs a restart")).to_have_count(0)

    stranger = visit(page.url, stranger=True)
    expect(stranger.locator(".status")).to_contain_text("Epoch 0 of 3000")
    assert "lam=0.3" in stranger.url

    button(page, "Step").click()
    expect(status).to_contain_text(f"Epoch {int(paused_at) + 1} of")


def folder_of(server, page):
    (folder,) = server.home.glob(f"visitors/*/runs/{re.search(r'live=([^.]+)', page.url)[1]}")
    return folder


def steered(server, page):
    """Pause, and give the changes that the page's run has recorded."""
    button(page, "Pause").click()
    expect(page.locator(".status")).to_contain_text("Paused")
    folder = folder_of(server, page)
    return [event.changes for event in RunStore(folder.parent).load(folder.name).trainer.events]


def test_on_a_slow_network_only_a_persons_action_steers(visit, server):
    page = visit(LONG_RUN + "&lam=0.5&k1=7", delay_ms=600)
    set_speed(page, SLOWLY)
    button(page, "Play").click()
    expect(page.locator(".status")).to_contain_text(re.compile(r"Epoch [1-9].* left"))
    button(page, "Start the regulariser now").dblclick()
    expect(button(page, "Start the regulariser now")).to_be_disabled()

    strength = page.get_by_role("slider", name="Regulariser strength")
    strength.focus()
    for value in ("0.3", "0.2"):  # the second key reaches the slider only if it has kept the focus
        page.keyboard.press("ArrowLeft")
        page.wait_for_url(re.compile(f"lam={value}"))

    track = page.get_by_test_id("stSlider").filter(has=strength).bounding_box()
    page.get_by_test_id("stSlider").filter(has=strength).locator("div:has(> div > input)").hover()
    page.mouse.down()
    for share in (0.7, 1):  # frames come and go during the drag
        page.mouse.move(track["x"] + share * track["width"], track["y"] + track["height"] / 2)
        page.wait_for_timeout(700)
    page.mouse.up()
    page.wait_for_url(re.compile(r"lam=(?!0\.2)"))
    dragged = float(re.search("lam=([^&]+)", page.url)[1])

    for label, option in (("Method", "FDA-RBM"), ("Dataset", CATALOGUE["mnist-5k"].title)):
        choose(page, label, option)
        expect(page.get_by_text(f"Needs a restart: {label}")).to_be_visible()
        button(page, "Undo").click()
        expect(page.get_by_text("Needs a restart")).to_have_count(0)
    dip, *others = steered(server, page)
    assert (list(dip), others) == (["dip"], [{"lam": 0.3}, {"lam": 0.2}, {"lam": dragged}])
    assert dragged > 5 and f"lam={dragged}" in page.url and "k1=7" in page.url
    expect(page.get_by_test_id("stAlert")).to_have_count(0)


def test_on_a_slow_network_a_double_click_acts_once(visit, server):
    page = visit("/?dataset=digits&method=rbm&n_train=200&epochs=2", delay_ms=600)
    status = page.locator(".status")
    set_speed(page, "Full speed")
    button(page, "Play").click()
    button(page, "Train further").dblclick(delay=100)
    expect(status).to_contain_text(re.compile(r"Epoch 3 of 3\s*Finished"))
    runs = folder_of(server, page).parent

    page.get_by_role("radio", name="Rebuilds").click()  # the next click still brings the old address
    page.get_by_role("slider", name="Hidden units").press("ArrowLeft")
    button(page, "Run with the new settings").dblclick(delay=100)
    expect(button(page, "Clear 1 try")).to_be_visible()
    expect(button(page, "Train further")).to_be_visible()
    button(page, "Reset").click()
    expect(status).to_contain_text("Epoch 0 of 3")
    page.get_by_role("slider", name="Hidden units").press("ArrowLeft")
    page.wait_for_timeout(300)  # the slider has reported, and the page has yet to show the run that it makes
    button(page, "Step").click()
    expect(status).to_contain_text(re.compile(r"Epoch 1 of 3\s*Paused"))
    button(page, "Reset").dblclick(delay=100)
    expect(status).to_contain_text("Epoch 0 of 3")
    assert "view=filters" not in page.url
    assert sorted((run.epoch, run.settings.n_hidden) for run in RunStore(runs).list()) == [
        (1, 50),
        (3, 70),
        (3, 100),
    ]


def test_one_press_of_back_or_forward_is_one_view(visit):
    page = visit("/?dataset=digits&method=rbm")
    method, status = page.get_by_role("combobox", name="Method"), page.locator(".status")
    button(page, "Step").click()
    expect(status).to_contain_text("Paused")
    page.get_by_role("slider", name="Learning rate").press("ArrowLeft")
    page.wait_for_url(re.compile("learning_rate="))
    choose(page, "Method", "PCA")
    button(page, "Run with the new settings").click()
    expect(status).to_contain_text("Finished")
    go_to(page, "Datasets")
    page.get_by_text(CATALOGUE["shapes"].title).click()
    page.wait_for_url(re.compile("show=shapes"))
    button(page, "Open in the lab").click()
    page.wait_for_url(re.compile("dataset=shapes"))

    for name in ("shapes", "mnist-5k"):
        page.go_back()
        expect(page.get_by_role("heading", name=CATALOGUE[name].title)).to_be_visible()
    page.go_back()
    expect(method).to_have_value("PCA")
    page.go_back()
    expect(method).to_have_value("Plain RBM")
    expect(status).to_contain_text("Epoch 1 of")
    expect(page.get_by_text("Needs a restart")).to_have_count(0)
    page.go_forward()
    expect(method).to_have_value("PCA")
    page.go_back()
    expect(method).to_have_value("Plain RBM")
    button(page, "Labels join in (Xie)").click()
    page.wait_for_url(re.compile("method=mfa-rbm"))
    page.go_back()
    expect(status).to_contain_text(re.compile(r"Epoch 1 of \d+\s*Paused"))
    expect(page.get_by_text("Needs a restart")).to_have_count(0)
    page.evaluate("history.back()")
    page.wait_for_url("about:blank")


def test_bad_input_stays_text_and_a_refused_value_goes_back_with_the_focus(visit):
    texts = {
        "preset": "www.a.org a@b.org http://c.org :smile: -> d -- e",
        "dataset": ":material/home: :red[f] **g**",
    }
    page = visit(f"/?{urlencode(texts)}&method=hybrid&batch_size=5000")
    alert = page.get_by_test_id("stAlert")
    assert all(text in alert.inner_text() for text in texts.values())
    expect(alert.get_by_role("link")).to_have_count(0)

    page.get_by_text("Type exact values").click()
    box = page.get_by_role("spinbutton", name="Relevant units per class")
    usual = box.input_value()
    box.fill("2000")
    box.press("Enter")
    expect(page.get_by_text("over the limit")).to_be_visible()
    expect(page.locator(".st-key-lab-n_relevant")).to_have_count(0)
    expect(box).to_have_value(usual)
    expect(box).to_be_focused()

    go_to(page, "Datasets")
    page.get_by_test_id("stRadio").get_by_text(CATALOGUE["mnist"].title, exact=True).click()
    address, source = CATALOGUE["mnist"].source.addresses[0], page.get_by_text("From: ")
    assert address in source.inner_text()  # as it would be copied, with any invisible characters
