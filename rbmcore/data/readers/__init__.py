"""Reads every file format, and rows in memory, into a `RawTable`. Start at `formats.read_table`."""
