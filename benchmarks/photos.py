"""Identify from a photo against identify from a crop, over HTTP, on one gallery.

    python benchmarks/photos.py [DATA]

DATA holds `hands/` and `polyu/`, each with a folder of images for every subject. Without it the
images are synthetic. The 12-megapixel files are the photos enlarged, with a sensor's noise added
so that they weigh what a phone's do. Every probe is of an enrolled subject.
"""

import argparse
import statistics
from pathlib import Path

import cv2
import numpy as np
from harness import Server, images_by_subject, serving

from knuckleid.recognition.synthetic import synthetic_hand, synthetic_image

SUBJECTS = 30  # of each kind
REPEATS = 5
PHOTO_SIZE, PHONE_SIZE = (1600, 1200), (4000, 3000)
PHONE_NOISE = 2.0

Pair = tuple[bytes, bytes]  # one image to enrol and one to identify


def real_pairs(folder: Path) -> list[Pair]:
    several = [images for images in images_by_subject(folder).values() if len(images) > 1]
    return [(images[0], images[-1]) for images in several[:SUBJECTS]]


def synthetic_pairs() -> tuple[list[Pair], list[Pair]]:
    numbers = range(SUBJECTS)
    crops = [(synthetic_image(n, 0), synthetic_image(n, 1)) for n in numbers]
    return crops, [
        (synthetic_hand(n, 0), enlarged(synthetic_hand(n, 1), PHOTO_SIZE)) for n in numbers
    ]


def enlarged(photo: bytes, size: tuple[int, int], noise: float = 0) -> bytes:
    pixels = cv2.resize(cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_COLOR), size)
    grain = noise * np.random.default_rng(0).standard_normal((*pixels.shape[:2], 1), np.float32)
    noisy = cv2.convertScaleAbs(pixels + grain)
    return cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def milliseconds(server: Server, image: bytes) -> float:
    """The least of several tries, which leaves out whatever else the machine was doing."""
    return min(server.identify(image)[1] for _ in range(REPEATS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    data = parser.parse_args().data
    crops, photos = (
        (real_pairs(data / "polyu"), real_pairs(data / "hands")) if data else synthetic_pairs()
    )
    probes = {
        "crop": [probe for _, probe in crops],
        "1600x1200": [probe for _, probe in photos],
        "12 megapixels": [enlarged(probe, PHONE_SIZE, PHONE_NOISE) for _, probe in photos],
    }
    with serving() as server:
        for number, (image, _) in enumerate(crops + photos):
            server.enrol(f"employee-{number}", [image])
        previous = None
        for name, images in probes.items():
            time = statistics.median(milliseconds(server, image) for image in images)
            kilobytes = statistics.median(map(len, images)) / 1000
            ratio = f"  {time / previous:.1f}x the line above" if previous else ""
            print(f"{name:14}{kilobytes:7.0f} kB {time:7.1f} ms{ratio}")
            previous = time


if __name__ == "__main__":
    main()
