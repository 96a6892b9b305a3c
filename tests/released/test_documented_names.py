"""The imports that a release's docs and exported recipes showed."""

from importlib import import_module

import pytest

IMPORTS = {
    "rbmcore": "FDA MFA RBM ClassRBM HybridRBM SubspaceRBM load_dataset load_model load_run plot",
    "rbmcore.data.preprocessor": "Preprocessor",
    "rbmcore.data.scaling": "scale_rows",
    "rbmcore.experiments.evaluation.driver": "evaluate",
    "rbmcore.experiments.sweeps.driver": "run_sweep",
    "rbmcore.experiments.sweeps.plan": "Plan",
    "rbmcore.experiments.sweeps.sweep": "Sweep",
    "rbmcore.experiments.sweeps.trials": "trial_table",
    "rbmcore.training.presets": "resolve",
    "rbmcore.training.run": "Run",
    "rbmcore.training.settings": "Settings",
    "rbmcore.training.trainer": "Event",
}


@pytest.mark.parametrize("module", IMPORTS)
def test_a_documented_name_is_where_it_was(module):
    assert [name for name in IMPORTS[module].split() if not hasattr(import_module(module), name)] == []
