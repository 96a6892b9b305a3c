"""Graphs: which rows of a batch the labels pull together, and which they push apart."""

from rbmcore.ui.shell import enter
from rbmcore.ui.teaching import graph_explorer
from rbmcore.ui.teaching.subject import choose_subject

enter(__file__)

graph_explorer.show(choose_subject(None))
