"""What another camera, or another way of holding the finger, does to a crop."""

import cv2
import numpy as np

from tests.capture.pictures import CHANGES


def shifted(crop, right, down):
    motion = np.float32([[1, 0, right], [0, 1, down]])
    return cv2.warpAffine(crop, motion, crop.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def behind_oval(crop):
    height, width = crop.shape
    centre, axes = (width // 2, height // 2), (width // 2 + 5, height // 2 + 5)
    return crop * cv2.ellipse(np.zeros_like(crop), centre, axes, 0, 0, 360, 1, -1)


def with_specks(crop):
    specked = crop.copy()
    for centre in np.random.default_rng(0).integers(0, crop.shape[::-1], (8, 2)).tolist():
        cv2.circle(specked, centre, 2, 40, -1)
    return specked


# Each changes the probe alone. An upright picture is laid down before it reaches the matcher.
OF_PROBES = {name: change for name, change in CHANGES.items() if name != "upright"}

# Each is the same in every picture, a stranger's too.
OF_SENSORS = {
    "black frame": lambda crop: np.pad(crop, 8),
    "white frame": lambda crop: np.pad(crop, 8, constant_values=255),
    "oval mask": behind_oval,
    "specks": with_specks,
    "time stamp": lambda crop: cv2.putText(crop.copy(), "12:31 door", (4, 16), 0, 0.5, 255),
    "coarse pixels": lambda crop: crop[1::4, 1::4].repeat(4, axis=0).repeat(4, axis=1),
    "square": lambda crop: crop[:, 55:165],
}
