"""One HTML file with all that it needs inside: styles, scripts and recordings."""

import base64
import posixpath
import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rbmcore.paths import asset

MOST_BYTES = 9_500_000
"""Of a page's recordings and weights together. With the scripts, it stays under 10 MB."""
GENERATOR = '<meta name="generator" content="RBM Lab">'
PLAYER = "offline/main.js"
STYLES = ("stage/stage.css", "offline/page.css")
IMPORT = re.compile(r'(?<=from ")\.[^"]+\.js(?=")')


class Page(NamedTuple):
    html: str
    contents: str
    """What it holds of the data, in words."""


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def _data_url(content: str, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content.encode()).decode()}"


def import_map(entry: str) -> dict[str, str]:
    """A module under assets/ and all that it imports, each as a data: URL under its path.

    A browser loads no module from a folder on disk. And a data: URL has no neighbours, so every relative
    import is rewritten to such a path.
    """
    modules: dict[str, str] = {}

    def add(name: str) -> str:
        def add_import(found: re.Match[str]) -> str:
            return add(posixpath.normpath(posixpath.join(posixpath.dirname(name), found[0])))

        if name not in modules:
            modules[name] = ""  # modules may import each other
            source = IMPORT.sub(add_import, asset(name).read_text("utf-8"))
            modules[name] = _data_url(source, "text/javascript;charset=utf-8")
        return name

    add(entry)
    return modules


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(asset("offline"))
    return Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def render(template: str, **values: Any) -> str:
    """A template of assets/offline. Values are escaped, so a run or a class may have any name."""
    return (
        _templates()
        .get_template(template)
        .render(
            generator=GENERATOR,
            icon=_data_url(asset("icon.svg").read_text("utf-8"), "image/svg+xml"),
            styles="".join(asset(name).read_text("utf-8") for name in STYLES),
            modules=import_map(PLAYER),
            player=PLAYER,
            **values,
        )
    )
