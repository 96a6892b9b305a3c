"""An experiment's results in forms that leave the program: Markdown, and flat rows for JSON or CSV."""

from typing import Any

from rbmcore.experiments.reproduction.experiment import Experiment, ResultsTable
from rbmcore.experiments.reproduction.scores import CellScore, Records, grid, runs_of, score, verdict


def _text(found: CellScore | None) -> str:
    if found is None:
        return ""
    return found.ours + (f" ({found.published})" if found.published else "")


def _markdown_table(table: ResultsTable, records: Records) -> str:
    columns, rows = grid(table, records)
    lines = [["", *columns], *([row, *map(_text, scores)] for row, scores in rows.items())]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def markdown(experiment: Experiment, records: Records) -> str:
    parts = [f"## {experiment.paper}, {experiment.title}"]
    for table in experiment.tables:
        cites = any(cell.published is not None for cell in table.cells)
        legend = " The paper's figures are in brackets." if cites else ""
        parts += [f"{table.title}. {table.about}{legend}", _markdown_table(table, records)]
    parts.append("\n".join(f"- {claim.text} {verdict(claim, records)[1]}" for claim in experiment.claims))
    return "\n\n".join(filter(None, parts))


def flat_rows(experiment: Experiment, records: Records) -> list[dict[str, Any]]:
    """One row a cell. `ours` is None where nothing was run."""
    return [
        {
            "experiment": experiment.name,
            "table": table.title,
            "row": cell.row,
            "column": cell.column,
            "unit": cell.unit,
            "ours": found.mean,
            "spread": found.spread,
            "published": cell.published,
            "job": cell.job,
            "seeds": list(found.by_seed),
            "commits": sorted({run.commit for run in runs_of(cell.job, records)}),
        }
        for table in experiment.tables
        for cell in table.cells
        for found in [score(cell, records)]
    ]
