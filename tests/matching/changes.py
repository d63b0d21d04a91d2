"""What another camera, or another way of holding the finger, does to a crop."""

import cv2
import numpy as np


def warped(crop, turn=0, zoom=1, right=0, down=0, border=cv2.BORDER_REPLICATE):
    height, width = crop.shape
    motion = cv2.getRotationMatrix2D((width / 2, height / 2), turn, zoom)
    motion[:, 2] += right, down
    return cv2.warpAffine(crop, motion, (width, height), borderMode=border)


def as_jpeg(crop, quality):
    content = cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return cv2.imdecode(content, cv2.IMREAD_GRAYSCALE)


def behind_oval(crop):
    height, width = crop.shape
    centre, axes = (width // 2, height // 2), (width // 2 + 5, height // 2 + 5)
    return crop * cv2.ellipse(np.zeros_like(crop), centre, axes, 0, 0, 360, 1, -1)


def with_specks(crop):
    specked = crop.copy()
    for centre in np.random.default_rng(0).integers(0, crop.shape[::-1], (8, 2)).tolist():
        cv2.circle(specked, centre, 2, 40, -1)
    return specked


# Each changes the probe alone.
OF_PROBES = {
    "turned left": lambda crop: warped(crop, turn=10),
    "turned right, black corners": lambda crop: warped(crop, -10, border=cv2.BORDER_CONSTANT),
    "upside down": lambda crop: crop[::-1, ::-1].copy(),
    "10% larger": lambda crop: warped(crop, zoom=1.1),
    "10% smaller": lambda crop: warped(crop, zoom=0.9),
    "half as bright": lambda crop: crop // 2,
    "JPEG quality 50": lambda crop: as_jpeg(crop, 50),
}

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
