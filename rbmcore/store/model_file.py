"""What a model file holds, and its bytes. docs/models.md describes the format."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor

from rbmcore.data.preprocessor import Preprocessor
from rbmcore.errors import InputError
from rbmcore.models.base import BoltzmannModel, Classifier, Model
from rbmcore.models.familiarity import Familiarity
from rbmcore.models.small_classifier import SmallClassifier
from rbmcore.records import FAULTS, Amount, NewerFormatError, check_format, validated
from rbmcore.store.files import pack, unpack
from rbmcore.training.learner import Labelled
from rbmcore.training.methods import METHODS
from rbmcore.training.settings import Settings

FORMAT_VERSION, KIND, SUFFIX = 2, "rbmcore model", ".safetensors"
NEIGHBOURS, CLASSIFIER, FAMILIARITY = "training_", "classifier.", "familiarity."
"""How the names of the tensors that are not the model's begin."""
NOT_A_MODEL = "This file is not an exported model, or is damaged. Export the model again."

Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Accuracies:
    """Of the small classifier and of the 1-NN that it replaces, on the same rows."""

    small_classifier: Share
    nearest_neighbour: Share
    n_rows: Annotated[int, Field(gt=0)]
    on_validation: bool
    """If not, they were training rows, which the features had seen and neither classifier had."""

    def __str__(self) -> str:
        rows = f"{self.n_rows:,} validation rows"
        if not self.on_validation:
            rows = f"{self.n_rows:,} training rows held out from both, as there are no validation rows"
        return (
            f"A small classifier takes the place of 1-NN. On {rows}, its accuracy is "
            f"{100 * self.small_classifier:.1f} %, and that of 1-NN is {100 * self.nearest_neighbour:.1f} %."
        )


@dataclass(frozen=True, eq=False, repr=False)
class ModelFile:
    model: Model
    settings: Settings
    preprocessor: Preprocessor
    epoch: float | None = None
    calibration: float = 1.0
    """The class scores are divided by it before the softmax."""
    familiarity: Familiarity | None = None
    classifier: SmallClassifier | None = None
    accuracies: Accuracies | None = None
    neighbours: Labelled | None = None
    """The training rows' features and labels, for the exact 1-NN. The rows can be rebuilt from them."""


@dataclass(frozen=True)
class _Record:
    """The metadata. Format 1 has the first two fields alone."""

    settings: dict[str, Any]
    preprocessor: dict[str, Any]
    epoch: Amount | None = None
    calibration: Annotated[Amount, Field(gt=0)] = 1.0
    unfamiliar_above: Amount | None = None
    accuracies: Accuracies | None = None


def model_from(settings: Settings, tensors: Mapping[str, Tensor]) -> Model:
    return METHODS[settings.method].learner.model_type.from_tensors(tensors, settings.visible == "gaussian")


def checksum(tensors: Mapping[str, Tensor], fields: Mapping[str, Any]) -> str:
    """SHA-256 of the fields, and of each tensor's name, type, shape and values."""
    digest = hashlib.sha256(json.dumps(fields, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.contiguous().numpy().data)
    return digest.hexdigest()


def encode(file: ModelFile) -> bytes:
    tensors, familiarity = file.model.tensors(), file.familiarity
    if file.neighbours:
        tensors |= {f"{NEIGHBOURS}features": file.neighbours.x, f"{NEIGHBOURS}labels": file.neighbours.y}
    if file.classifier:
        tensors |= {CLASSIFIER + name: tensor for name, tensor in vars(file.classifier).items()}
    if familiarity:
        arrays = {name: array for name, array in vars(familiarity).items() if name != "threshold"}
        tensors |= {FAMILIARITY + name: torch.from_numpy(array) for name, array in arrays.items()}
    fields = {
        "format": FORMAT_VERSION,
        "kind": KIND,
        "settings": {"method": file.settings.method} | file.settings.used(),
        "preprocessor": file.preprocessor.record(),
        "epoch": file.epoch,
        "calibration": file.calibration,
        "unfamiliar_above": familiarity.threshold if familiarity else None,
        "accuracies": vars(file.accuracies) if file.accuracies else None,
    }
    fields = json.loads(json.dumps(fields))  # as they will be read
    return pack(tensors, **fields, checksum=checksum(tensors, fields))


def decode(content: bytes) -> ModelFile:
    """The contents of a file, checked so that they cannot fail later."""
    try:
        tensors, fields = unpack(content)
        if fields["kind"] != KIND:
            raise ValueError("another kind of file")
        check_format(fields["format"], FORMAT_VERSION, "This model")
        is_checked = fields["format"] != 1 or "checksum" in fields
        if is_checked and fields.pop("checksum") != checksum(tensors, fields):
            raise ValueError("the checksum differs")
        file = _assembled(tensors, validated(_Record, fields))
        if not (_has_sound_values(tensors) and _has_sound_shapes(file)):
            raise ValueError("the parts do not fit")
        return file
    except NewerFormatError:
        raise
    except FAULTS as error:
        raise InputError(NOT_A_MODEL) from error


def _assembled(tensors: Mapping[str, Tensor], record: _Record) -> ModelFile:
    rest = dict(tensors)

    def take(prefix: str) -> dict[str, Any]:
        return {name.removeprefix(prefix): rest.pop(name) for name in tensors if name.startswith(prefix)}

    neighbours, classifier = take(NEIGHBOURS), take(CLASSIFIER)
    arrays = {name: tensor.numpy() for name, tensor in take(FAMILIARITY).items()}
    settings, threshold = Settings(**record.settings), record.unfamiliar_above
    return ModelFile(
        model_from(settings, rest),
        settings,
        Preprocessor.from_record(record.preprocessor),
        record.epoch,
        record.calibration,
        None if threshold is None else Familiarity(**arrays, threshold=threshold),
        SmallClassifier(**classifier) if classifier else None,
        record.accuracies,
        Labelled(neighbours["features"], neighbours["labels"]) if neighbours else None,
    )


def _has_sound_values(tensors: Mapping[str, Tensor]) -> bool:
    labels = (f"{NEIGHBOURS}labels", f"{CLASSIFIER}classes")
    return all(
        tensor.dtype == (torch.int64 if name in labels else torch.float32) and tensor.isfinite().all()
        for name, tensor in tensors.items()
    )


def _has_sound_shapes(file: ModelFile) -> bool:
    """Every shape is compared, since a tensor of one value would broadcast and give wrong answers."""
    model, names = file.model, file.preprocessor.class_names
    n_inputs, n_classes, n_units = file.preprocessor.n_features, len(names), len(model.filter_norms())
    x = torch.zeros(1, n_inputs, dtype=torch.float32)
    shapes: dict[str, tuple[int, ...]] = dict.fromkeys(
        ("visible_bias", "centre", "mean", "ones"), (n_inputs,)
    )
    shapes |= {
        "class_bias": (n_classes,),
        "class_weights": (n_classes, n_units),
        "directions": (n_units, n_inputs),
    }
    for weights, bias in model.LAYERS.items() if isinstance(model, BoltzmannModel) else ():
        units = tuple(getattr(model, weights).shape[:-1])
        shapes |= {weights: (*units, n_inputs), bias: units}
    if any(tensor.shape != shapes[name] for name, tensor in model.tensors().items()):
        return False
    pairs: list[tuple[Any, tuple[int, ...]]] = [(model.features(x), (1, n_units))]
    labels = []
    if isinstance(model, Classifier):
        pairs += [(model.class_scores(x), (1, n_classes))]
    if neighbours := file.neighbours:
        labels += [neighbours.y]
        pairs += [(neighbours.x, (len(neighbours.y), n_units))]
    if small := file.classifier:
        labels += [small.classes]
        hidden, answers = len(small.hidden_bias), len(small.classes)
        pairs += [(small.hidden_weights, (n_units, hidden)), (small.hidden_bias, (hidden,))]
        pairs += [(small.output_weights, (hidden, answers)), (small.output_bias, (answers,))]
    if known := file.familiarity:
        k = len(known.directions)
        pairs += [(known.mean, (n_inputs,)), (known.directions, (k, n_inputs)), (known.variances, (k + 1,))]
    return (
        all(tuple(tensor.shape) == shape for tensor, shape in pairs)
        and all(y.ndim == 1 and 0 <= y.min() <= y.max() < n_classes for y in labels)
        and (known is None or bool((known.variances > 0).all()))
        and len(set(names)) == n_classes
    )
