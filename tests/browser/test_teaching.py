import re

from playwright.sync_api import expect

from benchmarks.serving import STAGE, button, go_to
from rbmcore.lessons.lesson import find_lessons

FITS = f"""() => {{
  const box = element => element.getBoundingClientRect();
  const panels = [...{STAGE}.querySelectorAll("figure .room")].map(box);
  const selector = ".st-key-lesson-controls > div, .st-key-lessons button";
  const controls = [...document.querySelectorAll(selector)].map(box);
  return panels.length && panels.every(box => box.height >= 120)
    && [...panels, ...controls].every(box => box.bottom <= innerHeight && box.right <= innerWidth);
}}"""


def choose(page, name):
    page.get_by_test_id("stButtonGroup").get_by_text(name).click()


def test_every_lesson_fits_a_laptop_and_a_projector(visit):
    def each_fits(lessons):
        for lesson in lessons:
            choose(page, lesson.title)
            expect(page.locator(".verdicts")).to_contain_text(lesson.claims[0].says)
            page.wait_for_function(FITS, polling=100)
            if "samples" in lesson.panels:
                samples = page.get_by_role("img", name=re.compile("Samples.* 4 by 10 tiles")).first
                sample_heights.append(samples.bounding_box()["height"])

    sample_heights = []
    page, lessons = visit("/learn", viewport={"width": 1366, "height": 768}), find_lessons()[0].values()
    each_fits(lessons)
    page.set_viewport_size({"width": 1280, "height": 720})
    page.get_by_text("Present", exact=True).click()
    expect(page.locator(".st-key-experiment h3")).to_be_visible()
    each_fits(reversed(lessons))
    assert sample_heights[1] > sample_heights[0]
    rows = "all => new Set(all.map(one => one.offsetTop)).size"
    assert page.locator(".st-key-lessons button").evaluate_all(rows) == 1


def test_lessons_outlast_a_reload_and_inspect_and_its_link_follow_them(visit):
    def inspect(title):
        go_to(page, "Inspect")
        expect(page.get_by_role("combobox", name="Run")).to_have_value(f"Lesson: {title}")

    page = visit("/learn?set.n_hidden=2")
    page.wait_for_url("**run=lesson.0-machine**")
    first = re.search("run=[^&]+", page.url)[0]
    choose(page, "Relevant units")
    page.wait_for_url("**run=lesson.5-relevant**")
    page.reload()
    inspect("Relevant units")
    go_to(page, "Learn")
    choose(page, "The machine")
    expect(page.get_by_role("switch", name=re.compile("^unit"))).to_have_count(2)
    inspect("The machine")
    button(page, "Link").click()
    expect(page.get_by_test_id("stCode")).to_contain_text(re.compile(f"{first}.*run.set=n_hidden%3A2"))


def test_on_a_slow_network_a_lessons_slider_stays_where_it_was_put(visit):
    page = visit("/learn?lesson=5-relevant", delay_ms=600)
    slider = page.get_by_role("slider", name="Irrelevant units")
    slider.focus()
    for value in (15, 5):  # the first key starts the run, so the second meets its frames
        page.keyboard.press("ArrowLeft")
        page.wait_for_url(re.compile(rf"set\.n_irrelevant={value}\b"))
    expect(page.locator(".status")).to_contain_text(re.compile(r"Epoch (1\d|2\d) of"))
    expect(page.get_by_test_id("stSlider").filter(has=slider)).to_contain_text(re.compile(r"\)\s*5"))
    expect(slider).to_be_focused()

    button(page, "Link").click()
    link = page.get_by_test_id("stCode").inner_text()
    assert "set.n_irrelevant=5" in link and "run=lesson" in page.url and "run=" not in link


def test_a_student_runs_a_lesson_and_pokes_its_model(visit):
    page = visit("/learn?lesson=5-relevant&hide=n_relevant")
    expect(page.get_by_text("Irrelevant units (IR)")).to_be_visible()
    expect(page.get_by_role("slider")).to_have_count(1)
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".verdicts .yes")).to_have_text("Seen")
    expect(page.get_by_role("button", name="Run again")).to_be_visible()

    second = visit(page.url)  # a copied address starts from the same run, and must not replace it
    button(second, "Run again").click()
    second.wait_for_url(lambda url: re.search("run=[^&]+", page.url)[0] not in url)
    second.close()
    page.reload()
    expect(page.locator(".verdicts .yes")).to_have_text("Seen")

    for key in ("ArrowRight", "ArrowDown", "Enter"):
        page.get_by_role("img", name="Class-relevant").press(key)
    expect(page.locator(".heading", has_text="Unit 4, relevant to class square")).to_be_visible()
    page.get_by_role("button", name="Unit 9, relevant to class triangle").click()
    page.wait_for_url("**unit=9**")
    page.reload()
    expect(page.locator(".heading", has_text="Unit 9, relevant to class triangle")).to_be_visible()
    expect(page.get_by_text("A copy, at epoch 25")).to_be_visible()

    choose(page, "Mistakes")
    matrix = page.locator("[class*=st-key-inspect-confusion] .nsewdrag")
    box = matrix.bounding_box()
    matrix.click(position={"x": box["width"] * 0.875, "y": box["height"] * 0.875}, force=True)
    expect(page.locator("bdi", has_text="true: cross")).to_have_count(4)

    choose(page, "Draw or damage")
    box = page.get_by_role("img", name="A square to draw on").bounding_box()

    def at(across, down):
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    for first, last in ((at(0.1, 0.1), at(0.4, 0.4)), (at(0.4, 0.1), at(0.1, 0.4))):
        page.mouse.move(**first)
        page.mouse.down()
        page.mouse.move(**last)
        page.mouse.up()
    expect(page.get_by_text("The model's answer: cross")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    expect(page.get_by_text("Draw in the square")).to_be_visible()

    finger = page.context.new_cdp_session(page)
    finger.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    corners = [at(0.3, 0.3), at(0.9, 0.3), at(0.9, 0.9), at(0.3, 0.9), at(0.3, 0.3)]
    for kind, points in [("Start", corners[:1]), *(("Move", [one]) for one in corners[1:]), ("End", [])]:
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(page.get_by_text("The model's answer: square")).to_be_visible()

    page.get_by_text("Present", exact=True).click()
    page.wait_for_url("**present=1**")
    page.get_by_role("link", name="Learn").click()
    expect(page.locator(".verdicts .yes")).to_have_text("Seen")
    button(page, "Slow motion").click()
    choose(page, "New filters")
    expect(page.get_by_text("Their sum is the trainer's own update")).to_be_visible()
    assert "present=1" in page.url and "hide=n_relevant" in page.url
    expect(page.locator(".katex-error")).to_have_count(0)
