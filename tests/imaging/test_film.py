import io
import struct
import subprocess
import zlib

import imagecodecs
import numpy as np
import pytest
from PIL import ExifTags, Image, PngImagePlugin
from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.encaps import encapsulate

from measurements.imaging.errors import MAX_FILE_BYTES, NotAnImage, UnreadableFilm
from measurements.imaging.film import decode_film, read_film, read_header, stored_points
from tests import needs
from tests.films import dataset, encoded, phantom, saved

PIXELS = phantom(30)[0][::3, ::3].copy()
TWELVE = PIXELS.astype(np.uint16) * 16


def stored(values=TWELVE, photometric="MONOCHROME2", bits=12, **tags):
    film = dataset(pixels=PIXELS, **tags)
    film.set_pixel_data(np.ascontiguousarray(values), photometric, bits)
    return film


def with_table(bits):
    table = Dataset()
    table.LUTDescriptor = [4096, 0, bits]
    table.add_new("LUTData", "OW", (np.arange(4096) << (bits - 12)).astype("<u2").tobytes())
    return saved(stored(VOILUTSequence=[table]))


def compressed(syntax, frame=None, film=None):
    film = film or stored()
    if frame is None:
        film.compress(syntax)
    else:
        film.file_meta.TransferSyntaxUID, film.PixelData = syntax, encapsulate([frame])
        film["PixelData"].VR, film["PixelData"].is_undefined_length = "OB", True
    return saved(film)


def bare(implicit):
    film, file = stored(), io.BytesIO()
    del film.file_meta
    film.save_as(file, implicit_vr=implicit, little_endian=True)
    return file.getvalue()


def orientation(number):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = number
    return exif


def turned(kind):
    return encoded(np.rot90(PIXELS).copy(), kind, exif=orientation(6))


def turned_by_text(key, text):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_itxt(key, text)
    return encoded(np.rot90(PIXELS).copy(), pnginfo=chunks)


def with_commas(values=TWELVE, **tags):
    data = saved(stored(values, **tags))
    for number in np.hstack(list(tags.values())):
        data = data.replace(number.encode(), number.replace(".", ",").encode(), 1)
    return data


def retagged(film, **tags):
    film.update(tags)
    return saved(film)


def with_a_second_page(kind, pixels):
    return encoded(PIXELS, kind, save_all=True, append_images=[Image.fromarray(pixels)])


def with_a_marker():
    values = TWELVE.copy()
    values[:8, :30] = 60_000 + np.arange(30)
    return values


XMP = '<rdf:Description xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="6"/>'
RGB = np.dstack([PIXELS] * 3)
LOSSLESS = imagecodecs.jpeg8_encode(TWELVE, lossless=True, bitspersample=12)
FORMS = {
    **{kind: lambda kind=kind: encoded(PIXELS, kind) for kind in ("PNG", "JPEG", "TIFF", "JPEG2000", "BMP", "WEBP")},
    **{f"16-bit {kind}": lambda kind=kind: encoded(TWELVE, kind) for kind in ("PNG", "TIFF", "JPEG2000")},
    **{f"turned {kind}": lambda kind=kind: turned(kind) for kind in ("JPEG", "PNG", "TIFF", "WEBP")},
    **{
        f"{mode} PNG": lambda mode=mode: encoded(Image.fromarray(PIXELS).convert(mode))
        for mode in ("RGB", "RGBA", "LA", "P")
    },
    "CMYK JPEG": lambda: encoded(Image.fromarray(PIXELS).convert("CMYK"), "JPEG"),
    "float TIFF": lambda: encoded(PIXELS.astype(np.float32) / 255, "TIFF"),
    "plain": lambda: saved(stored()),
    "no preamble": lambda: saved(stored())[132:],
    "no meta group, implicit": lambda: bare(True),
    "no meta group, explicit": lambda: bare(False),
    "MONOCHROME1": lambda: saved(stored(4095 - TWELVE, "MONOCHROME1")),
    "MONOCHROME1 and INVERSE": lambda: saved(stored(4095 - TWELVE, "MONOCHROME1", PresentationLUTShape="INVERSE")),
    "two windows": lambda: saved(stored(WindowCenter=[2048, 500], WindowWidth=[4096, 300])),
    "zero window": lambda: saved(stored(WindowCenter=0, WindowWidth=0)),
    "empty window": lambda: saved(stored(WindowCenter="", WindowWidth="")),
    "window beside the data": lambda: saved(stored(WindowCenter=30000, WindowWidth=200)),
    "sigmoid": lambda: saved(stored(WindowCenter=2048, WindowWidth=5000, VOILUTFunction="SIGMOID")),
    "rescaled": lambda: saved(stored(RescaleSlope=2, RescaleIntercept=-1000, WindowCenter=3096, WindowWidth=8192)),
    **{f"{bits}-bit table": lambda bits=bits: with_table(bits) for bits in (12, 14, 16)},
    "narrow window": lambda: saved(stored(WindowCenter=1100, WindowWidth=900)),
    "comma in the window": lambda: with_commas(WindowCenter="2047.5", WindowWidth="4096"),
    "commas in tall pixels": lambda: with_commas(TWELVE[::2], ImagerPixelSpacing=["0.41", "0.205"]),
    "words for a spacing": lambda: saved(stored(PixelSpacing=["0.25", "0.25"])).replace(b"0.25\\0.25", b"UNKNOWN  "),
    "empty rescale": lambda: saved(stored(RescaleSlope="", RescaleIntercept="")),
    "rescaled to nothing": lambda: saved(stored(RescaleSlope=0, RescaleIntercept=0)),
    "rescaled downwards": lambda: saved(stored(4095 - TWELVE, RescaleSlope=-1, RescaleIntercept=4095)),
    "table with no entries": lambda: saved(stored(VOILUTSequence=[Dataset()])),
    "high bit 15": lambda: retagged(stored(TWELVE * 16, bits=16), BitsStored=12),
    "no pixel description": lambda: retagged(stored(), BitsStored=None, HighBit=None, PixelRepresentation=None),
    "no bits stored": lambda: retagged(stored(), BitsStored=0, HighBit=0),
    "unknown word for its greys": lambda: retagged(stored(), PhotometricInterpretation="MONOCHROME"),
    "palette with no table": lambda: retagged(stored(PIXELS, bits=8), PhotometricInterpretation="PALETTE COLOR"),
    "RGB with no planar configuration": lambda: retagged(stored(RGB, "RGB", 8), PlanarConfiguration=None),
    "TIFF with a reduced copy": lambda: with_a_second_page("TIFF", PIXELS[::2, ::2]),
    "no number of frames": lambda: retagged(stored(), NumberOfFrames=""),
    "lead marker far from the bone": lambda: saved(stored(with_a_marker(), bits=16)),
    "padded JPEG stream": lambda: compressed(uid.JPEGLosslessSV1, LOSSLESS + bytes(200)),
    "stream of another size": lambda: compressed(uid.JPEGLosslessSV1, LOSSLESS, stored(TWELVE.T)),
    "signed JPEG-LS": lambda: compressed(uid.JPEGLSLossless, film=stored(TWELVE.astype(np.int16) - 2048)),
    "signed JPEG 2000": lambda: compressed(uid.JPEG2000Lossless, film=stored(TWELVE.astype(np.int16) - 2048)),
    "high-throughput JPEG 2000": lambda: compressed(
        uid.HTJ2KLossless, imagecodecs.htj2k_encode(TWELVE, reversible=True)
    ),
    "damaged EXIF": lambda: encoded(PIXELS, "JPEG", exif=b"Exif\0\0damaged"),
    "turned by XMP": lambda: encoded(np.rot90(PIXELS).copy(), "JPEG", xmp=XMP.encode()),
    "turned by XMP in a PNG": lambda: turned_by_text("XML:com.adobe.xmp", XMP),
    "turned by EXIF in a PNG's text": lambda: turned_by_text(
        "Raw profile type exif", f"\nexif\n0\n{orientation(6).tobytes().hex()}"
    ),
    "unequal density": lambda: encoded(PIXELS, "JPEG", dpi=(96, 72)),
    "signed": lambda: saved(stored(TWELVE.astype(np.int16) - 2048)),
    "zero spacing": lambda: saved(stored(PixelSpacing=[0, 0])),
    "tall pixels": lambda: saved(stored(TWELVE[::2], ImagerPixelSpacing=[0.4, 0.2])),
    "aspect ratio": lambda: saved(stored(TWELVE[::2], PixelAspectRatio=[2, 1])),
    "RGB capture": lambda: saved(stored(RGB, "RGB", 8)),
    "RLE": lambda: compressed(uid.RLELossless),
    "JPEG-LS": lambda: compressed(uid.JPEGLSLossless),
    "JPEG 2000": lambda: compressed(uid.JPEG2000Lossless),
    "lossless JPEG": lambda: compressed(uid.JPEGLosslessSV1, LOSSLESS),
    "12-bit JPEG": lambda: compressed(uid.JPEGExtended12Bit, imagecodecs.jpeg8_encode(TWELVE, 95, bitspersample=12)),
    "colour JPEG capture": lambda: compressed(uid.JPEGBaseline8Bit, encoded(RGB, "JPEG"), stored(RGB, "YBR_FULL", 8)),
}


def assert_shows_the_phantom(data):
    film = decode_film(io.BytesIO(data))
    assert film.size == PIXELS.shape[::-1] == film.pixels.shape[::-1]
    assert np.corrcoef(film.pixels.ravel(), PIXELS.ravel())[0, 1] > 0.98 and film.pixels.std() > 30


@pytest.mark.parametrize("form", FORMS)
def test_every_form_shows_the_same_film(form):
    assert_shows_the_phantom(FORMS[form]())


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize(
    "command",
    [
        "dcmcjpeg +e1",
        "dcmcjpeg +el",
        "dcmcjpeg +ee",
        "dcmcjpeg +eb",
        "dcmcjpls",
        "dcmconv +tb",
        "dcmconv +td",
        "dcmconv +ti -F",
    ],
)
def test_forms_that_dcmtk_writes(command, colour, tmp_path):
    program, *options = command.split()
    (tmp_path / "in").write_bytes(saved(stored(RGB, "RGB", 8) if colour else stored()))
    subprocess.run([needs.program(program), *options, tmp_path / "in", tmp_path / "out"], check=True)
    assert_shows_the_phantom((tmp_path / "out").read_bytes())


@pytest.mark.parametrize(
    ("number", "undoing"),
    [
        (2, "FLIP_LEFT_RIGHT"),
        (3, "ROTATE_180"),
        (4, "FLIP_TOP_BOTTOM"),
        (5, "TRANSPOSE"),
        (6, "ROTATE_90"),
        (7, "TRANSVERSE"),
        (8, "ROTATE_270"),
    ],
)
def test_every_exif_orientation(number, undoing):
    as_stored = Image.fromarray(PIXELS).transpose(Image.Transpose[undoing])
    assert_shows_the_phantom(encoded(as_stored, "JPEG", exif=orientation(number)))


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("facing", ["front", "behind"])
def test_patient_orientation_puts_the_head_up(turns, facing):
    rightwards, downwards, flip = "L" if facing == "front" else "R", "F", dict(zip("LRHF", "RLFH", strict=True))
    for _ in range(turns):  # each anticlockwise turn of the stored image
        rightwards, downwards = downwards, flip[rightwards]
    values = np.rot90(TWELVE, turns)
    data = saved(stored(values, PatientOrientation=[rightwards, downwards]))
    assert_shows_the_phantom(data)
    film = decode_film(io.BytesIO(data))
    assert film.header.facing == facing
    column, row = stored_points(np.array([130.5, 300.5]), film.header, film.quarter_turns).astype(int)
    assert values[row, column] == TWELVE[300, 130]


@pytest.mark.parametrize(
    "form", ["PNG", "JPEG", "TIFF", "JPEG2000", "plain", "no preamble", "RLE", "JPEG-LS", "JPEG 2000", "lossless JPEG"]
)
@pytest.mark.parametrize("kept", [200, 0.5, 0.9])
def test_a_cut_off_file_says_so(form, kept):
    data = FORMS[form]()
    with pytest.raises(UnreadableFilm, match="cut off"):
        decode_film(io.BytesIO(data[: kept if kept > 1 else int(len(data) * kept)]))


def test_half_a_jpeg_stream_in_a_whole_file():
    with pytest.raises(UnreadableFilm, match="cut off"):
        decode_film(io.BytesIO(compressed(uid.JPEGLosslessSV1, LOSSLESS[: len(LOSSLESS) // 2])))


@pytest.mark.parametrize(
    ("data", "kind", "words"),
    [
        (b"", UnreadableFilm, "empty"),
        (b"Dear colleague,\n" * 50, NotAnImage, "not an image"),
        (saved(dataset(pixels=PIXELS, SOPClassUID=uid.BasicTextSRStorage, Rows=None)), NotAnImage, "no image"),
        (encoded(PIXELS, "PDF"), NotAnImage, "is a PDF. .* export"),
        (b"\0\0\0\x18ftypheic" + bytes(200), NotAnImage, "HEIC .* export"),
        (saved(stored(Modality="CT")), NotAnImage, "CT"),
        (saved(stored(np.stack([TWELVE] * 2))), UnreadableFilm, "several frames"),
        (with_a_second_page("TIFF", PIXELS), UnreadableFilm, "several pages"),
        (with_a_second_page("TIFF", PIXELS[9:, 9:]), UnreadableFilm, "several pages"),
        (with_a_second_page("PNG", PIXELS[::-1]), UnreadableFilm, "several pages"),
        (encoded(PIXELS[:20, :20].copy()), NotAnImage, "too few"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_name_their_cause(data, kind, words):
    with pytest.raises(kind, match=words):
        read_header(io.BytesIO(data))


def test_limits_are_checked_before_decoding(tmp_path):
    data = bytearray(encoded(PIXELS))
    data[16:24] = struct.pack(">II", 30_000, 30_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    for claim in (bytes(data), saved(dataset(pixels=PIXELS, Rows=30_000, Columns=30_000))):
        with pytest.raises(UnreadableFilm, match="30000 × 30000 pixels, more than the limit"):
            read_header(io.BytesIO(claim))
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(UnreadableFilm, match="limit of 300 MB"):
        read_film(tmp_path / "huge")


def test_a_film_of_4000_by_12000_pixels_is_read():
    film = decode_film(
        io.BytesIO(saved(stored(np.asarray(Image.fromarray(TWELVE).resize((4000, 12000), Image.Resampling.NEAREST)))))
    )
    assert film.size == (4000, 12000) and film.pixels.shape == (4000, 1333)


def test_a_density_in_exif_alone_and_spacings_that_disagree_are_in_doubt():
    exif = Image.Exif()
    exif[ExifTags.Base.XResolution], exif[ExifTags.Base.YResolution] = 200, 100
    contradictory = saved(stored(PixelSpacing=[0.4, 0.2], ImagerPixelSpacing=[0.2, 0.2]))
    for data in (encoded(PIXELS, "JPEG", exif=exif), contradictory):
        header = decode_film(io.BytesIO(data)).header
        assert (header.pixel_aspect, header.unsure_aspect, header.calibration) == (1, 2, None)
