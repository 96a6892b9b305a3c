"""Pictures of a live run's held-out rows: as they are, rebuilt, redrawn as other classes, and on a map."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from rbmcore.live.frame import Frame
from rbmcore.models.generation import partial_reconstructions
from rbmcore.stage.carryover import Carryover
from rbmcore.stage.scene import ClassMap
from rbmcore.viz.filters import MAX_STRIPS, Panel
from rbmcore.viz.mosaic import Mosaic, mosaic, tile_aspect
from rbmcore.viz.swaps import REBUILDS_TITLE, SWAP_TITLE, Form, forms_sheet, swap_forms

MAP_REACH = 3.0
"""How many standard deviations lie between the map's centre and its edge."""
ONE_KIND = "This method has only one kind of unit."


def has_images(frame: Frame) -> bool:
    return tile_aspect(frame.data, signed=False) is not None


def example_rows(frame: Frame, count: int) -> Tensor:
    """The indices of the first `count` example rows, sorted by class."""
    rows = frame.examples[:count]
    return rows[frame.held_out.y[rows].argsort(stable=True)]


def _grid(frame: Frame, x: Tensor, rows: Tensor, columns: int, labels: Sequence[str] = ()) -> Mosaic:
    picture = mosaic(x.cpu().numpy(), frame.data, columns, signed=False, labels=labels)
    return replace(picture, rows=tuple(rows.tolist()))


def forms_mosaic(frame: Frame, rows: Tensor, forms: Sequence[Form], tall: bool) -> Mosaic:
    """A `forms_sheet` in which each tile answers the pointer for its held-out row."""
    numbers = rows.repeat_interleave(len(forms)) if tall else rows.repeat(len(forms))
    return replace(forms_sheet(forms, frame.data, tall), rows=tuple(numbers.tolist()))


def examples_panel(frame: Frame, lines: int, columns: int) -> Panel:
    rows = example_rows(frame, lines * columns if has_images(frame) else lines)
    classes = [frame.data.class_names[label] for label in frame.held_out.y[rows].tolist()]
    picture = _grid(frame, frame.held_out.x[rows], rows, columns, () if has_images(frame) else classes)
    return Panel(
        f"{frame.scored_on.capitalize()} rows", "Point at one to see its units light up.", "", picture
    )


def reconstruction_panels(frame: Frame, count: int = MAX_STRIPS, columns: int = 4) -> list[Panel]:
    rows = example_rows(frame, count)
    x = frame.held_out.x[rows]
    if (rebuilt := frame.model.reconstruct(x)) is None:
        return [Panel("No reconstructions", "Only the RBMs can generate their input.", "", None)]
    real = f"{frame.scored_on.capitalize()} rows", "The model never trains on these."
    lost = "Rebuilt from the hidden units", "What is lost here, the model has not learnt."
    return [
        Panel(*words, "", _grid(frame, shown, rows, columns)) for words, shown in ((real, x), (lost, rebuilt))
    ]


def rebuilt_by_each(frames: Mapping[str, Frame], count: int, tall: bool) -> Panel:
    """A few held-out rows, beside each named run's reconstruction of them."""
    first = next(iter(frames.values()))
    rows = example_rows(first, count)
    x = first.held_out.x[rows]
    rebuilt = {
        label if len(frames) > 1 else "rebuilt": one.model.reconstruct(x) for label, one in frames.items()
    }
    if not (forms := [(label, drawn) for label, drawn in rebuilt.items() if drawn is not None]):
        return Panel("No reconstructions", "This method cannot generate its input.", "", None)
    picture = forms_mosaic(first, rows, [("unseen", x), *forms], tall)
    return Panel("Rebuilt from the units", "What is lost was not learnt.", "", picture)


def _rebuilds(frame: Frame, rows: Tensor) -> dict[str, Tensor]:
    """Reconstruct the rows from the relevant units, from the irrelevant units, and from both."""
    assert frame.generator
    return partial_reconstructions(frame.generator, frame.held_out.x[rows], frame.held_out.y[rows])


def rebuilds_panel(frame: Frame, count: int, tall: bool) -> Panel:
    if not frame.unit_groups:
        return Panel("No rebuilds", ONE_KIND, "", None)
    rows = example_rows(frame, count)
    forms = [("unseen", frame.held_out.x[rows]), *_rebuilds(frame, rows).items()]
    return Panel(
        "Rebuilt from each kind", "Given each row's true class.", "", forms_mosaic(frame, rows, forms, tall)
    )


def swap_panel(frame: Frame, count: int, classes: Sequence[int], with_rebuilds: bool = True) -> Panel:
    """A line for each row: itself, rebuilt from either kind of unit, and redrawn as each of the classes."""
    if not (frame.unit_groups and frame.generator):
        return Panel("No swap", ONE_KIND, "", None)
    rows = example_rows(frame, count if has_images(frame) else 1)
    x = frame.held_out.x[rows]
    forms = [("real", x)]
    if with_rebuilds:
        forms += [(kind, drawn) for kind, drawn in _rebuilds(frame, rows).items() if kind != "both"]
    breaks = tuple(range(1, len(forms) + 1)) if has_images(frame) else ()
    forms += swap_forms(frame.generator, x, torch.tensor(classes, device=x.device), frame.data)
    title = f"{REBUILDS_TITLE}, and {SWAP_TITLE.lower()}" if with_rebuilds else SWAP_TITLE
    hint = "Does the class change, while the rest of the row stays?"
    return Panel(title, hint, "", replace(forms_mosaic(frame, rows, forms, True), breaks=breaks))


def map_panel(frame: Frame, carryover: Carryover, label: str = "") -> ClassMap:
    """The example rows' features in two dimensions. `label` is a twin's label, or "" for the main run."""
    title = f"The {'relevant units' if frame.unit_groups else 'features'} in two dimensions"
    points = (carryover.points(frame, label) / MAP_REACH).clip(-1, 1)
    classes = frame.held_out.y[frame.examples].cpu().numpy()
    hint = "Principal components: look for classes that separate."
    return ClassMap(title, hint, "", points, classes, frame.examples.tolist(), frame.data.class_names)
