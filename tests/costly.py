"""Small files that are much work to decode."""

import io

from PIL import Image


def blank(side, kind, mode="RGB", **options):
    Image.new(mode, (side, side), "tan").save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def with_repeated_scan(image, times=2000):
    """A progressive JPEG whose last scan comes again and again."""
    image.save(file := io.BytesIO(), "JPEG", progressive=True)
    content = file.getvalue()
    return content[:-2] + content[content.rindex(b"\xff\xda") : -2] * times + content[-2:]
