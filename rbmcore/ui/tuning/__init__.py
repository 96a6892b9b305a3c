"""The parts of the Runs, Compare and Tune pages."""
