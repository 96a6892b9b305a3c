"""Names from users' files: made tidy, compared, sorted and quoted."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np


def tidy(text: str) -> str:
    """A name on one line, in one Unicode form, without control characters or stray spaces."""
    text = re.sub(r"\x1b\[[0-9;]*m|[\ufeff\u200b]", "", unicodedata.normalize("NFC", text))
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text).split())


def bare(name: str) -> str:
    """A name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def number_name(value: float) -> str:
    """The same name for 3 and 3.0, and for 0.1 in single and double precision."""
    if float(value).is_integer():
        return str(int(value))
    return f"{value:.7g}" if float(np.float32(value)) == value else f"{value:.15g}"


def natural_key(name: str) -> tuple[Any, ...]:
    """Sorts numbers by value, and "class 2" before "class 10"."""
    if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", name):
        return (0, float(name), name)
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return (1, [int(part) if at % 2 else part for at, part in enumerate(parts)], name)


def quoted(text: str) -> str:
    """A user's text for a message: in quotes, on one line, and short."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more
