"""Curves and mosaics for print, and filters forming as an animation."""

import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from warnings import catch_warnings, filterwarnings

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image

from rbmcore import work
from rbmcore.viz.bands import Curve
from rbmcore.viz.mosaic import Mosaic

FIGURE_FORMATS = ("png", "svg", "pdf")
PRINT_DPI, GIF_DPI = 300, 100
PANEL_INCHES, MAX_ACROSS, LONGEST_LABEL = 3.4, 4, 44
UPRIGHT_LETTERS = 5
GAP_INCHES, GUTTER_POINTS = 0.3, 1.44
"""Between two mosaics, and between two tiles: a whole number of pixels at either resolution."""
FRAME_MS, LAST_FRAME_MS = 140, 1800
DASHES = ("-", "--", "-.", ":")
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # users' names may hold a $
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
}
Panel = tuple[str, Mosaic]

_drawing = threading.Lock()


@contextmanager
def print_figure(width: float, height: float) -> Iterator[Figure]:
    """Matplotlib's style is global, so one figure is drawn at a time."""
    with _drawing, matplotlib.rc_context(STYLE), catch_warnings():
        filterwarnings("ignore", "Glyph .* missing")
        yield Figure((width, height), layout="constrained")


def saved_as(figure: Figure, file_format: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=file_format, dpi=PRINT_DPI)
    return file.getvalue()


def shortened(label: str, most: int = LONGEST_LABEL) -> str:
    label = "".join(filter(str.isprintable, label))
    return label if len(label) <= most else f"{label[: most - 1]}…"


def curves_figure(charts: Sequence[tuple[str, Sequence[Curve]]], file_format: str) -> bytes:
    """A chart for each title, side by side. Dashes tell the curves apart in grey too."""
    most = max(len(curves) for _, curves in charts)
    width = 5.5 if len(charts) == 1 else PANEL_INCHES * len(charts)
    with print_figure(width, 3.0 + 0.19 * most) as figure:
        for axes, (title, curves) in zip(
            figure.subplots(1, len(charts), squeeze=False)[0], charts, strict=True
        ):
            lines = []
            for number, (_, colour, x, y, spread, marks, _) in enumerate(curves):
                dashes = DASHES[number % len(DASHES)]
                lines += axes.plot(x, y, color=colour, linestyle=dashes, marker="o" if len(x) < 3 else "")
                if spread:
                    axes.fill_between(
                        x, np.subtract(y, spread), np.add(y, spread), color=colour, alpha=0.18, lw=0
                    )
                for mark in marks:
                    axes.axvline(mark, color="0.6", linewidth=0.7, linestyle=":")
            axes.set(xlabel="Epoch", ylabel=title)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
            axes.grid(axis="y", color="0.92")
            if lines:
                labels = [shortened(curve.label, round(width / len(charts) * 13)) for curve in curves]
                axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(0, -0.17), borderaxespad=0)
        return saved_as(figure, file_format)


def _pixels(picture: Mosaic) -> np.ndarray:
    return np.asarray(picture.gapless.image().convert("RGBA"))[..., :3]


def _entitle(axes: Axes, title: str) -> None:
    axes.set_title("\n".join(map(shortened, title.splitlines())), loc="left")


def _draw(axes: Axes, title: str, picture: Mosaic) -> None:
    height, width = picture.gapless.pixels.shape
    # "none" embeds the pixels as they are in a vector file, so they stay crisp at any size.
    axes.imshow(_pixels(picture), interpolation="none", aspect="auto" if picture.strips else "equal")
    for rule, size, count in zip((axes.axhline, axes.axvline), (height, width), picture.grid, strict=True):
        for tile in range(1, count):
            rule(tile * size / count - 0.5, color="white", linewidth=GUTTER_POINTS)
    _entitle(axes, title)
    for axis, size, labels in (
        (axes.yaxis, height, picture.row_labels),
        (axes.xaxis, width, picture.column_labels),
    ):
        places = (np.arange(len(labels)) + 0.5) * size / max(len(labels), 1) - 0.5
        axis.set_ticks(places, [shortened(label, 16) for label in labels])
    axes.tick_params(length=0, labelsize=7)
    axes.tick_params(
        axis="x", labelrotation=90 * any(len(label) > UPRIGHT_LETTERS for label in picture.column_labels)
    )
    axes.spines[:].set_visible(False)


@contextmanager
def _panels(panels: Sequence[Panel]) -> Iterator[Figure]:
    across = min(len(panels), MAX_ACROSS)
    down = -(-len(panels) // across)
    tallness = max(1 if m.strips else min(m.pixels.shape[0] / m.pixels.shape[1], 2) for _, m in panels)
    with print_figure(PANEL_INCHES * across, (PANEL_INCHES * tallness + 0.4) * down) as figure:
        figure.set_layout_engine("constrained", wspace=GAP_INCHES / PANEL_INCHES, hspace=0.05)
        for number, (title, picture) in enumerate(panels):
            _draw(figure.add_subplot(down, across, number + 1, anchor="N"), title, picture)
        yield figure


def mosaics_figure(panels: Sequence[Panel], file_format: str) -> bytes:
    with _panels(panels) as figure:
        return saved_as(figure, file_format)


def animation(frames: Sequence[Sequence[Panel]]) -> bytes:
    """A looping GIF. Every frame has the same panels, at the same sizes."""
    images = []
    with work.job("Drawing the frames"), _panels(frames[-1]) as figure:
        figure.set_dpi(GIF_DPI)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        figure.set_layout_engine("none")  # or the panels would shift as their titles change
        for frame in work.steps(frames):
            for axes, (title, picture) in zip(figure.axes, frame, strict=True):
                axes.images[0].set_data(_pixels(picture))
                _entitle(axes, title)
            canvas.draw()
            image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
            images.append(image.quantize(method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE))
    file = io.BytesIO()
    durations = [FRAME_MS] * (len(images) - 1) + [LAST_FRAME_MS]
    images[0].save(file, "gif", save_all=True, append_images=images[1:], duration=durations, loop=0)
    return file.getvalue()
