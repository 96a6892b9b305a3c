"""`rbmcore predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rbmcore.cli.data_options import with_data_options
from rbmcore.cli.options import ModelArgument, RowsArgument
from rbmcore.cli.output import answer_rows


@with_data_options
def command(
    model: ModelArgument,
    file: RowsArgument,
    output: Annotated[Path | None, typer.Option(help="A .csv file; by default the table is printed.")] = None,
    *,
    data_options: dict[str, Any],
) -> None:
    """Classify new rows or images: their ids, labels, any probabilities, and which are unfamiliar."""
    answer_rows(model, file, data_options, "predictions", output)
