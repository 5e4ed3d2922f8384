"""Times whole commands as users run them. Usage: whole_commands.py DEVICE...

A command's floor is the program's start plus a plain read of its inputs and a plain write of its outputs.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
import pydicom
from pydicom import uid

PROGRAMS = Path(os.environ.get("PHOTOPEAK_BIN", "build/bin")).resolve()
OUTSIDE = PROGRAMS.parent / "outside-data"


class Timing(NamedTuple):
    seconds: float
    peak_mb: float


def run(*arguments: str | Path) -> Timing:
    start = time.perf_counter()
    process = subprocess.Popen([PROGRAMS / "photopeak", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"photopeak {' '.join(map(str, arguments))} failed")
    return Timing(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def median_run(*arguments: str | Path, fresh: Path | None = None) -> Timing:
    """`fresh` is removed before each run, since replacing a file waits for the disk."""
    timings: list[Timing] = []
    while len(timings) < (1 if timings and timings[0].seconds >= 2 else 5):
        if fresh:
            fresh.unlink(missing_ok=True)
        timings.append(run(*arguments))
    return Timing(statistics.median(t.seconds for t in timings), max(t.peak_mb for t in timings))


def files_of(path: Path) -> list[Path]:
    return [file for file in path.rglob("*") if file.is_file()] if path.is_dir() else [path]


def transfer_seconds(inputs: list[Path], output: Path) -> float:
    start = time.perf_counter()
    for file in (file for path in inputs for file in files_of(path)):
        with file.open("rb", buffering=0) as stream:
            while stream.read(1 << 20):
                pass
    for file in files_of(output):
        shutil.copyfile(file, output.parent / "copy")
    return time.perf_counter() - start


def write_gated(source: Path, path: Path, gates: int) -> None:
    shutil.copyfile(source, path)
    with h5py.File(path, "r+") as file:
        counts = np.squeeze(file["counts"])
        del file["counts"]
        shape = (1, gates, *counts.shape)
        file["counts"] = np.random.default_rng(1).poisson(counts / gates, shape).astype(np.uint16)


def write_ct(folder: Path, slices: int) -> None:
    """A water cylinder in 512 x 512 slices that span 600 mm around the origin."""
    folder.mkdir()
    y, x = np.indices((512, 512)) - 255.5
    image = pydicom.Dataset()
    image.file_meta = pydicom.dataset.FileMetaDataset()
    image.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    image.update(
        {
            "SOPClassUID": uid.CTImageStorage,
            "Modality": "CT",
            "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"],
            "SeriesInstanceUID": uid.generate_uid(),
            "KVP": 120,
            "Rows": 512,
            "Columns": 512,
            "PixelSpacing": [1, 1],
            "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
            "SamplesPerPixel": 1,
            "PhotometricInterpretation": "MONOCHROME2",
            "BitsAllocated": 16,
            "BitsStored": 16,
            "HighBit": 15,
            "PixelRepresentation": 1,
            "RescaleIntercept": 0,
            "RescaleSlope": 1,
            "PixelData": np.where(np.hypot(x / 175, y / 125) < 1, 0, -1000).astype("<i2").tobytes(),
        }
    )
    image.is_little_endian, image.is_implicit_VR = True, False
    for number in range(slices):
        image.SOPInstanceUID = uid.generate_uid()
        image.ImagePositionPatient = [-255.5, -255.5, round(600 * (number + 0.5) / slices - 300, 4)]
        image.save_as(folder / f"{number}.dcm", write_like_original=False)


def make_inputs(work: Path) -> None:
    for size, views in ((64, 60), (128, 120), (256, 120)):
        run("simulate", "torso", "-q", f"--size={size}", f"--views={views}", "-o", work / f"{size}.h5")
    write_gated(work / "64.h5", work / "gated.h5", 16)
    write_ct(work / "ct", 1000)
    with h5py.File(work / "128.h5", "r+") as file:
        file.pop("centre_mm", None)
        file["centre_mm"] = [0, 0, 0]  # A CT is laid only over a scan that says where it is.
        del file["truth"]


def time_batch(work: Path, device: str, studies: int) -> None:
    folder = work / f"{device}-{studies}"
    folder.mkdir()
    for number in range(studies):
        (folder / str(number)).mkdir()
        os.link(work / "128.h5", folder / str(number) / "scan.h5")
    seconds, peak_mb = run("batch", folder, "-q", "--device", device, "-o", work / "batch")
    print(f"batch of {studies} on {device}: {studies / seconds:.1f} a second, {peak_mb:.0f} MB")
    shutil.rmtree(work / "batch")


def main(devices: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        subprocess.run([sys.executable, __file__, "--make", work], check=True)  # Keeps this process small.
        cases: list[tuple[str, Path, str, list[str | Path]]] = [
            ("64^3 x 60", work / "64.h5", "nii.gz", []),
            ("standard study to .h5", work / "128.h5", "h5", []),
            ("standard study", work / "128.h5", "nii.gz", []),
            ("standard study, replacing a result", work / "128.h5", "nii.gz", ["--force"]),
            ("standard study, 40 iterations", work / "128.h5", "nii.gz", ["--iterations=40"]),
            ("256^3 x 120", work / "256.h5", "nii.gz", []),
            ("16 gates of 64^3 x 60", work / "gated.h5", "nii.gz", ["--gates=all"]),
            ("standard study, 1,000-slice CT", work / "128.h5", "nii.gz", ["--ct", work / "ct"]),
            ("GE study with its CT", OUTSIDE / "ge670-lu177", "nii.gz", []),
            ("tooth, 2 rows of 640", OUTSIDE / "tooth.h5", "nii.gz", []),
        ]
        start_seconds = median_run("--help").seconds
        choices = [*devices, "auto"] if len(devices) > 1 else devices
        print(f"\n`photopeak --help`: {1e3 * start_seconds:.0f} ms\n")
        print("| recon |", *(f"{device}, s |" for device in choices), "floor, s | peak MB |")
        print("|---|" + "--:|" * (len(choices) + 2))
        for title, scan, extension, options in cases:
            if not scan.exists():
                print(f"| {title} | skipped: needs the outside data |")
                continue
            output = work / f"image.{extension}"
            command = ["recon", scan, *options, "-o", output, "-q", "--device"]
            fresh = None if "--force" in options else output
            timings = [median_run(*command, device, fresh=fresh) for device in choices]
            inputs = [scan, *(option for option in options if isinstance(option, Path))]
            floor = start_seconds + transfer_seconds(inputs, output)
            times = (f"{timing.seconds:.2f} |" for timing in timings)
            print(f"| {title} |", *times, f"{floor:.3f} | {timings[0].peak_mb:.0f} |", flush=True)
        print()
        for studies in (50, 200) if "cuda" in devices else (5, 20):
            time_batch(work, devices[-1], studies)


if __name__ == "__main__":
    if sys.argv[1] == "--make":
        make_inputs(Path(sys.argv[2]))
    else:
        main(sys.argv[1:])
