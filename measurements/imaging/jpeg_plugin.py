"""A pydicom decoder for 12-bit and lossless JPEG. Of pydicom's own, only one under the GPL reads both."""

import imagecodecs
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner

DECODER_DEPENDENCIES = dict.fromkeys((uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1), ("imagecodecs",))
START_OF_SCAN, END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"


def is_available(syntax: str) -> bool:
    return syntax in DECODER_DEPENDENCIES


def decode(frame: bytes, runner: DecodeRunner) -> bytes:
    # Half a stream decodes without an error, into half a film.
    if frame.rfind(END_OF_IMAGE) < frame.rfind(START_OF_SCAN):
        raise ValueError("the JPEG stream has no end marker")
    # pydicom converts the colours itself, so the decoder must leave them as they are stored.
    colours = "RGB" if runner.samples_per_pixel == 3 else None
    runner.set_option("planar_configuration", 0)
    return bytes(
        imagecodecs.jpeg8_decode(frame, colorspace=colours, outcolorspace=colours).astype(runner.pixel_dtype).tobytes()
    )
