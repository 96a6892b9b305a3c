"""Finds the training table's columns in a test file or in new rows: by name, or else by position."""

from collections.abc import Sequence

from rbmcore.data.preparation.columns import by_name, filled_columns, find_column, is_id_name
from rbmcore.data.preparation.rows import Roles
from rbmcore.data.preprocessing import Preprocessing
from rbmcore.data.readers.header import is_label_name
from rbmcore.data.readers.names import listed
from rbmcore.data.readers.numbers import is_word
from rbmcore.data.readers.options import ReadOptions
from rbmcore.data.readers.table import RawTable, given_name
from rbmcore.errors import InputError

_NO_LABEL = (
    "A test file needs its labels. To answer rows that have none, use `rbmcore predict`; "
    "to train on them, give them as unlabelled rows (--unlabelled)"
)


def match_roles(
    table: RawTable,
    fitted: Preprocessing,
    classes: Sequence[str],
    options: ReadOptions,
    notes: list[str],
    labelled: bool = False,
) -> Roles:
    """Find the training table's features, label and ids in `table`.

    Only if `labelled` is a label required.
    """
    left_out = set() if labelled else {find_column(table, n) for n in (*options.ignore, options.label) if n}
    used, filled = [column for column in table.columns if column not in left_out], filled_columns(table)
    wanted = (fitted.label_columns or [fitted.label or "label"]) * (labelled and table.labels is None)
    ids = [c for c in filled if c in used and table.has_header and (c == fitted.id_column or is_id_name(c))]
    group = fitted.group_column if table.has_header and fitted.group_column in table.columns else None
    if table.has_header and any(map(given_name, fitted.features)):
        features = by_name(table, fitted.features, "Give it every feature of the training file, in any order")
        label = by_name(table, wanted, _NO_LABEL)
    else:
        n_features = len(fitted.features) or fitted.n_features
        label = [column for column in used if is_label_name(column)][: len(wanted) == 1]
        if len(used) > n_features + len(wanted) or label:
            used = [column for column in used if column not in ids and not is_label_name(column)]
        roles = _by_position(table, used, fitted, classes, needs_label=bool(wanted and not label))
        features, ids = _with_role(roles, "feature"), ids + _with_role(roles, "id")
        label = label or _with_role(roles, "label") * bool(wanted)
        if fitted.group_column and len(used) == len(fitted.columns):
            group = used[fitted.columns.index(fitted.group_column)]
        left_out |= set(_with_role(roles, "label"))
    id_column = min((c for c in ids if c not in features), key=lambda c: c != fitted.id_column, default=None)
    taken = {*features, *label, *left_out, id_column, group, fitted.label, *fitted.label_columns}
    if extra := [column for column in filled if column not in taken and column not in fitted.columns]:
        notes.append(f"Columns that were ignored: {listed(extra)}.")
    names = zip(features, fitted.features, strict=False)
    categorical = [column for column, name in names if name in fitted.categories]
    return Roles(features, categorical, label, id_column, [group] if group else [])


def _with_role(roles: dict[str, str], role: str) -> list[str]:
    return [column for column in roles if roles[column] == role]


def _arrangements(fitted: Preprocessing, n_features: int) -> list[list[str]]:
    """The possible roles, column by column, of a file with no header.

    Each is the training file's layout, with or without its label, its id and its unused columns.
    """
    wholes = [["id", *["feature"] * n_features, "label"], ["id", "label", *["feature"] * n_features]]
    if fitted.columns:
        roles = dict.fromkeys(fitted.label_columns or [fitted.label or ""], "label") | {
            fitted.id_column or "": "id"
        }
        roles |= dict.fromkeys(fitted.features, "feature")
        wholes = [[roles.get(column, "other") for column in fitted.columns]]
    absent = [
        {*each, *other} for other in ((), ["other"]) for each in ((), ["label"], ["id"], ["label", "id"])
    ]
    return [[role for role in whole if role not in each] for whole in wholes for each in absent]


def _by_position(
    table: RawTable, used: list[str], fitted: Preprocessing, classes: Sequence[str], needs_label: bool
) -> dict[str, str]:
    """Choose the arrangement that fits the cells best. Raise if several do, with different features."""
    names, n_features = fitted.features, len(fitted.features) or fitted.n_features
    possible = [each for each in _arrangements(fitted, n_features) if "label" in each or not needs_label]
    filled, width = filled_columns(table), len(used)
    while width > n_features and used[width - 1] not in filled and width not in map(len, possible):
        width -= 1  # a separator that ends every row
    fitting = [dict(zip(used, each, strict=False)) for each in possible if len(each) == width]
    if not fitting:
        advice = "Give those in order, and omit any other (--ignore)"
        advice = _NO_LABEL if needs_label and width == n_features else advice
        raise InputError(
            f"{table.name!r} has {width:,} columns, but the model takes {n_features:,}"
            f"{f': {listed(names)}' * bool(names)}{', and the label' * needs_label}. {advice}."
        )

    def fits_feature(column: str, name: str) -> bool:
        if name in fitted.categories:
            return bool(table.spelled(column).isin(fitted.categories[name]).any())
        return not any(map(is_word, table.texts.get(column, ())))

    def fits_role(column: str, role: str) -> bool:
        cells = table.spelled(column)
        if fitted.decoded_shape and set(table.cells(column)) == {"0"}:
            return False  # an image's corner
        if role == "label" and not fitted.label_columns:
            return bool((cells.isin([*classes, "", "?"]) | table.cells(column).isin(classes)).all())
        are_whole = not table.cells(column).str.fullmatch(r"-?\d*\.\d+").any()
        return are_whole and (
            role == "label" or cells.is_unique or fitted.id_column == fitted.group_column is not None
        )

    def merit(roles: dict[str, str]) -> tuple[int, bool]:
        n_fitting = sum(map(fits_feature, _with_role(roles, "feature"), names or [""] * n_features))
        return n_fitting, all(fits_role(c, role) for c, role in roles.items() if role in ("label", "id"))

    best = max(merits := list(map(merit, fitting)))
    chosen, *others = (roles for roles, each in zip(fitting, merits, strict=True) if each == best)
    if rivals := {
        c for other in others for c in chosen if (other[c] == "feature") != (chosen[c] == "feature")
    }:
        raise InputError(
            f"{table.name!r} has more columns than the model takes: {listed(sorted(rivals))} could each be "
            "a label or an id. Leave out the one that is no feature (--ignore)."
        )
    return chosen
