"""Settings, the step-wise trainer, measurements and stored runs."""
