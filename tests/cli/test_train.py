import json
import subprocess
import sys

import pytest

QUICK = ["train", "--dataset", "digits", "--set", "epochs=2"]


def test_json_is_one_object_that_follows_the_seed(cli):
    first, again, other = (
        cli(*QUICK, "--json", "--seed", seed, "--set", "validation=0") for seed in (1, 1, 2)
    )
    result = json.loads(first.out)
    assert first.status == 0
    assert (result["n_train"], result["n_test"], result["n_features"]) == (1438, 359, 64)
    assert result["classes"] == list("0123456789")
    assert 0.5 < result["test_accuracy"] <= 1
    assert result["seconds"] > 0
    assert result["irrelevant_norm"] > 0
    assert (
        json.loads(again.out)["relevant_norm"]
        == result["relevant_norm"]
        != json.loads(other.out)["relevant_norm"]
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--method", "svm"], "no method 'svm'"),
        (["--dataset", "cifar"], "cifar"),
        (["--preset", "magic"], "no preset 'magic'"),
        (["--set", "epochs"], "KEY=VALUE"),
        (["--set", "lam=1"], "hybrid does not use lam"),
        (["--set", "n_relevant=0"], "n_relevant must be"),
        (["--set", "n_relevant=2000", "--set", "batch_size=5000"], "over the limit"),
        (["--seed", "-1"], "seed must be"),
        (["--colour"], "--colour"),
    ],
)
def test_bad_input_is_one_line_and_status_2(cli, arguments, cause):
    status, out, err = cli(*QUICK, *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_divergence_is_reported_with_the_last_good_result(cli):
    status, out, err = cli(
        *QUICK, "--method", "rbm", "--set", "visible=gaussian", "--set", "learning_rate=9", "--json"
    )
    assert status == 1
    assert "Lower the learning rate" in err
    assert "diverged" in json.loads(out)["failure"]


def test_help_does_not_import_torch():
    command = [sys.executable, "-X", "importtime", "-m", "rbmcore", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "train" in done.stdout
    assert not {"torch", "streamlit", "sklearn"} & {line.split()[-1] for line in done.stderr.splitlines()}
