"""What an admin key sees of a decision beyond its outcome."""

import base64

from sqlalchemy import Connection

from knuckleid.recognition.capture.images import Crop, encode_crop
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.explanation import explain
from knuckleid.schemas import Answer, Block, Candidate, Explanation
from knuckleid.services.access import Access
from knuckleid.services.decisions.matching import Finding
from knuckleid.services.sample_data import read_crops
from knuckleid.storage import samples
from knuckleid.storage.subjects import SubjectRow

MAX_CANDIDATES = 5


def add_scores(
    db: Connection, answer: Answer, finding: Finding, subject: SubjectRow | None
) -> None:
    nearest = finding.candidates[:MAX_CANDIDATES]
    names = {subject.id: subject.external_id} if subject else {}
    if unnamed := [each.sample_id for each in nearest if each.subject not in names]:
        names |= {row.subject_key: row.external_id for row in samples.owners(db, unnamed).values()}
    answer.score, answer.threshold = finding.score, finding.threshold
    answer.candidates = [
        Candidate(subject_id=names[each.subject], sample_id=each.sample_id, score=each.score)
        for each in nearest
        if each.subject in names
    ]


def explanation(access: Access, finding: Finding) -> Explanation | None:
    """Show where the probe agrees with the best candidate, if there is one and it still exists."""
    if not finding.candidates:
        return None
    best = finding.candidates[0]
    with access.installation.database.snapshot() as db:
        owner = samples.owners(db, [best.sample_id]).get(best.sample_id)
        reference = read_crops(db, access.installation.cipher, [best.sample_id]).get(best.sample_id)
    if owner is None or reference is None:
        return None
    seen = finding.pictures[best.picture].probes[best.knuckle]
    probe = seen.mirrored if best.mirrored else seen
    blocks = explain(probe, Template.of(reference))
    return Explanation(
        subject_id=owner.external_id,
        sample_id=best.sample_id,
        probe=_png(probe.crop),
        reference=_png(reference),
        blocks=[Block.model_validate(block) for block in blocks],
    )


def _png(crop: Crop) -> str:
    return base64.b64encode(encode_crop(crop)).decode()
