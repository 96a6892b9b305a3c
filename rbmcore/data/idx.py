"""The IDX format of MNIST and its relatives."""

import gzip
import math
import struct
import zlib
from collections.abc import Callable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from rbmcore.errors import InputError

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def read_idx(
    file: IO[bytes], name: str, check_shape: Callable[[tuple[int, ...]], None] | None = None
) -> NDArray[Any]:
    """The array in an open IDX file, gzipped or not. `check_shape` may refuse it before it is read."""
    packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    stream = gzip.GzipFile(fileobj=file) if packed else file
    try:
        zero, code, n_dimensions = struct.unpack(">HBB", stream.read(4))
        if zero or code not in _TYPES or not n_dimensions:
            raise InputError(f"{name!r} is not an IDX file. Use the file as it was published.")
        shape = struct.unpack(f">{n_dimensions}I", stream.read(4 * n_dimensions))
        if check_shape:
            check_shape(shape)
        size = math.prod(shape) * np.dtype(_TYPES[code]).itemsize
        content = stream.read(size + 1)
        if len(content) != size:
            raise EOFError
    except (struct.error, EOFError, OSError, zlib.error) as error:
        raise InputError(f"{name!r} is damaged or cut short. Copy or download it again.") from error
    return np.frombuffer(content, _TYPES[code]).reshape(shape)
