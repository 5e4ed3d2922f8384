import json
import os
import pickle

import numpy as np
import pytest
from conftest import command, relative_l2

import photopeak

# x counts towards the back, and y towards the right.
TURNED = ((0, 1, 0), (-1, 0, 0), (0, 0, 1))


@pytest.fixture(scope="module")
def result(torso):
    return photopeak.reconstruct(torso, iterations=2)


@pytest.fixture
def lopsided():
    return photopeak.Image(np.arange(24).reshape(2, 3, 4), (1, 2, 3), (10, 20, 30), TURNED)


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.nrrd", "a.mha", "a.h5", "a.hv", "a.dcm"])
def test_saves_every_format(result, tmp_path, name):
    result.save(tmp_path / name)
    read = photopeak.read_image(tmp_path / name)
    assert relative_l2(read, result) < 1e-3
    assert read.origin_mm == pytest.approx(result.origin_mm, abs=1e-3)
    assert read.spacing_mm == pytest.approx(result.spacing_mm, abs=1e-3)


def test_saves_what_the_command_would(torso_file, tmp_path):
    options = {"output": tmp_path / "written.nrrd", "device": "cpu"}
    photopeak.reconstruct(torso_file, **options).save(tmp_path / "saved.nrrd")
    command("recon", torso_file, "--device", "cpu", "-o", tmp_path / "command.nrrd")
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


def test_replaces_a_file_only_when_told_and_never_its_scan(result, torso_file, tmp_path):
    result.save(tmp_path / "a.h5")
    with pytest.raises(photopeak.Error, match="force=True"):
        result.save(tmp_path / "a.h5")
    result.save(tmp_path / "a.h5", force=True)
    before = torso_file.read_bytes()
    with pytest.raises(photopeak.Error, match="input"):
        result.save(torso_file, force=True)
    assert torso_file.read_bytes() == before


def test_dicom_takes_no_patient_from_a_file_that_has_changed(result, tmp_path):
    result.save(tmp_path / "a.dcm")
    image = photopeak.read_image(tmp_path / "a.dcm")
    image.save(tmp_path / "b.dcm")
    os.utime(tmp_path / "a.dcm", (0, 0))
    with pytest.raises(photopeak.Error, match="a.dcm: DICOM output takes its patient"):
        image.save(tmp_path / "c.dcm")
    image.save(tmp_path / "c.nii")


def test_saves_the_values_as_they_now_are(lopsided, tmp_path):
    lopsided.image = lopsided.image[:, ::-1] / 7
    lopsided.save(tmp_path / "a.mha")
    read = photopeak.read_image(tmp_path / "a.mha")
    assert np.array_equal(read.image, lopsided.image) and read.axes == TURNED


def test_measures_as_the_command_does(result, tmp_path):
    labels = np.zeros(result.image.shape, np.uint8)
    labels[10:16, 12:20, 8:14], labels[12:18, 14:17, 18:24] = 1, 5
    result.save(tmp_path / "image.h5")
    photopeak.Image(labels, result.spacing_mm, result.origin_mm).save(tmp_path / "labels.h5")
    command("stats", tmp_path / "image.h5", "--regions", tmp_path / "labels.h5", "-o", tmp_path / "a.json")
    rows = result.measure(labels)
    assert (
        rows
        == result.measure(tmp_path / "labels.h5")
        == json.loads((tmp_path / "a.json").read_text())["regions"]
    )
    assert rows[1]["mean"] == pytest.approx(result.image[labels == 5].mean())
    assert result.measure(threshold="40%")[0]["mean"] > 0.4 * result.image.max()


def test_measures_labels_during_a_run(torso, result):
    labels = result.image > result.image.max() / 2
    (row,) = photopeak.reconstruct(torso, iterations=2, regions=labels).regions
    assert row["mean"] == pytest.approx(result.image[labels].mean())


def test_goes_to_nibabel(lopsided):
    pytest.importorskip("nibabel")
    nifti = lopsided.to_nibabel()
    assert nifti.get_fdata()[3, 1, 0] == lopsided.image[0, 1, 3]
    assert nifti.affine @ (3, 1, 1, 1) == pytest.approx((-8, -23, 33, 1))


def test_goes_to_simpleitk(lopsided):
    pytest.importorskip("SimpleITK")
    volume = lopsided.to_simpleitk()
    assert volume.GetPixel(3, 1, 0) == lopsided.image[0, 1, 3]
    assert volume.TransformIndexToPhysicalPoint((3, 1, 1)) == pytest.approx((8, 23, 33))
    assert photopeak.Image(np.ones((5, 2, 3, 4)), 1).to_simpleitk().GetSize() == (4, 3, 2, 5)


def test_shows_as_a_picture(result):
    assert result._repr_png_().startswith(b"\x89PNG")


def test_can_be_sent_to_another_process(result, tmp_path):
    copy = pickle.loads(pickle.dumps(result))
    assert np.array_equal(copy.image, result.image) and copy.findings == result.findings
    assert copy.measure() == result.measure()
