"""The Your data page, and the keys under which a visitor's datasets open."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from rbmcore import load_dataset
from rbmcore.data.storage import dataset_key
from rbmcore.errors import InputError
from rbmcore.store import Checkpointer, RunStore
from rbmcore.training.presets import resolve
from rbmcore.training.run import Run
from rbmcore.ui import datasets
from rbmcore.ui.your_data import draft
from rbmcore.ui.your_data.draft import Draft, Upload
from tests.visiting import keyed

ROOT = Path(__file__).parents[2]
SHELLS = ROOT / "tests" / "data" / "readers" / "samples" / "shells.csv"


@pytest.fixture
def page():
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    return app.switch_page("pages/your_data.py").run()


def click(page, label):
    return next(button for button in page.button if button.label == label).click().run()


def shown(page):
    assert not page.exception
    assert not page.error
    return page.session_state["your_data.draft"].data


def test_the_example_shows_what_was_detected_and_each_choice_takes_effect(page):
    assert shown(click(page, "Try an example table")).n_features == 13
    detected = [page.selectbox(f"your_data.{name}").value for name in ("label", "scaling", "visible")]
    assert detected == ["grape", "standard", "gaussian"]
    assert page.multiselect("your_data.left_out").value == ["id"]

    assert (
        shown(keyed(page.multiselect, "your_data.left_out").set_value(["hue", "ash"]).run()).feature_names[0]
        == "id"
    )
    assert shown(keyed(page.text_input, "your_data.image_shape").set_value("3x4").run()).image_shape == (3, 4)
    assert shown(keyed(page.selectbox, "your_data.scaling").set_value("minmax").run()).visible == "bernoulli"
    assert shown(keyed(page.selectbox, "your_data.visible").set_value("gaussian").run()).x_train.min() < 0
    assert len(shown(keyed(page.number_input, "your_data.test_share").set_value(0.5).run()).x_test) == 89

    keyed(page.selectbox, "your_data.label").set_value("alcohol").run()
    assert "looks like a measurement" in page.error[0].value
    assert shown(click(page, "Back to what was detected")).n_features == 13
    assert not datasets.uploads()


def test_a_question_about_the_label_and_a_missing_value_take_a_click_each(page):
    lines = [
        "sex,weight,ill",
        *(f"{'FM'[at % 2]},{50 + at / 2 if at else 'NA'},{at % 3 // 2}" for at in range(30)),
    ]
    page.session_state["your_data.draft"] = Draft(Upload({"a.csv": "\n".join(lines).encode()}))
    assert "Label column" in page.run().error[0].value
    assert "Missing values" in click(page, "The label is ill").error[0].value
    assert shown(click(page, "Fill the missing values")).feature_names == ("sex=F", "sex=M", "weight")
    assert keyed(page.selectbox, "your_data.missing").value == "fill"


def test_empty_labels_take_a_click_and_a_second_upload_adds_rows(page):
    lines = SHELLS.read_bytes().splitlines()
    bare = [line.rpartition(b",")[0] + b"," for line in lines[13:]]
    files = Upload({"a.csv": b"\n".join(lines[:13] + bare)}), None, Upload({"b.csv": b"\n".join(bare[:5])})
    page.session_state["your_data.draft"] = Draft(*files)
    assert "Rows with no label" in page.run().error[0].value
    assert len(shown(click(page, "Keep as unlabelled")).x_unlabelled) == 24 + 5


def test_an_upload_reads_as_its_path_does_and_is_parsed_once(monkeypatch):
    upload = Draft(Upload({"shells.csv": SHELLS.read_bytes()}))
    upload.read()
    assert upload.data.fingerprint == load_dataset(SHELLS).fingerprint
    monkeypatch.delattr(draft, "read_table")
    upload.choose(scaling="minmax")
    upload.read()
    assert upload.data.fingerprint == load_dataset(SHELLS, scaling="minmax").fingerprint


def test_a_test_file_replaces_the_split():
    upload = Draft(Upload({"shells.csv": SHELLS.read_bytes()}), chosen={"test_share": 0.5})
    upload.set_test(Upload({"later.csv": b"\n".join(SHELLS.read_bytes().splitlines()[:4])}))
    upload.read()
    assert (len(upload.data.x_train), len(upload.data.x_test)) == (33, 3)  # the three are copies
    assert upload.data.preprocessing["options"] == {"test": "later.csv"}


@pytest.mark.parametrize("key", [str(SHELLS), "shells.csv", "own-../runs", "own-" + "0" * 32, ""])
def test_a_key_is_never_a_path(key, monkeypatch):
    monkeypatch.chdir(SHELLS.parent)
    with pytest.raises(InputError):
        datasets.open_data(key)


def test_an_upload_is_its_visitors_alone(monkeypatch, tmp_path):
    monkeypatch.setattr(datasets, "visitor_home", lambda: tmp_path / "one")
    key = datasets.keep_upload(load_dataset(SHELLS))
    assert datasets.key_of(datasets.open_data(key)) == key
    monkeypatch.setattr(datasets, "visitor_home", lambda: tmp_path / "other")
    assert key not in datasets.choices()
    with pytest.raises(InputError, match="someone else's"):
        datasets.open_data(key)


def test_deleting_one_of_two_uploads_of_a_file_does_not_pass_its_name_on():
    first, second = (datasets.keep_upload(load_dataset(SHELLS, split_seed=seed)) for seed in (1, 2))
    before = datasets.choices()
    assert before[first] != before[second]
    assert before[first].startswith("Yours: shells.csv (label kind, #")
    datasets.delete_upload(first)
    assert datasets.choices()[second] == "Yours: shells.csv"


def test_an_upload_is_kept_without_a_run_and_its_test_file_is_removed_by_itself(page):
    files = Upload({"a.csv": SHELLS.read_bytes()}), Upload({"b.csv": b"x,y\n1,2"})
    page.session_state["your_data.draft"] = Draft(*files)
    assert "has no column" in page.run().error[0].value
    assert len(shown(click(page, "Remove the test data, b\\.csv")).x_test) == 7
    keyed(page.number_input, "your_data.test_share").set_value(5).run()
    assert all(page.button(f"your_data.{name}.a.csv").disabled for name in ("train", "keep"))
    keyed(page.number_input, "your_data.test_share").set_value(0.5).run()
    click(page, "Keep")
    assert [title for title, _ in datasets.uploads().values()] == ["a.csv"]
    assert (page.button("your_data.keep.a.csv").label, RunStore().list()) == ("Kept", [])


def test_the_group_and_the_label_minus_one_are_chosen_on_the_page(page):
    lines = ["site,weight,label", *(f"{at // 3},{50 + at / 2},{at % 3 - 1}" for at in range(30))]
    page.session_state["your_data.draft"] = Draft(Upload({"a.csv": "\n".join(lines).encode()}))
    assert "may mean" in page.run().error[0].value
    assert shown(click(page, "−1 is a class")).groups is None
    data = shown(keyed(page.selectbox, "your_data.group").set_value("site").run())
    assert (data.feature_names, len(set(data.groups))) == (("weight",), 10)


def test_a_saved_run_keeps_its_data_when_the_upload_is_deleted(page):
    data, other = load_dataset(SHELLS), load_dataset(SHELLS, split_seed=1)
    key, other_key = datasets.keep_upload(data), datasets.keep_upload(other)
    Checkpointer(RunStore(), Run(data, resolve(data, "pca"))).save(force=True)
    for each in (key, other_key):
        page.run().button(f"confirm.{each}").click().run()
    assert not datasets.uploads()
    assert other_key not in datasets.choices()
    assert dataset_key(datasets.open_data(key)) == dataset_key(data)
