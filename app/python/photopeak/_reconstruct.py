"""The whole pipeline in one call."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from photopeak import _core
from photopeak._arrays import Floats
from photopeak._image import Image, IterationRecord, Path, Row, image_of
from photopeak._keywords import RECON, documented
from photopeak._messages import to_findings, warn
from photopeak._study import Study

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from photopeak._options import ReconOptions


class Iteration(NamedTuple):
    """What a callback is shown. `number` counts from 1 to `total` over all frames."""

    number: int
    total: int
    frame: int
    log_likelihood: float
    relative_change: float
    seconds: float
    image: Floats
    """The frame so far, filtered and in units as the result will be. It is the callback's to keep."""


class Result(Image):
    """A reconstructed image, with all that is said about it."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fill(fields["image"])
        self.history = [IterationRecord(*record) for record in fields["history"]]
        self.findings = to_findings(fields["findings"])
        self.report: dict[str, Any] = json.loads(fields["report"])
        """What `report=` writes: the resolved job, the fit and each iteration's figures."""
        self.method: str = fields["method"]
        """Such as "OSEM 4 x 8"."""
        self.device: str = self.report["device"]
        self.total_mbq: float | None = self.report["total_mbq"]
        """The activity in an image in Bq/mL."""
        self.regions: list[Row] = self.report["regions"]
        """The statistics of the regions that `regions=` and `sphere=` named."""
        self.deviation = image_of(fields["deviation"]) if "deviation" in fields else None
        """With `uncertainty=`: each voxel's standard deviation."""
        self.iterations = image_of(fields["iterations"]) if "iterations" in fields else None
        """With `keep_iterations=True`: a frame for each."""


@documented(RECON)
def reconstruct(
    study: Path | Sequence[Path] | Study,
    *,
    callback: Callable[[Iteration], object] | None = None,
    verbose: bool = False,
    **options: Unpack[ReconOptions],
) -> Result:
    """Reconstructs a scan, as `photopeak recon` does.

    Args:
        study: A file or folder, a list of them, or a `Study`, whose options the keywords then override.
        callback: Is shown each `Iteration`, on the calling thread. Returning True ends the run there, with
            the result so far. Of separate gates only the first can be ended, and the others follow it.
        verbose: Prints the findings and each iteration.
    """
    if callback is not None and not callable(callback):
        raise TypeError(f"callback takes a function, not {type(callback).__name__}")
    chosen = Study._with("reconstruct", RECON, study, options)
    if verbose:
        print(*chosen.findings, sep="\n", flush=True)

    def observe(number: int, total: int, frame: int, record: _core.Record, image: Floats) -> bool:
        if verbose:
            print(f"Iteration {number} of {total}: change {record[1]:.3g}", flush=True)
        answer = callback(Iteration(number, total, frame, *record, image)) if callback is not None else None
        # A callback that only plots may return its figure.
        return isinstance(answer, bool | np.bool_) and bool(answer)

    result = Result(
        chosen._compiled.solve(observe if verbose or callback is not None else None, callback is not None)
    )
    later = [finding for finding in result.findings if finding not in chosen.findings]
    if verbose:
        print(*later, sep="\n", flush=True)
    warn(later)
    return result
