"""From an upload to a trained model."""

import re
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.serving import go_to

SHELLS = Path(__file__).parents[1] / "data" / "readers" / "samples" / "shells.csv"
UNDER_WAY = re.compile(r"Epoch [1-9]")
AWKWARD = "**big** <i>one</i> :smile:"


def upload(page, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode("utf-16")}
    page.locator("input[type=file]").first.set_input_files(file)


def test_upload_preview_train_and_survive_a_bad_file(visit, tmp_path):
    table = SHELLS.read_text("utf-8").replace(",", ";").replace(".", ",").replace("mussel", AWKWARD)
    page = visit("/your_data")
    upload(page, "_my_ shells.csv", "Shells\n\n" + table)
    expect(page.get_by_text("3 classes, 4 features")).to_be_visible()
    expect(page.get_by_text("Numbers were read with decimal commas")).to_be_visible()
    expect(page.locator(".class-counts")).to_contain_text(AWKWARD)
    expect(page.get_by_alt_text("Training samples, grouped by class")).to_be_visible()

    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(600_000_000)
    page.locator("input[type=file]").nth(1).set_input_files(huge.name)
    expect(page.get_by_role("button", name="Train in the lab")).to_be_hidden()
    page.get_by_role("button", name="Remove huge.csv").click()
    page.get_by_role("button", name="Train in the lab").click()
    expect(page.locator(".status")).to_contain_text(UNDER_WAY)
    expect(page.get_by_text("recall by class")).to_contain_text(AWKWARD)

    go_to(page, "Your data")
    upload(page, "holed.csv", table.replace(";4;cockle", ";;cockle", 1))
    expect(page.get_by_role("alert")).to_contain_text("row 2, column 'ridges': the value is missing")
    expect(page.get_by_role("button", name="Train in the lab")).to_be_disabled()

    page.get_by_role("link", name="Lab").first.click()
    expect(page.locator(".status")).to_contain_text(UNDER_WAY)
    expect(page.get_by_role("combobox", name="Dataset")).to_have_value("Yours: _my_ shells.csv")
