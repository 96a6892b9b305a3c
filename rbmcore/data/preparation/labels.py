"""Finds the label column of a table. If several columns could be the label, the user is asked."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from rbmcore.data.preparation.classes import looks_measured
from rbmcore.data.preparation.columns import find_column, numbers_of
from rbmcore.data.readers.header import LABEL_NAMES
from rbmcore.data.readers.names import bare, listed
from rbmcore.data.readers.table import RawTable
from rbmcore.errors import InputError

Label = list[str]
"""The label's column, or its one-hot columns."""
_ONE_HOT_NAME = re.compile(r"(?i)(label|class|target|y)([\W_]|\d)")


class AmbiguousLabelError(InputError):
    """Several columns could be the label. `choices` are the values to offer for the option `label`."""

    choices: Sequence[str] = ()


def label_name(label: Label) -> str:
    return "..".join(dict.fromkeys((label[0], label[-1])))


def chosen_label(table: RawTable, wanted: str) -> Label:
    """The label that the user named: one column, or a range of one-hot columns written FIRST..LAST."""
    ends = [wanted] if wanted in table.columns else wanted.split("..", 1)
    places = [table.columns.index(find_column(table, end)) for end in ends]
    return table.columns[min(places) : max(places) + 1]


def one_hot_ends(table: RawTable, columns: list[str]) -> list[Label]:
    """The runs of columns at the table's start or end that are one-hot, with exactly one 1 in each row."""
    groups = []
    for step in (1, -1):
        total = np.zeros(len(table.numbers))
        for count, column in enumerate(columns[::step], start=1):
            values = numbers_of(table, column).to_numpy()
            if not values.any() or not np.isin(values, (0, 1)).all() or (total := total + values).max() > 1:
                break
            if total.all():
                groups += [columns[::step][:count][::step]] * (count > 1)
                break
    return groups


def find_label(
    table: RawTable, kinds: dict[str, str], may_be_sparse: bool, features: Collection[str]
) -> Label:
    """Find the label among the columns in `kinds`, or raise AmbiguousLabelError.

    If `may_be_sparse`, a mostly empty column can be the label. Columns that the user named as `features` are
    passed over.
    """
    found = _candidates(table, kinds, may_be_sparse)
    label, *others = [each for each in found if each[0] not in features] or found
    if not others:
        return label
    ends = (next(iter(kinds)), next(reversed(kinds)))
    choices = [label_name(each) for each in sorted([label, *others], key=lambda each: not {*each} & {*ends})]
    error = AmbiguousLabelError(
        f"The label column of {table.name!r} is ambiguous: it could be any of {listed(choices, 4)}. "
        "Choose it (--label)."
    )
    error.choices = choices[:4]
    raise error


def _candidates(table: RawTable, kinds: dict[str, str], may_be_sparse: bool) -> list[Label]:
    """The columns that could be the label, by the first of these rules that finds any.

    1. A column that is named like a label. If the name is vague, a yes-or-no last column also counts.
    2. The column in which the format keeps its label, or one-hot columns that are named like one.
    3. Every column of words, one-hot columns at either end, and a first or last column of a few numbers.
    4. A first or last column of many numbers that repeat.
    """
    used = [column for column, kind in kinds.items() if kind in ("numbers", "categories")] or list(kinds)
    first, last, inner = used[0], used[-1], [column for column in used[1:-1] if kinds[column] == "numbers"]
    counts = {end: table.cells(end).value_counts() for end in (first, last)}
    # `ends` could hold classes. Of those, `unlike` differ from the inner columns, and `few` have few values.
    ends = [end for end in counts if len(counts[end]) > 1 and not looks_measured(counts[end])]
    unlike = [end for end in ends if not inner or not _is_like(table, end, counts[end], inner, end == last)]
    few = [end for end in ends if len(counts[end]) <= 10 and (end in unlike or len(inner) < 14)]
    yes_or_no = [end for end in few if counts[end].iloc[:2].sum() >= 0.95 * len(table.numbers)]
    words, groups = _word_columns(table, kinds, may_be_sparse), one_hot_ends(table, used)
    in_groups = {column for group in groups for column in group}

    for names in LABEL_NAMES:
        if named := [column for column in kinds if bare(column) in names]:
            is_sure = names is LABEL_NAMES[0] and (first in named or not bare(named[0]).startswith("class"))
            rivals = [last] if last in yes_or_no and not is_sure and last not in named else []
            return [[column] for column in named + rivals]
    if table.usual_label in kinds:
        return [[str(table.usual_label)]]
    if named_groups := [group for group in groups if all(map(_ONE_HOT_NAME.match, group))]:
        return named_groups
    if named := [end for end in ends if bare(end) == "y" and (not words or (end == last and end in words))]:
        return [[named[-1]]]

    if len(words) == len(used) >= 8 and yes_or_no == [last]:
        return [[last]]
    if words in ([last], [*kinds][-1:]):  # the usual layout; only a yes-or-no first column competes
        numbers, groups = [end for end in yes_or_no if end not in in_groups], []
    elif words or groups:
        numbers = [end for end in few if words or end in unlike]
        if last in (ends if len(inner) < 14 else unlike) and 10 * len(counts[last]) <= len(table.numbers):
            numbers.append(last)  # such as a count of many values, which each recur
        numbers = [end for end in numbers if end not in in_groups]
    else:
        repeating = [end for end in ends if (counts[end] == 1).sum() < 2]
        numbers = repeating if len(repeating) == 1 else unlike or ends
        numbers = [] if numbers == [first] and bare(last) == "y" else numbers
    if found := [[column] for column in kinds if column in words or column in numbers] + groups:
        return found
    # No column holds classes. The checks on the labels will say what is wrong with the likeliest.
    is_first = len(counts[first]) == 1 < len(counts[last]) and len(used) < 16
    return [[column for column in kinds if kinds[column] == "text"][-1:] or [first if is_first else last]]


def _word_columns(table: RawTable, kinds: dict[str, str], may_be_sparse: bool) -> list[str]:
    """The text columns that could be the label.

    These are the columns of categories. If there are none, a first or last column with many recurring texts
    counts, and then a constant last column. A mostly empty column is taken for remarks, unless
    `may_be_sparse`.
    """
    first, *_, last = kinds
    for kind, columns in (("categories", kinds), ("text", (first, last)), ("constant", (last,))):
        filled = {c: list(filter(None, table.cells(c))) for c in columns if kinds[c] == kind}
        full = [c for c, cells in filled.items() if may_be_sparse or 2 * len(cells) > len(table.numbers)]
        if found := [c for c in full if kind != "text" or 2 * len(set(filled[c])) <= len(filled[c])]:
            return found
    return []


def _is_like(table: RawTable, end: str, counts: pd.Series, inner: list[str], is_last: bool) -> bool:
    """Whether the first or last column looks like just another feature, by its name or its values."""
    neighbour = inner[-1] if is_last else inner[0]
    if np.isnan(table.values[end]).all():
        return bool(np.isnan(table.values[neighbour]).all())
    if table.has_header and re.sub(r"\d+", "0", end) == re.sub(r"\d+", "0", neighbour):
        return True
    if len(inner) >= 14 and counts.max() >= 0.8 * counts.sum():
        return True  # an image's corner
    sample = inner[:: max(1, len(inner) // 20)]
    levels = np.median([len(np.unique(table.values[column])) for column in sample])
    return bool(levels / 1.4 <= len(counts) <= levels * 1.4 or 20 < len(counts) <= 2 * levels)
