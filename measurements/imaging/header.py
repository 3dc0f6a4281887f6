"""What a file says about itself, read without decoding its pixels."""

import os
from dataclasses import dataclass
from datetime import date
from typing import IO

from measurements.spine.levels import Facing


@dataclass(frozen=True)
class Header:
    format: str  # DICOM, PNG, JPEG and so on
    columns: int
    rows: int
    pixel_aspect: float = 1.0  # a pixel's height over its width
    quarter_turns: int = 0  # anticlockwise, to put the head at the top
    facing: Facing | None = None  # once upright
    is_lateral: bool = False
    body_part: str = ""
    posture_hint: str = ""
    brace_hint: bool = False
    mrn: str = ""
    patient_name: str = ""
    birth_date: date | None = None
    sex: str = ""
    acquired_on: date | None = None
    study_uid: str = ""
    image_uid: str = ""


def file_size(file: IO[bytes]) -> int:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return size
