"""The notebooks run from top to bottom, the homework with its solutions filled in."""

import json
import re

import matplotlib.pyplot as plt
import pytest

from rbmcore.paths import app_dir

EXAMPLES = app_dir() / "examples"


@pytest.fixture(autouse=True)
def no_windows():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def run(name, solutions=()):
    """Gives the notebook's variables. Each solution replaces a cell that is tagged as an exercise."""
    variables, solutions = {}, list(solutions)
    for cell in json.loads((EXAMPLES / name).read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            assert not cell["outputs"], "clear the outputs before you commit"
            source = "".join(cell["source"])
            if "exercise" in cell["metadata"].get("tags", ()):
                assert "raise NotImplementedError" in source
                assert solutions[0].splitlines()[0] == source.splitlines()[0]
                source = solutions.pop(0)
            exec(compile(source, f"{name}, {cell['id']}", "exec"), variables)
    assert not solutions
    return variables


def test_the_tour_shows_what_it_says():
    tour = run("tour.ipynb")
    accuracy = tour["xie"].history_["accuracy"]
    assert accuracy[-1] > accuracy[14] + 0.1
    assert tour["luo"].score(tour["x_val"], tour["y_val"]) > 0.9
    assert tour["both"].score(tour["digits"].x_test, tour["digits"].y_test) > 0.8
    assert 'class="drawing"' in tour["replay"].page.html


def test_the_solutions_pass_the_homeworks_checks_and_their_answers_hold():
    solutions = re.findall(r"```python\n(.*?)```", (EXAMPLES / "solutions.md").read_text("utf-8"), re.DOTALL)
    work = run("homework.ipynb", solutions)
    plain, score, validation = (
        work["plain"],
        work["nearest_neighbour_accuracy"],
        (work["x_val"], work["y_val"]),
    )
    assert plain.free_energy(work["x_val"]).mean() < plain.free_energy(work["shuffled"]).mean() - 20
    assert score(plain.transform) < score(lambda rows: rows)
    assert [*work["errors"].values()] == sorted(work["errors"].values())
    assert 0 < work["best"] < 300 and work["accuracies"][work["best"]] > work["accuracies"][0] + 0.2
    assert work["hybrid"].score(*validation) > work["alone"].score(*validation)
