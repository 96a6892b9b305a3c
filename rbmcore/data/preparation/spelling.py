"""Decides which spellings of a class or category mean the same, such as "Yes" and "yes"."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

import pandas as pd

from rbmcore.data.readers.names import listed
from rbmcore.data.readers.numbers import MISSING, is_number, to_number
from rbmcore.data.readers.table import RawTable, mapped

_PADDED_NUMBER = re.compile(r"-?(0|[1-9]\d*)[.,]0*|[-+]?[\d.]+[eE][-+]?\d+")
"""A number as a program prints it, such as 3.0 or 1e+00. Others, such as 007 or 1.10, may be codes."""


def names_in(
    table: RawTable, column: str, known: Collection[str], verbatim: bool, notes: list[str]
) -> pd.Series:
    """Read a column as the names of classes or categories.

    3.0 becomes "3". "Yes" and "yes" both take the commoner spelling, unless `verbatim`. If there are `known`
    names, a cell takes the one that it matches exactly, or else the only one that differs just in case or in
    how a number is written.
    """
    spelled = table.spelled(column)
    values = dict(zip(spelled, table.cells(column), strict=True))
    names = {text: value if _PADDED_NUMBER.fullmatch(text) else text for text, value in values.items()}
    if known:
        keys = Counter(map(_key, known))
        meant = {_key(name): name for name in known if keys[_key(name)] == 1}
        for text, name in names.items():
            is_exact = text in known or name in known or _is_long(text)
            names[text] = text if text in known else name if is_exact else meant.get(_key(values[text]), name)
    elif not verbatim:
        commonest = {_caseless(text): text for text, _ in reversed(Counter(spelled).most_common())}
        merged = {text: same for text in names if (same := commonest[_caseless(text)]) != text}
        if merged:
            pairs = listed([f"{text} as {same}" for text, same in merged.items()])
            notes.append(
                f"Names that differ only in case are one: {pairs}. "
                "To keep them apart, name the column (--categorical)."
            )
        names |= merged
    return mapped(spelled, names.get)


def _is_long(text: str) -> bool:
    return len(text) > 15 and text.isdecimal()  # more digits than a float holds


def _caseless(text: str) -> str:
    """A word in lower case, unless case may carry meaning, as in A and a, Aa and AA, or mW and MW."""
    is_word = len(set(text.casefold())) > 1 and text.lower() not in MISSING and not is_number(text)
    return (
        text.casefold()
        if is_word and text in (text.lower(), text.upper(), text.capitalize(), text.title())
        else text
    )


def _key(name: str) -> str:
    if is_number(name) and not _is_long(name):
        return repr(to_number(name.replace(",", "."), "point")).replace("nan", name)
    return _caseless(name)


def plain_name(name: str) -> str:
    """A name without case, punctuation or padding, to find those that were probably meant to be one."""
    if is_number(name := name.strip("'")):
        return _key(name)
    return re.sub(r"[^\w<>+]|_", "", unicodedata.normalize("NFKC", name).casefold()) or name


def alike_notes(names: Collection[str], kind: str) -> list[str]:
    spellings = Counter(map(plain_name, names))
    alike = [name for name in names if len(name) > 1 and spellings[plain_name(name)] > 1]
    return [f"{listed(alike)} look alike, and count as separate {kind}."] * bool(alike)
