"""Compile the kernels, or load them from Numba's cache, before the first request needs them."""

from knuckleid.recognition.capture import capture
from knuckleid.recognition.decision import IDENTIFY_RATE
from knuckleid.recognition.gallery import Gallery
from knuckleid.recognition.model import Model
from knuckleid.recognition.probe import Probe
from knuckleid.recognition.synthetic import synthetic_crop, synthetic_hand
from knuckleid.recognition.template import Template


def warm_up() -> None:
    crop, model = synthetic_crop(0), Model.builtin()
    gallery = Gallery(model, lambda _: {0: Template.of(crop)})
    gallery.add([0], [0], model.vectors([crop]))
    gallery.identify([[Probe(crop)]], IDENTIFY_RATE)
    capture(synthetic_hand(0))
