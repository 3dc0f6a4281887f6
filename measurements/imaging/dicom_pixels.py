"""A DICOM film's pixels. Windows, tables and shutters are left unread: they can only hide what the pixels hold."""

from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.encaps import generate_frames
from pydicom.pixels import apply_color_lut, pixel_array

from measurements.imaging import tags

START_OF_SCAN, END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"
JPEG_FAMILY = {*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes, *uid.JPEG2000TransferSyntaxes}
USUAL_VALUES = {"SamplesPerPixel": 1, "PlanarConfiguration": 0, "PixelRepresentation": 0}


def _bits_used(dataset: Dataset) -> int:
    """Counted from the lowest: an old device may put its bits at the top of the word."""
    stated = [*tags.numbers(dataset, "BitsStored"), *(bit + 1 for bit in tags.numbers(dataset, "HighBit"))]
    used = max(stated, default=0)
    return int(used if 1 < used <= dataset.BitsAllocated else dataset.BitsAllocated)


def _decompressed(dataset: Dataset) -> NDArray[Any]:
    """A stream knows its own size. Of pydicom's decoders, only one under the GPL reads 12-bit and lossless JPEG."""
    syntax, stream = dataset.file_meta.TransferSyntaxUID, next(generate_frames(dataset.PixelData, number_of_frames=1))
    if syntax in uid.JPEG2000TransferSyntaxes:
        values = imagecodecs.jpeg2k_decode(stream)
    elif stream.rfind(END_OF_IMAGE) < stream.rfind(START_OF_SCAN):
        raise ValueError("The stream has no end. It would decode without an error, into half a film.")
    elif syntax in uid.JPEGLSTransferSyntaxes:
        values = imagecodecs.jpegls_decode(stream)
    else:
        as_stored = "RGB" if dataset.SamplesPerPixel == 3 else None
        values = imagecodecs.jpeg8_decode(stream, colorspace=as_stored, outcolorspace=as_stored)
    if dataset.PixelRepresentation == 1 and values.dtype.kind == "u":  # JPEG knows no negative numbers
        unused = max(0, 8 * values.itemsize - _bits_used(dataset))
        values = (values << unused).view(f"i{values.itemsize}") >> unused
    return np.asarray(values)


def stored_values(dataset: Dataset) -> NDArray[Any]:
    """One value for each pixel. Of a colour capture that is the first: its luminance, or its red."""
    for keyword, value in USUAL_VALUES.items():
        if dataset.get(keyword) in (None, ""):
            setattr(dataset, keyword, value)
    has_a_palette = tags.text(dataset, "PhotometricInterpretation") == "PALETTE COLOR"
    has_a_palette = has_a_palette and "RedPaletteColorLookupTableDescriptor" in dataset
    if dataset.SamplesPerPixel == 1:  # pydicom refuses any word that it does not know
        dataset.PhotometricInterpretation = "MONOCHROME2"
    if dataset.file_meta.TransferSyntaxUID in JPEG_FAMILY:
        values = _decompressed(dataset)
    else:
        dataset.add_new("BitsStored", "US", _bits_used(dataset))
        dataset.add_new("NumberOfFrames", "IS", 1)
        values = pixel_array(dataset, raw=True)
    if has_a_palette:
        values = apply_color_lut(values, dataset)
    return values[..., 0] if values.ndim == 3 else values


def is_bone_dark(dataset: Dataset) -> bool:
    # MONOCHROME1 and an INVERSE presentation describe the same single inversion.
    is_monochrome_1 = tags.text(dataset, "PhotometricInterpretation") == "MONOCHROME1"
    is_shown_inverted = is_monochrome_1 or tags.text(dataset, "PresentationLUTShape") == "INVERSE"
    is_rescaled_downwards = min(tags.numbers(dataset, "RescaleSlope"), default=1) < 0
    return is_shown_inverted != is_rescaled_downwards
