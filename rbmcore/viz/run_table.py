"""Compare's one table: the runs, the settings in which they differ, their scores and a verdict."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from rbmcore.store import SavedRun
from rbmcore.training import paired
from rbmcore.training.methods import METHODS
from rbmcore.training.naming import setting_texts
from rbmcore.training.paired import NOISE, ROWS_ONLY, PairedDifference
from rbmcore.training.settings import SETTINGS
from rbmcore.training.validation_rows import RowHits
from rbmcore.viz import comparison
from rbmcore.viz.comparison import Group

BEHIND, MARGIN = "Points behind", "± 95 %"
UNPAIRED = "other rows"


class Pairing(NamedTuple):
    """Groups that were scored on the same rows, by their labels: each one's accuracy less the best's."""

    behind: dict[str, PairedDifference]
    coverage: str

    @property
    def best(self) -> str:
        return max(self.behind, key=lambda label: round(self.behind[label].mean, 12))


def pairable(groups: Sequence[Group]) -> list[Group]:
    """The most groups that share their data, seeds and validation share, and so their validation rows.

    Runs that are scored on the test rows get no verdict: it would choose by them.
    """
    families: dict[object, list[Group]] = {}
    for group in groups:
        if all(run.scored_on == "validation" for run in group.runs):
            splits = sorted((run.settings.seed, run.settings.validation) for run in group.runs)
            families.setdefault((group.runs[0].data.fingerprint, *splits), []).append(group)
    largest = max(families.values(), key=len, default=[])
    return largest if len(largest) > 1 else []


def pair(groups: Sequence[Group], hits: Mapping[str, RowHits]) -> Pairing | None:
    """For `pairable` groups, given their runs' hits by id. None if those are on different rows."""
    table = [
        [hits[run.id] for run in sorted(runs, key=lambda run: run.settings.seed)] for _, _, runs in groups
    ]
    if len({tuple(one.rows.tobytes() for one in row) for row in table}) != 1:
        return None
    first, n_seeds = table[0][0], len(table[0])
    if n_seeds > 1:
        scores = [[one.hits.mean() for one in row] for row in table]
        behind = paired.behind_best_over_seeds(scores, len(first.rows))
        coverage = f"Paired over {n_seeds} seeds."
    else:
        behind = paired.behind_best_on_rows([one.hits for (one,) in table], first.groups)
        coverage = f"Paired on the same {len(first.rows):,} validation rows. {ROWS_ONLY}"
    return Pairing({group.label: each for group, each in zip(groups, behind, strict=True)}, coverage)


def verdict(pairing: Pairing) -> str:
    """A sentence that names the groups by their letters."""

    def letter(label: str) -> str:
        return label.partition(":")[0]

    best, others = (
        letter(pairing.best),
        {letter(k): v for k, v in pairing.behind.items() if k != pairing.best},
    )
    if len(others) == 1:
        ((other, behind),) = others.items()
        return f"{best} against {other}: {behind._replace(mean=-behind.mean).text()}."
    if tied := [name for name, behind in others.items() if behind.verdict == NOISE]:
        return f"{best} scores best, but it ties with {', '.join(tied)}."
    return f"{best} is clearly ahead of the others."


def _settings(groups: Sequence[Group]) -> dict[str, list[object]]:
    """A column for each thing that differs. One of plain numbers holds numbers, so that it sorts as such."""
    firsts = [group.runs[0] for group in groups]
    texts = [setting_texts(run.attempt) for run in firsts]
    for own, group in zip(texts, groups, strict=True):
        own["seed"] = ", ".join(map(str, sorted(run.settings.seed for run in group.runs)))

    def data_name(run: SavedRun) -> str:
        namesakes = {other.data.fingerprint for other in firsts if other.data.name == run.data.name}
        return run.data.name + f" ({run.data.fingerprint[:8]})" * (len(namesakes) > 1)

    kinds = {
        "Dataset": [*map(data_name, firsts)],
        "Method": [METHODS[r.settings.method].title for r in firsts],
    }
    columns: dict[str, list[object]] = {
        name: [*cells] for name, cells in kinds.items() if len(set(cells)) > 1
    }
    for name in dict.fromkeys(name for own in texts for name in own):
        cells = [own.get(name) for own in texts]
        if len(set(cells) - {None}) > 1:
            numbers = pd.to_numeric(pd.Series(cells), errors="coerce")
            is_numeric = numbers.count() == len(cells) - cells.count(None)
            columns[SETTINGS[name].symbol or SETTINGS[name].label] = [*(numbers if is_numeric else cells)]
    return columns


def _scores(groups: Sequence[Group]) -> dict[str, list[object]]:
    """In percent. A sample's figure never shares a column with a full score."""
    table = comparison.scores(groups)
    columns: dict[str, list[object]] = {}
    if (table["scored_on"] == "test").any():
        columns["Scored on"] = [*table["scored_on"]]
    if any(run.status != "finished" for group in groups for run in group.runs):
        columns["Epochs done"] = [*table["epochs"].round(1)]
    for heading, (means, spreads) in comparison.shown_scores(table).items():
        columns[f"{heading.capitalize()} %"] = [*100 * means]
        if spreads.notna().any() and "± seeds" not in columns:
            columns["± seeds"] = [*100 * spreads]
    if table["best_epoch"].notna().any():
        columns["At epoch"] = [*table["best_epoch"].round(1)]
    return columns


def run_table(groups: Sequence[Group], pairing: Pairing | None) -> pd.DataFrame:
    columns: dict[str, list[object]] = {"Run": [group.label for group in groups]}
    columns |= _settings(groups) | _scores(groups)
    if pairing:
        behind = [pairing.behind.get(group.label) for group in groups]
        others = [
            None if group.label == pairing.best else one for group, one in zip(groups, behind, strict=True)
        ]
        columns[BEHIND] = [one and abs(100 * one.mean) for one in others]
        columns[MARGIN] = [one and 100 * one.margin for one in others]
        columns["Verdict"] = [
            "best" if group.label == pairing.best else one.verdict if one else UNPAIRED
            for group, one in zip(groups, behind, strict=True)
        ]
    return pd.DataFrame(columns)
