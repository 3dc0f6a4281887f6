"""torch is slow to import, so only the tests that run it do."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from measurements.cli import main
from measurements.network.reader import FilmReader
from measurements.network.weights import SHIPPED_WEIGHTS
from measurements.training import framing
from measurements.training.labelled import LabelledFilm, patient_folds, read_labelled_set


def cobbtrack(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_a_patients_films_stay_in_one_fold(labelled_set):
    folds = patient_folds(read_labelled_set(labelled_set), 4, seed=0)
    assert sum(map(len, folds)) == 12
    assert [len({film.patient for film in fold}) for fold in folds] == [2] * 4


def test_spaces_make_no_new_patient_and_films_without_one_are_not_lumped_together():
    stated = ["A 1", " A\u00a01 ", 0, None, None, ""]
    films = [LabelledFilm(Path(f"{n}.png"), np.empty(0), {"patient": each}) for n, each in enumerate(stated)]
    assert [film.patient for film in films] == ["A 1", "A 1", "0", "3.png", "4.png", "5.png"]


@pytest.mark.parametrize("seed", range(12))
def test_labels_follow_the_bent_film(seed):
    pixels, corners = (
        np.zeros((1400, 500), np.uint8),
        np.array([[[200, 300], [300, 320], [190, 900], [310, 1000]]], float),
    )
    for x, y in corners[0].astype(int):
        pixels[y - 4 : y + 4, x - 4 : x + 4] = 255
    framed, placed = framing.frame(
        pixels, corners, np.array([[250, 100], [250, 1200]]), 0.9, np.random.default_rng(seed)
    )
    for x, y in placed[0]:
        rows, columns = np.mgrid[int(y) - 9 : int(y) + 9, int(x) - 9 : int(x) + 9]
        centre = [np.average(axis + 0.5, weights=framed[rows, columns]) for axis in (columns, rows)]
        assert centre == pytest.approx([x, y], abs=0.4)


def test_samples_are_seeded_and_sound(labelled_set):
    from measurements.training.samples import Samples, Source

    samples = Samples([Source(read_labelled_set(labelled_set), 1, 1)], seed=3)
    assert all(
        np.isfinite(samples[number].film).all() and np.isfinite(samples[number].corners).all() for number in range(40)
    )
    assert np.array_equal(samples[5].film, samples[5].film) and not np.array_equal(samples[5].film, samples[6].film)


def train_on(films, folder, report, **recipe):
    """The first film validates."""
    from measurements.training.samples import Source
    from measurements.training.trainer import Recipe, train

    recipe = Recipe(SHIPPED_WEIGHTS, batch=2, seed=1, validate_every=1, device="cpu", loaders=0, **recipe)
    return train([Source(films[1:], 1, 1)], films[:1], recipe, folder, report)


def test_a_resumed_run_ends_where_an_unbroken_one_does(labelled_set, tmp_path):
    import torch

    def run(name, report=lambda progress: None):
        train_on(read_labelled_set(labelled_set), tmp_path / name, report, steps=2, rate=1e-2, patience=9)
        return torch.load(tmp_path / name / "checkpoint.pt")["model"]

    with pytest.raises(ZeroDivisionError):
        run("broken", lambda progress: 1 / 0)
    steps = []
    resumed, unbroken = run("broken", lambda progress: steps.append(progress.step)), run("unbroken")
    assert steps == [2] and all(torch.equal(resumed[name], unbroken[name]) for name in unbroken)


def test_a_run_that_gets_worse_stops_early_and_keeps_its_start(labelled_set, tmp_path):
    films, steps = read_labelled_set(labelled_set), []
    weights = train_on(films, tmp_path, lambda progress: steps.append(progress.step), steps=50, rate=5, patience=2)
    assert steps == [1, 2]
    assert (
        FilmReader(weights).read_path(films[0].path)[0].major_angle_deg
        == FilmReader().read_path(films[0].path)[0].major_angle_deg
    )


def test_cross_validation_tests_each_film_once(labelled_set, tmp_path):
    result = cobbtrack("train", f"{labelled_set},1,0.5", "--out", tmp_path, "--folds", 2, "--steps", 1, "--batch", 2)
    assert "Too few validation films" in result.stderr
    assert sorted(case["file"] for case in json.loads((tmp_path / "evaluation.json").read_text())["cases"]) == sorted(
        f"{n}.png" for n in range(12)
    )


def test_fine_tuned_weights_are_calibrated_and_can_be_used(labelled_set, tmp_path):
    coco, held_out = json.loads(labelled_set.read_text()), labelled_set.with_name("held-out.json")
    nine = [image for image in coco["images"] if image["patient"] < 5]
    held_out.write_text(json.dumps({**coco, "images": nine}))
    cobbtrack("train", labelled_set, "--validation", held_out, "--out", tmp_path, "--steps", 1, "--blend", 0.2)
    line = json.loads(
        cobbtrack(
            "measure", "--json", "--weights", tmp_path / "weights.safetensors", labelled_set.with_name("0.png")
        ).stdout
    )
    assert line["status"] == "measured" and line["curves"][0]["uncertainty"] > 0


def test_a_lateral_film_with_its_own_points_is_a_film_to_refuse(labelled_set):
    coco, mixed = json.loads(labelled_set.read_text()), labelled_set.with_name("mixed.json")
    coco["categories"] = [{"id": 2, "name": "lateral landmarks", "keypoints": ["rear", "front"]}]
    coco["images"].append({"id": 99, "file_name": "0.png"})
    coco["annotations"].append({"image_id": 99, "category_id": 2, "keypoints": [10, 20, 2, 0, 0, 0]})
    mixed.write_text(json.dumps(coco))
    assert [len(film.corners) for film in read_labelled_set(mixed)] == [17] * 12 + [0]


def test_a_file_that_is_no_labelled_set(tmp_path):
    (tmp_path / "set.json").write_text("[]")
    assert "is not a COCO keypoint set" in cobbtrack("train", tmp_path / "set.json", "--out", tmp_path).stderr


def test_blending(tmp_path):
    from measurements.network.detector import load_detector, save_detector
    from measurements.training.trainer import blended

    other = load_detector(SHIPPED_WEIGHTS)
    other.view.bias.data += 4
    save_detector(other, tmp_path / "other", {})
    moved = blended(SHIPPED_WEIGHTS, tmp_path / "other", 0.25).view.bias - load_detector(SHIPPED_WEIGHTS).view.bias
    assert moved.tolist() == pytest.approx([1] * 3, abs=0.01)
