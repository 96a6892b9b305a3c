import pytest

from rbmcore import work


def test_nested_loops_share_their_job():
    heard = []
    with work.heard_by(heard.append), work.job("Counting"):
        pairs = [(a, b) for a in work.steps("xy") for b in work.steps("12")]
    assert pairs == [("x", "1"), ("x", "2"), ("y", "1"), ("y", "2")]
    assert [*map(str, heard)] == ["Counting", "Counting: 25 %", "Counting: 50 %", "Counting: 75 %", "None"]


def test_a_listener_stops_the_work_and_hears_the_job_end():
    heard, done = [], []

    def listener(progress):
        heard.append(progress)
        if progress and progress.share >= 0.5:
            raise work.UnwantedError

    with pytest.raises(work.UnwantedError), work.heard_by(listener), work.job("Counting"):
        done.extend(work.steps(range(4)))
    assert (done, heard[-1]) == ([0, 1], None)
