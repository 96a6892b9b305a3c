"""Every page, and every view of it, on uploads whose names look like Markdown, HTML and formulas."""

import csv
import io
import zipfile

import numpy as np
import pytest
from PIL import Image
from streamlit.testing.v1 import AppTest

from rbmcore.paths import app_dir
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.ui.datasets import keep_upload
from rbmcore.ui.shell import PAGES
from rbmcore.ui.your_data.draft import Draft, Upload
from rbmcore.viz.exports.menu import run_menu
from tests.visiting import on_stage

MARK = "**<u>$a^$"
CLASSES = [f"={MARK}1", f"@{MARK} 猫", f"-{MARK} {{b}}"]
WITHOUT_DATA = ("predict", "learn", "papers", "datasets")


def table():
    x, text = np.random.default_rng(0).normal(size=(45, 3)), io.StringIO()
    rows = [[*(row + at % 3), CLASSES[at % 3]] for at, row in enumerate(x)]
    csv.writer(text).writerows([[f"+{MARK}{at}" for at in range(4)], *rows])
    return Draft(Upload({f"={MARK}.csv": text.getvalue().encode()}))


def images():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for at, pixels in enumerate(np.random.default_rng(0).integers(0, 256, (30, 5, 7, 3), np.uint8)):
            with archive.open(f"{CLASSES[at % 3]}/{at}.png", "w") as member:
                Image.fromarray(pixels).save(member, "PNG")
    return Draft(Upload({f"={MARK}.zip": content.getvalue()}), chosen={"colour": "rgb"})


def check(app, where):
    assert not app.exception, where
    assert [error.value for error in app.error] == [], where
    rendered = [
        each.value for kind in ("markdown", "caption", "info", "warning") for each in getattr(app, kind)
    ]
    rendered += [
        each.label for kind in ("button", "slider", "selectbox", "expander") for each in getattr(app, kind)
    ]
    rendered += [option for each in [*app.radio, *app.button_group] for option in each.options]
    rendered += [each.proto.body.replace("**", "") for each in app.get("html")]
    assert [text for text in rendered if "<u>" in text] == [], where


def views_of(app):
    """The values of the page's first row of buttons. AppTest knows only their titles, from `titles.get`."""
    if not app.button_group:
        return []
    titles = getattr(app.button_group[0].format_func, "__self__", None)
    return list(titles if isinstance(titles, dict) else app.button_group[0].options)


def walk(draft, method):
    draft.read()
    key, data = keep_upload(draft.data), draft.data
    for seed in range(2):
        short = {"epochs": 2} if "epochs" in resolve(data, method).used() else {}
        run = Run(data, resolve(data, method, seed=seed, **short)).train()
        Checkpointer(RunStore(), run).save(force=True)
    app = AppTest.from_file(str(app_dir() / "app.py"), default_timeout=120)
    app.query_params.update(dataset=key, method=method)
    app.session_state["your_data.draft"] = draft
    app.run()
    for name in (name for name, _, _ in PAGES if name not in WITHOUT_DATA):
        check(app.switch_page(f"pages/{name}.py").run(), name)
        for view in views_of(app)[1:]:
            check(app.button_group[0].set_value(view).run(), (name, view))
            if name == "lab":
                assert MARK in on_stage(app, row=0).answer.title


@pytest.mark.parametrize(("upload", "method"), [(table, "mfa-rbm"), (images, "hybrid")])
def test_every_page_takes_an_upload(upload, method):
    walk(upload(), method)


def test_names_stay_text_in_exports():
    draft = table()
    draft.read()
    checkpointer = Checkpointer(
        RunStore(), Run(draft.data, resolve(draft.data, "hybrid", epochs=1)).train(), "=1+1"
    )
    checkpointer.save(force=True)
    menu = run_menu(RunStore(), RunStore().read(checkpointer.id))
    for name in ("curves", "features"):
        cells = {cell for row in csv.reader(io.StringIO(menu[name].make("csv").decode())) for cell in row}
        assert not [cell for cell in cells if cell.startswith(("=", "+", "@", "-*"))]
    assert f"'{CLASSES[0]}" in cells
    assert menu["filters"].make("svg").startswith(b"<?xml")  # read as mathtext, $a^$ would raise
