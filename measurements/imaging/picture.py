"""Films kept as ordinary pictures."""

from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from measurements.imaging.errors import NotAnImage, UnreadableFilm
from measurements.imaging.greys import percentile_window, reduced, reduction
from measurements.imaging.header import Header

FORMATS = ("JPEG", "PNG", "TIFF", "JPEG2000", "BMP", "WEBP")
SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*")

# check_pixel_count refuses first, with the size in its message.
Image.MAX_IMAGE_PIXELS = None


def _open(file: IO[bytes]) -> Image.Image:
    try:
        return Image.open(file, formats=FORMATS)
    except UnidentifiedImageError:
        file.seek(0)
        if file.read(4).startswith(SIGNATURES):
            raise
        raise NotAnImage(
            "The file is not an image. Films may be DICOM, PNG, JPEG, JPEG 2000, TIFF, BMP or WebP."
        ) from None


def read_header(file: IO[bytes]) -> Header:
    image = _open(file)
    size, (across, down) = image.size, image.info.get("dpi") or (1, 1)
    aspect = float(across) / float(down) if min(across, down) > 0 else 1.0
    if image.format == "TIFF" and sum(page.size == size for page in ImageSequence.Iterator(image)) > 1:
        raise UnreadableFilm("The TIFF file holds several pages. Export the frontal view as a single image.")
    # Pillow's TIFF reader reports the turned size already. For a PNG, getexif() would decode the pixels.
    if "exif" in image.info and image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation, 1) > 4:
        size, aspect = size[::-1], 1 / aspect
    return Header(str(image.format), *size, pixel_aspect=aspect)


def read_pixels(file: IO[bytes]) -> NDArray[np.uint8]:
    image = _open(file)
    factor = reduction(*image.size)
    image.draft("L", (image.width // factor, image.height // factor))
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):  # convert("L") would turn these white
        return percentile_window(reduced(np.asarray(image)))
    return reduced(np.asarray(image if image.mode == "L" else image.convert("L")))
