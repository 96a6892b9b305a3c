"""Fetch a source's files into the cache: all of them, checked, or none."""

import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pooch
import requests

from rbmcore.data.sources import RemoteFile, Source
from rbmcore.errors import InputError

TIMEOUT_SECONDS = 20
SCRATCH = ".download-"
Progress = Callable[[int, int], None]
"""Called with the bytes received and the bytes to receive."""


def damaged(source: Source) -> list[RemoteFile]:
    """The files in the cache whose checksum is not the published one."""
    try:
        return [
            file
            for file, path in zip(source.files, source.paths, strict=True)
            if path.is_file() and pooch.file_hash(str(path)) != file.sha256
        ]
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename} ({error.strerror}). Check its permissions."
        ) from error


def needed(source: Source) -> list[RemoteFile]:
    """The files that `fetch` would download."""
    return source.missing() + damaged(source)


def status(source: Source | None) -> str:
    """One of: built in, not downloaded, damaged, ready."""
    if source is None:
        return "built in"
    if source.missing():
        return "not downloaded"
    return "damaged" if damaged(source) else "ready"


def fetch(source: Source, progress: Progress = lambda done, total: None) -> None:
    """Download what is missing or damaged. A failure or an interruption leaves the cache as it was."""
    files = needed(source)
    if not files:
        return
    total, done = sum(file.size for file in files), 0
    cache = source.directory.parent
    try:
        cache.mkdir(parents=True, exist_ok=True)
        _clear_abandoned(cache)
        with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=cache) as scratch:
            for file in files:
                faults = _try_mirrors(source, file, Path(scratch), progress, done, total)
                if faults:
                    raise InputError(
                        f"Could not download {file.name} ({'; '.join(faults)}). "
                        f"Try again, or {source.by_hand(files)}."
                    )
                done += file.size
            source.directory.mkdir(exist_ok=True)
            for file in files:
                Path(scratch, file.name).replace(source.directory / file.name)
    except OSError as error:
        raise InputError(
            f"Cannot write to {source.directory} ({error.strerror}). "
            "Set RBMCORE_DATA to a writable folder with enough space."
        ) from error


def _clear_abandoned(cache: Path) -> None:
    """Only a killed download leaves its folder. A live one writes to it more often than it times out."""
    for folder in cache.glob(f"{SCRATCH}*"):
        with suppress(OSError):
            written = max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
            if time.time() - written > 15 * TIMEOUT_SECONDS:
                shutil.rmtree(folder)


def _try_mirrors(
    source: Source, file: RemoteFile, folder: Path, progress: Progress, done: int, total: int
) -> list[str]:
    """Save the file from the first mirror that has it right. Returns each mirror's fault if none has."""
    faults = []
    for base in source.addresses:
        fault = _save(base + file.name, file, folder / file.name, lambda size: progress(done + size, total))
        if fault is None:
            return []
        faults.append(f"{base}: {fault}")
    return faults


def _save(url: str, file: RemoteFile, path: Path, received: Callable[[int], None]) -> str | None:
    # pooch's own downloader would write an endless answer to the disk, and counts progress by chunks.
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response, path.open("wb") as out:
            if not response.ok:
                return f"HTTP {response.status_code}"
            for chunk in response.iter_content(1 << 18):
                out.write(chunk)
                if out.tell() > file.size:
                    return "larger than the published file"
                received(out.tell())
    except requests.exceptions.ChunkedEncodingError:
        return "the connection broke"
    except requests.RequestException as error:
        return "not a web address" if isinstance(error, ValueError) else "no answer"
    return None if pooch.file_hash(str(path)) == file.sha256 else "wrong checksum"
