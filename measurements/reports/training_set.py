"""Reviewed corners as a COCO keypoint set for `cobbtrack train`, without names, numbers or dates."""

import json
import zipfile
from typing import IO, Any
from uuid import UUID

import numpy as np
from PIL import Image

from measurements.models import Radiograph
from measurements.spine.curves import FEWEST_VERTEBRAE, corners_of
from measurements.spine.levels import LEVELS

MARGIN = np.array([0.14, 0.08])  # of the spine's length; names are burnt into a film's edges, so these are cut off
CATEGORY = {"id": 1, "name": "vertebra", "keypoints": ["upper_left", "upper_right", "lower_left", "lower_right"]}


def write_training_set(file: IO[bytes]) -> list[UUID]:
    """Write the zip, and give the patients in it."""
    films = Radiograph.objects.filter(voided_at=None, view="frontal", current__reviewed_at__isnull=False)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    patients: dict[UUID, int] = {}
    with zipfile.ZipFile(file, "w") as archive:
        for film in films.select_related("current", "study").order_by("pk").iterator(100):
            measurement = film.current
            assert measurement is not None
            spine = measurement.spine
            is_unbroken = (
                len(spine) >= FEWEST_VERTEBRAE
                and LEVELS.index(spine[-1].level) - LEVELS.index(spine[0].level) == len(spine) - 1
            )
            # A curve drawn by hand means that the surgeon set these corners aside.
            if not is_unbroken or any(curve["is_by_hand"] for curve in measurement.curves):
                continue
            number = len(images) + 1
            with measurement.preview.open("rb") as preview, archive.open(f"images/{number:05}.jpg", "w") as member:
                picture = Image.open(preview)
                corners = corners_of(spine) * picture.size / (measurement.width_px, measurement.height_px)
                margin = MARGIN * np.ptp(corners[..., 1])
                low = np.maximum(0, corners.min((0, 1)) - margin).astype(int)
                high = np.minimum(picture.size, corners.max((0, 1)) + margin).astype(int)
                picture.crop((*low, *high)).save(member, "JPEG", quality=95)
            width, height = (high - low).tolist()
            patient = patients.setdefault(film.study.patient_id, len(patients) + 1)
            images.append(
                {
                    "id": number,
                    "file_name": f"images/{number:05}.jpg",
                    "width": width,
                    "height": height,
                    "patient": patient,
                    "first_level": spine[0].level,
                }
            )
            for points in (corners - low).round(1):
                box = [*points.min(0).tolist(), *np.ptp(points, axis=0).round(1).tolist()]
                keypoints = [value for x, y in points.tolist() for value in (x, y, 2)]
                annotations.append(
                    {
                        "id": len(annotations) + 1,
                        "image_id": number,
                        "category_id": 1,
                        "iscrowd": 0,
                        "num_keypoints": 4,
                        "keypoints": keypoints,
                        "bbox": box,
                        "area": box[2] * box[3],
                    }
                )
        archive.writestr(
            "labels.json", json.dumps({"images": images, "annotations": annotations, "categories": [CATEGORY]})
        )
    return list(patients)
