"""The projector as a layer of a PyTorch network.

Each direction is the other's gradient, so derivatives of any order are exact and no image is kept for them.
`Projector.forward` and `adjoint` come here by themselves for a tensor that needs a gradient.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import torch

if TYPE_CHECKING:
    from photopeak import Projector

__all__ = ["adjoint", "forward"]


def forward(projector: Projector, image: torch.Tensor, subset: int | None = None) -> torch.Tensor:
    """A x, differentiable. It is computed in float32, and is float64 if the image is."""
    return cast(torch.Tensor, _Projection.apply(image, projector, subset, False))


def adjoint(projector: Projector, data: torch.Tensor, subset: int | None = None) -> torch.Tensor:
    """A'y, likewise."""
    return cast(torch.Tensor, _Projection.apply(data, projector, subset, True))


class _Projection(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, source: torch.Tensor, projector: Projector, subset: int | None, back: bool
    ) -> Any:
        if not isinstance(source, torch.Tensor):
            raise TypeError(f"photopeak.torch takes a tensor, not {type(source).__name__}")
        context.operator = projector, subset, back
        result = (projector.adjoint if back else projector.forward)(source.detach(), subset)
        return result.double() if source.dtype == torch.float64 else result

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> Any:
        projector, subset, back = context.operator
        return _Projection.apply(gradients[0], projector, subset, not back), None, None, None

    @staticmethod
    def jvp(context: Any, *tangents: torch.Tensor) -> Any:
        return _Projection.apply(tangents[0], *context.operator)
