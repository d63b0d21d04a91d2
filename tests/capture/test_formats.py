"""A crop gives the same result however it was saved, and a bad file an error that names why."""

import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from knuckleid.errors import ImageTooLargeError, UnreadableImageError
from knuckleid.image_limits import MAX_IMAGE_BYTES
from knuckleid.recognition.capture.cost import cost, plain_cost
from knuckleid.recognition.capture.images import decode_crop, encode_crop, read_picture
from knuckleid.recognition.capture.reading import capture
from knuckleid.recognition.synthetic import synthetic_crop
from tests.capture.pictures import as_file
from tests.costly import with_repeated_scan

CROP = synthetic_crop(1)
GREY = Image.fromarray(CROP)
PHOTO = Image.fromarray(np.tile(CROP, (4, 3))).convert("RGB")


def heic(image):
    buffer = io.BytesIO()
    pillow_heif.from_pillow(image).save(buffer, quality=90)
    return buffer.getvalue()


LOSSLESS = {
    "PNG": as_file(GREY),
    "BMP": as_file(GREY, "BMP"),
    "GIF": as_file(GREY, "GIF"),
    "TIFF": as_file(GREY, "TIFF", compression="tiff_lzw"),
    "WebP": as_file(GREY, "WEBP", lossless=True),
    "colour": as_file(GREY.convert("RGB")),
    "palette": as_file(GREY.convert("P")),
    "alpha": as_file(GREY.convert("RGBA")),
    "grey and alpha": as_file(GREY.convert("LA")),
    "CMYK TIFF": as_file(GREY.convert("CMYK"), "TIFF"),
    "16-bit PNG": as_file(CROP.astype(np.uint16) * 257),
    "16-bit big-endian TIFF": as_file((CROP.astype(np.uint16) * 257).astype(">u2"), "TIFF"),
    "12 bits in 16": as_file(np.rint(CROP * (4095 / 255)).astype(np.uint16)),
    "floats up to 1": as_file(CROP / np.float32(255), "TIFF"),
    "two pages": as_file(GREY, "TIFF", save_all=True, append_images=[GREY.rotate(90)]),
}
LOSSY = {
    "JPEG": as_file(GREY, "JPEG", quality=90),
    "progressive JPEG": as_file(GREY.convert("RGB"), "JPEG", quality=90, progressive=True),
    "CMYK JPEG": as_file(GREY.convert("CMYK"), "JPEG", quality=90),
    "lossy WebP": as_file(GREY, "WEBP", quality=90),
    "AVIF": as_file(GREY.convert("RGB"), "AVIF", quality=90),
    "HEIC": heic(GREY.convert("RGB")),
}
FILES = LOSSLESS | LOSSY
# For each EXIF orientation, how a camera stores the upright picture.
STORED_AS = {
    2: Image.FLIP_LEFT_RIGHT,
    3: Image.ROTATE_180,
    4: Image.FLIP_TOP_BOTTOM,
    5: Image.TRANSPOSE,
    6: Image.ROTATE_90,
    7: Image.TRANSVERSE,
    8: Image.ROTATE_270,
}


def with_orientation(image, orientation, kind, **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return as_file(image.transpose(STORED_AS[orientation]), kind, exif=exif, **options)


def png_that_claims(width, height):
    content = as_file(GREY)
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


@pytest.mark.parametrize("name", LOSSLESS)
def test_lossless_files_give_the_same_crop_and_digest(name):
    result = capture(LOSSLESS[name])
    assert np.array_equal(result.knuckles[0].crop, CROP)
    assert result.digest == capture(LOSSLESS["PNG"]).digest


@pytest.mark.parametrize("name", LOSSY)
def test_lossy_files_give_nearly_the_same_crop(name):
    [knuckle] = capture(LOSSY[name]).knuckles
    assert np.abs(knuckle.crop - CROP.astype(float)).mean() < 2.5


def test_another_shot_has_another_digest():
    assert capture(as_file(synthetic_crop(1, 1))).digest != capture(FILES["PNG"]).digest


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP", "JPEG"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_exif_orientation_is_honoured(orientation, kind):
    options = {"quality": 95} if kind in ("JPEG", "WEBP") else {}
    result = capture(with_orientation(GREY, orientation, kind, **options))
    assert result.size == GREY.size
    assert np.abs(result.knuckles[0].crop - CROP.astype(float)).mean() < 2


def test_a_large_jpeg_is_decoded_small_but_reports_its_own_size():
    picture = read_picture(with_orientation(GREY.resize((3000, 4001)), 6, "JPEG"))
    assert picture.size == (3000, 4001)
    assert picture.pixels.shape == (1001, 750)
    assert picture.finer().pixels.shape == (2001, 1500)


def test_a_stored_crop_comes_back_whole():
    assert np.array_equal(decode_crop(encode_crop(CROP)), CROP)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_short_says_so(name):
    with pytest.raises(UnreadableImageError, match="cut short"):
        capture(FILES[name][: len(FILES[name]) // 3])


JPEGS = {
    "grey": {"image": GREY},
    "colour": {"image": PHOTO},
    "with restarts": {"image": PHOTO, "restart_marker_rows": 1},
    "with a thumbnail's end marker": {"image": PHOTO, "comment": b"\xff\xd9"},
    "progressive": {"image": PHOTO, "progressive": True},
}


def jpeg_of(image, **options):
    return as_file(image, "JPEG", quality=90, **options)


@pytest.mark.parametrize("name", JPEGS)
@pytest.mark.parametrize("lacking", [1, 2, 20])
def test_a_jpeg_that_lacks_its_last_bytes_gives_its_picture(name, lacking):
    whole = jpeg_of(**JPEGS[name])
    differs = read_picture(whole[:-lacking]).pixels != read_picture(whole).pixels
    assert differs.mean() < (0.02 if lacking > 2 else 1e-9)


@pytest.mark.parametrize("name", JPEGS)
def test_a_jpeg_that_lacks_a_real_part_is_refused(name):
    whole = jpeg_of(**JPEGS[name])
    for share in np.arange(0.02, 0.95, 0.04):
        with pytest.raises(UnreadableImageError, match="cut short"):
            read_picture(whole[: int(share * len(whole))])


def test_a_repeated_scan_is_refused_and_scans_in_an_appended_video_do_not_count():
    with pytest.raises(UnreadableImageError, match="scans"):
        read_picture(with_repeated_scan(GREY))
    assert read_picture(FILES["progressive JPEG"] + b"\xff\xda\0\2" * 100).size == GREY.size


def test_no_picture_is_held_at_more_than_16_megapixels():
    picture = read_picture(as_file(Image.new("L", (4200, 4000)), "BMP"))
    assert (picture.size, picture.finer().pixels.shape) == ((4200, 4000), (2000, 2100))


def test_only_ordinary_files_count_as_plain():
    for name in ("PNG", "colour", "JPEG", "progressive JPEG"):
        assert plain_cost(FILES[name]) == cost(FILES[name])
    empty_chunk = struct.pack(">I4sI", 0, b"IDAT", zlib.crc32(b"IDAT"))
    for content in (
        FILES["HEIC"],
        with_repeated_scan(GREY),
        FILES["JPEG"][:2] + b"\xff\xfe\0\2" * 1000 + FILES["JPEG"][2:],
        FILES["PNG"][:33] + empty_chunk * 1000 + FILES["PNG"][33:],
    ):
        assert plain_cost(content) is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"%PDF-1.7", "not a JPEG"), (as_file(GREY, "EPS"), "not a JPEG")],
    ids=["empty", "PDF", "PostScript"],
)
def test_what_is_no_image_says_so(content, cause):
    with pytest.raises(UnreadableImageError, match=cause):
        capture(content)


@pytest.mark.parametrize("side", [8001, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    with pytest.raises(ImageTooLargeError, match="64 megapixels"):
        capture(png_that_claims(side, side))


def test_too_many_bytes_are_refused():
    with pytest.raises(ImageTooLargeError, match="25 MB"):
        capture(FILES["PNG"].ljust(MAX_IMAGE_BYTES + 1))


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(list(FILES)), st.integers(0, 300), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_gives_a_result_or_one_of_our_errors(name, place, damage):
    content = FILES[name][:place] + damage + FILES[name][place + len(damage) :]
    assert (plain_cost(content) or 0) >= 0
    try:
        result = capture(content)
    except (UnreadableImageError, ImageTooLargeError):
        return
    assert bool(result.knuckles) != bool(result.retake)
