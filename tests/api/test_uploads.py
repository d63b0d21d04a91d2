import io
import socket

import httpx
from PIL import Image

from knuckleid.image_limits import MAX_IMAGE_BYTES
from tests.costly import blank
from tests.service import G, image, problem

IDENTIFY = f"{G}/identify"
MULTIPART = {"content-type": "multipart/form-data; boundary=edge"}


def part(content, disposition=b'name="image"'):
    return b"--edge\r\nContent-Disposition: form-data; %s\r\n\r\n%s\r\n" % (disposition, content)


def test_a_part_needs_no_file_name_and_may_arrive_in_any_pieces(admin):
    admin.enrol(1)
    body = part(b"ignored", b'name="note"') + part(image(1, 5)) + b"--edge--\r\n"
    pieces = (body[start : start + 37] for start in range(0, len(body), 37))
    reply = admin.post(IDENTIFY, content=pieces, headers=MULTIPART)
    assert reply.json()["subject_id"] == "employee-1"


def test_one_picture_may_be_the_whole_body_whatever_its_media_type(admin):
    assert admin.post(f"{G}/subjects/ana/samples", content=image(1, 0)).status_code == 201
    Image.open(io.BytesIO(image(1, 5))).save(avif := io.BytesIO(), "AVIF", quality=90)
    for content, media_type in (
        (image(1, 5), "image/jpeg"),
        (iter([image(1, 5)[:99], image(1, 5)[99:]]), "application/x-www-form-urlencoded"),
        (avif.getvalue(), ""),
    ):
        reply = admin.post(IDENTIFY, content=content, headers={"content-type": media_type})
        assert reply.json()["subject_id"] == "ana"


def test_a_request_of_too_many_pixels_is_refused_before_any_is_decoded(admin):
    cut_short = blank(6000, "PNG", "L")[:1000]  # which decoding would find
    reply = admin.send_images(IDENTIFY, *[cut_short] * 3)
    assert problem(reply) == (413, "request_too_large") and "100 megapixels" in reply.text
    reply = admin.send_images(IDENTIFY, image(1, 0), cut_short)
    assert problem(reply) == (422, "unreadable_image") and reply.json()["image"] == 1


def test_bad_uploads_get_an_error_that_names_the_cause(admin):
    good = image(1, 0)
    for reply, status, code, words in [
        (admin.send_images(IDENTIFY, good, b"text"), 422, "unreadable_image", "not a JPEG"),
        (admin.send_images(IDENTIFY, good[:900]), 422, "unreadable_image", "cut short"),
        (admin.send_images(IDENTIFY, b""), 422, "unreadable_image", "empty"),
        (admin.send_images(IDENTIFY, *[good] * 33), 413, "request_too_large", "32 images"),
        (admin.post(IDENTIFY, files={"file": good}), 422, "invalid_request", "named `image`"),
        (admin.post(IDENTIFY), 422, "invalid_request", "no image"),
        (admin.post(IDENTIFY, content=b"text"), 422, "unreadable_image", "not a JPEG"),
        (admin.send_images(IDENTIFY, good, b"GIF89a"), 422, "unreadable_image", "header"),
        (admin.post(IDENTIFY, files={"x": bytes(10**6)}), 413, "request_too_large", "no image"),
        (admin.post(IDENTIFY, json={"image": "AA=="}), 415, "unsupported_media_type", "multipart"),
        (
            admin.post(IDENTIFY, content=part(good), headers=MULTIPART),
            422,
            "invalid_request",
            "cut",
        ),
        (admin.post(IDENTIFY, content=b"--ed!", headers=MULTIPART), 422, "invalid_request", "malf"),
        (admin.post(f"{G}/subjects", json={"id": "x" * 10**6}), 413, "request_too_large", "kB"),
    ]:
        assert problem(reply) == (status, code)
        assert words in reply.json()["detail"]


def status_before_the_end(service, key, start_of_body, length=60_000_000):
    """Announce a large body, send only its start, and wait for the answer."""
    address = httpx.URL(service.address)
    head = (
        f"POST {IDENTIFY} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {key}\r\n"
        f"Content-Type: {MULTIPART['content-type']}\r\nContent-Length: {length}\r\n\r\n"
    )
    with socket.create_connection((address.host, address.port), timeout=20) as link:
        link.sendall(head.encode() + start_of_body)
        return int(link.recv(4096).split()[1])


def test_the_key_and_the_limits_are_checked_while_the_body_is_still_coming(service, admin):
    assert status_before_the_end(service, "wrong", b"") == 401
    assert status_before_the_end(service, admin.key, part(bytes(MAX_IMAGE_BYTES + 100))) == 413
    assert status_before_the_end(service, admin.key, b"", length=70_000_000) == 413
