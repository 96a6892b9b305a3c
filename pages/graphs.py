"""Graphs: which rows of a batch the labels pull together, and which they push apart."""

from rbmcore.ui.graphs import explorer
from rbmcore.ui.inspected_run import choose_inspected
from rbmcore.ui.shell import enter

enter(__file__)

explorer.show(choose_inspected(None))
