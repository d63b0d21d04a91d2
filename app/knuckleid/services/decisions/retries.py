"""A retry with the same Idempotency-Key gets the first answer."""

import hashlib
from collections.abc import Sequence

from sqlalchemy import Connection

from knuckleid.errors import IdempotencyKeyReusedError, UnavailableError
from knuckleid.schemas import Answer
from knuckleid.services.access import Access
from knuckleid.storage import answers


class Retry:
    def __init__(
        self, access: Access, idempotency_key: str, images: Sequence[bytes], *options: object
    ) -> None:
        installation = access.installation
        contents = [hashlib.sha256(image).digest() for image in images]
        self._cipher = installation.cipher
        self._id = installation.digest("retry", access.key_id, idempotency_key).hex()
        self._request = installation.digest("request", access.gallery_id, contents, options)

    def first_answer(self, db: Connection) -> Answer | None:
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
        if answer := self.first_answer(db):
            return answer
        raise UnavailableError("The first answer was dropped just now. Try again.")

    def keep(self, db: Connection, answer: Answer, subject_key: int | None) -> None:
        content = answer.model_dump_json().encode()
        whom = {"subject_key": subject_key, "names_others": bool(answer.candidates)}
        answers.fill(db, self._cipher, self._id, content, **whom)
