"""From one visitor's run to another's answers, through a model file."""

import pandas as pd
from playwright.sync_api import expect

from benchmarks.serving import button
from rbmcore import load_dataset, load_model
from rbmcore.store import RunStore
from tests.saved_runs import SHELLS, kept


def drop(page, box, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").nth(box).set_input_files(file)


def test_a_visitor_with_no_runs_opens_a_model_file_and_downloads_its_answers(visit, tmp_path):
    table = pd.read_csv(SHELLS)
    table.iloc[:, -1] = table.iloc[:, -1].map(
        dict(zip(table.iloc[:, -1].unique(), ["+", "007", "=1+1"], strict=True))
    )
    table.to_csv(tmp_path / "train.csv", index=False)
    model = load_model(kept(RunStore(), load_dataset(tmp_path / "train.csv"), n_train=0).id)
    content, rows = model.to_bytes(), table.iloc[:, :-1].astype(float)
    rows.iloc[0, 0], rows.iloc[1, 0] = 1000, None

    page = visit("/predict")
    expect(page.get_by_text("Open a model file that you exported or were sent")).to_be_visible()
    drop(page, 0, "shells.safetensors", content[:-512] + bytes(512))
    expect(page.get_by_text("is damaged")).to_be_visible()
    drop(page, 0, "shells.safetensors", content)
    expect(page.get_by_text("A table with these 4 columns")).to_be_visible()
    drop(page, 1, "new.csv", rows.to_csv(index=False).encode())
    expect(page.get_by_text("1 with a missing value filled")).to_be_visible()
    expect(page.locator('[aria-label="Download as CSV"]')).to_have_css("display", "none")
    with page.expect_download() as download:
        button(page, "CSV").first.click()

    assert download.value.suggested_filename == "new-predictions.csv"
    answers = pd.read_csv(download.value.path(), dtype={"prediction": str})
    assert set(answers["prediction"]) == {"+", "007", "'=1+1"}
    expected = model.without_training_features().predict(model.preprocessor.read(rows))
    assert answers["prediction"].str.lstrip("'").tolist() == expected.tolist()
    assert answers["unfamiliar"][0] and answers["filled"].tolist() == (rows.index == 1).tolist()
