import json
import os
import subprocess
import sys

import pytest

from tests.data.stand_ins import write_norb


def test_it_fills_the_asked_cells_and_resumes(cli, real_data, tmp_path):
    words = ("reproduce", "xie-pendigits", "--only", "pca-100", "--out", tmp_path)
    first = cli(*words, "--json")
    measured = [cell for cell in json.loads(first.out)["cells"] if cell["ours"] is not None]
    assert [(round(cell["ours"], 2), cell["published"]) for cell in measured] == [(86.45, 86.45)]
    second = cli(*words)
    assert "0 runs to make" in second.err
    assert "86.45 (86.45)" in second.out
    assert "not run (89.42)" in second.out


def test_the_shipped_results_show_without_any_data(cli):
    assert "85.22 (85.22)" in cli("reproduce", "xie", "--show").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["table-9"], "no experiment 'table-9'"),
        (["xie", "--only", "svm*"], "No job matches"),
        (["xie-caltech20"], "rbmcore data fetch caltech20"),
    ],
)
def test_bad_requests_get_one_line(cli, words, cause):
    outcome = cli("reproduce", *words)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert cause in outcome.err


@pytest.mark.filterwarnings("ignore:.*not the published file")
@pytest.mark.parametrize(("dataset", "width"), [("norb", 2048), ("norb-foveal", 8976)])
def test_the_gaussian_hybrid_learns_generated_norb_files(cli, dataset, width):
    write_norb()
    changes = ("n_relevant=4", "n_irrelevant=8", "epochs=15", "batch_size=10", "validation=0")
    words = [word for change in changes for word in ("--set", change)]
    result = json.loads(cli("train", "--dataset", dataset, "--method", "hybrid", *words, "--json").out)
    assert (result["n_features"], result["settings"]["visible"]) == (width, "gaussian")
    assert result["test_accuracy"] > 0.9


def test_output_is_utf8_whatever_the_code_page():
    command = [sys.executable, "-m", "rbmcore", "reproduce", "--show", "xie-pendigits"]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True
    )
    assert "λ" in done.stdout.decode()
