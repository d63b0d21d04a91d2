"""Load the models and the compiled kernels before the first request needs them."""

from functools import cache

from knuckleid.anatomy import Position
from knuckleid.recognition.capture.images import read_picture
from knuckleid.recognition.capture.outline.close_ups import knuckles_in_close_up
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.decision import IDENTIFY_RATE
from knuckleid.recognition.matching.matcher import Matcher
from knuckleid.recognition.matching.nearest_hands import FIRST_PASS
from knuckleid.recognition.pipeline import recognise
from knuckleid.recognition.synthetic import synthetic_crop, synthetic_hand


@cache
def warm_up() -> None:
    crop, photo, model = synthetic_crop(0), synthetic_hand(0), FeatureModel.builtin()
    matcher = Matcher(model, lambda ids: dict.fromkeys(ids, Template.of(crop)))
    # A crop, and enough hands for every pass of the search.
    positions = [
        Position.UNKNOWN,
        *[Position.RIGHT_INDEX, Position.LEFT_INDEX] * 3 * FIRST_PASS.fewest,
    ]
    ids = range(len(positions))
    matcher.add(ids, ids, model.vectors([crop]).repeat(len(ids), axis=0), positions)
    recognise([photo], matcher, IDENTIFY_RATE)
    knuckles_in_close_up(read_picture(photo))
