"""Turns a `RawTable` into a model's rows. Start at `assemble`, which has the steps in order."""
