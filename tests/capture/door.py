"""A gallery that takes captures, for checking that crops are good enough to match."""

from knuckleid.recognition.matching.decision import IDENTIFY_RATE
from knuckleid.recognition.pipeline import Shot, match_shots
from tests.matching.galleries import gallery_of


class Door:
    def __init__(self, enrolments):
        """`enrolments` maps each subject's name to one capture."""
        self.names = list(enrolments)
        subjects = [i for i, name in enumerate(self.names) for _ in enrolments[name].knuckles]
        knuckles = [knuckle for result in enrolments.values() for knuckle in result.knuckles]
        crops, positions = [k.crop for k in knuckles], [k.position for k in knuckles]
        self.gallery = gallery_of(crops, subjects, positions=positions)

    def identify(self, result):
        if result.retake:
            return None
        subject = match_shots([Shot.of(0, result)], self.gallery, IDENTIFY_RATE).subject
        return None if subject is None else self.names[subject]
