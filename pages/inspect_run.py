"""Inspect: poke a trained model."""

from rbmcore.ui.choices import linked_choice
from rbmcore.ui.shell import enter
from rbmcore.ui.teaching import inspect_filters, inspect_generation, inspect_input, inspect_mistakes
from rbmcore.ui.teaching.subject import choose_subject

enter(__file__)

VIEWS = {
    "filters": ("Filters", inspect_filters.show),
    "mistakes": ("Mistakes", inspect_mistakes.show),
    "map": ("2-D map", inspect_mistakes.show_maps),
    "input": ("Draw or damage", inspect_input.show),
    "generate": ("Generate", inspect_generation.show),
}

if subject := choose_subject("inspect"):
    view = linked_choice("inspect", "view", {name: title for name, (title, _) in VIEWS.items()}, "View")
    VIEWS[view][1](subject)
