"""Reading a DICOM header's optional values. One that a device wrote badly counts as absent."""

import math
import re
from collections.abc import MutableSequence
from contextlib import suppress
from datetime import date
from typing import Any

from pydicom.dataset import Dataset
from pydicom.sequence import Sequence


def _value(dataset: Dataset, keyword: str) -> Any:
    try:
        return dataset.get(keyword)
    except Exception:  # pydicom parses a value on first use, and raises errors of every type
        return None


def text(dataset: Dataset, keyword: str) -> str:
    return str(_value(dataset, keyword) or "").replace("\0", "").strip()


def texts(dataset: Dataset, keyword: str) -> list[str]:
    value = _value(dataset, keyword)
    if isinstance(value, MutableSequence):
        return [str(part).strip() for part in value]
    return [] if value in (None, "") else [str(value).strip()]


def numbers(dataset: Dataset, keyword: str) -> list[float]:
    """Devices set to a European language write decimal commas."""
    try:
        values = [float(part.replace(",", ".")) for part in texts(dataset, keyword)]
    except ValueError:
        return []
    return values if all(map(math.isfinite, values)) else []


def items(dataset: Dataset, keyword: str) -> list[Dataset]:
    value = _value(dataset, keyword)
    return list(value) if isinstance(value, Sequence) else []


def patient_name(dataset: Dataset) -> str:
    """Given name first. A name may be given in up to three scripts, and any of them may be left empty."""
    name = next(iter(texts(dataset, "PatientName")), "").replace("\0", "")
    scripts = [script for script in name.split("=") if script.strip("^ ")]
    family, given, middle, *_ = [*(scripts[0].split("^") if scripts else [""]), "", ""]
    return " ".join(f"{given} {middle} {family}".split())[:200]


def first_date(dataset: Dataset, *keywords: str, after: date = date.min) -> date | None:
    for keyword in keywords:
        with suppress(ValueError):
            day = date.fromisoformat(re.sub(r"\D", "", text(dataset, keyword))[:8])
            if day > after:
                return day
    return None
