"""What the lab's controls are set to, and its form in the URL."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rbmcore.data.catalogue import DEFAULT_DATASET
from rbmcore.data.dataset import Dataset
from rbmcore.errors import InputError
from rbmcore.lessons.demos import DEMOS, OPENING, Demo
from rbmcore.live.comparison import Comparison
from rbmcore.store.folder import RUN_ID
from rbmcore.training.group import Twins
from rbmcore.training.methods import DEFAULT_METHOD
from rbmcore.training.presets import DEFAULT, changes_for, presets_for, resolve
from rbmcore.training.run import twins_of
from rbmcore.training.settings import SETTINGS, Settings, find_setting

QUERY_KEYS = {"dataset", "method", "preset", "twin", "vary", "tries", *SETTINGS}
MOST_TRIES = 4


def twin_in_url(text: str) -> str:
    return text.lower() if re.fullmatch(r"(?i)1|(?!false|no$|off)[a-z-]+", text) else ""


@dataclass
class LabConfig:
    dataset: str = DEFAULT_DATASET
    method: str = DEFAULT_METHOD
    preset: str = DEFAULT
    changes: dict[str, Any] = field(default_factory=dict)
    """The settings that the visitor has set, over the preset."""
    twin: str = ""
    """A name from `twins_of`, or "" for no twin. Any other text, such as "1", means the method's first."""
    comparison: Comparison | None = None
    """The values being compared, which replace the twin. The main run has the first value."""
    tries: tuple[str, ...] = ()
    """The ids of earlier runs, whose curves stay on the chart."""

    @classmethod
    def of(cls, key: str, data: Dataset, settings: Settings, twin: str = "") -> "LabConfig":
        """The config that gives exactly these settings. Runs record no preset, so the nearest is used."""
        method = settings.method
        by_preset = {name: changes_for(data, settings, name) for name in presets_for(data, method)}
        preset = min(by_preset, key=lambda name: (len(by_preset[name]), name != DEFAULT))
        return cls(key, method, preset, by_preset[preset], twin)

    @classmethod
    def of_demo(cls, demo: Demo) -> "LabConfig":
        comparison = Comparison.parse(demo.vary, demo.method) if demo.vary else None
        return cls(demo.dataset, demo.method, demo.preset, twin=demo.twin, comparison=comparison)

    @classmethod
    def opening(cls) -> "LabConfig":
        """What a visitor sees first, unless their link says otherwise."""
        return cls.of_demo(DEMOS[OPENING])

    def settings(self, data: Dataset) -> Settings:
        first = {self.comparison.name: self.comparison.values[0]} if self.comparison else {}
        return resolve(data, self.method, self.preset, **self.changes | first)

    def remember(self, run_id: str) -> None:
        """Keep the curve of a run that has just been replaced."""
        self.tries = tuple(dict.fromkeys([*self.tries, run_id]))[-MOST_TRIES:]

    def twin_name(self, settings: Settings, data: Dataset) -> str:
        """The name of the chosen twin, or "" if none is chosen or the method has none."""
        names = twins_of(settings, data)
        return self.twin if self.twin in ("", *names) else next(iter(names), "")

    def twins(self, settings: Settings, data: Dataset) -> Twins:
        twin = twins_of(settings, data).get(self.twin_name(settings, data))
        return {f"twin: {twin.title}": twin.overrides} if twin else {}

    def query(self) -> dict[str, str]:
        query = {"dataset": self.dataset, "method": self.method}
        query |= {"preset": self.preset} if self.preset != DEFAULT else {}
        query |= {name: str(value).lower() for name, value in ({"seed": 0} | self.changes).items()}
        others = {"twin": self.twin, "vary": str(self.comparison or ""), "tries": ",".join(self.tries)}
        return query | {name: text for name, text in others.items() if text}

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> tuple["LabConfig", list[str]]:
        """Read a config from a URL. Also return a message for each part that was invalid and ignored."""
        config = cls(query.get("dataset", DEFAULT_DATASET), preset=query.get("preset", DEFAULT))
        config.twin = twin_in_url(query.get("twin", ""))
        faults = []
        try:
            config.method = Settings(query.get("method", DEFAULT_METHOD)).method
        except InputError as error:
            faults.append(str(error))
        for name in SETTINGS.keys() & query.keys():
            try:
                config.changes[name] = find_setting(name, config.method).parse(query[name])
            except InputError as error:
                faults.append(str(error))
        try:
            config.comparison = Comparison.parse(query["vary"], config.method) if "vary" in query else None
        except InputError as error:
            faults.append(str(error))
        config.tries = tuple(RUN_ID.findall(query.get("tries", ""))[-MOST_TRIES:])
        return config, sorted(faults)
