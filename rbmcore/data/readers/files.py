"""Files on disk, in a zip or in memory, behind one type. Archives are read in place, never extracted."""

import gzip
import io
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from rbmcore.data.readers import limits
from rbmcore.data.readers.names import quoted, tidy
from rbmcore.errors import InputError

_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini", "ehthumbs.db", "@eadir", "icon\r"}


@dataclass(frozen=True)
class File:
    name: str
    """A relative path with forward slashes. It is shown and compared, but never opened."""
    load: Callable[[], bytes]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def read(self) -> bytes:
        with reading(self.name):
            return self.load()


@contextmanager
def reading(
    name: str, advice: str = "If it is damaged or cut short, save or copy it again"
) -> Iterator[None]:
    """Turn any exception in this block into an InputError. Each parser has its own kinds of exception."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if cause := getattr(error, "strerror", None):
            advice = "Check the path and the file"
        raise InputError(f"{name!r} cannot be read ({cause or tidy(str(error))[:100]}). {advice}.") from error


def in_memory(name: str, content: bytes) -> File:
    limits.check_file_size(name, len(content))
    return File(name.replace("\\", "/"), lambda: content)


def is_system_file(name: str) -> bool:
    return any(part.startswith((".", "~$")) or part.lower() in _SYSTEM_FILES for part in name.split("/"))


def files_of(source: Any) -> tuple[list[File], str] | None:
    """The files in a source and the source's name. None unless it is a path, an `Upload` or a file object."""
    if isinstance(source, str | os.PathLike):
        return _files_at(source)
    if callable(getattr(source, "files", None)):
        return source.files(), source.name
    if callable(getattr(type(source), "getvalue", None)):
        name, content = getattr(source, "name", "the new rows"), source.getvalue()
        return [in_memory(name, content.encode() if isinstance(content, str) else content)], name
    return None


def _files_at(given: str | os.PathLike[str]) -> tuple[list[File], str]:
    """The file itself, or all the files under a folder, and its name."""
    path = Path(given).expanduser().absolute()
    with reading(path.name):
        if path.is_dir():
            return list(_files_under(path)), path.name
        limits.check_file_size(path.name, path.stat().st_size)
    if not path.is_file():
        raise InputError(f"{path.name!r} is not an ordinary file. Save the data to a file first.")
    return [File(path.name, path.read_bytes)], path.name


def _files_under(folder: Path) -> Iterator[File]:
    def stop(error: OSError) -> None:
        raise error

    seen, count, total = set(), 0, 0
    for root, folders, names in os.walk(folder, onerror=stop, followlinks=True):
        seen.add(Path(root).resolve())  # links may lead in a circle
        folders[:] = [n for n in folders if not is_system_file(n) and Path(root, n).resolve() not in seen]
        for path in (Path(root, name) for name in names if not is_system_file(name)):
            count, total = count + 1, total + path.stat().st_size
            if path.is_file():  # a pipe would block
                yield File(path.relative_to(folder).as_posix(), path.read_bytes)
        limits.check_size(folder.name, count, 1)
        limits.check_unpacked_size(folder.name, total)


def unzipped(name: str, content: bytes) -> list[File]:
    """A zip's members. `zipfile` stops each at its declared size, so those sizes can be trusted."""
    with reading(name):
        archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_size(name, len(archive.infolist()), 1)
    limits.check_unpacked_size(name, sum(entry.file_size for entry in archive.infolist()))
    members = [File(_member_name(name, entry), partial(archive.read, entry)) for entry in archive.infolist()]
    return [each for each in members if not each.name.endswith("/") and not is_system_file(each.name)]


def _member_name(archive: str, entry: zipfile.ZipInfo) -> str:
    name = entry.filename.replace("\\", "/")
    if not entry.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    if name.startswith("/") or ".." in name.split("/"):
        raise InputError(f"{archive!r} holds {quoted(name)}, a path outside it. Zip the folder again.")
    if entry.flag_bits & 0x1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{archive!r} has a password or an unusual compression. Zip it again without.")
    return name.removeprefix("./") or "/"


def unpacked(file: File) -> tuple[str, bytes]:
    """The name and content of a file, or of the one inside it if it is gzipped."""
    if not (content := file.read()):
        raise InputError(f"{file.name!r} is empty. Export it again.")
    if not content.startswith(b"\x1f\x8b"):
        return file.name, content
    with reading(file.name), gzip.open(io.BytesIO(content)) as stream:
        content = stream.read(limits.MAX_UNPACKED_BYTES + 1)
    limits.check_unpacked_size(file.name, len(content))
    return file.name[:-3] if file.suffix == ".gz" else file.name, content
