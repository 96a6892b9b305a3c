"""Writes the docs' reference from the table of settings: `make docs`."""

import sys
from pathlib import Path

from rbmcore.training.declarations import GROUPS, Setting
from rbmcore.training.methods import METHODS
from rbmcore.training.presets import method_defaults
from rbmcore.training.settings import SETTINGS, as_text, methods_using

START = "<!-- What follows is written by `make docs`. -->"


def _defaults(setting: Setting) -> str:
    values = {
        method: getattr(method_defaults(method), setting.name) for method in methods_using(setting.name)
    }
    own = [f"{method} {as_text(value)}" for method, value in values.items() if value != setting.default]
    return "; ".join([as_text(setting.default)] * (len(own) < len(values)) + own)


def reference() -> str:
    lines = [START]
    for group in GROUPS:
        lines += [
            "",
            f"## {group}",
            "",
            "| Name | Meaning | Values | Default | Methods | Mid-run |",
            "|---" * 6 + "|",
        ]
        for setting in (row for row in SETTINGS.values() if row.group == group):
            users = ", ".join(methods_using(setting.name))
            methods = {", ".join(METHODS): "all", ", ".join(methods_using("epochs")): "every RBM"}.get(
                users, users
            )
            meaning = f"{setting.title}. {setting.help}".replace("|", "\\|")
            cells = (f"`{setting.name}`", meaning, setting.allowed, _defaults(setting), methods)
            lines.append(f"| {' | '.join(cells)} | {'yes' if setting.live else 'no'} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    page = Path(sys.argv[1])
    page.write_text(page.read_text("utf-8").partition(START)[0] + reference(), "utf-8")
