"""Arrays of any library on their way to the projector and back. None of those libraries is imported."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from photopeak import _core

Floats = NDArray[np.float32]
Shape = tuple[int, ...]

# DLPack's numbers for the kinds of device.
_HOST = (1, 3)
_CUDA = (2, 13)


class Passage(NamedTuple):
    """One array's way through a call."""

    shape: Shape
    card: int | None
    source: object
    """The values as contiguous float32, in a form that DLPack or the buffer protocol gives."""
    make_result: Callable[[Shape], tuple[Any, object]]
    """An empty array for the caller, and the same in that form."""
    stream: int | None = 0
    """The CUDA stream on which the caller works. If that cannot be known, the call waits for its result."""
    hand_over: Callable[[Any], Any] = lambda result: result


def _not_real(name: str, dtype: object) -> TypeError:
    return TypeError(f"{name} must hold real numbers, not {dtype}")


def to_numpy(array: Any, name: str, dtype: type[np.generic] = np.float32) -> NDArray[Any]:
    """Any array of real numbers as a contiguous one on the host, which is a copy only if it must be."""
    if _is(array, "torch", "Tensor"):
        array = array.detach().cpu().resolve_neg()
        array = array.float() if array.is_floating_point() and array.element_size() < 4 else array
    elif _is(array, "cupy", "ndarray"):
        array = array.get()
    elif hasattr(array, "__dlpack__") and not hasattr(array, "__array__"):
        array = np.from_dlpack(array)
    values = np.asarray(array)
    if values.dtype.kind not in "biuf":
        raise _not_real(name, values.dtype if values.ndim else type(array).__name__)
    return np.require(values, dtype, ["C", "A"])


def like(array: Any, values: Floats) -> Any:
    """The values in the library of `array`, and on its device."""
    if _is(array, "torch", "Tensor"):
        return sys.modules["torch"].from_numpy(values).to(array.device)
    if _is(array, "cupy", "ndarray"):
        with array.device:
            return sys.modules["cupy"].asarray(values)
    return values


def _is(array: object, library: str, name: str) -> bool:
    return isinstance(array, getattr(sys.modules.get(library), name, ()))


def needs_gradient(array: Any) -> bool:
    return _is(array, "torch", "Tensor") and array.requires_grad and sys.modules["torch"].is_grad_enabled()


def passage_of(array: Any, name: str) -> Passage:
    if _is(array, "torch", "Tensor"):
        return _of_torch(array, name)
    if _is(array, "cupy", "ndarray"):
        return _of_cupy(array, name)
    if isinstance(array, np.ndarray | np.generic) or not hasattr(array, "__dlpack_device__"):
        return _of_numpy(array, name)
    return _of_dlpack(array, name)


def _of_numpy(array: Any, name: str) -> Passage:
    def make_result(shape: Shape) -> tuple[Any, object]:
        result = np.empty(shape, np.float32)
        return result, result

    values = to_numpy(array, name)
    return Passage(values.shape, None, values, make_result)


def _of_torch(tensor: Any, name: str) -> Passage:
    torch = sys.modules["torch"]
    device = tensor.device
    if tensor.is_complex():
        raise _not_real(name, tensor.dtype)
    if device.type not in ("cpu", "cuda") or tensor.layout != torch.strided:
        raise TypeError(f"{name} must be a dense tensor on the CPU or a CUDA card")
    values = tensor.detach().to(torch.float32).resolve_neg().contiguous()
    # Unlike __dlpack__, this puts no event on the stream.
    to_dlpack = torch.utils.dlpack.to_dlpack

    def make_result(shape: Shape) -> tuple[Any, object]:
        result = values.new_empty(shape)
        return result, to_dlpack(result)

    if device.type == "cpu":
        return Passage(tuple(values.shape), None, to_dlpack(values), make_result)
    stream = torch.cuda.current_stream(device).cuda_stream
    return Passage(tuple(values.shape), device.index, to_dlpack(values), make_result, stream)


def _of_cupy(array: Any, name: str) -> Passage:
    cupy = sys.modules["cupy"]
    if array.dtype.kind not in "biuf":
        raise _not_real(name, array.dtype)
    unsynchronised = -1

    def make_result(shape: Shape) -> tuple[Any, object]:
        with array.device:
            result = cupy.empty(shape, np.float32)
            return result, result.__dlpack__(stream=unsynchronised)

    with array.device:
        source = cupy.ascontiguousarray(array, np.float32).__dlpack__(stream=unsynchronised)
        return Passage(array.shape, array.device.id, source, make_result, cupy.cuda.get_current_stream().ptr)


def _of_dlpack(array: Any, name: str) -> Passage:
    """Such as JAX's. The result goes to the array's own library if it follows the array API standard."""
    kind, card = array.__dlpack_device__()
    library = array.__array_namespace__() if hasattr(array, "__array_namespace__") else None
    hand_over = library.from_dlpack if library else lambda result: result
    if kind in _HOST:
        return _of_numpy(array, name)._replace(hand_over=hand_over)
    if kind not in _CUDA:
        raise TypeError(f"{name} must be on the CPU or a CUDA card")
    if library:
        if library.isdtype(array.dtype, "complex floating"):
            raise _not_real(name, array.dtype)
        array = library.astype(array, library.float32, copy=False)

    def make_result(shape: Shape) -> tuple[Any, object]:
        result = _core.empty_on_card(card, shape)
        return result, result

    default_stream = 1
    source, shape = _core.contiguous_floats(array.__dlpack__(stream=default_stream), name)
    return Passage(tuple(shape), card, source, make_result, None, hand_over)
