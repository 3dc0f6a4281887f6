import io
from pathlib import Path

import numpy as np
import pytest
from pydicom.data import get_testdata_file

from measurements.imaging.film import decode_film
from measurements.network.torch_engine import TorchEngine
from measurements.network.weights import SHIPPED_WEIGHTS
from measurements.spine.curves import corners_of, major_curve
from measurements.spine.levels import LEVELS
from measurements.training.phantoms import draw_phantom
from tests.films import dicom, encoded, phantom

PIXELS, CORNERS = phantom(30)


def read(reader, data):
    return reader.read(
        decode_film(io.BytesIO(data if isinstance(data, bytes) else encoded(np.ascontiguousarray(data))))
    )[0]


@pytest.mark.parametrize(("angle", "fused"), [(12, None), (30, None), (60, None), (22, ("T4", "L1"))])
def test_known_angles(reader, angle, fused):
    pixels, corners = phantom(angle, 3, fused)
    reading = read(reader, pixels)
    assert (reading.status, [vertebra.level for vertebra in reading.vertebrae]) == ("measured", list(LEVELS))
    assert reading.major_angle_deg == pytest.approx(angle, abs=2.5)
    assert np.abs(np.array([vertebra.corners for vertebra in reading.vertebrae]) - corners).mean() < 3
    assert 1 < major_curve(reading.curves).uncertainty_deg < 12


def test_a_straight_spine_is_a_result(reader):
    reading = read(reader, draw_phantom({}, 3)[0])
    assert reading.status == "measured" and reading.major_angle_deg < 4


def test_angles_are_in_true_geometry(reader):
    assert read(
        reader, dicom(pixels=PIXELS[::2].copy(), ImagerPixelSpacing=[0.4, 0.2])
    ).major_angle_deg == pytest.approx(30, abs=2.5)


def test_a_small_film_in_a_wide_black_surround(reader):
    assert read(reader, np.pad(PIXELS[::2, ::2], ((40, 40), (700, 700)))).major_angle_deg == pytest.approx(30, abs=2.5)


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_film_stored_the_wrong_way_is_put_right(reader, turns, invert):
    reading = read(reader, dicom(pixels=np.rot90(255 - PIXELS if invert else PIXELS, turns).copy()))
    assert (reading.status, reading.major_angle_deg) == ("measured", pytest.approx(30, abs=2.5))
    assert reading.facing == (None if turns else "front")


def test_a_lumbar_film_gives_its_curve_as_partial(reader):
    pixels, corners = draw_phantom({"T8": 0, "T12": -12, "L4": 12}, 3)
    reading = read(reader, pixels[int(corners[10, 0, 1]) - 12 :])
    assert (reading.status, reading.is_partial, reading.vertebrae[-1].level) == ("needs_review", True, "L5")
    assert reading.major_angle_deg == pytest.approx(24, abs=3) and "Partial" in reading.message


def test_hidden_vertebrae_are_flagged(reader):
    pixels = PIXELS.copy()
    pixels[int(CORNERS[7, 0, 1]) : int(CORNERS[10, 2, 1])] = 255
    assert read(reader, pixels).status == "needs_review"


@pytest.mark.parametrize(
    "pixels",
    [
        PIXELS * 0,
        np.random.default_rng(0).integers(0, 255, (900, 400), np.uint8),
        PIXELS[:, :250],
        np.tile(np.arange(256, dtype=np.uint8), (3000, 1)),
        PIXELS[:64],
    ],
    ids=["blank", "noise", "ribs", "ramp", "sliver"],
)
def test_no_spine_is_refused(reader, pixels):
    reading = read(reader, pixels)
    assert (reading.status, reading.major_angle_deg, list(reading.vertebrae)) == (
        "refused",
        None,
        [],
    ) and reading.message


@pytest.mark.parametrize("name", ["RG1_UNCI.dcm", "RG3_UNCI.dcm"], ids=["chest", "extremity"])
def test_other_parts_of_the_body_are_not_measured_even_without_a_header(reader, name):
    with Path(get_testdata_file(name, download=False)).open("rb") as file:
        assert read(reader, decode_film(file).pixels).status in ("refused", "needs_review")


def test_the_shipped_weights_are_small():
    assert SHIPPED_WEIGHTS.stat().st_size < 25e6


def test_both_engines_run_the_same_detector(reader, monkeypatch):
    """Fails too if the detector was changed and its graphs were not exported again."""
    by_onnx = corners_of(read(reader, PIXELS).vertebrae)
    monkeypatch.setattr(reader, "engine", TorchEngine(SHIPPED_WEIGHTS, "cpu"))
    assert corners_of(read(reader, PIXELS).vertebrae) == pytest.approx(by_onnx, abs=0.11)
