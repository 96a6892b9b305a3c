"""All that the stage can paint, as plain values. assets/stage/types.d.ts has their counterparts."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from rbmcore.data.dataset import Labels, Rows
from rbmcore.viz.filters import Panel
from rbmcore.viz.mosaic import Mosaic

Style = Literal["solid", "dashed", "dotted", "faint"]


class Line(NamedTuple):
    name: str
    colour: str
    style: Style
    points: list[tuple[float, float]]
    """Pairs of an epoch and a value."""


class ValueAxis(NamedTuple):
    low: float
    high: float
    step: float
    unit: str = ""


class Curves(NamedTuple):
    title: str
    hint: str
    lines: list[Line]
    marks: list[tuple[float, str]]
    end: float
    """The last epoch on the axis."""
    axis: ValueAxis
    best: tuple[float, float] | None = None
    """A point of the first line to draw a dot on."""


class ClassMap(NamedTuple):
    title: str
    hint: str
    colour: str
    points: Rows  # (rows, 2), from -1 to 1
    classes: Labels
    rows: list[int]
    """Each point's number among the held-out rows."""
    class_names: Sequence[str]


class Drawing(NamedTuple):
    title: str
    hint: str
    colour: str
    uri: str


class MachineWeights(NamedTuple):
    weights: list[list[float]]  # (units, pixels)
    hidden_bias: list[float]
    visible_bias: list[float]
    class_bias: list[float]
    """One for each label. A model with no label has a single 0."""


class Block(NamedTuple):
    """Neighbouring hidden units: those of one class, or with no `label` those that all classes share."""

    name: str
    colour: str
    label: int | None
    size: int


class Term(NamedTuple):
    """A term of the loss, with the numbers of the blocks that it acts on."""

    text: str
    blocks: list[int]
    is_on: bool


class Example(NamedTuple):
    """A row of the data, on the pixels and units that are drawn."""

    x: list[float]
    label: int
    colour: str
    share: float
    """The fraction of the data that has this pattern. It is used only if the whole machine is drawn."""
    features: list[float]
    h: list[float]
    """The features with the other classes' units switched off."""
    picture: str


class Machine(NamedTuple):
    title: str
    hint: str
    is_exact: bool
    """Whether this is the whole model, and not a few of its units."""
    weights: MachineWeights
    blocks: list[Block]
    terms: list[Term]
    examples: list[Example]
    shape: tuple[int, ...]
    pixels: list[int]
    """The place in the image of each pixel that is drawn."""
    pixel_names: list[str]
    unit_names: list[str]


AnyPanel = Panel | Curves | ClassMap | Drawing | Machine


class Stack(NamedTuple):
    """Parts that lie side by side or, if `down`, one below the other. Each takes its share of the room."""

    down: bool
    parts: Sequence["AnyPanel | Stack"]
    shares: Sequence[float]


Layout = AnyPanel | Stack


def across(*parts: Layout, shares: Sequence[float] = ()) -> Stack:
    return Stack(False, parts, shares or [1] * len(parts))


def down(*parts: Layout, shares: Sequence[float] = ()) -> Stack:
    return Stack(True, parts, shares or [1] * len(parts))


def panels_of(layout: Layout) -> list[AnyPanel]:
    """In reading order."""
    if isinstance(layout, Stack):
        return [panel for part in layout.parts for panel in panels_of(part)]
    return [layout]


class Score(NamedTuple):
    label: str
    text: str
    apart: bool = False
    """Whether to draw a rule before this score, as it was taken on other rows than the one before."""
    concealed: bool = False
    """Whether the visitor has to ask to see it."""


class Finding(NamedTuple):
    """A lesson's claim or a comparison of runs, with a badge such as "Seen" that says how it turned out."""

    word: str
    holds: bool | None
    says: str
    figures: str = ""


class Status(NamedTuple):
    """The line above the panels. It is not shown without `progress`."""

    epoch: float = 0
    progress: str = ""
    activity: str = ""
    share: float = 0
    """How much of the progress bar is filled."""
    invitation: str = ""
    """Text that is shown in place of the scores."""
    scores: Sequence[Score] = ()
    badge: str = ""
    """What the run uses that is not in the papers."""
    notes: Sequence[str] = ()
    verdicts: Sequence[Finding] = ()


class Answer(NamedTuple):
    """What is known about the unit or the row that the visitor points at."""

    title: str
    text: str
    pictures: Sequence[tuple[str, Mosaic]]
    bars: Sequence[tuple[str, float]] = ()
    activity: Rows | None = None
    """How strongly the row switches on each unit, from 0 to 1."""


class Scene(NamedTuple):
    """Everything that the stage paints at one moment."""

    layout: Layout
    status: Status = Status()
    answer: Answer | None = None
    rewound: float | None = None
    """The epoch of the pictures, if it is not the latest."""
    run: str = ""
    """The run's name. When it changes, the stage resets its rewinding and pointing."""
    can_branch: bool = False
    state: str = ""
    """Changes whenever the controls around the stage are out of date."""
