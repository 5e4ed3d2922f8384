"""Images that know their place in the patient."""

from __future__ import annotations

import os
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from photopeak import _core
from photopeak._arrays import Floats, to_numpy
from photopeak._keywords import RECON, absolute, encode
from photopeak._messages import Finding, UsageError, to_findings, warn

Path = str | os.PathLike[str]
Vector = tuple[float, float, float]
Row = dict[str, Any]


class IterationRecord(NamedTuple):
    """How one iteration went. `relative_change` is |x - x_before| / |x|."""

    log_likelihood: float
    relative_change: float
    seconds: float


def shaped(
    values: object, shape: tuple[int, ...], name: str, dtype: type[np.generic] = np.float64
) -> NDArray[Any]:
    """An array of that shape, from one that has it or from a single number."""
    array = to_numpy(values, name, dtype)
    if array.ndim and array.shape != shape:
        raise UsageError(f"{name} must be one number or have the shape {shape}, not {array.shape}")
    return np.ascontiguousarray(np.broadcast_to(array, shape))


def _vector(values: object, name: str) -> Vector:
    return cast(Vector, tuple(shaped(values, (3,), name).tolist()))


class Image:
    """A volume, or one for each frame, in the patient's LPS system.

    The values are [z][y][x] or [frame][z][y][x]. Spacings and positions are (x, y, z), as in ITK. Without an
    origin it has no place of its own, and goes to the middle of the study or the image that it is used with.
    """

    def __init__(
        self,
        image: ArrayLike,
        spacing_mm: ArrayLike,
        origin_mm: ArrayLike | None = None,
        axes: ArrayLike = ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
        units: str = "",
    ) -> None:
        self.image: Floats = to_numpy(image, "the image")
        """The values."""
        self.spacing_mm = _vector(spacing_mm, "spacing_mm")
        self.axes = tuple(_vector(axis, "axes") for axis in shaped(axes, (3, 3), "axes"))
        """The unit vectors along which x, y and z count."""
        self.placed = origin_mm is not None
        if origin_mm is None:
            origin_mm = (
                (1 - np.array(self._frames().shape[:0:-1])) / 2 * self.spacing_mm @ np.array(self.axes)
            )
        self.origin_mm = _vector(origin_mm, "origin_mm")
        """The centre of the first voxel."""
        self.units = units
        """Such as "counts", "Bq/mL" or "SUV"."""
        self.history: list[IterationRecord] = []
        self.findings: list[Finding] = []
        self._header: _core.Header | None = None
        self._frames()

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes .nii, .nii.gz, .nrrd, .mha, .h5, .hv or .dcm; .png for a picture; "FOLDER/" for a series.

        A file that exists is replaced only with `force`, and never if the image was reconstructed from it.
        """
        _core.save_image(self, absolute(path), bool(force))

    def measure(
        self,
        regions: Path | Image | ArrayLike | None = None,
        *,
        sphere: ArrayLike | None = None,
        threshold: float | str | None = None,
    ) -> list[Row]:
        """A row of statistics for each region and frame, as `photopeak stats` gives; or for the whole image.

        Args:
            regions: Labels, as an array on these voxels or an image on any; or a label image, 3D Slicer
                segmentation or DICOM RTSTRUCT file.
            sphere: (x, y, z, diameter) in millimetres, or a list of them.
            threshold: Keeps of each region the voxels that reach a value, or a share of its maximum: "40%".
        """
        if regions is not None and not isinstance(regions, str | os.PathLike | Image):
            labels = shaped(regions, self.image.shape[-3:], "regions", np.float32)
            regions = Image(labels, self.spacing_mm, self.origin_mm, self.axes)
        keywords = encode("measure", RECON, {"regions": regions, "sphere": sphere})
        rows, findings = _core.measure_image(self, keywords, "" if threshold is None else str(threshold))
        warn(to_findings(findings))
        return rows

    def to_simpleitk(self) -> Any:
        """A `SimpleITK.Image` in the same place. Frames are its fourth dimension."""
        import SimpleITK

        volumes = [SimpleITK.GetImageFromArray(frame) for frame in self._frames()]
        for volume in volumes:
            volume.SetSpacing(self.spacing_mm)
            volume.SetOrigin(self.origin_mm)
            volume.SetDirection(np.transpose(self.axes).ravel().tolist())
        return volumes[0] if np.ndim(self.image) == 3 else SimpleITK.JoinSeries(volumes)

    def to_nibabel(self) -> Any:
        """A `nibabel.Nifti1Image` in the same place, which is [x][y][z] and in RAS."""
        import nibabel

        lps = np.eye(4)
        lps[:3] = np.column_stack([np.transpose(self.axes) * self.spacing_mm, self.origin_mm])
        ras = np.diag([-1, -1, 1, 1]) @ lps
        nifti: Any = nibabel.Nifti1Image(np.array(self.image).T, ras)
        nifti.set_qform(ras, "scanner")
        nifti.set_sform(ras, "scanner")
        nifti.header.set_xyzt_units("mm")
        return nifti

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.image, dtype) if copy else np.asarray(self.image, dtype)

    def __repr__(self) -> str:
        spacing = " x ".join(f"{mm:.4g}" for mm in self.spacing_mm)
        units = f" in {self.units}" if self.units else ""
        return f"<photopeak.{type(self).__name__} {self.image.shape}{units}, voxels of {spacing} mm>"

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "picture.png")
            self.save(path)
            with open(path, "rb") as file:
                return file.read()

    def _frames(self) -> Floats:
        """[frame][z][y][x], whatever has since been assigned to `image`."""
        values = to_numpy(self.image, "the image")
        if values.ndim not in (3, 4):
            raise UsageError(
                f"an image is [z][y][x] or [frame][z][y][x], and this has the shape {values.shape}"
            )
        return values if values.ndim == 4 else values[np.newaxis]

    def _fill(self, fields: _core.ImageFields) -> None:
        Image.__init__(
            self, *(fields[name] for name in ("image", "spacing_mm", "origin_mm", "axes", "units"))
        )
        self.placed, self._header = fields["placed"], fields["header"]


def image_of(fields: _core.ImageFields) -> Image:
    image = Image.__new__(Image)
    image._fill(fields)
    return image


def read_image(path: Path) -> Image:
    """Reads NIfTI, NRRD, MetaImage, Interfile, Photopeak's HDF5, DICOM RECON TOMO, or a folder of one CT."""
    fields, findings, history = _core.read_image(absolute(path))
    image = image_of(fields)
    image.findings = to_findings(findings)
    image.history = [IterationRecord(*record) for record in history]
    return image
