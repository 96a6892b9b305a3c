from dataclasses import replace

from rbmcore.experiments.reproduction.experiment import Cell, PaperClaim
from rbmcore.experiments.reproduction.results import Record
from rbmcore.experiments.reproduction.scores import score, verdict

ACCURACIES = {("a", 0): 0.90, ("a", 1): 0.92, ("a", 2): 0.94, ("b", 0): 0.95}
RECORDS = {
    key: Record(*key, "digits", "rbm", "default", {}, {"test_accuracy": value}, 1, "", "", "", "")
    for key, value in ACCURACIES.items()
}


def error(job, published=None):
    return Cell("row", "column", job, unit="error", published=published)


def test_cells_show_mean_and_spread_or_say_why_not():
    assert score(Cell("row", "column", "a"), RECORDS).ours == "92.00 ± 2.00"
    assert [score(error(job), RECORDS).ours for job in ("b", "c", None)] == ["5.00", "not run", "cited"]


def test_claims_are_judged_on_what_was_run():
    def judge(*pairs):
        return verdict(PaperClaim("", pairs), RECORDS)

    assert judge((error("b"), error("a"))) == (True, "Holds here: 3.00 points in its favour.")
    assert judge((error("b"), error(None, 4.0))) == (False, "Does not hold here: 1.00 points against it.")
    assert judge((error("c"), error("a"))) == (None, "Not run.")
    holds, words = judge((error("b"), error("a")), (error("a"), error(None, 7)), (error("c"), error("a")))
    assert (holds, words) == (False, "Holds in 1 of 2 comparisons; on average 1.00 points in its favour.")


def test_a_diverged_seed_is_not_passed_over():
    failed = replace(RECORDS["b", 0], seed=1, values={"failure": "The weights diverged."})
    assert score(error("b"), {("b", 1): failed}).ours == "failed"
    assert score(error("b"), RECORDS | {("b", 1): failed}).ours == "5.00 and 1 failed"
