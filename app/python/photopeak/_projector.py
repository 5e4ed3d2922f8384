"""The system model as a linear operator."""

from __future__ import annotations

import math
import operator
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from photopeak import _core
from photopeak._arrays import Floats, Shape, needs_gradient, passage_of, to_numpy
from photopeak._messages import UsageError

Array = TypeVar("Array")


class Projector:
    """A study's system model A, with attenuation and the collimator's blur, which stays on one device.

    `Study.projector` makes it. It takes real values of either sign, in any array of NumPy, PyTorch or CuPy or
    any that has DLPack, and gives the same kind in float32. Any leading axes are a batch. An array on the
    projector's card stays there, and the work is queued on the caller's stream. Images are in counts for each
    view, and dead pixels are no part of the model.

    SciPy's solvers and `aslinearoperator` take it as it is.
    """

    dtype = np.dtype(np.float32)

    def __init__(self, compiled: _core.Projector) -> None:
        self._compiled = compiled
        self._card = compiled.card
        self._views = compiled.subsets
        self.image_shape: Shape = tuple(compiled.image_shape)
        """[z][y][x]"""
        self.data_shape: Shape = tuple(compiled.data_shape)
        """[view][row][column]"""
        self.subsets: int = len(self._views)
        """Their number. They are numbered in the order in which `reconstruct` takes them."""
        self.device: str = "cpu" if self._card is None else f"cuda:{self._card}"
        """As PyTorch names it."""

    def forward(self, image: Array, subset: int | None = None) -> Array:
        """A x. With a subset the result still has `data_shape`, and is 0 in the other views."""
        return self._apply(False, image, subset)

    def adjoint(self, data: Array, subset: int | None = None) -> Array:
        """A'y, the back projection. What dead pixels and other subsets' views hold is ignored, even NaN."""
        return self._apply(True, data, subset)

    def sensitivity(self, subset: int | None = None) -> Floats:
        """A'1, the denominator of ML-EM. It is 0 in the voxels that no view sees."""
        return self.adjoint(np.ones(self.data_shape, np.float32), subset)

    def views(self, subset: int) -> NDArray[np.intp]:
        """The numbers of a subset's views."""
        return np.array(self._views[self._checked(subset)], np.intp)

    @property
    def shape(self) -> tuple[int, int]:
        """As a matrix, which has a row for each bin and a column for each voxel."""
        return math.prod(self.data_shape), math.prod(self.image_shape)

    def matvec(self, voxels: ArrayLike) -> Floats:
        """`forward` on a flat image."""
        return self.forward(to_numpy(voxels, "the vector").reshape(self.image_shape)).ravel()

    def rmatvec(self, bins: ArrayLike) -> Floats:
        """`adjoint` on flat projections."""
        return self.adjoint(to_numpy(bins, "the vector").reshape(self.data_shape)).ravel()

    def __repr__(self) -> str:
        shapes = f"{self.image_shape} to {self.data_shape}"
        return f"<photopeak.Projector from {shapes}, subsets={self.subsets}, on {self._compiled.description}>"

    def __deepcopy__(self, memo: object) -> Projector:
        """It never changes, so the copies of a network can share it."""
        return self

    def __reduce__(self) -> str:
        raise TypeError(
            "a projector cannot be pickled; make one in each process, and save a network's weights"
        )

    def _checked(self, subset: int) -> int:
        number = operator.index(subset)
        if not 0 <= number < self.subsets:
            raise UsageError(f"subset={number} is not among those of a projector with subsets={self.subsets}")
        return number

    def _apply(self, adjoint: bool, array: Array, subset: int | None) -> Array:
        if needs_gradient(array):
            from photopeak import torch

            return cast(Array, (torch.adjoint if adjoint else torch.forward)(self, cast(Any, array), subset))
        name, wanted = ("data", self.data_shape) if adjoint else ("image", self.image_shape)
        number = None if subset is None else self._checked(subset)
        passage = passage_of(array, f"the {name}")
        if passage.shape[-3:] != wanted:
            raise UsageError(f"the {name} must end in the shape {wanted}, {name}_shape, not {passage.shape}")
        if passage.card not in (None, self._card):
            raise UsageError(
                f"the {name} is on cuda:{passage.card} and the projector on {self.device}; move it, or "
                f'make the projector with device="cuda:{passage.card}"'
            )
        result, target = passage.make_result(
            passage.shape[:-3] + (self.image_shape if adjoint else self.data_shape)
        )
        if 0 not in passage.shape:
            self._compiled.apply(adjoint, passage.source, target, number, passage.stream or 0)
        if passage.stream is None:
            self._compiled.finish()
        return cast(Array, passage.hand_over(result))
