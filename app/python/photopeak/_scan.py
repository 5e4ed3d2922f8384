"""A scan from a caller's arrays, each of which gets its type and its whole shape here."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from photopeak import _core
from photopeak._arrays import to_numpy
from photopeak._image import Image, shaped
from photopeak._messages import UsageError


def make_scan(
    counts: object,
    angles_deg: object,
    pixel_mm: object,
    of_views: Mapping[str, object],
    mu_per_cm: object,
    scatter: object,
    windows_kev: object,
    live: object,
    centre_mm: object,
) -> tuple[_core.Scan, Callable[[object], Image]]:
    """The scan, and a function that lays a volume over it."""
    values = to_numpy(counts, "counts")
    if not 3 <= values.ndim <= 5:
        raise UsageError(f"counts must be [view][row][column] after any window and gate, not {values.shape}")
    windows, gates = (*values.shape[:-3], 1, 1)[:2]
    bins = values.shape[-3:]
    angles = to_numpy(angles_deg, "angles_deg", np.float64)
    if angles.shape != bins[:1]:
        raise UsageError(f"angles_deg has the shape {angles.shape}, and counts has {bins[0]} views")
    column_mm, row_mm = shaped(pixel_mm, (2,), "pixel_mm").tolist()
    centre = shaped(0 if centre_mm is None else centre_mm, (3,), "centre_mm")

    def volume(given: object) -> Image:
        image = (
            given
            if isinstance(given, Image)
            else Image(to_numpy(given, "a map"), (column_mm, column_mm, row_mm))
        )
        return (
            image
            if image.placed
            else Image(image.image, image.spacing_mm, centre + image.origin_mm, image.axes, image.units)
        )

    items: dict[str, object] = {
        "counts": values.reshape(windows, gates, *bins),
        "angles_deg": angles,
        "pixel_mm": (column_mm, row_mm),
        **{name: shaped(given, bins[:1], name) for name, given in of_views.items() if given is not None},
    }
    if centre_mm is not None:
        items["centre_mm"] = centre.tolist()
    if windows_kev is not None:
        limits = np.atleast_2d(to_numpy(windows_kev, "windows_kev", np.float64))
        items["windows_kev"] = shaped(limits, (windows, 2), "windows_kev").tolist()
    if live is not None:
        items["live"] = shaped(live, bins[1:], "live", np.bool_).astype(np.uint8)
    if scatter is not None:
        items["scatter"] = shaped(scatter, bins, "scatter", np.float32)
    if mu_per_cm is not None:
        items["mu_per_cm"] = volume(mu_per_cm)
    return _core.make_scan(items), volume
