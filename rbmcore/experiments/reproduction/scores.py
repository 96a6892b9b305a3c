"""From recorded runs to the figures in a table's cells, and to verdicts on the papers' claims."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass

from rbmcore.experiments.reproduction.experiment import Cell, PaperClaim, ResultsTable
from rbmcore.experiments.reproduction.results import Record

Records = Mapping[tuple[str, int], Record]
NOT_RUN = "not run"


def runs_of(job: str | None, records: Records) -> list[Record]:
    return [records[key] for key in sorted(records) if key[0] == job]


def format_number(cell: Cell, number: float) -> str:
    return f"{number:,.0f}" if cell.unit == "count" else f"{number:.2f}"


@dataclass(frozen=True)
class CellScore:
    """A cell's figure for each seed that was run, in the cell's unit."""

    cell: Cell
    by_seed: Mapping[int, float]
    failures: int = 0

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.by_seed.values()) if self.by_seed else None

    @property
    def spread(self) -> float | None:
        """The sample standard deviation over seeds."""
        several = len(self.by_seed) > 1 and self.cell.unit != "count"
        return statistics.stdev(self.by_seed.values()) if several else None

    @property
    def ours(self) -> str:
        if self.mean is None:
            return "failed" if self.failures else NOT_RUN if self.cell.job else "cited"
        spread = "" if self.spread is None else f" ± {self.spread:.2f}"
        return (
            format_number(self.cell, self.mean)
            + spread
            + (f" and {self.failures} failed" if self.failures else "")
        )

    @property
    def published(self) -> str:
        return "" if self.cell.published is None else format_number(self.cell, self.cell.published)


def score(cell: Cell, records: Records) -> CellScore:
    offset, factor = {"accuracy": (0, 100), "error": (100, -100)}.get(cell.unit, (0, 1))
    values = {run.seed: run.values.get(cell.value) for run in runs_of(cell.job, records)}
    numbers = {seed: value for seed, value in values.items() if isinstance(value, int | float)}
    failures = sum("failure" in run.values for run in runs_of(cell.job, records))
    return CellScore(cell, {seed: offset + factor * value for seed, value in numbers.items()}, failures)


def grid(table: ResultsTable, records: Records) -> tuple[list[str], dict[str, list[CellScore | None]]]:
    """The column names, and each row's scores. None marks a place that has no cell."""
    columns = list(dict.fromkeys(cell.column for cell in table.cells))
    rows: dict[str, list[CellScore | None]] = {cell.row: [None] * len(columns) for cell in table.cells}
    for cell in table.cells:
        rows[cell.row][columns.index(cell.column)] = score(cell, records)
    return columns, rows


def _figure(cell: Cell, records: Records) -> float | None:
    return score(cell, records).mean if cell.job else cell.published


def verdict(claim: PaperClaim, records: Records) -> tuple[bool | None, str]:
    """Whether the claim held in every comparison that was run (None if none was), and that in words."""
    margins = []
    for better, worse in claim.pairs:
        ahead, behind = _figure(better, records), _figure(worse, records)
        if ahead is not None and behind is not None:
            margins.append(round(ahead - behind if better.unit == "accuracy" else behind - ahead, 9))
    if not margins:
        return None, "Not run."
    wins, cell = sum(margin > 0 for margin in margins), claim.pairs[0][0]
    mean = statistics.fmean(margins)
    points = " points" if cell.unit in ("accuracy", "error") else ""
    gap = f"{format_number(cell, abs(mean))}{points} {'in its favour' if mean > 0 else 'against it'}"
    if len(margins) == 1:
        return wins == 1, f"{'Holds' if wins else 'Does not hold'} here: {gap}."
    return wins == len(margins), f"Holds in {wins} of {len(margins)} comparisons; on average {gap}."
