"""The shipped results are those of today's presets."""

import pytest

from rbmcore.experiments.reproduction.papers import EXPERIMENTS
from rbmcore.experiments.reproduction.results import Results, shipped_folder
from rbmcore.experiments.reproduction.runner import Runner, plan_work

XIE = [name for name, experiment in EXPERIMENTS.items() if experiment.paper == "Xie"]


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_cells_name_jobs_and_shipped_runs_match_them(real_data, name):
    experiment = EXPERIMENTS[name]
    keys = [job.key for job in experiment.jobs]
    assert len(set(keys)) == len(keys)
    assert {cell.job for table in experiment.tables for cell in table.cells} - {None} == set(keys)
    records = Results(shipped_folder(), name).read()
    assert {job for job, _ in records} <= set(keys)
    outdated = [
        work.label
        for work in plan_work(experiment.jobs)
        if (record := records.get((work.job.key, work.settings.seed))) and not work.is_done(record)
    ]
    assert outdated == []


@pytest.mark.parametrize("name", XIE)
def test_xies_tables_are_complete(name):
    wanted = {(job.key, seed) for job in EXPERIMENTS[name].jobs for seed in job.seeds}
    assert wanted <= Results(shipped_folder(), name).read().keys()


@pytest.mark.parametrize("key", ["fda-50", "mfa-50"])
def test_a_shipped_baseline_comes_out_the_same_again(real_data, tmp_path, key):
    (work,) = plan_work([EXPERIMENTS["xie-pendigits"].job(key)])
    shipped = Results(shipped_folder(), "xie-pendigits").read()[key, 0]
    assert Runner(Results(tmp_path, "again")).run(work).values == pytest.approx(shipped.values, abs=0.001)
