"""Bytes to a frame: every format, and rows in memory, become a `RawTable`. Start at `formats.read_table`."""
