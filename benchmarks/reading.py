"""How the time and memory of reading a user's file compare with pandas, and grow with its rows.

`python benchmarks/reading.py [FORMAT...]`, for csv, xlsx, npz or zip.
"""

import io
import sys
import tempfile
import time
import timeit
import tracemalloc
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas as pd
from numpy.typing import NDArray
from PIL import Image

from rbmcore import load_dataset
from rbmcore.data.preparation.assemble import read_dataset


def write_csv(path: Path, x: NDArray[Any], y: NDArray[Any]) -> None:
    np.savetxt(path, np.column_stack([y, x]), fmt="%d", delimiter=",")


def write_xlsx(path: Path, x: NDArray[Any], y: NDArray[Any]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in np.column_stack([y, x]).tolist():
        sheet.append(row)
    book.save(path)


def write_npz(path: Path, x: NDArray[Any], y: NDArray[Any]) -> None:
    np.savez_compressed(path, x=x, y=y)


def write_images(path: Path, x: NDArray[Any], y: NDArray[Any]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for at, row in enumerate(x):
            png = io.BytesIO()
            Image.fromarray(row.reshape(28, 28)).save(png, "PNG")
            archive.writestr(f"{y[at]}/{at}.png", png.getvalue())


def cpu_seconds(read: Callable[[], object]) -> float:
    return min(timeit.repeat(read, "gc.enable()", time.process_time, 3, 1))


def against_pandas(folder: Path) -> None:
    """A CSV of MNIST digits, from the file to the scaled and split dataset, beside `read_csv` alone."""
    digits = load_dataset("mnist-5k")
    print("| MNIST rows | Time, against pandas.read_csv | Time, against a tenth of the rows |")
    before, path = None, folder / "mnist.csv"
    write_csv(path, (digits.x_train * 255).round().astype(np.uint8), digits.y_train)
    lines = path.read_bytes().splitlines(keepends=True)
    for n_rows in (1000, 10_000, 100_000):
        path.write_bytes(b"".join(lines[at % len(lines)] for at in range(n_rows)))
        ours, theirs = (cpu_seconds(partial(read, path)) for read in (read_dataset, pd.read_csv))
        print(
            f"| {n_rows:,} | {ours / theirs:.1f}x | {f'{ours / before:.1f}x' if before else ''} |", flush=True
        )
        before = ours


def cost(path: Path) -> tuple[float, float]:
    """The least CPU seconds of three readings, then the peak megabytes of a fourth, which tracing slows."""
    seconds = cpu_seconds(lambda: read_dataset(path))
    tracemalloc.start()
    read_dataset(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main() -> None:
    rng = np.random.default_rng(0)
    cases = {
        "csv": (write_csv, 1000),
        "xlsx": (write_xlsx, 60),
        "npz": (write_npz, 7000),
        "zip": (write_images, 1000),
    }
    wanted = sys.argv[1:] or list(cases)
    with tempfile.TemporaryDirectory() as folder:
        if "csv" in wanted:
            against_pandas(Path(folder))
        print("| Format | Rows | Peak MB | Time, against a tenth of the rows | Memory |")
        for suffix in wanted:
            write, n_rows = cases[suffix]
            costs = []
            for n in (n_rows, 10 * n_rows):
                x = rng.integers(0, 256, (n, 784), np.uint8) * (rng.random((n, 784), np.float32) < 0.2)
                path = Path(folder, f"{n}.{suffix}")
                write(path, x, np.arange(n) % 10)
                costs.append(cost(path))
            (few_seconds, few_peak), (seconds, peak) = costs
            ratios = f"{seconds / few_seconds:.1f}x | {peak / few_peak:.1f}x"
            print(f"| {suffix} | {n:,} | {peak:.0f} | {ratios} |")


if __name__ == "__main__":
    main()
