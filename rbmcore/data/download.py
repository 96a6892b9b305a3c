"""Downloads a source's files into the cache. A file appears there only once it is complete and verified."""

import hashlib
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import requests

from rbmcore.data.sources import RemoteFile, Source
from rbmcore.errors import InputError

TIMEOUT_SECONDS = 20
PAUSES = (0.0, 1.0, 3.0)
"""The seconds to wait before each round of attempts over the mirrors."""
BUSY = (408, 429, 500, 502, 503, 504)
SCRATCH = ".download-"
OnBytes = Callable[[int, int], None]
"""Called with the bytes received and the bytes to receive."""


class _Fault(NamedTuple):
    """Why an address did not give a file, and whether it is worth another try."""

    cause: str
    may_pass: bool = False


def _is_intact(path: Path, file: RemoteFile) -> bool:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.sha256


def damaged(source: Source) -> list[RemoteFile]:
    """The files in the cache whose checksum is not the published one."""
    try:
        return [
            file
            for file, path in zip(source.files, source.paths, strict=True)
            if path.is_file() and not _is_intact(path, file)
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


def fetch(source: Source, progress: OnBytes = lambda done, total: None) -> None:
    """Download what is missing or damaged. After a failure or an interruption, the finished files stay."""
    files = needed(source)
    if not files:
        return
    total, done = sum(file.size for file in files), 0
    cache = source.directory.parent

    def received(size: int) -> None:
        progress(done + size, total)

    try:
        cache.mkdir(parents=True, exist_ok=True)
        _clear_abandoned(cache)
        with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=cache) as scratch:
            for place, file in enumerate(files):
                if faults := _try_mirrors(source, file, path := Path(scratch, file.name), received):
                    raise InputError(
                        f"Could not download {file.name} ({'; '.join(faults)}). "
                        f"Try again, or {source.by_hand(files[place:])}."
                    )
                source.directory.mkdir(exist_ok=True)
                path.replace(source.directory / file.name)
                done += file.size
    except OSError as error:
        raise InputError(
            f"Cannot write to {source.directory} ({error.strerror}). "
            "Set RBMCORE_DATA to a writable folder with enough space."
        ) from error


def _clear_abandoned(cache: Path) -> None:
    """Delete the scratch folders of killed downloads. A running one writes at least once per timeout."""
    for folder in cache.glob(f"{SCRATCH}*"):
        with suppress(OSError):
            written = max(path.stat().st_mtime for path in (folder, *folder.iterdir()))
            if time.time() - written > 15 * TIMEOUT_SECONDS:
                shutil.rmtree(folder)


def _try_mirrors(source: Source, file: RemoteFile, path: Path, received: Callable[[int], None]) -> list[str]:
    """Download the file from the first mirror that works. If none does, return each mirror's error."""
    faults: dict[str, _Fault] = {}
    for pause in PAUSES:
        if left := [base for base in source.addresses if base not in faults or faults[base].may_pass]:
            time.sleep(pause)
        for base in left:
            if not (fault := _save(base + file.name, file, path, received, file.name.endswith(".gz"))):
                return []
            faults[base] = fault
    return [f"{base}: {fault.cause}" for base, fault in faults.items()]


def _save(
    url: str, file: RemoteFile, path: Path, received: Callable[[int], None], as_sent: bool
) -> _Fault | None:
    """Download one URL to `path` and verify it. Return what went wrong, or None.

    Some servers label a .gz file as gzip-encoded without compressing it again. So with `as_sent`, the bytes
    are first tried as they came, and decoded only if their checksum is wrong.
    """
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response, path.open("wb") as out:
            if not response.ok:
                return _Fault(f"HTTP {response.status_code}", response.status_code in BUSY)
            may_be_packed_again = as_sent and response.raw.headers.pop("Content-Encoding", None)
            for chunk in response.iter_content(1 << 18):
                out.write(chunk)
                if out.tell() > file.size:
                    break
                received(out.tell())
    except requests.exceptions.SSLError:
        return _Fault("its certificate is not trusted, or TLS failed; REQUESTS_CA_BUNDLE can name a proxy's")
    except requests.exceptions.ChunkedEncodingError:
        return _Fault("the connection broke", may_pass=True)
    except requests.RequestException as error:
        return _Fault("not a web address") if isinstance(error, ValueError) else _Fault("no answer", True)
    if _is_intact(path, file):
        return None
    if may_be_packed_again:
        return _save(url, file, path, received, as_sent=False)
    return _Fault("larger than the published file" if path.stat().st_size > file.size else "wrong checksum")
