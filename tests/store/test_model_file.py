"""A file that is not exactly what was written is refused."""

import numpy as np
import pytest
import torch

from rbmcore import load_model
from rbmcore.errors import InputError
from rbmcore.store.files import pack, unpack
from rbmcore.store.model_file import checksum, decode
from rbmcore.store.trained_model import TrainedModel
from rbmcore.training.run import Run
from tests.saved_runs import tiny


@pytest.fixture(scope="module")
def files(digits):
    def file(method, **options):
        return TrainedModel.of(Run(digits, tiny(digits, method)).train(1, measure=False)).to_bytes(**options)

    return {name: file(name) for name in ("hybrid", "classrbm", "mfa-rbm")} | {
        "pca": file("pca", with_training_rows=True)
    }


def signed(tensors, fields):
    """With a right checksum, as a program with a fault would write it."""
    fields = {name: value for name, value in fields.items() if name != "checksum"}
    return pack(tensors, **fields, checksum=checksum(tensors, fields))


def assert_refused(content):
    with pytest.raises(InputError, match="not an exported model, or is damaged"):
        decode(content)


def test_any_changed_byte_is_noticed(files):
    content = files["mfa-rbm"]
    tensors, fields = unpack(content)
    assert decode(signed(tensors, fields)).epoch == 1
    for fault in (content[:-512] + bytes(512), content[:-9], b"", b"not a model", pack(tensors)):
        assert_refused(fault)
    for at in np.random.default_rng(0).integers(len(content), size=200):
        changed = bytearray(content)
        changed[at] ^= 1
        with pytest.raises(InputError):
            decode(bytes(changed))
    assert_refused(pack(tensors, **fields | {"format": 1}))
    assert_refused(pack(tensors, **{name: fields[name] for name in fields if name != "checksum"}))


@pytest.mark.parametrize("method", ["hybrid", "classrbm", "mfa-rbm", "pca"])
def test_each_tensor_must_have_its_shape_and_type(files, method):
    tensors, fields = unpack(files[method])
    for name, tensor in tensors.items():
        faults = [tensor[:1], tensor[..., :1], tensor[None], tensor.double(), tensor / 0]
        for fault in faults:
            assert_refused(signed(tensors | {name: fault}, fields))


def test_classes_must_be_distinct_and_as_many_as_the_model_answers(files):
    for content in files.values():
        tensors, fields = unpack(content)
        names = fields["preprocessor"]["class_names"]
        for wrong in (names[:-1], [names[1], *names[1:]], list(range(10)), []):
            preprocessor = fields["preprocessor"] | {"class_names": wrong}
            assert_refused(signed(tensors, fields | {"preprocessor": preprocessor}))


def test_a_newer_or_absent_file_is_named_as_such(files):
    with pytest.raises(InputError, match="newer"):
        decode(pack({"weights": torch.zeros(1)}, **unpack(files["pca"])[1] | {"format": 3}))
    with pytest.raises(InputError, match="cannot be read"):
        load_model("absent.safetensors")
