"""A pretend CUDA device, so that a machine with no GPU can catch tensors that are in the wrong place.

Its tensors are computed on the CPU, but say that they are on `cuda`, refuse `.numpy()`, and refuse to meet
host tensors where torch does. It shows nothing about CUDA's kernels, speed or memory. It holds in one thread.
"""

from contextlib import contextmanager
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

from rbmcore.training import devices

CUDA = torch.device("cuda", 0)
_INDEXING = (Tensor.__getitem__, Tensor.__setitem__)


class CudaTensor(Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl
    device, is_cuda, is_cpu = CUDA, True, False

    def numpy(self, force=False):
        if not force:
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        return self.cpu().numpy(force=True)


class _CudaGenerator(torch.Generator):
    def __new__(cls, device="cpu"):
        return super().__new__(cls) if _is_cuda(device) else cls.__base__()

    def __init__(self, device="cpu"):
        pass


def _is_cuda(device):
    return torch.device(device).type == "cuda"


def _placed(value, on_cuda):
    if not isinstance(value, Tensor) or isinstance(value, CudaTensor) == on_cuda:
        return value
    return value.as_subclass(CudaTensor if on_cuda else Tensor)


def _moved(tensor, on_cuda):
    return tensor if isinstance(tensor, CudaTensor) == on_cuda else _placed(tensor.clone(), on_cuda)


def _check_together(function, tensors):
    """A host tensor may join only as a scalar."""
    if any(each.is_cuda for each in tensors) and any(each.ndim and not each.is_cuda for each in tensors):
        raise RuntimeError(f"{function.__name__}: expected all tensors to be on the same device")


class _PretendCuda(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if function in (Tensor.cpu, Tensor.cuda):
            return _moved(args[0], function is Tensor.cuda)
        if function is Tensor.to:
            return self._to(*args, **kwargs)
        tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, Tensor)]
        on_cuda = any(each.is_cuda for each in tensors)
        if kwargs.get("device") is not None:
            on_cuda, kwargs["device"] = _is_cuda(kwargs["device"]), "cpu"
        elif function in _INDEXING and args[0].is_cuda:  # a host index is sent over, as is a slice's value
            is_advanced = any(isinstance(each, Tensor) for each in tree_leaves(args[1]))
            values = [each for each in args[2:] if isinstance(each, Tensor) and is_advanced]
            _check_together(function, [args[0], *values])
        elif function is Tensor.copy_:
            on_cuda = args[0].is_cuda
        elif function is not Tensor.new_tensor:
            _check_together(function, tensors)
        if (generator := kwargs.get("generator")) and isinstance(generator, _CudaGenerator) != on_cuda:
            raise RuntimeError(f"{function.__name__}: the generator is for another device")
        result = function(*args, **kwargs)
        return tree_map(lambda value: _placed(value, on_cuda), result) if on_cuda or tensors else result

    @staticmethod
    def _to(tensor, *args, device=None, **kwargs):
        if args and isinstance(args[0], Tensor):
            device, args = args[0].device, (args[0].dtype, *args[1:])
        elif args and isinstance(args[0], str | torch.device):
            device, *args = args
        converted = _placed(tensor.to(*args, **kwargs), tensor.is_cuda)
        return converted if device is None else _moved(converted, _is_cuda(device))


@contextmanager
def pretend_cuda():
    """Within it `device="auto"` and `device="cuda"` train on the pretend device."""
    with (
        patch.object(devices, "cuda_works", lambda: True),
        patch.object(torch, "Generator", _CudaGenerator),
        _PretendCuda(),
    ):
        yield
