"""Scenes kept for a player: at each of a run's stops, every view and all that pointing can ask.

Most of that repeats: a training row is shown beside many units, and a panel in several views. So each tile,
and each piece of JSON, is stored once and named by its number. assets/offline/recording.js reads the result.
"""

import base64
import gzip
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

import numpy as np

from rbmcore import work
from rbmcore.live.frame import Frame
from rbmcore.stage.answers import answer_to
from rbmcore.stage.carryover import Carryover
from rbmcore.stage.feed import View
from rbmcore.stage.scene import Answer, Layout, Scene, Status, across
from rbmcore.stage.wire import PALETTES, Encoder, Json, pack
from rbmcore.viz.palette import SHADES

FEWEST_STOPS = 5
SHADE_STEP = 6
"""Shades are rounded to steps of this size around the middle. The eye misses it, and it halves a file."""
COARSE = np.append(
    (np.round((np.arange(SHADES) - SHADES // 2) / SHADE_STEP) * SHADE_STEP + SHADES // 2), SHADES
).astype(np.uint8)

Item = TypeVar("Item", str, bytes)
Describe = Callable[[int], Answer | None]


def embedded(message: Json) -> str:
    """JSON values and bytes, as compressed text for a page."""
    return base64.b64encode(gzip.compress(pack(message), 6, mtime=0)).decode()


class Numbered(Generic[Item]):
    """Gives equal items one number, and notes which stops use it."""

    def __init__(self) -> None:
        self._numbers: dict[Item, int] = {}
        self._uses: list[set[int]] = []

    def start_stop(self) -> None:
        self._uses.append(set())

    def number(self, item: Item) -> int:
        number = self._numbers.setdefault(item, len(self._numbers))
        self._uses[-1].add(number)
        return number

    def used_by(self, stops: Iterable[int]) -> list[Item]:
        """All items in order, with those that only other stops use left empty."""
        used = set().union(*(self._uses[stop] for stop in stops))
        return [item if number in used else item[:0] for item, number in self._numbers.items()]


class Recorder:
    def __init__(self) -> None:
        self._tiles, self._texts = Numbered[bytes](), Numbered[str]()
        self._stops: list[Json] = []
        self._carryover = Carryover()

    def _json(self, value: Json) -> int:
        return self._texts.number(json.dumps(value, separators=(",", ":"), allow_nan=False))

    def _mosaic(self, mosaic: Json) -> Json:
        """Its tiles' numbers in reading order, and the number of all the rest."""
        form = dict(mosaic)
        pixels = COARSE[np.frombuffer(form.pop("pixels"), np.uint8)].reshape(form["height"], form["width"])
        if not form["strips"]:  # tiles lie one pixel apart
            lines, columns = form["lines"], form["columns"]
            spaced = np.empty((form["height"] + 1, form["width"] + 1), np.uint8)
            spaced[:-1, :-1] = pixels
            cells = spaced.reshape(lines, len(spaced) // lines, columns, -1)[:, :-1, :, :-1]
            pixels = cells.swapaxes(1, 2).reshape(lines * columns, -1)
        return {"form": self._json(form), "tiles": [self._tiles.number(tile.tobytes()) for tile in pixels]}

    def _panel(self, panel: Json) -> int:
        return self._json(panel | {"mosaic": self._mosaic(panel["mosaic"])} if panel.get("mosaic") else panel)

    def _answers(self, numbers: Iterable[int], describe: Describe | None) -> list[tuple[int, int]]:
        found = []
        for number in sorted(numbers):
            work.give_way()
            if answer := Encoder().message(Scene(across(), answer=describe and describe(number)))["answer"]:
                pictures = [one | {"mosaic": self._mosaic(one["mosaic"])} for one in answer["pictures"]]
                activity = answer["activity"] and self._tiles.number(answer["activity"])
                bars = [(name, round(share, 3)) for name, share in answer["bars"]]
                short = {"pictures": pictures, "activity": activity, "bars": bars}
                found.append((number, self._json(answer | short)))
        return found

    def add(
        self, status: Status, layouts: Mapping[str, Layout], unit: Describe | None, row: Describe | None
    ) -> None:
        """The next stop: each view's layout by its title, and what to say of a unit or a row on show."""
        self._tiles.start_stop()
        self._texts.start_stop()
        views, units, rows = [], set[int](), set[int]()
        for title, layout in layouts.items():
            message = Encoder().message(Scene(layout, status))
            del message["palettes"]
            for panel in message["panels"]:
                pointable = panel.get("mosaic") or panel
                units.update(pointable.get("units", ()))
                rows.update(pointable.get("rows", ()))
            views.append((title, self._json(message | {"panels": [*map(self._panel, message["panels"])]})))
        answers = {"units": self._answers(units, unit), "rows": self._answers(rows, row)}
        self._stops.append({"epoch": status.epoch, "views": views} | answers)

    def add_frame(self, frame: Frame, views: Mapping[str, View], *, with_rows: bool = True) -> None:
        """A stop as the app would show it live. The first view gives the status."""
        carryover = self._carryover
        carryover.at_rest = frame.done or not frame.epoch
        status = next(iter(views.values())).status(frame, carryover)
        stopped = [
            f"{name} stopped at epoch {one.epoch:g}. {one.failure}"
            for name, one in ({"The run": frame} | frame.twins).items()
            if one.failure
        ]
        self.add(
            status._replace(notes=[*status.notes, *stopped]),
            {title: view.layout(frame, frame, carryover) for title, view in views.items()},
            lambda unit: answer_to(frame, unit, None, carryover, with_rows=with_rows, can_open=False),
            (lambda row: answer_to(frame, None, row, carryover)) if with_rows else None,
        )

    def recording(self, most_bytes: int) -> str:
        """Stops are left out evenly until it fits that size, but enough are kept to play."""
        count = len(self._stops)
        while True:
            kept = sorted(np.linspace(len(self._stops) - 1, 0, count).round().astype(int).tolist())
            tiles = self._tiles.used_by(kept)
            text = embedded(
                {
                    "palettes": PALETTES,
                    "stops": [self._stops[stop] for stop in kept],
                    "texts": self._texts.used_by(kept),
                    "lengths": np.array([*map(len, tiles)], "<u4").tobytes(),
                    "tiles": b"".join(tiles),
                }
            )
            if len(text) <= most_bytes or count <= FEWEST_STOPS:
                return text
            count = max(min(count - 1, int(0.97 * count * most_bytes / len(text))), FEWEST_STOPS)
