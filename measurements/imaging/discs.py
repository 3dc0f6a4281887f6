"""Telling the films of a disc, a folder or a zip file from what comes with them."""

import re
from collections.abc import Collection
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


def _is_a_web_copy(picture: PurePosixPath, others: Collection[PurePosixPath]) -> bool:
    """A disc's own films are DICOM files, so the pictures in its folders are made from them."""
    for other in others:
        signs = [depth for depth, part in enumerate(other.parts) if part in SIGNS_OF_A_DISC]
        if signs and PurePosixPath(*other.parts[: signs[0]]) in picture.parent.parents:
            return True
        if other.stem == picture.stem and other.suffix in ("", ".dcm") and other.parent != picture.parent:
            return True
    return False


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
    if is_in_a_program or _is_a_web_copy(file, [_parts(other) for other in paths_beside]):
        return f"The picture is a disc's artwork, or its web copy of a film. {UNLESS}"
    return ""
