"""Named arrays, from NPZ, MATLAB or IDX files, as a table."""

import io
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rbmcore.data.idx import read_idx
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers import limits
from rbmcore.data.readers.files import File, reading
from rbmcore.data.readers.images import as_planes
from rbmcore.data.readers.names import bare, listed, number_name, quoted, tidy
from rbmcore.data.readers.options import ReadOptions
from rbmcore.data.readers.polarity import match_paper
from rbmcore.data.readers.table import RawTable, from_frame, mapped
from rbmcore.errors import InputError

Arrays = dict[str, NDArray[Any]]
IDX_NAME = re.compile(r"(train|t10k|test)[-_.](images|labels)[-_.]idx\d[-_.]ubyte(\.gz)?$", re.IGNORECASE)
_PART = re.compile(r"train(?:ing)?|test(?:ing)?|val(?:id(?:ation)?)?")
_ROLES = dict.fromkeys(("x", "data", "images", "image", "features", "fea", "inputs"), "x")
_ROLES |= dict.fromkeys(("y", "labels", "label", "target", "targets", "gnd", "class"), "y")


def check_array_shape(name: str, shape: tuple[int, ...]) -> None:
    """Refuse an array that is too large, whether its rows run along the first axis or the last."""
    size = math.prod(shape)
    if size:
        ends = (shape[0], shape[-1]) if shape else (1,)
        n_rows = next((n for n in ends if size // n <= 3 * limits.MAX_FEATURES), ends[0])
        limits.check_size(name, n_rows, size // n_rows // (3 if len(shape) == 4 else 1))


def load_npz(name: str, members: list[File]) -> Arrays:
    """Load an NPZ file's arrays. Each header is checked for size and pickles before its array is read."""
    arrays = {}
    for key, member in ((each.name[:-4], each) for each in members if each.suffix == ".npy"):
        with reading(name):
            stream = io.BytesIO(member.load())
            old = np.lib.format.read_magic(stream) == (1, 0)
            shape, _, dtype = (
                np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
            )(stream)
            if dtype.hasobject:
                raise InputError(
                    f"{name!r}: the array {quoted(key)} holds pickled objects, which are refused as "
                    "they can run code. Save it as numbers or text, with astype(float) or astype(str)."
                )
            check_array_shape(name, shape)
            stream.seek(0)
            arrays[key] = np.load(stream, allow_pickle=False).astype(dtype.newbyteorder("="), copy=False)
    return arrays


def load_idx(files: list[File], name: str) -> Arrays:
    """Load a folder's IDX files. A file that is there both gzipped and unpacked is read once."""
    found: dict[str, File] = {}
    for file in sorted(files, key=lambda file: file.name):
        if match := IDX_NAME.search(file.name):
            key = f"{match[1]}_{match[2]}".lower().replace("t10k", "test")
            first, prefix = found.setdefault(key, file), file.name[: match.start()].rpartition("/")[2]
            if not first.name.rpartition("/")[2].startswith(prefix + match[1]):
                both = listed([first.name, file.name])
                raise InputError(f"{name!r} holds more than one set of IDX files: {both}. Keep one set.")
    check = partial(check_array_shape, name)
    return {key: read_idx(io.BytesIO(file.read()), file.name, check) for key, file in found.items()}


def read_arrays(
    name: str, arrays: Arrays, options: ReadOptions, fitted: Preprocessing | None, labelled: bool
) -> RawTable:
    if fitted and not labelled:
        keys = _feature_keys(name, arrays, options.label, fitted.n_features)
        table = unlabelled_table(
            name, [arrays[key] for key in keys], fitted, _names_in(arrays, "featurenames")
        )
        if len(keys) == 1:
            return table
        return table.noting([f"The rows of {', then '.join(map(quoted, keys))} were read."])
    if [(each.ndim, each.dtype.kind in "biuf") for each in arrays.values()] == [(2, True)]:
        return _table(name, [*arrays.values()])  # a single matrix, with the label in a column
    pairs, notes = _pairs(name, arrays, options.label), list[str]()
    colour = options.colour or ("rgb" if fitted and len(fitted.decoded_shape or ()) == 3 else None)
    xs, ys = zip(*(_samples(name, arrays, *pair, colour, notes) for pair in pairs.values()), strict=True)
    if len({x[0].size for x in xs}) > 1:
        widths = ", ".join(
            f"{quoted(pair[0])} has {x[0].size}" for pair, x in zip(pairs.values(), xs, strict=True)
        )
        raise InputError(f"{name!r}: the arrays differ in their features: {widths}. Save them alike.")
    table = _table(name, xs, _names_in(arrays, "featurenames"))
    label = next(iter(pairs.values()))[1]
    labels = mapped(pd.Series([each for y in ys for each in y.tolist()], table.numbers.index, object), _name)
    titles = _names_in(arrays, "classnames") or _names_in(arrays, "targetnames")
    are_numbers = arrays[label].dtype.kind in "biuf"
    is_titled = are_numbers and len(set(titles)) == len(titles) == len(set(labels) - {""})
    used = {bare(key) for pair in pairs.values() for key in pair}
    used |= {*["featurenames"] * table.has_header, *["classnames", "targetnames"] * is_titled}
    if unused := [key for key in arrays if bare(key) not in used]:
        notes.append(f"Arrays that were not used: {listed(unused)}.")
    parts = np.repeat(list(pairs), list(map(len, xs)))
    table = replace(table, labels=labels, class_names=tuple(titles) * is_titled, parts=parts)
    shape = xs[0].shape[1:] if xs[0].ndim > 2 else None
    return table.noting(notes, label=label, text_labels=is_titled or not are_numbers, decoded_shape=shape)


def unlabelled_table(
    name: str, arrays: Sequence[NDArray[Any]], fitted: Preprocessing, names: Sequence[str] = ()
) -> RawTable:
    """A table of new rows or images from arrays. The model's input shape tells which axis has the rows."""
    n, notes, xs = len(fitted.features) or fitted.n_features, list[str](), list[NDArray[Any]]()
    shape = tuple(fitted.decoded_shape or [n])
    for x in arrays:
        _check_real(repr(name), x)
        if x.ndim == 1 or x.shape in (shape, (*shape, 3), (*shape[1:], 3)):
            x = x[:, None] if x.ndim == n == 1 else x[None]
        elif x.shape[:-1] in (shape, (n,)) and x[0].size != n and (x.ndim > 2 or name.endswith(".mat")):
            x = np.moveaxis(x, -1, 0)
            notes.append("The samples run along the array's last axis.")
        if x.ndim == 4:
            x = as_planes(x, "rgb" if len(shape) == 3 else None, notes)
        is_misshapen = x.ndim > 2 and (x[0].size != n or (len(shape) > 1 and x.shape[-2:] != shape[-2:]))
        if is_misshapen or (xs and x[0].size != xs[0][0].size):
            given, wanted = ("x".join(map(str, each)) for each in (x.shape[1:], shape))
            raise InputError(f"{name!r} holds samples of {given} values, but the model takes {wanted}.")
        if x.ndim > 2 and fitted.paper:  # for flat rows, see `Preprocessor.with_negatives_inverted`
            black, white = map(float, fitted.pixel_range)
            x = match_paper(x, fitted.paper, black, white, notes)
        xs.append(x)
    return _table(name, xs, names if fitted.features else ()).noting(notes)


def _table(name: str, xs: Sequence[NDArray[Any]], names: Sequence[str] = ()) -> RawTable:
    """Flatten each sample to a row, and stack the arrays into one table."""
    flat = [x.reshape(len(x), -1) for x in xs]
    x = np.concatenate(flat) if len(flat) > 1 else flat[0]
    x = x.astype(np.promote_types(x.dtype, np.float32 if x.dtype.kind == "f" else np.uint8), copy=False)
    return from_frame(name, pd.DataFrame(x, columns=names if len(names) == x.shape[1] else None, copy=False))


def _feature_keys(name: str, arrays: Arrays, label: str | None, n_features: int) -> list[str]:
    """The arrays that are named as features, or else the only one that could hold them."""
    others = [key for key in arrays if key != label]
    if len(others) > 1:
        others = [key for key in others if arrays[key].ndim > 1 and arrays[key].size >= n_features]
    if keys := [key for key in arrays if _role_of(key) == "x"] or others * (len(others) == 1):
        return keys
    raise InputError(f"{name!r} holds {listed(list(arrays)) or 'no arrays'}. Name the rows' array x.")


def _pairs(name: str, arrays: Arrays, label: str | None) -> dict[str, tuple[str, str]]:
    """For each part (train, val or test) that is present, the names of its feature and label arrays."""
    found: dict[str, dict[str, str]] = {}
    for key in arrays:
        part = _PART.search(bare(key))
        if role := _role_of(key):
            which = "train" if not part else next(p for p in ("train", "test", "val") if p in part[0])
            if (other := found.setdefault(which, {}).setdefault(role, key)) != key and not label:
                raise InputError(f"{name!r} is ambiguous: it has both {listed([other, key])}. Keep one.")
    if label:
        if label not in arrays:
            raise InputError(f"{name!r} has no array {quoted(label)}. Choose from {listed(list(arrays), 8)}.")
        found.setdefault("train", {})["y"] = label
    if len(arrays) == 2 and not any(len(pair) == 2 for pair in found.values()):
        small, large = sorted(arrays, key=lambda key: arrays[key].size)
        if arrays[small].size in arrays[large].shape and (label or small) == small:
            return {"train": (large, small)}
    if not found or any(len(pair) < 2 for pair in found.values()):
        raise InputError(
            f"{name!r} needs the arrays x and y, or x_train, y_train, x_test and y_test (for IDX files, "
            f"images and labels), but it has {listed(list(arrays), 8) or 'none'}. Save it with those names."
        )
    return {part: (found[part]["x"], found[part]["y"]) for part in ("train", "val", "test") if part in found}


def _name(value: Any) -> str:
    if isinstance(value, float):
        return number_name(value) if math.isfinite(value) else ""
    return tidy(value.decode(errors="replace") if isinstance(value, bytes) else str(value))


def _samples(
    name: str, arrays: Arrays, x_key: str, y_key: str, colour: str | None, notes: list[str]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Features and labels, each with its samples along the first axis."""
    x, y, where = arrays[x_key], np.atleast_1d(arrays[y_key].squeeze()), f"{name!r}, array {quoted(x_key)}"
    _check_real(where, x)
    if y.ndim == 2 and y.dtype.kind in "biuf":
        y = y if len(y) in (x.shape[0], x.shape[-1]) else y.T
        if ((y == 1).sum(axis=1) == 1).all() and np.count_nonzero(y) == len(y):
            y = y.argmax(axis=1)
    if y.ndim != 1 or y.dtype.kind not in "biufUS":
        raise InputError(f"{name!r}: {quoted(y_key)} must hold one label a row, or one-hot rows. Save it so.")
    if len(y) not in (len(x), x.shape[-1]):
        raise InputError(
            f"{where} has {len(x):,} rows, but {quoted(y_key)} has {len(y):,} labels. Save one a row."
        )
    if len(x) != len(y):
        x = np.moveaxis(x, -1, 0)
        notes.append(f"The samples of {quoted(x_key)} run along its last axis.")
    x = as_planes(x, colour, notes) if x.ndim == 4 else x
    limits.check_size(name, len(x), x[0].size)
    return x, y


def _check_real(where: str, x: NDArray[Any]) -> None:
    if x.dtype.kind not in "biuf" or not x.size or not 1 <= x.ndim <= 4:
        raise InputError(
            f"{where} must hold real numbers, one row or image a sample, but it is {x.dtype.name} "
            f"of shape {x.shape}. Save it again."
        )


def _role_of(key: str) -> str | None:
    """Whether an array is named as features ("x"), such as test_images, or as labels ("y")."""
    return _ROLES.get(_PART.sub("", bare(key), count=1))


def _names_in(arrays: Arrays, role: str) -> list[str]:
    """The texts of the array that is named like `role`, if there is one."""
    found = [array for key, array in arrays.items() if bare(key) == role and array.dtype.kind in "US"]
    return list(map(_name, found[0].ravel().tolist())) if found else []
