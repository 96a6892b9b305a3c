"""CSV that a spreadsheet opens safely, and a model's features."""

import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rbmcore import work
from rbmcore.memory import check_memory
from rbmcore.store import SavedRun
from rbmcore.training.run import Run
from rbmcore.training.scoring import in_blocks
from rbmcore.training.split import as_tensor

BYTES_A_FEATURE = {"csv": 40, "npz": 12}
"""Memory for one value while the file is made."""
VALUES_AT_ONCE, FEWEST_ROWS = 30_000, 10
"""Written to CSV in one step, during which pandas holds Python's lock."""
HARMLESS = re.compile(r"[-+/ ]+|[=@]|[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?")
"""Signs alone, as in the labels + and +/-, and signed numbers. They hold nothing that could be run."""


def _as_text(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula and not HARMLESS.fullmatch(value) else value


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with a byte order mark, without which Excel misreads λ."""
    words = table.select_dtypes(exclude=["number", "bool"])
    safe = table.assign(**{name: words[name].map(_as_text) for name in words}).rename(columns=_as_text)
    file, step = io.BytesIO(), max(VALUES_AT_ONCE // max(safe.shape[1], 1), FEWEST_ROWS)
    with work.job("Writing the table"):
        for start in work.steps(range(0, max(len(safe), 1), step)):
            text = safe.iloc[start : start + step].to_csv(index=False, header=not start, lineterminator="\n")
            file.write(text.encode("utf-8" if start else "utf-8-sig"))
    return file.getvalue()


def to_npz(**arrays: Any) -> bytes:
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def history_table(runs: Sequence[SavedRun], labels: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each run and epoch. With `labels`, the first columns say which run."""
    tables = [
        pd.DataFrame(run.history).assign(scored_on=run.scored_on, on_all_rows=run.history_on_all_rows)
        for run in runs
    ]
    for table, run, label in zip(tables, runs, labels, strict=False):
        table.insert(0, "run", label)
        table.insert(1, "seed", run.settings.seed)
    return pd.concat(tables, ignore_index=True)


def check_features(n_values: int, file_format: str) -> None:
    remedy = "Export them as NPZ" if file_format == "csv" else "Export fewer"
    check_memory(
        n_values * BYTES_A_FEATURE[file_format], f"As {file_format.upper()}, these features need", remedy
    )


def features_file(run: Run, file_format: str) -> bytes:
    """The features of every training and test row, in the dataset's order."""
    data, model = run.data, run.model
    n_units = len(model.filter_norms())
    check_features((len(data.y_train) + len(data.y_test)) * n_units, file_format)
    rows = (as_tensor(x).to(run.trainer.device) for x in (data.x_train, data.x_test))
    train, test = (in_blocks(model.features, x).cpu().numpy() for x in rows)
    groups = model.unit_groups() or {"feature": slice(0, n_units)}
    names = [f"{kind}_{number}" for kind, part in groups.items() for number in range(part.stop - part.start)]
    classes = np.array(data.class_names)
    if file_format == "npz":
        arrays = {"x_train": train, "y_train": data.y_train, "x_test": test, "y_test": data.y_test}
        return to_npz(**arrays, class_names=classes, feature_names=np.array(names))
    labels = pd.DataFrame(
        {
            "split": ["train"] * len(train) + ["test"] * len(test),
            "label": classes[np.concatenate([data.y_train, data.y_test])],
        }
    )
    return to_csv(pd.concat([labels, pd.DataFrame(np.concatenate([train, test]), columns=names)], axis=1))
