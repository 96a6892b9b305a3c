"""What one stage carries over from frame to frame, so that its pictures move smoothly."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from rbmcore.data.dataset import Rows
from rbmcore.live.frame import Frame
from rbmcore.live.samples import ChainSamples, DisplayChains
from rbmcore.training.monitor import steady_map

Result = TypeVar("Result")
INERTIA = 0.1
"""The weight of a twin's last map against the main run's. It stops a map from flipping to and fro."""


class Carryover:
    """One stage's Gibbs chains, 2-D maps and cached results.

    A `label` is a twin's label, or "" for the main run.
    """

    def __init__(self) -> None:
        self.at_rest = True
        """Whether the pictures will stay on screen for now, which makes a slower, better drawing worthwhile.
        """
        self._chains: dict[str, DisplayChains] = defaultdict(DisplayChains)
        self._maps: dict[str, Rows] = {}
        self._kept: dict[str, tuple[object, Any]] = {}

    def samples(self, frame: Frame) -> list[ChainSamples | None]:
        """The run's samples, and then each twin's."""
        return [
            self._chains[label].follow(one, self.at_rest and (one.done or one.epoch == frame.epoch))
            for label, one in ({"": frame} | frame.twins).items()
        ]

    def points(self, frame: Frame, label: str = "") -> Rows:
        """Project the example rows' features to two dimensions, rotated to stay near their last positions.

        A twin's map is rotated to lie like the main run's, so that the two can be compared by eye.
        """
        features = frame.model.deciding_features(frame.held_out.x[frame.examples]).nan_to_num(0, 0, 0)
        target = self._maps.get(label)
        if label and "" in self._maps:
            target = self._maps[""] + (0 if target is None else INERTIA * target)
        self._maps[label] = steady_map(features, target)
        return self._maps[label]

    def kept(self, name: str, moment: object, work: Callable[[], Result]) -> Result:
        """Return the result of `work`, cached under `name` until `moment` changes."""
        if name not in self._kept or self._kept[name][0] != moment:
            self._kept[name] = moment, work()
        return self._kept[name][1]
