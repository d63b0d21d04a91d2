"""Two frames of a synthetic hand, laid over each other."""

import cv2
import numpy as np
import pytest

from knuckleid.recognition.liveness.poses import POSES
from knuckleid.recognition.liveness.sheets import misfit
from knuckleid.recognition.liveness.tracking import Tracker
from knuckleid.recognition.synthetic.hands import draw_hand


def frame_of(spread, taper=0.0, curl=0.0, light=1.0):
    pixels = draw_hand(1, 7, spread=spread).pixels
    middle = np.array(pixels.shape[:2])[:, None, None] / 2
    y, x = np.indices(pixels.shape[:2]) / middle - 1
    places = np.array([y, x + curl * x**3]) / (1 + taper * y)
    rows, columns = np.float32((places + 1) * middle)
    warped = cv2.remap(pixels, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    lit = cv2.convertScaleAbs(warped[..., ::-1], alpha=light)
    return Tracker().follow(cv2.imencode(".jpg", lit)[1].tobytes())


@pytest.mark.parametrize(("taper", "curl"), [(0.25, 0), (-0.25, 0.4), (0, 0.6)])
def test_a_sheet_fits_itself_however_it_is_held_and_lit(taper, curl):
    assert misfit(frame_of(1), frame_of(1, taper, curl, light=0.7)) < POSES.least_misfit_between


def test_fingers_that_have_moved_fit_the_worse_the_further():
    half, whole = (misfit(frame_of(0), frame_of(spread)) for spread in (0.5, 1))
    assert POSES.least_misfit_between < half < whole
    assert whole > POSES.least_misfit
