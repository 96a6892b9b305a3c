"""MATLAB files as named arrays.

SciPy's reader can crash the interpreter on a damaged file, which would end every run in the app. So a
child process, this module run as a script, converts the file to NPZ.
"""

import io
import shutil
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from rbmcore.data.readers import limits
from rbmcore.data.readers.arrays import Arrays, check_array_shape, load_npz
from rbmcore.data.readers.files import File
from rbmcore.errors import InputError

_HEADER_BYTES, _COMPRESSED, _REFUSED = 128, 15, 3


def load_matlab(file: File) -> Arrays:
    if file.start(10) == b"MATLAB 7.3" or file.start(4) == b"\x89HDF":
        raise InputError(f"{file.name!r} is in MATLAB's HDF5 format. Save it again with save(..., '-v7').")
    with tempfile.TemporaryDirectory() as scratch:
        source, target = Path(scratch, "in.mat"), Path(scratch, "out.npz")
        with file.open() as stream, source.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        # -P keeps the working folder, which holds users' files, off the child's import path.
        command = [sys.executable, "-P", "-m", __name__, ascii(file.name)[1:-1], str(source), str(target)]
        child = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
        if child.returncode == _REFUSED:
            raise InputError(child.stdout.decode(errors="replace").strip())
        if child.returncode:
            raise InputError(f"{file.name!r} is damaged or not a MATLAB file. Save it with save(..., '-v7').")
        return load_npz(File(file.name, target.stat().st_size, lambda: target.open("rb")))


def _unpacked_size(stream: IO[bytes]) -> int:
    """The sum of the sizes that the variables state; a compressed one states its own in its first bytes."""
    header = stream.read(_HEADER_BYTES)
    order, total = {b"IM": "<", b"MI": ">"}.get(header[-2:]), 0
    while order and len(tag := stream.read(8)) == 8:
        kind, size = struct.unpack(f"{order}II", tag)
        end = stream.tell() + size
        if kind == _COMPRESSED:
            _, size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(stream.read(4096), 8))
        total += size
        stream.seek(end, io.SEEK_SET)
    return total


def _plain_arrays(name: str, variables: dict[str, Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    """Sparse matrices made dense, cells made arrays, and a struct's fields named "struct_field"."""
    for key, value in variables.items():
        if key.startswith("__"):
            continue
        if isinstance(value, dict):
            prefix = "" if sum(not other.startswith("__") for other in variables) == 1 else f"{key}_"
            yield from _plain_arrays(name, {prefix + field: item for field, item in value.items()})
            continue
        if hasattr(value, "toarray"):
            check_array_shape(name, value.shape)
            value = value.toarray()
        array = np.asarray(value)
        if array.dtype.hasobject and all(np.ndim(item) == 0 for item in array.flat):
            array = np.array(array.tolist())
        yield key, np.empty(0) if array.dtype.hasobject else array


def _convert(name: str, source: Path, target: Path) -> None:
    from scipy.io import loadmat, whosmat

    with source.open("rb") as stream:
        limits.check_unpacked_size(name, _unpacked_size(stream))
    for _, shape, _ in whosmat(source):
        check_array_shape(name, shape)
    arrays: dict[str, Any] = dict(_plain_arrays(name, loadmat(source, simplify_cells=True)))
    np.savez(target, allow_pickle=False, **arrays)


if __name__ == "__main__":
    try:
        _convert(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
    except InputError as refusal:
        sys.stdout.buffer.write(str(refusal).encode())
        sys.exit(_REFUSED)
