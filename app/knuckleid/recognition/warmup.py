"""Compile the kernels, or load them from Numba's cache, before the first request needs them."""

from knuckleid.recognition.capture.reading import capture
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.decision import IDENTIFY_RATE
from knuckleid.recognition.matching.matcher import Matcher
from knuckleid.recognition.synthetic import synthetic_crop, synthetic_hand


def warm_up() -> None:
    crop, model = synthetic_crop(0), FeatureModel.builtin()
    gallery = Matcher(model, lambda _: {0: Template.of(crop)})
    gallery.add([0], [0], model.vectors([crop]))
    gallery.identify([[Probe(crop)]], IDENTIFY_RATE)
    capture(synthetic_hand(0))
