"""From a `RawTable` to a model's rows. `assemble` shows the steps in order."""
