import json
import re
import shutil

import pandas as pd
import pytest

from tests.saved_runs import SHELLS

SMALL = ["--dataset", "digits", "--set", "epochs=2", "--set", "n_train=150", "--workers", "1"]


def test_every_output_names_the_tuning_and_the_departures_and_keeps_names_as_text(cli, tmp_path):
    shutil.copy(SHELLS, data := tmp_path / "=50% of_a&b$.csv")
    paths = {ending: tmp_path / f"out.{ending}" for ending in ("tex", "csv", "json", "svg")}
    words = ["--methods", "hybrid,logistic", "--labels", "all,9", "--repeats", 2, "--set", "epochs=2"]
    words += ["--name", name := r"\input{x} #1 ~^", *(f"--output={path}" for path in paths.values())]
    status, out, err = cli("evaluate", "--dataset", data, "--test-share", 0.25, "--workers", 1, *words)
    assert (status, "8 fits" in err) == (0, True)
    texts = {ending: path.read_text("utf-8-sig") for ending, path in paths.items()}
    drawn = " ".join(re.findall(r">([^<]*)</text>", texts["svg"]))
    for text in (out, texts["tex"], texts["csv"], texts["json"], drawn):
        for words in (
            "the best of 7 settings",
            "not tuned here",
            "from unlabelled rows",
            "centre the inputs",
        ):
            assert words in text
    assert r"\textbackslash{}input\{x\} \#1 \textasciitilde{}\textasciicircum{}" in texts["tex"]
    assert r"=50\% of\_a\&b\$" in texts["tex"] and texts["tex"].isascii()
    assert name in drawn

    report, table = json.loads(texts["json"]), pd.read_csv(paths["csv"])
    assert [(row["budget"], row["labels"]) for row in report["results"][::2]] == [("9", 9), ("all", 27)]
    assert table["accuracy"].tolist() == pytest.approx([row["accuracy"] for row in report["results"]])
    assert table["dataset"][0].startswith("'=50%")
    assert f"{100 * report['results'][0]['accuracy']:.2f} ±" in out and report["verdicts"][0] in out
    assert json.loads(cli("evaluate", "resume", name, "--json").out) == report
    assert "vs Hybrid RBM" in cli("evaluate", "show", name, "--against", "hybrid").out
    assert "not running" in cli("evaluate", "cancel", name).err
    assert "8 of 8" in cli("evaluate", "list").out and "No sweep is saved" in cli("sweep", "list").out
    assert cli("evaluate", "delete", name).status == 0
    assert "No evaluation is saved" in cli("evaluate", "list").out


def test_an_estimate_starts_nothing(cli):
    cost = json.loads(cli("evaluate", *SMALL, "--labels", "20,50", "--estimate", "--json").out)
    assert cost == {"fits": 40}
    assert "No evaluation is saved" in cli("evaluate", "list").out


def test_an_evaluation_with_no_score_fails_and_still_reports(cli, tmp_path):
    words = ["--methods", "rbm", "--repeats", 1, "--set", "learning_rate=100", "--set", "epochs=6"]
    status, out, _ = cli("evaluate", *SMALL, *words, "--output", tmp_path / "figure.svg")
    assert (status, "1 of 1 failed" in out) == (1, True)
    assert "Failures" in (tmp_path / "figure.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--methods hybrid,smv", "Did you mean svm"),
        ("--methods svm,hybrid,svm", "named twice"),
        ("--methods ,", "Name the methods"),
        ("--labels 5", "each of the 10 classes"),
        ("--labels 151", "has 150 training rows"),
        ("--labels 1e3", "whole number"),
        ("--repeats 0", "from 1 to"),
        ("--seed -1", "seed must be"),
        ("--score pseudo-likelihood", "balanced-accuracy"),
        ("--preset best", "None of these methods has a preset"),
        ("--set lamb=1", "There is no setting"),
        ("--set reg=1", "does not use reg"),
        ("--set svm.C=1", "are tuned"),
        ("--set n_labelled=20", "--labels"),
        ("--against mlp", "not in this evaluation"),
        ("--output table.docx", "must end in"),
        ("--output no/such/table.tex", "folder that exists"),
        ("show nothing", "`rbmcore evaluate list`"),
    ],
)
def test_bad_input_is_one_line_and_starts_nothing(cli, words, message):
    status, _, err = cli("evaluate", *SMALL, *words.split())
    assert (status, err.count("\n")) == (2, 1)
    assert message in err
