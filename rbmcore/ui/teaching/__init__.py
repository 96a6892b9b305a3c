"""The parts of the Learn, Slow motion, Graphs and Inspect pages."""
