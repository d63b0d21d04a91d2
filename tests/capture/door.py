"""A gallery that takes captures, for checking that crops are good enough to match."""

from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.matching.decision import IDENTIFY_RATE
from tests.matching.galleries import gallery_of


class Door:
    def __init__(self, enrolments):
        """`enrolments` maps each subject's name to one capture."""
        self.names = list(enrolments)
        subjects = [i for i, name in enumerate(self.names) for _ in enrolments[name].knuckles]
        crops = [knuckle.crop for result in enrolments.values() for knuckle in result.knuckles]
        self.gallery = gallery_of(crops, subjects)

    def identify(self, result):
        if result.retake:
            return None
        probes = [Probe(knuckle.crop) for knuckle in result.knuckles]
        subject = self.gallery.identify([probes], IDENTIFY_RATE).subject
        return None if subject is None else self.names[subject]
