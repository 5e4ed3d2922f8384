import copy

import numpy as np
import pytest
from conftest import relative_l2, signed

import photopeak

torch = pytest.importorskip("torch")
layers = pytest.importorskip("photopeak.torch")


def test_a_tensor_gives_a_tensor_on_its_device(torso, device):
    A = torso.projector(device=torch.device(device))
    x = signed((2, *A.image_shape))
    for where in {"cpu", device}:
        projected = A.forward(torch.as_tensor(x, device=where).double().transpose(2, 3))
        assert (projected.device.type, projected.dtype) == (where, torch.float32)
        assert np.array_equal(projected.cpu(), A.forward(x.swapaxes(2, 3)))


@pytest.mark.filterwarnings("ignore::photopeak.StudyWarning", "ignore:Input #. requires gradient")
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("direction", ["forward", "adjoint"])
def test_gradcheck(direction, dtype, device):
    A = photopeak.simulate("torso", size=8, rows=4, views=4, device="cpu").projector(device=device, subsets=2)
    shape = A.image_shape if direction == "forward" else A.data_shape
    x = torch.tensor(signed(shape), dtype=dtype, device=device, requires_grad=True)

    def layer(source):
        return getattr(layers, direction)(A, source, subset=1)

    # The operator is linear, so a long step costs nothing and keeps float32's rounding small.
    assert torch.autograd.gradcheck(layer, x, eps=0.1, atol=1e-5, rtol=1e-4, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(layer, x, eps=0.1, atol=1e-5, rtol=1e-4, fast_mode=True)


def test_the_projector_itself_carries_gradients(torso, device):
    A = copy.deepcopy(torso.projector(device=device))
    x = torch.tensor(signed(A.image_shape), device=device, requires_grad=True)
    A.forward(x).sum().backward()
    assert np.array_equal(x.grad.cpu(), A.sensitivity())
    with torch.no_grad():
        assert not A.forward(x).requires_grad


def test_refuses_what_does_not_fit(torso):
    A = torso.projector()
    with pytest.raises(TypeError, match="real numbers"):
        A.forward(torch.ones(A.image_shape, dtype=torch.complex64))
    with pytest.raises(TypeError, match="on the CPU or a CUDA card"):
        A.forward(torch.ones(A.image_shape, device="meta"))


def test_refuses_a_tensor_on_another_device(torso, cuda):
    with pytest.raises(ValueError, match='device="cuda:0"'):
        torso.projector(device="cpu").forward(torch.ones(torso.image_shape, device=cuda))


def test_keeps_to_the_callers_stream_and_does_not_wait(torso, cuda):
    A = torso.projector(device=cuda)
    source = torch.tensor(signed(A.image_shape), device=cuda)
    expected = A.adjoint(A.forward(source)).clone()
    stream = torch.cuda.Stream()
    # The first round loads the kernels and fills PyTorch's cache, either of which may wait.
    for cycles in (1, 200_000_000):
        x = torch.zeros_like(source)
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(cycles)
            x.copy_(source)
            taken = A.adjoint(A.forward(x)).clone()
        still_queued = not stream.query()
        stream.synchronize()
        assert relative_l2(taken.cpu(), expected.cpu()) < 1e-6
        del taken
    assert still_queued
