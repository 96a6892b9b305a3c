"""Writes the docs' reference from the table of settings: `make docs`."""

import sys
from pathlib import Path

from rbmcore.training.presets import method_defaults
from rbmcore.training.settings import EVERY, GROUPS, RBMS, TABLE, Setting

START = "<!-- What follows is written by `make docs`. -->"


def _defaults(setting: Setting) -> str:
    def shown(value: object) -> str:
        return f"{value:g}" if isinstance(value, float) else str(value).lower()

    values = {method: getattr(method_defaults(method), setting.name) for method in setting.methods}
    own = [f"{method} {shown(value)}" for method, value in values.items() if value != setting.default]
    return "; ".join([shown(setting.default)] * (len(own) < len(values)) + own)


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
        for setting in (row for row in TABLE.values() if row.group == group):
            methods = {EVERY: "all", RBMS: "the five RBMs"}.get(setting.methods, ", ".join(setting.methods))
            meaning = f"{setting.title}. {setting.help}".replace("|", "\\|")
            cells = (f"`{setting.name}`", meaning, setting.allowed, _defaults(setting), methods)
            lines.append(f"| {' | '.join(cells)} | {'yes' if setting.live else 'no'} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    page = Path(sys.argv[1])
    page.write_text(page.read_text("utf-8").partition(START)[0] + reference(), "utf-8")
