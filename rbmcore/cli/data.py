"""`rbmcore data`: list the datasets, and fetch those that need a download."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rbmcore.cli.output import write_file
from rbmcore.errors import InputError

if TYPE_CHECKING:
    from rbmcore.data.catalogue import Entry

command = typer.Typer(help="List the datasets, and download the papers' own.")
AsJson = Annotated[bool, typer.Option("--json", help="Print the list as JSON.")]


@command.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_datasets(as_json)


@command.command("list")
def list_datasets(as_json: AsJson = False) -> None:
    """Show each dataset, its size, and whether its files are here and intact."""
    from rich.console import Console
    from rich.table import Table

    from rbmcore.data.catalogue import CATALOGUE
    from rbmcore.data.download import status
    from rbmcore.data.sources import megabytes
    from rbmcore.paths import data_dir

    if as_json:
        rows = [
            {
                "name": entry.name,
                "status": status(entry.source),
                "bytes": entry.source.size if entry.source else 0,
                "about": entry.about,
                "credit": entry.credit,
                "terms": entry.source.terms if entry.source else None,
            }
            for entry in CATALOGUE.values()
        ]
        print(json.dumps(rows, indent=2))
        return
    table = Table("Dataset", "Status", "Download", "What it is", box=None, pad_edge=False)
    for entry in CATALOGUE.values():
        size = megabytes(entry.source.size) if entry.source else ""
        table.add_row(entry.name, status(entry.source), size, entry.title)
    Console().print(table)
    print(f"\nFiles are kept in {data_dir()}. `rbmcore data fetch NAME` downloads or repairs a dataset.")


@command.command()
def fetch(
    names: Annotated[list[str], typer.Argument(help="Datasets, as `rbmcore data` lists them.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before downloading.")] = False,
) -> None:
    """Download datasets, after showing their size and terms. Damaged files are replaced."""
    from rbmcore.data.catalogue import find_entry

    for entry in [find_entry(name) for name in names]:  # a misspelt name stops all before any download
        _fetch(entry, ask=not yes and sys.stdin.isatty())


@command.command()
def example() -> None:
    """Write the app's example table, wine.csv, into this folder."""
    from rbmcore.ui.your_data import draft

    for name, content in draft.example().contents.items():
        if Path(name).exists():
            raise InputError(f"There is a {name} here already. Move it, or use another folder.")
        write_file(Path(name), content, sources=())


def _fetch(entry: "Entry", ask: bool) -> None:
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    from rbmcore.data import download
    from rbmcore.data.sources import megabytes

    source = entry.source
    files = download.needed(source) if source else []
    if source is None or not files:
        print(f"{entry.name} is ready: there is nothing to download.")
        return
    size = sum(file.size for file in files)
    print(f"{entry.name}: {megabytes(size)} from {source.addresses[0]}")
    print(f"Credit: {entry.credit}\nTerms: {source.terms}", flush=True)
    if ask and not typer.confirm("Download it?", default=True):
        return
    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(entry.name, total=size)
        download.fetch(source, lambda done, _: bar.update(task, completed=done))
    print(f"{entry.name} is ready in {source.directory}; the checksums match.")
