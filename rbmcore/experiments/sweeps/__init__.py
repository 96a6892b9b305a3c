"""Sweeps: a `plan` is trained by the `driver`, on `workers`, into a `sweep` folder and its Optuna study."""
