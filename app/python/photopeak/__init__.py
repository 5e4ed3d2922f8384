"""Iterative SPECT reconstruction on the CPU or an NVIDIA GPU.

    result = photopeak.reconstruct("FOLDER", iterations=8)
    result.save("image.nii.gz")

    A = photopeak.Study("FOLDER").projector(subsets=8)
    y = A.forward(x)

Images are [z][y][x] in the patient's LPS system, and projections are [view][row][column].
"""

import os

from photopeak import _core
from photopeak._image import Image, IterationRecord, read_image
from photopeak._messages import DeviceError, Error, Finding, OutOfMemoryError, StudyWarning, UsageError
from photopeak._projector import Projector
from photopeak._reconstruct import Iteration, Result, reconstruct
from photopeak._study import Study, simulate

__all__ = [
    "DeviceError",
    "Error",
    "Finding",
    "Image",
    "Iteration",
    "IterationRecord",
    "OutOfMemoryError",
    "Projector",
    "Result",
    "Study",
    "StudyWarning",
    "UsageError",
    "read_image",
    "reconstruct",
    "simulate",
]
__version__: str = _core.version

_core.set_package_prefix(os.path.dirname(os.path.abspath(__file__)))

# Tracebacks, help and pickles then give the names that users type.
for _name in __all__:
    globals()[_name].__module__ = __name__
