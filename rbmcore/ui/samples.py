"""Each tab's display chains, for the live run that it looks at and that run's twins."""

from collections import defaultdict
from weakref import WeakKeyDictionary

import streamlit as st

from rbmcore.live.frame import Frame
from rbmcore.live.runner import LiveRun
from rbmcore.live.samples import ChainSamples, DisplayChains


def samples_of(live: LiveRun, frame: Frame) -> list[ChainSamples | None]:
    """The run's samples at this frame, and then each twin's."""
    by_run = st.session_state.setdefault("samples.chains", WeakKeyDictionary())
    chains = by_run.setdefault(live, defaultdict(DisplayChains))
    at_rest = frame.done or not frame.epoch or (not live.busy and frame is live.frame)
    return [
        chains[label].follow(one, at_rest and (one.done or one.epoch == frame.epoch))
        for label, one in ({"": frame} | frame.twins).items()
    ]
