"""What a lecturer projects: the opening demo fits the window, and grows in Present."""

from playwright.sync_api import expect

from benchmarks.serving import button

OVERFLOW = "main => main.scrollHeight - main.clientHeight + main.scrollWidth - main.clientWidth"
SLIDERS = ["(λ)", "(μ)", "(dip)", "(k₁)", "(k₂)", "(R)", "(IR)"]


def check_that_all_is_in_view(page):
    canvases = page.locator(".stage figure canvas")
    expect(canvases).to_have_count(5)
    page.wait_for_function(f"({OVERFLOW})(document.querySelector('[data-testid=stMain]')) === 0")
    for part in [button(page, "Play"), *canvases.all()]:
        expect(part).to_be_in_viewport(ratio=0.999)
    for name in SLIDERS:
        expect(page.get_by_test_id("stSlider").filter(has_text=name)).to_be_in_viewport(ratio=0.8)
    expect(page.get_by_test_id("stTopNavSection").filter(visible=True).last).to_contain_text("Data")
    for row in ("player", "view-controls"):
        assert page.locator(f".st-key-{row}").bounding_box()["height"] < 50
    assert canvases.first.bounding_box()["height"] > 280


def test_the_opening_demo_fits_a_laptop_a_projector_and_a_phone(visit):
    page = visit("/", viewport={"width": 1366, "height": 768})
    check_that_all_is_in_view(page)
    usual = page.locator(".progress b").bounding_box()["height"]
    page.get_by_text("Present", exact=True).click()
    expect(page.locator(".stage .notes")).to_be_hidden()
    check_that_all_is_in_view(page)
    assert page.locator(".progress b").bounding_box()["height"] > usual

    page.set_viewport_size({"width": 380, "height": 740})
    for canvas in page.locator(".stage figure canvas").all():
        canvas.scroll_into_view_if_needed()
        expect(canvas).to_be_in_viewport(ratio=0.99)
