"""Tables on the terminal and files on disk, for the commands that show and export saved work."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rbmcore.viz.exports.menu import Export


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain columns that are never cut or wrapped, so that ids can be copied and piped."""
    lines = [[*header], *(["".join(filter(str.isprintable, str(cell))) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def percent(value: float | None, spread: float | None = None) -> str:
    """Missing values, which pandas gives as NaN, are left out."""
    if value is None or value != value:
        return "-"
    return f"{100 * value:.2f}" + (
        f" ± {100 * spread:.2f}" if spread is not None and spread == spread else ""
    )


def warn(problems: Iterable[str]) -> None:
    for problem in problems:
        print(f"rbmcore: {problem}", file=sys.stderr)


def made(export: "Export", ending: str) -> bytes:
    """An export's content, with progress."""
    from rbmcore.training.progress import progress_bar
    from rbmcore.work import job

    with progress_bar(), job("Making the file"):
        return export.make(ending)


def write_file(path: Path, content: bytes, sources: Iterable[Path]) -> None:
    """`sources` are the files that the command read, and those that its runs were trained on."""
    from rbmcore.store.outputs import write_output

    write_output(path, content, sources)
    print(f"Wrote {path}", file=sys.stderr)


def _model_files(model: str) -> list[Path]:
    """What a run was trained on. A model file does not name its run, so there every saved run counts."""
    from rbmcore.store import RunStore

    store = RunStore()
    if os.path.isfile(path := Path(model).expanduser()):  # noqa: PTH113
        return [path.absolute(), *{file for saved in store.list() for file in saved.data.files}]
    return store.read(store.find(model)).data.files


def answer_rows(model: str, file: Path, options: dict[str, Any], what: str, output: Path | None) -> None:
    """Write or print `what` a model makes of the rows of a file."""
    from rbmcore.store.outputs import check_output
    from rbmcore.store.trained_model import load_model
    from rbmcore.viz.exports.menu import answers_menu, pick

    trained = load_model(model)
    sources = [file.expanduser().absolute(), *_model_files(model)] if output else []
    if output:
        check_output(output, sources)
    rows = trained.read_quietly(file, **options)
    warn(rows.notes)
    ending = output.suffix.lower().removeprefix(".") if output else "csv"
    content = made(pick(answers_menu(trained, rows), what, ending), ending)
    if output:
        write_file(output, content, sources)
    else:
        print(content.decode("utf-8-sig"), end="")
