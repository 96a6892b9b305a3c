"""Encodes a scene as bytes: the length of a JSON text, that text, and the arrays that it refers to."""

import json
import struct
from typing import Any

import numpy as np
from pydantic.alias_generators import to_camel

from rbmcore.stage.scene import (
    Answer,
    AnyPanel,
    ClassMap,
    Curves,
    Drawing,
    Layout,
    Machine,
    Scene,
    Stack,
    Status,
    panels_of,
)
from rbmcore.viz.mosaic import Mosaic
from rbmcore.viz.palette import CLASSES, INK, SIGNED

Json = dict[str, Any]
PALETTES = {  # red, green, blue and alpha of each shade; the last is clear
    name: np.pad(ramp, ((0, 0), (0, 1)), constant_values=255).tobytes() + bytes(4)
    for name, ramp in (("signed", SIGNED), ("ink", INK))
}


def _mosaic(mosaic: Mosaic) -> Json:
    height, width = mosaic.pixels.shape
    lines, columns = (height, 1) if mosaic.strips else mosaic.grid
    return {
        "pixels": mosaic.pixels.tobytes(),
        "width": width,
        "height": height,
        "palette": "signed" if mosaic.signed else "ink",
        "strips": mosaic.strips,
        "lines": lines,
        "columns": columns,
        "rowLabels": mosaic.row_labels,
        "columnLabels": mosaic.column_labels,
        "breaks": mosaic.breaks,
        "units": mosaic.units,
        "rows": mosaic.rows,
    }


def _nested(value: Any) -> Any:
    """Named tuples within one another as JSON, under the names that JavaScript would give their fields."""
    if hasattr(value, "_asdict"):
        return {to_camel(name): _nested(part) for name, part in value._asdict().items()}
    return [*map(_nested, value)] if isinstance(value, list) else value


def _panel(panel: AnyPanel) -> Json:
    if isinstance(panel, Machine):
        return {"kind": "machine", "colour": "", **_nested(panel)}
    fields = panel._asdict()
    if isinstance(panel, Curves):
        lines = [line._asdict() for line in panel.lines]
        return fields | {"kind": "curves", "colour": "", "lines": lines, "axis": panel.axis._asdict()}
    if isinstance(panel, ClassMap):
        names = enumerate(fields.pop("class_names"))
        legend = [{"name": name, "colour": CLASSES[label % len(CLASSES)]} for label, name in names]
        points = np.nan_to_num(panel.points).astype(float).round(3).tolist()
        return fields | {"kind": "map", "points": points, "classes": panel.classes.tolist(), "legend": legend}
    if isinstance(panel, Drawing):
        return fields | {"kind": "drawing"}
    return fields | {"kind": "mosaic", "mosaic": panel.mosaic and _mosaic(panel.mosaic)}


def _layout(layout: Layout, first: int = 0) -> Json | int:
    """The layout's tree as JSON, with each panel replaced by its index, counted from `first`."""
    if not isinstance(layout, Stack):
        return first
    parts = []
    for part in layout.parts:
        parts.append(_layout(part, first))
        first += len(panels_of(part))
    return {"down": layout.down, "parts": parts, "shares": layout.shares}


def _status(status: Status) -> Json:
    return status._asdict() | {
        "scores": [score._asdict() for score in status.scores],
        "verdicts": [finding._asdict() for finding in status.verdicts],
    }


def _answer(answer: Answer) -> Json:
    activity = answer.activity
    return answer._asdict() | {
        "pictures": [{"label": label, "mosaic": _mosaic(mosaic)} for label, mosaic in answer.pictures],
        "activity": None if activity is None else (255 * np.nan_to_num(activity)).astype(np.uint8).tobytes(),
    }


def pack(message: Json) -> bytes:
    """Serialise a message. Each `bytes` value moves behind the JSON, which holds its offset and length."""
    arrays = bytearray()

    def place(array: bytes) -> Json:
        arrays.extend(array)
        return {"at": len(arrays) - len(array), "bytes": len(array)}

    text = json.dumps(message, default=place, separators=(",", ":"), allow_nan=False).encode()
    return struct.pack("<I", len(text)) + text + arrays


class Encoder:
    """Encodes the scenes for one stage.

    A panel that has not changed is left out, as the stage still has it.
    """

    def __init__(self) -> None:
        self._panels: list[Json] = []

    def message(self, scene: Scene) -> Json:
        before, self._panels = self._panels, [_panel(panel) for panel in panels_of(scene.layout)]
        return ({} if before else {"palettes": PALETTES}) | {
            "run": scene.run,
            "layout": _layout(scene.layout),
            "panels": [None if before[at : at + 1] == [one] else one for at, one in enumerate(self._panels)],
            "status": _status(scene.status),
            "rewound": scene.rewound,
            "canBranch": scene.can_branch,
            "answer": scene.answer and _answer(scene.answer),
            "state": scene.state,
        }

    def encode(self, scene: Scene) -> bytes:
        return pack(self.message(scene))
