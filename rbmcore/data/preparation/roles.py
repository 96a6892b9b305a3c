"""Choosing the role of each column of a training table: the label, a feature, an id, or none."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from rbmcore.data.preparation import columns
from rbmcore.data.preparation.grouping import group_columns
from rbmcore.data.preparation.labels import Label, chosen_label, find_label, label_name, one_hot_ends
from rbmcore.data.preparation.rows import Roles
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers.names import listed, quoted
from rbmcore.data.readers.options import NO_GROUPS, TEXT_OPTIONS, ReadOptions, flag
from rbmcore.data.readers.table import RawTable, given_name
from rbmcore.errors import InputError

_TABLE_OPTIONS = ("ignore", "include", "categorical", *TEXT_OPTIONS)
_LEFT_OUT = {
    "id": "Left out as an index or id: {}.",
    "empty": "Left out, as empty: {}.",
    "constant": "Left out, as the same text in every row: {}.",
    "dates": "Left out as dates or times: {}.",
    "text": "Left out as free text: {}. If they are categories, say so (--categorical).",
    "copy": "Left out for giving the class away: {}. It can be kept (--include).",
}


def choose_roles(table: RawTable, options: ReadOptions, notes: list[str]) -> tuple[Roles, Preprocessing]:
    """Choose the columns' roles. Return them, and the table's preprocessing record with them added."""
    if table.labels is not None:
        return _stated_roles(table, options)
    label = chosen_label(table, options.label) if options.label else []
    group = columns.find_column(table, options.group) if options.group not in (None, NO_GROUPS) else None
    chosen = (options.ignore, options.include, options.categorical)
    ignored, included, forced = ({columns.find_column(table, name) for name in names} for names in chosen)
    if {*ignored, group}.intersection(label):
        raise InputError(f"The label column {quoted(str(options.label))} is also left out. Choose one role.")

    kinds = {column: columns.kind_of(table, column) for column in columns.filled_columns(table)}
    used = [column for column in kinds if column not in ignored]
    undecided = [column for column in kinds if column not in {*label, *included, *forced}]
    repeating = [column for column in undecided if columns.is_repeating_id(table, column, kinds[column])]
    ids = [c for c in undecided if c in repeating or columns.is_row_id(table, c, kinds[c], c in used[:1])]
    # A last column of repeating ids, such as speakers or the codes C01 and C02, may also be the label.
    doubtful = [c for c in used[-1:] if c in repeating and not columns.is_id_name(c)]
    others = {c: kinds[c] for c in used if c != group and (c not in ids or c in doubtful)}
    if not label and len(others) > 1:
        label = find_label(table, others, options.empty_labels == "unlabelled", included | forced)
        notes += [f"The label was read from the one-hot columns {quoted(label_name(label))}."] * (
            len(label) > 1
        )
    groups = [group] if group else []
    if options.group is None and label:
        shared = [c for c in repeating if c not in label]
        class_codes = _copies(table, label, shared) if shared else []
        groups = group_columns(table, [c for c in shared if c not in class_codes], label)

    kinds = {
        c: "id" if c in (*ids, group) else "categories" if c in forced else kinds[c]
        for c in used
        if c not in label
    }
    features, categorical = _features(table, label, kinds, included | forced, notes)
    # Choose the id that will name the predictions. A unique one with a name of its own is preferred.
    ids = sorted(
        (c for c in kinds if kinds[c] == "id"), key=lambda c: (c in repeating, not columns.is_id_name(c))
    )
    id_column = min(ids, key=lambda c: not given_name(c) or c.startswith("Unnamed"), default=None)
    fitted = table.found.updated(
        columns=table.columns,
        features=features,
        label=label_name(label),
        label_columns=label * (len(label) > 1),
        text_labels=label[0] in table.strings,
        id_column=id_column,
        group_column=next(iter(groups), None),
    )
    return Roles(features, categorical, label, id_column, groups, verbatim=forced), fitted


def _features(
    table: RawTable, label: Label, kinds: dict[str, str], kept: set[str], notes: list[str]
) -> tuple[list[str], list[str]]:
    """The feature columns, and the categorical ones among them. Each column left out gets a note."""
    has_numbers = "numbers" in kinds.values()  # if so, a constant text column is only a remark
    kinds = kinds | {
        column: "categories"
        for column, kind in kinds.items()
        if (column in kept and kind in ("text", "constant", "dates"))
        or (kind == "constant" and not has_numbers)
    }
    features = [column for column in kinds if kinds[column] in ("numbers", "categories")]
    if not label or not features:
        beside = f" beside {listed(list(kinds))}, which look like ids or free text (--include)"
        beside *= bool(kinds and label)
        raise InputError(f"{table.name!r} needs a label column and one of features at least{beside}.")
    if len(copies := set(_copies(table, label, features)) - kept) < len(features):
        kinds |= dict.fromkeys(copies, "copy")
    for kind, note in _LEFT_OUT.items():
        if found := [column for column in kinds if kinds[column] == kind]:
            notes.append(note.format(listed(found)))
    return [c for c in features if kinds[c] != "copy"], [c for c in features if kinds[c] == "categories"]


def _stated_roles(table: RawTable, options: ReadOptions) -> tuple[Roles, Preprocessing]:
    """The roles for arrays and image folders. Their labels are stored apart, so every column is a feature."""
    for name, value in options.given().items():
        is_column = (name == "label" and table.are_pixels) or (name == "group" and value != NO_GROUPS)
        if name in _TABLE_OPTIONS or is_column:
            raise InputError(f"{flag(name)} is for tables, and {table.name!r} is not one. Leave it out.")
    return Roles(table.columns), table.found.updated(features=table.columns * table.has_header)


def _copies(table: RawTable, label: Label, features: list[str]) -> list[str]:
    """Features that give the class away, such as its code beside its name or the rest of a one-hot label."""
    for group in one_hot_ends(table, sorted([*label, *features], key=table.numbers.columns.get_loc)):
        if label[0] in group:
            return [column for column in group if column not in label]
    codes, classes = pd.factorize(table.cells(label[0]))
    if len(label) > 1 or not 2 <= len(classes) <= len(codes) / 5:
        return []
    firsts = np.unique(codes, return_index=True)[1]  # each class's first row
    # Skip long series of numbered columns, such as pixels. One of them may rightly predict the class.
    stems, copies = Counter(re.sub(r"\d+", "", column) for column in features), []
    for column in (column for column in features if stems[re.sub(r"\d+", "", column)] < 16):
        cells = table.cells(column).to_numpy() if column in table.texts else table.values[column]
        if len(set(cells[firsts])) == len(classes) and (cells == cells[firsts][codes]).all():
            copies.append(column)
    return copies
