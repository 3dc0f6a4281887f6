"""Pictures that hold more than one film, or hold it out of true."""

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from measurements.imaging.outline import find_outline
from measurements.spine.curves import corners_of
from tests.films import dicom, encoded, phantom
from tests.network.reading import read

WHOLE, WHOLE_CORNERS = phantom(30)
PIXELS, CORNERS = cv2.resize(WHOLE, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), WHOLE_CORNERS / 2
OTHER = phantom(20)[0][::2, ::2]


def photographed(surround, pitch_deg=0, yaw_deg=0, roll_deg=3):
    """On an unevenly lit surround, from a little over the film's height away."""
    rows, columns = PIXELS.shape
    corners = np.float32([[0, 0], [columns, 0], [columns, rows], [0, rows]])
    turn = cv2.Rodrigues(np.radians([pitch_deg, yaw_deg, roll_deg]))[0]
    placed = np.column_stack([corners - [columns / 2, rows / 2], np.zeros(4)]) @ turn.T
    seen = placed[:, :2] / (1.3 * rows - placed[:, 2:]) * 1.1 * rows + [400, 550]
    warp = cv2.getPerspectiveTransform(corners, np.float32(seen))
    lit = cv2.warpPerspective(PIXELS, warp, (800, 1100), borderValue=surround) * np.linspace(0.8, 1, 800)
    return np.clip(lit + np.random.default_rng(0).normal(0, 2, lit.shape), 0, 255).astype(np.uint8)


@pytest.mark.parametrize("surround", [0, 60, 230])
@pytest.mark.parametrize(("pitch_deg", "yaw_deg"), [(0, 15), (0, -40), (20, 0), (-25, 25), (0, 0)])
def test_a_films_edges_show_a_slant(surround, pitch_deg, yaw_deg):
    outline = find_outline(photographed(surround, pitch_deg, yaw_deg))
    assert outline.is_slanted == bool(pitch_deg or yaw_deg)


def test_a_slanted_photograph_is_flagged(reader):
    reading = read(reader, photographed(230, yaw_deg=30))
    assert reading.status == "needs_review" and "slant" in reading.message


def test_a_collimator_at_an_angle_is_no_photograph(reader):
    field = cv2.fillPoly(np.zeros_like(PIXELS), [np.array([[60, 10], [340, 10], [390, 890], [10, 890]])], 1)
    reading = read(reader, dicom(pixels=np.where(field, PIXELS, 255)))
    assert (reading.status, reading.major_angle_deg) == ("measured", pytest.approx(30, abs=2.5))


def test_a_photograph_taken_square_on_is_measured(reader):
    tinted = (photographed(230)[..., None] * [0.8, 0.9, 1]).astype(np.uint8)
    reading = read(reader, tinted)
    assert (reading.status, reading.major_angle_deg) == ("measured", pytest.approx(30, abs=2.5))


def test_a_cameras_picture_with_no_edges_to_go_by_is_flagged(reader):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLength] = 4.2
    reading = read(reader, encoded(PIXELS, "JPEG", exif=exif))
    assert reading.status == "needs_review" and "photograph" in reading.message


SMALLER = np.pad(cv2.resize(OTHER, (200, 450), interpolation=cv2.INTER_AREA), ((200, 250), (0, 0)))


@pytest.mark.parametrize(("stack", "other"), [(np.hstack, OTHER), (np.vstack, OTHER), (np.hstack, SMALLER)])
def test_two_spines_give_no_angle(reader, stack, other):
    reading = read(reader, stack([PIXELS, other]))
    assert (reading.status, reading.major_angle_deg) == ("refused", None) and "two spines" in reading.message


@pytest.mark.parametrize("grey", [0, 255])
def test_a_wide_surround_costs_no_vertebra_and_moves_no_point(reader, grey):
    reading = read(reader, np.pad(PIXELS, ((300, 450), (700, 500)), constant_values=grey))
    assert (reading.status, reading.major_angle_deg) == ("measured", pytest.approx(30, abs=2.5))
    assert np.abs(corners_of(reading.vertebrae) - (700, 300) - CORNERS).mean() < 2


@pytest.mark.parametrize(
    "data",
    [
        encoded(PIXELS, "JPEG", dpi=(96, 72)),
        encoded(WHOLE[::4, ::2].copy(), "TIFF", dpi=(200, 100)),
        dicom(pixels=PIXELS, PixelSpacing=[100, 0.1]),
    ],
    ids=["square after all", "tall as stated", "impossible"],
)
def test_an_unequal_density_gives_the_true_angle_and_a_flag(reader, data):
    reading = read(reader, data)
    assert (reading.status, reading.major_angle_deg) == ("needs_review", pytest.approx(30, abs=2.5))
    assert "spacing" in reading.message


@pytest.mark.parametrize("size", [(800, 900), (250, 900)])
def test_a_picture_that_was_stretched_without_a_word_is_flagged(reader, size):
    reading = read(reader, cv2.resize(WHOLE, size, interpolation=cv2.INTER_AREA))
    assert reading.status == "needs_review" and "stretched" in reading.message
