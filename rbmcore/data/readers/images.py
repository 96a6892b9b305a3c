"""Image files, one folder a class, as a table of pixels of one size."""

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers import limits
from rbmcore.data.readers.files import File, reading
from rbmcore.data.readers.names import listed, natural_key, quoted, tidy
from rbmcore.data.readers.options import ReadOptions
from rbmcore.data.readers.parts import held_out_part, split_rows
from rbmcore.data.readers.polarity import common_paper, match_paper
from rbmcore.data.readers.table import RawTable, from_frame
from rbmcore.errors import InputError

SUFFIXES = {f".{end}" for end in "png jpg jpeg jfif bmp gif tif tiff webp pgm ppm pbm".split()}  # noqa: SIM905
LONGEST_SIDE = 64
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")  # none that runs another program
_PARTS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_PARTS |= dict.fromkeys(("val", "valid", "validation"), "val")
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_GREYED = "Colour was turned to grey. To keep it, train with the colour set to rgb (--colour)."
Picture = File | Image.Image


def as_planes(x: NDArray[Any], colour: str | None, notes: list[str]) -> NDArray[Any]:
    """A four-dimensional array of images as (n, height, width) or (n, planes, height, width)."""
    if x.shape[3] <= 4 < x.shape[1]:
        x = np.moveaxis(x, 3, 1)
    if x.shape[1] == 1 or (x.shape[1] == 3 and colour != "rgb" and (x == x[:, :1]).all()):
        return x[:, 0]
    if x.shape[1] != 3 or colour == "rgb":
        return x
    notes.append(_GREYED)
    grey = np.einsum("nphw,p->nhw", x, _LUMA)
    return grey.round() if x.dtype.kind in "iu" else grey.clip(x.min(), x.max())


def read_images(
    name: str, files: list[File], options: ReadOptions, fitted: Preprocessing | None, labelled: bool
) -> RawTable:
    notes = []
    if others := sorted(file.name for file in files if file.suffix not in SUFFIXES):
        notes.append(f"Left out, as not images that can be read: {listed(others)}.")
    images = sorted((f for f in files if f.suffix in SUFFIXES), key=lambda file: natural_key(tidy(file.name)))
    parts, labels = _folders(name, images) if labelled else (None, None)
    training: Sequence[int] = ()
    if not fitted:
        size = options.shape or _common_size(images)
        fitted = Preprocessing(image_files=True, decoded_shape=[3] * (options.colour == "rgb") + [*size[-2:]])
        if held_out := held_out_part(parts):
            training = np.flatnonzero(parts != held_out).tolist()
        else:
            training = range(len(images)) if options.test else split_rows(labels, options)[0].tolist()
    table = image_table(name, images, fitted, notes, training)
    return replace(table, labels=labels, parts=parts, ids=pd.Series([f.name for f in images], name="file"))


def image_table(
    name: str,
    images: Sequence[Picture],
    fitted: Preprocessing,
    notes: list[str],
    training: Sequence[int] = (),
) -> RawTable:
    """Decode images into a table with a row of pixels for each.

    The images at the indices `training` decide the grey levels, background and polarity of all. If there are
    none, those come from `fitted`, or else from each image alone, so that no image affects another.
    """
    if not (shape := fitted.decoded_shape) or shape[:-2] not in ([], [3]):
        raise InputError(
            f"{name!r} holds images, but the model takes rows of {fitted.n_features:,} features."
        )
    planes, height, width = [1, *shape][-3:]
    if fitted.transpose and not fitted.image_files:  # the training rows lay on their side, but files do not
        height, width = width, height
    limits.check_size(name, len(images), planes * height * width)
    sizes, pages, extremes = zip(*map(_survey, images), strict=True)
    if resized := len(sizes) - sizes.count((height, width)):
        notes.append(f"{resized:,} of {len(images):,} images were resized to {height}x{width}.")
    if paged := [_name(image) for image, count in zip(images, pages, strict=True) if count > 1]:
        notes.append(f"Only the first page or frame was read of {listed(paged, 3)}.")
    if deep := [value for at in training for value in extremes[at]]:
        is_full = (min(deep) >= 0 and 2**15 <= max(deep) < 2**16) or min(deep) == max(deep)
        fitted = fitted.updated(levels=[0, 65535] if is_full else [min(deep), max(deep)])
    levels = [pair and (fitted.levels or _usual_levels(*pair)) for pair in extremes]
    for black, white in list(dict.fromkeys(map(tuple, filter(None, levels))))[:3]:
        notes.append(f"In images that are not of 8 bits, {black:g} became black and {white:g} white.")

    pixels = np.empty((len(images), planes, height, width), np.uint8)
    opacity = {}
    for at, image in enumerate(images):
        rgba = _pixels(image, height, width, levels[at])
        colours = np.moveaxis(rgba[..., :3], 2, 0)
        if planes == 1 and _GREYED not in notes and (colours != colours[0]).any():
            notes.append(_GREYED)
        pixels[at] = colours if planes == 3 else (rgba[..., :3] @ _LUMA).round()
        if rgba[..., 3].min() < 255:
            opacity[at] = rgba[..., 3].copy()
    if training and opacity:
        fitted = fitted.updated(background=_background(pixels, opacity))
    for at, alpha in opacity.items():
        # With a known paper, take whichever background shows the ink: the polarity is matched below.
        if fitted.background is None or fitted.paper:
            background = _background(pixels[at : at + 1], {0: alpha})
        else:
            background = fitted.background
        if (note := f"Transparent areas became {'white' if background else 'black'}.") not in notes:
            notes.append(note)
        pixels[at] = (pixels[at] * (alpha / 255) + background * (1 - alpha / 255)).round()

    if training:
        fitted = fitted.updated(paper=common_paper(pixels[training[:: 1 + len(training) // 1000]]))
    elif fitted.paper:
        pixels = match_paper(pixels, fitted.paper, 0, 255, notes)
    table = from_frame(name, pd.DataFrame(pixels.reshape(len(pixels), -1), copy=False))
    return replace(table, found=fitted, notes=notes, are_pixels=True)


def _usual_levels(low: float, high: float) -> list[float]:
    """Black and white for an image of over 8 bits: the smallest common bit depth that holds its values."""
    whites = [white for white in (1, 255, 1023, 4095, 16383, 65535) if low >= 0 and high <= white]
    return [0, whites[0]] if whites else [low, max(high, low + 1)]


def _folders(name: str, images: list[File]) -> tuple[NDArray[Any], pd.Series]:
    """Each image's part (train, val or test) and class. Folders that wrap all the images are skipped."""
    paths = [file.name.split("/")[:-1] for file in images]
    while len({tuple(path[:1]) for path in paths}) == 1 and any(len(path) > 1 for path in paths):
        paths = [path[1:] for path in paths]
    parts = ["train"] * len(paths)
    if all(path and path[0].lower() in _PARTS for path in paths) and any(len(path) > 1 for path in paths):
        parts, paths = [_PARTS[path[0].lower()] for path in paths], [path[1:] for path in paths]
    if loose := [file.name for file, path in zip(images, paths, strict=True) if not path]:
        raise InputError(
            f"{name!r} has images outside any class folder: {listed(loose, 3)}. "
            "Put each image in a folder named after its class."
        )
    files = pd.Index([quoted(file.name) for file in images], name="image")
    return np.array(parts), pd.Series([tidy(path[0]) or "(blank)" for path in paths], files)


def _name(image: Picture) -> str:
    return image.name if isinstance(image, File) else "an image"


@contextmanager
def _opened(image: Picture) -> Iterator[Image.Image]:
    with reading(_name(image), "Replace or delete that image"), warnings.catch_warnings(action="ignore"):
        opened = Image.open(io.BytesIO(image.read()), formats=_FORMATS) if isinstance(image, File) else image
        if opened.width * opened.height > limits.MAX_IMAGE_PIXELS:
            limit = f"{limits.MAX_IMAGE_PIXELS:,} pixels"
            raise InputError(f"{_name(image)!r} is over the limit of {limit}. Shrink it.")
        yield opened


def _deep_values(image: Picture, opened: Any) -> NDArray[Any] | None:
    """The values of an image of more than 8 bits, the right way up. None for any other."""
    if opened.mode.startswith(("I", "F")):
        return np.asarray(ImageOps.exif_transpose(opened))
    if not isinstance(image, File) or not re.search(r"RGBA?;16[BLN]", str(opened.tile)):
        return None
    # Of 16-bit colour, Pillow keeps only the high bytes. Told the other byte order, it gives the low ones.
    halves = []
    for swaps in ({}, {"16B": "16L", "16L": "16B", "16N": "16B"}):
        half: Any = Image.open(io.BytesIO(image.read()), formats=_FORMATS)
        mode, *rest = np.atleast_1d(np.array(half.tile[0].args, object))
        mode = mode[:-3] + swaps.get(mode[-3:], mode[-3:])
        half.tile = [tile._replace(args=(mode, *rest) if rest else mode) for tile in half.tile]
        halves.append(np.asarray(ImageOps.exif_transpose(half), np.uint16))
    return halves[0] * 256 + halves[1]


def _size(opened: Image.Image) -> tuple[int, int]:
    """Height and width, the right way up."""
    is_turned = "exif" in opened.info and opened.getexif().get(ExifTags.Base.Orientation, 1) > 4
    return (opened.width, opened.height) if is_turned else (opened.height, opened.width)


def _survey(image: Picture) -> tuple[tuple[int, int], int, list[float]]:
    """An image's size and pages and, where it has over 8 bits, its least and greatest value."""
    with _opened(image) as opened:
        values, extremes = _deep_values(image, opened), []
        if values is not None:
            if not np.isfinite(values := np.atleast_3d(values)[..., :3]).all():
                raise InputError(f"{_name(image)!r} has pixels that are not numbers. Replace that image.")
            extremes = [float(values.min()), float(values.max())]
        return _size(opened), getattr(opened, "n_frames", 1) if opened.format != "MPO" else 1, extremes


def _common_size(images: list[File]) -> tuple[int, int]:
    sizes: Counter[tuple[int, int]] = Counter()
    for file in images:
        with _opened(file) as opened:
            sizes[_size(opened)] += 1
    (height, width), count = sizes.most_common(1)[0]
    if 2 * count <= sizes.total():
        height, width = (median_low(side) for side in zip(*sizes.elements(), strict=True))
    shrink = min(1, LONGEST_SIDE / max(height, width))
    return max(1, round(height * shrink)), max(1, round(width * shrink))


def _pixels(picture: Picture, height: int, width: int, levels: list[float]) -> NDArray[np.uint8]:
    """(height, width, RGBA), the right way up. `levels` are black and white, if the image is deep."""
    with _opened(picture) as opened:
        if (values := _deep_values(picture, opened)) is None:
            if opened is not picture:  # a large JPEG decodes at a fraction of its size
                opened.draft(None, (2 * max(height, width),) * 2)
            image = ImageOps.exif_transpose(opened)
        else:
            shades = (values.astype(np.float64) - levels[0]) / ((levels[1] - levels[0]) / 255)
            if shades.shape[2:] == (4,):  # opacity has a range of its own
                shades[..., 3] = values[..., 3] * (255 / max(1, values[..., 3].max()))
            image = Image.fromarray(shades.round().clip(0, 255).astype(np.uint8))
        shrinking = image.width >= width and image.height >= height
        method = Image.Resampling.BOX if shrinking else Image.Resampling.BILINEAR
        return np.asarray(image.convert("RGBA").resize((width, height), method))


def _background(pixels: NDArray[np.uint8], opacity: dict[int, NDArray[np.uint8]]) -> int:
    """Black or white, to fill transparent areas: like the opaque images' edges, or else unlike the ink."""
    if opaque := [at for at in range(len(pixels)) if at not in opacity][:1000]:
        return 255 * int(pixels[opaque][:, :, [0, -1]].mean() > 127)
    ink = sum(float((pixels[at].mean(axis=0) * alpha).sum()) for at, alpha in opacity.items())
    return 255 * int(ink <= 127 * sum(float(alpha.sum()) for alpha in opacity.values()))
