import json

import pytest
from PIL import Image

from measurements.training.phantoms import random_phantom


@pytest.fixture(scope="session")
def labelled_set(tmp_path_factory):
    """Twelve phantoms of eight patients."""
    folder, images, annotations = tmp_path_factory.mktemp("set"), [], []
    for number in range(12):
        pixels, corners = random_phantom(number)
        Image.fromarray(pixels).reduce(2).save(folder / f"{number}.png", compress_level=1)
        facts = {
            "patient": number % 8,
            "sex": "FM"[number % 2],
            "age": 6 + 2 * number,
            "bmi": 15 + 2 * number,
            "implants": False,
            "image_type": "<b>",
        }
        images.append({"id": number, "file_name": f"{number}.png", "width": 400, "height": 900, **facts})
        annotations += [
            {"image_id": number, "keypoints": [v for x, y in points / 2 for v in (x, y, 2)]} for points in corners
        ]
    (folder / "labels.json").write_text(json.dumps({"images": images, "annotations": annotations}))
    return folder / "labels.json"
