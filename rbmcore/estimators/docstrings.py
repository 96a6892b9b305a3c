"""The `Parameters` section of an estimator's docstring, made from the table of settings."""

import inspect
import textwrap
from collections.abc import Callable
from typing import TypeVar

from rbmcore.data.preprocessing import SCALINGS
from rbmcore.training.settings import SETTINGS

Estimator = TypeVar("Estimator", bound=type)

COMMON = {
    "scaling": f"None or one of {', '.join(SCALINGS)}\nHow the rows are scaled before the model sees them."
    " None leaves rows that are in 0..1 or standardised as they are, takes pixels to 0..1, and standardises"
    " any other table. `scaling_` has the result.",
    "preset": 'None or "auto"\nBoth derive the settings from the data.',
    "unlabelled": "None, False or a label\nThe label of rows that have none, such as -1 or NaN. False says"
    " that every row has a label, so that -1 is a class.",
    "sampler": '"cd" or "pcd"\n"pcd" keeps persistent chains, and so learns to generate. The parameters that'
    " are None then take values that suit it.",
    "warm_start": "bool\nWhether `fit` goes on from the fitted model, for `epochs` more.",
    "verbose": "bool\nWhether to show a progress bar.",
    "random_state": "None, int or RandomState\nDecides the starting weights, the batches and every sample.",
}


def documented(**own: str) -> Callable[[Estimator], Estimator]:
    """Put the section before `Attributes`. `own` has the values and, on a second line, the meaning."""

    def document(estimator: Estimator) -> Estimator:
        lines = ["Parameters", "----------"]
        for name, parameter in inspect.signature(estimator).parameters.items():
            if text := own.get(name) or COMMON.get(name):
                values, meaning = text.split("\n")
            else:
                values, meaning = SETTINGS[name].allowed, f"{SETTINGS[name].title}. {SETTINGS[name].help}"
                meaning += " None derives it: see `settings_`." * (parameter.default is None)
            lines.append(f"{name} : {values}, default={parameter.default!r}")
            lines += textwrap.wrap(meaning, 100, initial_indent="    ", subsequent_indent="    ")
        before, heading, after = inspect.cleandoc(estimator.__doc__ or "").partition("Attributes\n")
        estimator.__doc__ = "\n".join([before + "\n".join(lines), "", heading + after])
        return estimator

    return document
