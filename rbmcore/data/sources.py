"""Where the datasets' files are published, with their sizes, checksums and terms."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rbmcore.paths import data_dir


@dataclass(frozen=True)
class RemoteFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Source:
    """Files that are published together and lie in one folder of the cache."""

    folder: str
    mirrors: tuple[str, ...]
    terms: str
    files: tuple[RemoteFile, ...]

    @property
    def directory(self) -> Path:
        return data_dir() / self.folder

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(self.directory / file.name for file in self.files)

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def addresses(self) -> tuple[str, ...]:
        """The folders to try, in order. RBMCORE_MIRROR names servers that stand in for the public ones."""
        own = os.environ.get("RBMCORE_MIRROR", "").split()
        return tuple(f"{base.rstrip('/')}/{self.folder}/" for base in own) or self.mirrors

    def by_hand(self, files: Sequence[RemoteFile]) -> str:
        """Which file to put where, for a machine that is offline."""
        names, pronoun = ", ".join(file.name for file in files), "them" if files[1:] else "it"
        return f"get {names} from {self.addresses[0]} and put {pronoun} in {self.directory}"

    def missing(self) -> list[RemoteFile]:
        return [file for file in self.files if not (self.directory / file.name).is_file()]


def megabytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB"


# Each source lists its files in the order in which its reader takes them.
MNIST = Source(
    "mnist",
    ("https://ossci-datasets.s3.amazonaws.com/mnist/", "https://storage.googleapis.com/cvdf-datasets/mnist/"),
    "CC BY-SA 3.0, according to Keras' loader.",
    (
        RemoteFile(
            "train-images-idx3-ubyte.gz",
            9_912_422,
            "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
        ),
        RemoteFile(
            "train-labels-idx1-ubyte.gz",
            28_881,
            "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
        ),
        RemoteFile(
            "t10k-images-idx3-ubyte.gz",
            1_648_877,
            "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
        ),
        RemoteFile(
            "t10k-labels-idx1-ubyte.gz",
            4_542,
            "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
        ),
    ),
)
PENDIGITS_BITMAPS = Source(
    "pendigits",
    ("https://raw.githubusercontent.com/bschlief/pendigits/3f59924cbf248a0cfb2ba093da6111e8a62bf46d/",),
    "No licence is stated for the bitmaps. The pen strokes behind them are CC BY 4.0.",
    (
        RemoteFile(
            "pendigits_sta16_train.csv",
            3_836_928,
            "1c2fed18b3c63df2be1c391a82f2041f5ccf3603c4cee8beeb8303c8f5283dc1",
        ),
        RemoteFile(
            "pendigits_label_train.csv",
            15_768,
            "6a94a2ab1cb33a0579f689ef27a36a38846bc3fde87df1a23ccb6ffad6414048",
        ),
        RemoteFile(
            "pendigits_sta16_test.csv",
            1_790_976,
            "b0dd63ccb284c6f115f6c2f8f591d3b30790a337743aa6ae343d3a123d4caf71",
        ),
        RemoteFile(
            "pendigits_label_test.csv",
            7_359,
            "1916b7252565f84c459045397077c3fd492d52e467afc1831f3d01356360b10e",
        ),
    ),
)
PENDIGITS_STROKES = Source(
    "pendigits",
    ("https://archive.ics.uci.edu/ml/machine-learning-databases/pendigits/",),
    "CC BY 4.0.",
    (
        RemoteFile(
            "pendigits.tra", 502_098, "e2b9eb9f0d0467e2b64a4816a3420edf2b8043447576f4b84337aba44a9f97d3"
        ),
        RemoteFile(
            "pendigits.tes", 234_366, "8bd03229c5c5291fefe43e45465dd948d2645bf23328b9d993e0b777666b2015"
        ),
    ),
)
SILHOUETTES = Source(
    "caltech101-silhouettes",
    ("https://people.cs.umass.edu/~marlin/data/",),
    "No licence is stated.",
    (
        RemoteFile(
            "caltech101_silhouettes_28_split1.mat",
            872_124,
            "eb6735e8d84b1850fabc5590124aab1755e90c9fd28123585324398405e1e42a",
        ),
    ),
)
NORB = Source(
    "norb",
    ("https://cs.nyu.edu/~ylclab/data/norb-v1.0-small/", "https://cs.nyu.edu/~yann/data/norb-v1.0-small/"),
    "For research use, not for sale.",
    (
        RemoteFile(
            "smallnorb-5x46789x9x18x6x2x96x96-training-dat.mat.gz",
            131_896_188,
            "5ffd6272a07d32695ee1082a26a41a93a37aab8c28da047f8c34ed348d214873",
        ),
        RemoteFile(
            "smallnorb-5x46789x9x18x6x2x96x96-training-cat.mat.gz",
            348,
            "2784e542c1922060691090952b6cd6278879a216c90f81476f0f00256d42cdaa",
        ),
        RemoteFile(
            "smallnorb-5x01235x9x18x6x2x96x96-testing-dat.mat.gz",
            130_799_817,
            "cf7104eed3e51174d2f65b66d1e5878b9da233b886f161b0d88f4510ba2c7474",
        ),
        RemoteFile(
            "smallnorb-5x01235x9x18x6x2x96x96-testing-cat.mat.gz",
            347,
            "ecaf6d5bb8c3bc5eab9cf0258f6d2198dd474e016e374836fc097f2e5ff509ff",
        ),
    ),
)
YALE_B = Source(
    "yale-b",
    ("https://raw.githubusercontent.com/tansyab1/CNN-Sparse/f0adaee21e3c1f85fa9f9c5a97ebb49148f6c7f2/data/",),
    "Free for research, with credit to Georghiades, Belhumeur and Kriegman (2001), as a third party quotes "
    "the terms. No right to pass the photographs on is stated. This is a third party's copy.",
    (
        RemoteFile(
            "YaleB_32x32.mat", 2_119_682, "b3331cafe70867bef7881c8aa6d429a01919be9920643ebb24d4ae220194a56f"
        ),
    ),
)
