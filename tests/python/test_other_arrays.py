"""Arrays on a card that are not PyTorch's."""

import os

import numpy as np
import pytest
from conftest import signed

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def test_cupy_stays_on_its_stream(torso, cuda):
    cupy = pytest.importorskip("cupy")
    A = torso.projector(device=cuda)
    x = signed(A.image_shape)
    with cupy.cuda.Stream(non_blocking=True):
        projected = A.forward(cupy.asarray(x, np.float64)[::-1])
        assert isinstance(projected, cupy.ndarray)
        assert np.array_equal(projected.get(), A.forward(x[::-1]))


def test_jax_gets_jax(torso, cuda):
    jax = pytest.importorskip("jax")
    A = torso.projector(device=cuda)
    x = signed((2, *A.image_shape))
    projected = A.forward(jax.numpy.asarray(x))
    assert isinstance(projected, jax.Array) and projected.device.platform == "gpu"
    assert np.array_equal(projected, A.forward(x))


def test_bare_dlpack_gets_dlpack(torso, cuda):
    cupy = pytest.importorskip("cupy")
    A = torso.projector(device=cuda)
    x = cupy.asarray(signed(A.image_shape))

    class OnlyDLPack:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    assert np.array_equal(cupy.from_dlpack(A.forward(OnlyDLPack(x))).get(), A.forward(x).get())
    with pytest.raises(TypeError, match="contiguous float32"):
        A.forward(OnlyDLPack(x.astype(np.float64)))
