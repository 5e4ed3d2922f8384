import numpy as np
import pytest
from conftest import ball, ball_arrays, outside_data, relative_l2, signed

import photopeak

pytestmark = pytest.mark.filterwarnings("ignore::photopeak.StudyWarning")


def dot(a, b):
    return np.vdot(a.astype(np.float64), b)


def with_measured_response(torso, folder):
    h5py = pytest.importorskip("h5py")
    with h5py.File(folder / "stack.h5", "w") as file:
        file["response/kernels"] = np.random.default_rng(0).random((2, 5, 7))
        file["response/distances_mm"], file["response/pixel_mm"] = [50, 300], 17.68
    return photopeak.Study(torso, psf_stack=folder / "stack.h5")


def with_own_matrix(_, folder):
    h5py, sparse = pytest.importorskip("h5py"), pytest.importorskip("scipy.sparse")
    matrix = sparse.random(6 * 20, 3 * 4 * 5, 0.2, "csr", random_state=0)
    with h5py.File(folder / "matrix.h5", "w") as file:
        file["counts"], file["system/image_shape"] = np.ones((6, 20)), (3, 4, 5)
        file.update(
            {f"system/{name}": getattr(matrix, name) for name in ("data", "indices", "indptr", "shape")}
        )
    return photopeak.Study(folder / "matrix.h5")


def with_dead_pixels(*_):
    live = np.ones((24, 40), bool)
    live[:5], live[12:14, 18:21] = False, False
    return ball(live=live, collimator="auto", psf=(2, 0.02))


def with_activity_past_the_ends(*_):
    return ball(rows=8, collimator="auto", psf=(2, 0.02))


def on_a_narrow_grid(torso, _):
    return photopeak.Study(torso, voxel=(14, 20), grid=(20, 16, 10))


def through_a_pinhole(*_):
    return ball(
        collimator="auto", collimator_kind="pinhole", pinhole_diameter=3, detector_distance=200, voxel=8
    )


STUDIES = [
    lambda torso, _: torso,
    with_measured_response,
    with_own_matrix,
    with_dead_pixels,
    with_activity_past_the_ends,
    on_a_narrow_grid,
    through_a_pinhole,
]


def em(A, study, iterations):
    s = [A.sensitivity(k) for k in range(A.subsets)]
    x = np.full(A.image_shape, study.counts.sum() / np.sum(s), np.float32)
    for k in list(range(A.subsets)) * iterations:
        ratio = study.counts / np.maximum(A.forward(x, k) + study.scatter, 1e-12)
        x = np.where(s[k] > 0, x * A.adjoint(ratio, k) / np.maximum(s[k], 1e-30), x * (np.sum(s, 0) > 0))
    return x


@pytest.mark.parametrize("make", STUDIES)
def test_is_adjoint_for_signed_values(make, torso, tmp_path, device, record_property):
    study = make(torso, tmp_path)
    A = study.projector(device=device, subsets=3)
    assert (A.image_shape, A.data_shape) == (photopeak.reconstruct(study).image.shape, study.counts.shape)
    x = signed(A.image_shape)
    for subset in (None, 0, 2):
        # A y that leans towards A x keeps the products from being lost in rounding.
        y = signed(A.data_shape, 1) + A.forward(x)
        error = abs(dot(A.forward(x, subset), y) / dot(x, A.adjoint(y, subset)) - 1)
        assert error < 1e-5
    record_property("adjoint", float(error))
    assert relative_l2(A.forward(-x), -A.forward(x)) < 1e-6


@pytest.mark.parametrize("make", STUDIES)
def test_ml_em_by_hand_is_the_built_in_one(make, torso, tmp_path, device, record_property):
    study = make(torso, tmp_path)
    A = study.projector(
        device=device, margins=make in (with_measured_response, with_activity_past_the_ends, on_a_narrow_grid)
    )
    built_in = photopeak.reconstruct(study, algorithm="mlem", iterations=10, device=device)
    difference = relative_l2(study.to_image(em(A, study, 10)), built_in)
    record_property("mlem", float(difference))
    assert difference < 1e-3


def test_osem_by_hand_is_the_built_in_one_on_a_clinical_folder(device, record_property):
    study = photopeak.Study(outside_data("ge670-lu177"), window=208, device=device, iterations=1, subsets=4)
    difference = relative_l2(study.to_image(em(study.projector(), study, 1)), photopeak.reconstruct(study))
    record_property("osem", float(difference))
    assert difference < 1e-3


def test_without_margins_the_end_slices_go_on():
    study = with_activity_past_the_ends()
    A, whole = study.projector(), study.projector(margins=True)
    margin = (whole.image_shape[0] - A.image_shape[0]) // 2
    x = signed(A.image_shape)
    assert margin > 0
    assert (
        relative_l2(A.forward(x), whole.forward(np.pad(x, [(margin, margin), (0, 0), (0, 0)], "edge"))) < 1e-6
    )


def test_warns_if_the_object_is_wider_than_the_image(torso):
    with pytest.warns(photopeak.StudyWarning, match="margins=True"):
        on_a_narrow_grid(torso, None).projector()


def test_projects_a_ball_to_its_chords():
    study = ball()
    fine = [
        (np.arange(4 * size) - 2 * size + 0.5) - centre for size, centre in ((24, 6), (40, -14), (40, 22))
    ]
    inside = sum(axis**2 for axis in np.ix_(*fine)) < 24**2
    x = 100 * inside.reshape(24, 4, 40, 4, 40, 4).mean((1, 3, 5))
    projected, chords = study.projector().forward(x), ball_arrays()["counts"]
    assert projected.sum((1, 2)) == pytest.approx(100 * 4 / 3 * np.pi * 6**3, rel=0.005)
    # At the rim, a pixel's mean is not the chord through its middle.
    assert relative_l2(projected[chords > 600], chords[chords > 600]) < 0.02


def test_dead_pixels_are_left_out(device):
    study = with_dead_pixels()
    A = study.projector(device=device)
    assert not study.measured[:, :5].any() and not study.counts[~study.measured].any()
    assert not A.forward(np.ones(A.image_shape))[~study.measured].any()
    assert np.array_equal(A.adjoint(np.where(study.measured, 1, np.nan)), A.sensitivity())


def test_subsets_share_the_views_out(torso, device):
    A = torso.projector(device=device, subsets=5)
    x = signed(A.image_shape)
    assert sorted(np.concatenate([A.views(k) for k in range(5)])) == list(range(24))
    expected = np.zeros(A.data_shape)
    expected[A.views(3)] = A.forward(x)[A.views(3)]
    assert np.array_equal(A.forward(x, subset=3), expected)
    assert (
        relative_l2(sum(A.sensitivity(k) for k in range(5)), torso.projector(device=device).sensitivity())
        < 1e-6
    )


def test_takes_batches_and_any_real_array(torso, device):
    A = torso.projector(device=device)
    x = np.random.default_rng(0).integers(-5, 5, (2, 3, *A.image_shape))
    expected = A.forward(x[1, 2].astype(np.float32))
    assert np.array_equal(A.forward(x)[1, 2], expected)
    assert A.adjoint(np.ones((0, *A.data_shape))).shape == (0, *A.image_shape)

    class OnlyDLPack:
        def __dlpack__(self, **options):
            return x[1, 2].__dlpack__(**options)

        def __dlpack_device__(self):
            return x.__dlpack_device__()

    frozen = x[1, 2].astype(np.float32)
    frozen.flags.writeable = False
    for same in (np.asfortranarray(x[1, 2]), x[1, 2].astype(">f8"), x[1, 2].tolist(), frozen, OnlyDLPack()):
        projected = A.forward(same)
        assert projected.dtype == np.float32 and np.array_equal(projected, expected)


def test_refuses_what_does_not_fit(torso):
    A = torso.projector(subsets=4)
    with pytest.raises(ValueError, match=r"\(28, 32, 32\), image_shape, not \(24, 28, 32\)"):
        A.forward(torso.counts)
    with pytest.raises(TypeError, match="real numbers, not complex"):
        A.adjoint(torso.counts * 1j)
    with pytest.raises(TypeError, match="real numbers, not NoneType"):
        A.forward(None)
    with pytest.raises(ValueError, match="subset=4"):
        A.adjoint(torso.counts, subset=4)
    with pytest.raises(photopeak.Error, match="24 views cannot make 25 subsets"):
        torso.projector(subsets=25)
    with pytest.raises(MemoryError):
        ball(rows=96).projector(memory=0.001)


def test_is_a_scipy_linear_operator(torso):
    linalg = pytest.importorskip("scipy.sparse.linalg")
    A = torso.projector()
    data = A.forward(torso.truth).ravel()
    solution, _, _, residual = linalg.lsqr(A, data, iter_lim=10)[:4]
    # LSQR's recurrence gives the true residual only if rmatvec is the transpose of matvec.
    assert np.linalg.norm(linalg.aslinearoperator(A) @ solution - data) == pytest.approx(residual, rel=1e-3)
    assert residual < linalg.lsqr(A, data, iter_lim=5)[3] < np.linalg.norm(data)


def test_gates_are_a_batch():
    counts = ball_arrays()["counts"]
    study = ball(counts=[[counts, 3 * counts]], gates="all")
    assert study.counts.shape == study.scatter.shape == (2, *study.projector().data_shape)
    assert relative_l2(study.counts[1], 3 * counts) < 1e-6
    assert photopeak.reconstruct(study).image.shape == (2, *study.image_shape)


def test_the_scatter_of_an_image_is_that_of_the_study(torso, device):
    options = {"scatter": "simulated", "camera_model": "geometric", "device": device}
    study = photopeak.Study(torso, **options)
    image = photopeak.reconstruct(study, iterations=8).image
    scatter = study.scatter_of(image)
    assert scatter.sum() == pytest.approx(study.scatter.sum(), rel=0.05)
    assert relative_l2(study.scatter_of(2 * image), 2 * scatter) < 0.02
    with pytest.raises(ValueError, match="negative"):
        study.scatter_of(-image)
    with pytest.raises(photopeak.Error, match='scatter="simulated"'):
        torso.scatter_of(image)
