"""A retry with the same Idempotency-Key gets the first answer."""

import hashlib
from collections.abc import Sequence

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import IdempotencyKeyReusedError, UnavailableError
from knuckleid.schemas import Answer
from knuckleid.services.access import Access
from knuckleid.services.decisions import door_rules
from knuckleid.storage import answers, subjects


class Retry:
    def __init__(
        self, access: Access, idempotency_key: str, images: Sequence[bytes], *options: object
    ) -> None:
        installation = access.installation
        contents = [hashlib.sha256(image).digest() for image in images]
        self._access = access
        self._cipher = installation.cipher
        self._id = installation.digest("retry", access.key_id, idempotency_key).hex()
        self._request = installation.digest("request", access.gallery_id, contents, options)

    def standing_answer(self) -> Answer | None:
        """The first answer, unless it is a match of someone who may no longer come in."""
        access = self._access
        with access.installation.database.read() as db:
            answer = self._first_answer(db)
            if answer is None or answer.subject_id is None:
                return answer
            subject = subjects.find(db, access.gallery_id, answer.subject_id)
        if subject and not door_rules.refusal(access.gallery, access.door, subject, now()):
            return answer
        with access.installation.database.write(durable=False) as db:
            answers.forget(db, self._id)
        return None

    def _first_answer(self, db: Connection) -> Answer | None:
        found = answers.find(db, self._cipher, self._id)
        if found is None:
            return None
        request, answer = found
        if request != self._request:
            raise IdempotencyKeyReusedError("This Idempotency-Key was used for another request.")
        return Answer.model_validate_json(answer)

    def reserve(self, db: Connection) -> Answer | None:
        """Reserve the key for this request, or return the answer of one that overtook it."""
        if answers.reserve(db, self._id, self._request):
            return None
        if answer := self._first_answer(db):
            return answer
        raise UnavailableError("The first answer was dropped just now. Try again.")

    def keep(self, db: Connection, answer: Answer, subject_key: int | None) -> None:
        content = answer.model_dump_json().encode()
        whom = {"subject_key": subject_key, "names_others": bool(answer.candidates)}
        answers.fill(db, self._cipher, self._id, content, **whom)
