"""Many runs at once: cross-validation, sweeps and the papers' tables."""
