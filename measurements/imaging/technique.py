"""How a film was taken, by its DICOM header's codes and descriptions."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from pydicom.dataset import Dataset

from measurements.imaging import tags
from measurements.imaging.header import FilmView, Posture

T = TypeVar("T")

OF_THE_IMAGE = ("SeriesDescription", "ImageComments")
OF_THE_STUDY = ("ProtocolName", "StudyDescription")
DESCRIPTIONS = (*OF_THE_IMAGE, *OF_THE_STUDY)  # the most particular first

VIEW_POSITIONS: dict[str, FilmView] = {
    **dict.fromkeys(("AP", "PA"), "frontal"),
    **dict.fromkeys(("LL", "RL", "LAT", "LATERAL"), "lateral"),
    **dict.fromkeys(("RLD", "LLD", "RLO", "LLO", "RAO", "LAO", "RPO", "LPO"), "other"),
}
VIEW_WORDS: dict[FilmView, str] = {
    "frontal": r"\b(ap|pa|frontal|coronal|antero ?posterior|postero ?anterior)\b|bend|flex",
    "lateral": r"\b(lat|lateral|sagittal)\b(?!.*(bend|flex|decub))",
}
OTHER_VIEW_WORDS = r"\b(obliques?|obl|decub|decubitus)\b"
POSTURE_WORDS: dict[Posture, str] = {
    "bending": r"\b(bend|sidebend|fulcrum|traction|flexion)",
    "supine": r"\b(supine|lying|recumbent|prone|decub|decubitus)\b(?! (side ?)?bend)",
    "sitting": r"\b(sitting|seated|semi ?erect)",
    "standing": r"\b(standing|(?<!semi )erect|upright)\b(?! (side ?)?bend)",
}
BRACE = r"(brace|orthosis|tlso|corset)\b"
NAMED_BRACE = rf"(a |the )?(?!no |out |and |or )(\w+ )?{BRACE}"  # such as "a Boston brace"
BRACE_WORDS = {
    True: rf"\b(?<!not )(in |with |w/(?!o) ?|wearing ){NAMED_BRACE}|\bbraced\b|\bbrace on\b|\b(ap|pa) {BRACE}(?! off)",
    False: rf"\b(out of|out|without|w/o|no|not in|off) {NAMED_BRACE}|\bunbraced\b|\bbrace off\b",
}
ALSO_BENDING = r"(\bwith|\bw/|\band|\bincl\w*\.?|[+&]) ?(\w+ )?(bend|sidebend|fulcrum|traction|flexion)"

# From PS3.16's context groups 19, 20 and 4010, with the retired SNOMED RT codes that devices still send.
CODE_MEANINGS = {
    "erect": ("C86043", "F-10440"),
    "semi erect": ("102539006", "F-10460"),
    "recumbent": ("102538003", "F-10450"),
    "standing": ("10904000", "F-10320"),
    "sitting": ("33586001", "F-103A0"),
    "supine": ("40199007", "F-10340"),
    "prone": ("1240000", "F-10310"),
    "decubitus": ("32185000", "102535000", "102536004", "F-10318", "F-10317", "F-10319"),
    "frontal": ("399033003", "399348003", "272479007", "R-10202", "R-10206", "R-10214", "R-40888"),
    "lateral": (
        *("399067008", "399173006", "399198007", "399260004", "399352003", "30730003"),
        *("R-102CD", "R-10236", "R-10232", "R-10224", "R-10228", "G-A145"),
    ),
    "oblique": (
        *("399182000", "399184004", "399236003", "399135007", "399356000", "399006002", "399038007", "260427002"),
        *("399160007", "399312000", "399059000", "R-10204", "R-10208", "R-10216"),
        *("R-102C1", "R-10238", "R-10234", "R-10220", "R-40985", "R-10212", "R-10210", "R-40783"),
    ),
}


def _plain(text: str) -> str:
    return re.sub(r"[-_^\s]+", " ", text.lower())


def _descriptions(dataset: Dataset, keywords: Sequence[str] = DESCRIPTIONS) -> list[str]:
    return [_plain(tags.text(dataset, keyword)) for keyword in keywords]


def _meaning(code: Dataset) -> str:
    """A standard code's own wording may be in any language, and a maker's private code has nothing else."""
    value = tags.text(code, "CodeValue")
    known = (meaning for meaning, values in CODE_MEANINGS.items() if value in values)
    return next(known, _plain(tags.text(code, "CodeMeaning")))


def _coded_postures(dataset: Dataset) -> list[str]:
    """The modifier first: "erect" may be standing or sitting."""
    codes = tags.items(dataset, "PatientOrientationCodeSequence")
    modifiers = [item for code in codes for item in tags.items(code, "PatientOrientationModifierCodeSequence")]
    return [_meaning(code) for code in modifiers + codes]


def _named(words: Mapping[T, str], texts: Sequence[str]) -> T | None:
    """What the first text to say anything says. One that names two, as a protocol may, decides nothing."""
    for text in texts:
        named = [name for name, sign in words.items() if re.search(sign, text)]
        if named:
            return named[0] if len(named) == 1 else None
    return None


def view_of(dataset: Dataset, directions: str) -> FilmView:
    """`directions` are those of the picture's rows and columns in the patient, such as "LF"."""
    coded = [_meaning(code) for code in tags.items(dataset, "ViewCodeSequence")]
    described = _descriptions(dataset, OF_THE_IMAGE)
    view = VIEW_POSITIONS.get(tags.text(dataset, "ViewPosition").upper()) or _named(VIEW_WORDS, coded)
    if view is None and directions:
        view = "lateral" if {"A", "P"} & set(directions) else "frontal"
    view = view or _named(VIEW_WORDS, described) or "frontal"
    # An oblique or a decubitus film is often called AP as well. A lateral view is usually taken lying on one side.
    signs = coded if view == "lateral" else coded + described + _coded_postures(dataset)
    return "other" if any(re.search(OTHER_VIEW_WORDS, text) for text in signs) else view


def posture_of(dataset: Dataset) -> Posture:
    """Standing is what devices and protocols say by default, so any other word outranks it. No code means bending."""
    coded = _named(POSTURE_WORDS, _coded_postures(dataset))
    # An examination "with bending" has a standing film too, and does not say which film this is.
    of_the_study = [text for text in _descriptions(dataset, OF_THE_STUDY) if not re.search(ALSO_BENDING, text)]
    described = _named(POSTURE_WORDS, _descriptions(dataset, OF_THE_IMAGE) + of_the_study)
    if tags.text(dataset, "ViewPosition").upper() in ("RLD", "LLD"):
        coded = "supine"
    if described == "bending" or coded in (None, "standing"):
        return described or coded or ""
    return coded


def in_brace(dataset: Dataset) -> bool | None:
    return _named(BRACE_WORDS, _descriptions(dataset))
