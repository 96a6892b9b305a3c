"""readers/samples/shells.csv is invented: three kinds of shell, with measurements drawn at random."""

from pathlib import Path

import numpy as np
import pytest

from rbmcore.data.bundled import load_digits
from rbmcore.data.preparation.assemble import read_dataset
from rbmcore.errors import InputError

SHELLS = Path(__file__).parent / "readers" / "samples" / "shells.csv"


@pytest.fixture
def rows():
    """The sample table's cells, header first."""
    return [line.split(",") for line in SHELLS.read_text(encoding="utf-8").splitlines()]


@pytest.fixture(scope="session")
def clean():
    return read_dataset(SHELLS)


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv", sep=",", end="\n", encoding="utf-8"):
        if isinstance(content, list):
            content = "".join(sep.join(map(str, row)) + end for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def refusal():
    """The one-line message with which a file is refused."""

    def refusal(path, **options):
        with pytest.raises(InputError) as caught:
            read_dataset(path, **options)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.fixture(scope="session")
def pictures():
    """Thirty 8 x 8 digits of three classes, as bytes, sorted by class."""
    digits = load_digits()
    chosen = np.concatenate([np.flatnonzero(digits.y_train == digit)[:10] for digit in range(3)])
    return (digits.x_train[chosen] * 255).round().astype(np.uint8).reshape(-1, 8, 8), digits.y_train[chosen]
