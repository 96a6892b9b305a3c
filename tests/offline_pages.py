"""Reading an offline page without a browser, and a lesson small enough to record in a test."""

import base64
import gzip
import json
import re
import struct

import numpy as np

from rbmcore.paths import home_dir

LESSON = r"""+++
title = "Tiny <b>lesson</b>"
question = "Do labels help?"
dataset = "digits"
panels = ["filters", "accuracy"]
settings = { n_hidden = 6, lam = 1, dip = 1, epochs = 3, n_train = 150 }
controls = { lam = [1, 5], n_hidden = [4, 6] }
runs.labels = { method = "mfa-rbm" }
runs.plain = { method = "mfa-rbm", lam = 0 }
claims = [{ says = "Good.", higher = "start.reconstruction_error", lower = "labels.reconstruction_error" }]
+++
The energy is $E = -h^\top W x$. ![A picture beside it](missing.png)

## What to look for

- Strokes.
"""


def write_lesson(name, source=LESSON):
    (home_dir() / "lessons").mkdir(parents=True, exist_ok=True)
    (home_dir() / "lessons" / f"{name}.md").write_text(source, "utf-8")


class Recorded:
    """One of a page's recordings."""

    def __init__(self, html, take=""):
        raw = gzip.decompress(base64.b64decode(re.search(f'data-take="{take}">([^<]*)<', html)[1]))
        (length,) = struct.unpack("<I", raw[:4])
        self.data, arrays = json.loads(raw[4 : 4 + length]), raw[4 + length :]
        lengths, tiles = (
            arrays[at : at + size] for at, size in (self.data[n].values() for n in ("lengths", "tiles"))
        )
        self.tiles = np.split(np.frombuffer(tiles, np.uint8), np.frombuffer(lengths, "<u4").cumsum())
        self.stops, self.text = self.data["stops"], "".join(self.data["texts"])
        self.epochs = [stop["epoch"] for stop in self.stops]
        self.views = [title for title, _ in self.stops[0]["views"]]

    def json(self, number):
        return json.loads(self.data["texts"][number])

    def frame(self, stop=-1, view=0):
        frame = self.json(self.stops[stop]["views"][view][1])
        return frame | {"panels": [*map(self.json, frame["panels"])]}

    def shades(self, mosaic):
        """(tiles, pixels)"""
        return np.array([self.tiles[number] for number in mosaic["tiles"]], int)
