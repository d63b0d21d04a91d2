"""Galleries in memory."""

from functools import cache

from knuckleid.anatomy import Position
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.decision import IDENTIFY_RATE
from knuckleid.recognition.matching.matcher import Matcher
from knuckleid.recognition.synthetic import synthetic_crop

crop = cache(synthetic_crop)


def gallery_of(crops, subjects, model=None, positions=Position.UNKNOWN):
    model = model or FeatureModel.builtin()
    gallery = Matcher(model, lambda ids: {i: Template.of(crops[i]) for i in ids})
    gallery.add(range(len(crops)), subjects, model.vectors(crops), positions)
    return gallery


def enrolments(fingers, shots=2):
    """Crops and their subjects. Each finger is a subject of the same number."""
    pairs = [(crop(finger, shot), finger) for finger in fingers for shot in range(shots)]
    return tuple(zip(*pairs, strict=True))


def identify(gallery, *crops):
    """Each crop is a picture of its own."""
    return gallery.identify([[Probe(each)] for each in crops], IDENTIFY_RATE)
