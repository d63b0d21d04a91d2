"""What an admin key sees of a decision beyond its outcome."""

import base64

from sqlalchemy import Connection

from knuckleid.recognition import decision
from knuckleid.recognition.explanation import explain
from knuckleid.recognition.images import Crop, encode_crop
from knuckleid.recognition.template import Template
from knuckleid.schemas import Answer, Block, Candidate, Explanation
from knuckleid.services.access import Access
from knuckleid.services.matching import Finding
from knuckleid.services.sample_data import read_crops
from knuckleid.storage import samples

MAX_CANDIDATES = 5


def add_evidence(access: Access, answer: Answer, finding: Finding, with_explanation: bool) -> None:
    nearest = finding.candidates[:MAX_CANDIDATES]
    answer.score, answer.threshold = finding.score, finding.threshold
    with access.installation.database.read() as db:
        owners = samples.owners(db, [candidate.sample_id for candidate in nearest])
        named = [
            (each, owners[each.sample_id].external_id)
            for each in nearest
            if each.sample_id in owners
        ]
        answer.candidates = [
            Candidate(subject_id=name, sample_id=each.sample_id, score=round(float(each.score), 3))
            for each, name in named
        ]
        if with_explanation and named:
            answer.explanation = _explanation(db, access, finding, *named[0])


def _explanation(
    db: Connection, access: Access, finding: Finding, best: decision.Candidate, subject_id: str
) -> Explanation | None:
    reference = read_crops(db, access.installation.cipher, [best.sample_id]).get(best.sample_id)
    if reference is None:
        return None
    picture = finding.pictures[best.picture]
    blocks = explain(picture.probes[best.knuckle], Template.of(reference))
    return Explanation(
        subject_id=subject_id,
        sample_id=best.sample_id,
        probe=_png(picture.capture.knuckles[best.knuckle].crop),
        reference=_png(reference),
        blocks=[Block.model_validate(block) for block in blocks],
    )


def _png(crop: Crop) -> str:
    return base64.b64encode(encode_crop(crop)).decode()
