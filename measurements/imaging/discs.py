"""Telling the films of a disc, a folder or a zip file from what comes with them."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

PICTURE_ENDINGS = {".jpg", ".jpeg", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".jp2", ".ico"}
PROGRAM_ENDINGS = {".exe", ".dll", ".jar", ".inf", ".ini", ".log", ".cfg", ".lnk", ".css", ".js", ".htm", ".html"}
LITTER = r"__macosx|\._.*|\.ds_store|\.trashes|\.spotlight-v100|\.fseventsd|thumbs\.db|desktop\.ini|lockfile"
PROGRAM_FOLDER = r".*viewer.*|.*\.app|ihe_pdi|weasis|html?|www|icons?|logos?|skins?|resources|thumbs|thumbnails?"
ARTWORK = r"(.*[\W_])?(logo|splash|favicon|icon|banner|background|wallpaper|toolbar)s?([\W_\d].*)?"
SIGNS_OF_A_DISC = {"dicomdir", "autorun.inf", "ihe_pdi"}
UNLESS = "If it is a film after all, add it by itself."


def _parts(path: str) -> PurePosixPath:
    return PurePosixPath(path.replace("\\", "/").lower())


@dataclass(frozen=True)
class _Batch:
    discs: set[PurePosixPath]  # their top folders
    dicom_folders: dict[str, set[PurePosixPath]]  # by the file's name without its ending


@lru_cache(maxsize=1)  # a batch of thousands is asked about once for each of its files
def _batch(paths: frozenset[str]) -> _Batch:
    batch = _Batch(set(), {})
    for file in map(_parts, paths):
        batch.discs.update(part.parent for part in (file, *file.parents) if part.name in SIGNS_OF_A_DISC)
        if file.suffix in ("", ".dcm"):
            batch.dicom_folders.setdefault(file.stem, set()).add(file.parent)
    return batch


def _is_a_web_copy(picture: PurePosixPath, batch: _Batch) -> bool:
    """A disc's own films are DICOM files, so the pictures in its folders are made from them."""
    is_in_a_discs_folder = not batch.discs.isdisjoint(picture.parent.parents)
    return is_in_a_discs_folder or bool(batch.dicom_folders.get(picture.stem, set()) - {picture.parent})


def why_not_a_film(path: str, paths_beside: Collection[str] = ()) -> str:
    """Why to skip a file unopened, or "". `paths_beside` are those that came with it, where they are known.

    A picture that comes by itself, with no folder, is what somebody chose, and is never skipped.
    """
    file = _parts(path)
    if any(re.fullmatch(LITTER, part) for part in file.parts):
        return "The file is a computer's own record of the folder, not a film."
    is_alone = len(file.parts) < 2 and not paths_beside
    if is_alone:
        return ""
    if file.suffix in PROGRAM_ENDINGS:
        return "The file belongs to a program or a web page, and is not a film."
    if file.suffix not in PICTURE_ENDINGS:
        return ""
    if re.fullmatch(ARTWORK, file.stem):
        return f"The picture is a logo or other artwork. {UNLESS}"
    is_in_a_program = any(re.fullmatch(PROGRAM_FOLDER, folder) for folder in file.parent.parts)
    if is_in_a_program or _is_a_web_copy(file, _batch(frozenset(paths_beside))):
        return f"The picture is a disc's artwork, or its web copy of a film. {UNLESS}"
    return ""
