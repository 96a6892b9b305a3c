"""`rbmcore lessons`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rbmcore.cli.output import warn
from rbmcore.errors import InputError

command = typer.Typer(help="Take the lessons to a class, as pages that need no server.")


@command.command()
def export(
    folder: Annotated[Path, typer.Argument(help="Gets index.html, and a page for each lesson.")],
    only: Annotated[
        list[str] | None,
        typer.Option("--lesson", metavar="NAME", help="Only this one, such as 2-lambda. Repeatable."),
    ] = None,
) -> None:
    """Write the course as a static site. Its experiments are trained and recorded, which takes minutes."""
    from rbmcore.lessons.lesson import find_lessons
    from rbmcore.offline.course import export_course
    from rbmcore.training.progress import progress_bar

    lessons, faults = find_lessons()
    warn(faults)
    if unknown := [name for name in only or () if name not in lessons]:
        raise InputError(f"There is no lesson {unknown[0]!r:.60}. Choose from {', '.join(lessons)}.")
    with progress_bar():
        for path in export_course([one for one in lessons.values() if not only or one.name in only], folder):
            print(f"Wrote {path}", file=sys.stderr)
