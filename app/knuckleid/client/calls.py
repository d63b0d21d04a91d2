"""One method for each route, named after its operation id."""

import json
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import IO, Any, Self

from knuckleid import schemas as s
from knuckleid.client.arguments import (
    Image,
    Images,
    ListFile,
    card_name,
    door_name,
    fields_of,
    gallery_name,
    image_parts,
    list_request,
    number,
    subject_name,
)
from knuckleid.client.decisions import BooleanAdmission, BooleanAnswer, BooleanVerdict
from knuckleid.client.live import Live, open_live
from knuckleid.client.requests import Requester, Result
from knuckleid.errors import UnavailableError, UnreachableError
from knuckleid.schemas import members as m
from knuckleid.schemas.live import LiveOpening

_POLL_SECONDS = 0.25


class Client:
    """One gallery of a knuckleid service. Threads may share it.

    A call fails once the service has been silent for `timeout` seconds. Where that is safe, a
    failed one is tried up to `retries` more times. `httpx_options` go to `httpx.Client`.
    """

    def __init__(
        self,
        url: str,
        api_key: str,
        *,
        gallery: str = "default",
        timeout: float = 30,
        retries: int = 2,
        **httpx_options: Any,
    ) -> None:
        self.gallery = gallery
        self._api = Requester(url, api_key, timeout, retries, **httpx_options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._api.close()

    # Decisions

    def identify(
        self, *images: Images, explain: bool = False, idempotency_key: str | None = None
    ) -> BooleanAnswer:
        """Whose knuckle is this? Several images give one decision."""
        return self._decide(self._path("identify"), images, explain, idempotency_key)

    def verify(
        self,
        subject_id: str,
        *images: Images,
        explain: bool = False,
        idempotency_key: str | None = None,
    ) -> BooleanAnswer:
        """Is it this subject's knuckle? A subject who does not exist is a `no_match`."""
        return self._decide(self._subject(subject_id, "verify"), images, explain, idempotency_key)

    def verify_card(
        self, card: str, *images: Images, explain: bool = False, idempotency_key: str | None = None
    ) -> BooleanAnswer:
        """Is it the knuckle of this card's holder? A card that nobody holds is a `no_match`."""
        path = self._path("cards", card_name(card), "verify")
        return self._decide(path, images, explain, idempotency_key)

    def live(
        self, *, subject_id: str | None = None, card: str | None = None
    ) -> AbstractContextManager[Live]:
        """A live presentation, for a `with` block. It identifies, unless told whom to verify.

        The block may be left at any time. Once the prompts have begun, that is a failed attempt.
        """
        return self._live(subject_id=subject_id, card=card)

    def inspect(self, image: Image) -> s.Inspection:
        return self._upload(s.Inspection, self._path("inspect"), [image])

    def compare(self, first: Image, second: Image) -> BooleanVerdict:
        return self._upload(BooleanVerdict, self._path("compare"), [first, second])

    # Samples

    def enrol(
        self,
        subject_id: str,
        *images: Images,
        skip_unusable: bool = False,
        replace: bool = False,
        **details: object,
    ) -> s.Enrolment:
        """Store the images and the `details`, such as `name` and `consent`: all, or none.

        Creates the subject if new. A repeated image adds nothing. With `skip_unusable`, unusable
        images are named in the answer instead. `replace` first deletes the hand that they show.
        """
        texts = {"details": json.dumps(fields_of(s.EnrolmentDetails, **details))}
        options = {"skip_unusable": skip_unusable, "replace": replace}
        path = self._subject(subject_id, "samples")
        return self._upload(s.Enrolment, path, images, data=texts, params=options)

    def enrol_live(
        self, subject_id: str, *, replace: bool = False, **details: object
    ) -> AbstractContextManager[Live]:
        """Like `live`, but the last reply holds an enrolment. Leaving before it stores nothing."""
        return self._live(enrol={"subject_id": subject_id, "replace": replace, **details})

    enroll, enroll_live = enrol, enrol_live

    def list_samples(self, subject_id: str) -> Iterator[s.Sample]:
        return self._api.pages(s.Page[s.Sample], self._subject(subject_id, "samples"))

    def read_sample(self, subject_id: str, sample_id: int) -> s.Sample:
        return self._api.fetch(
            s.Sample, "GET", self._subject(subject_id, "samples", number(sample_id))
        )

    def read_crop(self, subject_id: str, sample_id: int) -> bytes:
        """A PNG file."""
        path = self._subject(subject_id, "samples", number(sample_id), "crop")
        return self._api.send("GET", path).content

    def delete_sample(self, subject_id: str, sample_id: int) -> None:
        self._api.send("DELETE", self._subject(subject_id, "samples", number(sample_id)))

    # Subjects and their privacy

    def create_subject(self, subject_id: str, **fields: object) -> s.Subject:
        """`fields` are those of `SubjectDetails`."""
        new = fields_of(s.NewSubject, id=subject_id, **fields)
        return self._api.fetch(s.Subject, "POST", self._path("subjects"), json=new)

    def list_subjects(
        self,
        search: str | None = None,
        suspended: bool | None = None,
        standing: str | None = None,
        group: str | None = None,
    ) -> Iterator[s.Subject]:
        path = self._path("subjects")
        return self._api.pages(
            s.Page[s.Subject],
            path,
            search=search,
            suspended=suspended,
            standing=standing,
            group=group,
        )

    def count_standings(self) -> s.Standings:
        return self._api.fetch(s.Standings, "GET", self._path("standings"))

    def read_subject(self, subject_id: str) -> s.Subject:
        return self._api.fetch(s.Subject, "GET", self._subject(subject_id))

    def update_subject(self, subject_id: str, **fields: object) -> s.Subject:
        """`fields` are those of `SubjectChange`. None clears one."""
        change = fields_of(s.SubjectChange, **fields)
        return self._api.fetch(s.Subject, "PATCH", self._subject(subject_id), json=change)

    def record_consent(
        self, subject_id: str, statement: str, given_at: datetime | None = None
    ) -> s.Subject:
        consent = fields_of(s.NewConsent, statement=statement, given_at=given_at)
        return self._api.fetch(s.Subject, "PUT", self._subject(subject_id, "consent"), json=consent)

    def withdraw_consent(self, subject_id: str) -> s.Subject:
        return self._api.fetch(s.Subject, "DELETE", self._subject(subject_id, "consent"))

    def export_subject(self, subject_id: str) -> s.SubjectExport:
        return self._api.fetch(s.SubjectExport, "GET", self._subject(subject_id, "export"))

    def erase_subject(self, subject_id: str) -> int:
        """Returns the id for `read_erasure`."""
        location = self._api.send("DELETE", self._subject(subject_id)).headers["Location"]
        return int(location.rpartition("/")[2])

    def list_erasures(self) -> Iterator[s.Erasure]:
        return self._api.pages(s.Page[s.Erasure], self._path("erasures"))

    def read_erasure(self, erasure_id: int) -> s.Erasure:
        return self._api.fetch(s.Erasure, "GET", self._path("erasures", number(erasure_id)))

    # Doors, cards and lockouts

    def put_door(self, name: str, **fields: object) -> s.Door:
        """`fields` are those of `DoorSettings`. One that is left out gets its default."""
        settings = fields_of(s.DoorSettings, **fields)
        return self._api.fetch(s.Door, "PUT", self._path("doors", door_name(name)), json=settings)

    def list_doors(self) -> Iterator[s.Door]:
        return self._api.pages(s.Page[s.Door], self._path("doors"))

    def read_door(self, name: str) -> s.Door:
        return self._api.fetch(s.Door, "GET", self._path("doors", door_name(name)))

    def delete_door(self, name: str) -> None:
        self._api.send("DELETE", self._path("doors", door_name(name)))

    def create_pairing(self, door: str) -> s.Pairing:
        """A code that gives a kiosk a key of this door, once."""
        return self._api.fetch(s.Pairing, "POST", self._path("doors", door_name(door), "pairing"))

    def send_heartbeat(self, fault: str | None = None) -> None:
        """Report that this key's door is alive. Call it every minute."""
        beat = fields_of(s.Heartbeat, fault=fault)
        self._api.send("POST", self._path("heartbeat"), repeatable=True, json=beat)

    def clock_difference(self) -> timedelta:
        """How far this machine's clock is ahead of the service's, to about a second."""
        theirs = parsedate_to_datetime(self._api.send("GET", "/healthz").headers["Date"])
        return datetime.now(UTC) - theirs

    def list_groups(self) -> Iterator[s.Group]:
        return self._api.pages(s.Page[s.Group], self._path("groups"))

    def check_admission(
        self, subject_id: str, door: str, at: datetime | None = None
    ) -> BooleanAdmission:
        """May this subject pass this door, now or at that time? True only if so."""
        path = self._subject(subject_id, "admission")
        params = {"door": door} | ({"at": at.isoformat()} if at else {})
        return self._api.fetch(BooleanAdmission, "GET", path, params=params)

    def read_card_holder(self, card: str) -> s.Subject:
        return self._api.fetch(s.Subject, "GET", self._path("cards", card_name(card)))

    def withdraw_card(self, card: str) -> None:
        self._api.send("DELETE", self._path("cards", card_name(card)))

    def list_refusals(self, subject_id: str) -> Iterator[s.Event]:
        return self._api.pages(s.Page[s.Event], self._subject(subject_id, "refusals"))

    def read_lockout(self, subject_id: str) -> s.Lockout:
        return self._api.fetch(s.Lockout, "GET", self._subject(subject_id, "lockout"))

    def unlock_subject(self, subject_id: str) -> None:
        self._api.send("DELETE", self._subject(subject_id, "lockout"))

    # The member list, a CSV or .xlsx file

    def import_members(
        self,
        file: ListFile,
        *,
        progress: Callable[[int, int], object] | None = None,
        **options: Any,
    ) -> m.ListReport:
        """`options` are those of `ListOptions`. `progress` gets how many of how many are done."""
        request = list_request(m.ListOptions, file, **options, progress=True)
        for step in self._api.lines(m.ListStep, "POST", self._path("members"), **request):
            if step.error:
                raise UnavailableError(step.error)
            if progress:
                progress(step.done, step.total)
            if step.report:
                return step.report
        raise UnreachableError("The answer broke off. The same import makes the other changes.")

    def read_member_columns(self, file: ListFile, **options: object) -> m.ListColumns:
        """`options` are those of `ListFormat`."""
        request = list_request(m.ListFormat, file, **options)
        return self._api.fetch(m.ListColumns, "POST", self._path("members", "columns"), **request)

    def export_members(self, time_zone: str | None = None) -> bytes:
        """A CSV file."""
        return self._export("members.csv", time_zone)

    def export_members_workbook(self, time_zone: str | None = None) -> bytes:
        """An .xlsx file."""
        return self._export("members.xlsx", time_zone)

    # Trainings and models

    def start_training(self) -> s.Training:
        return self._api.fetch(s.Training, "POST", self._path("trainings"))

    def list_trainings(self) -> Iterator[s.Training]:
        return self._api.pages(s.Page[s.Training], self._path("trainings"))

    def read_training(self, training_id: int) -> s.Training:
        return self._api.fetch(s.Training, "GET", self._path("trainings", number(training_id)))

    def cancel_training(self, training_id: int) -> s.Training:
        return self._api.fetch(
            s.Training, "POST", self._path("trainings", number(training_id), "cancel")
        )

    def train(self, progress: Callable[[s.Training], object] | None = None) -> s.Training:
        """Start a training, and wait until it has succeeded, failed or been cancelled."""
        job = self.start_training()
        while not job.finished_at:
            if progress:
                progress(job)
            time.sleep(_POLL_SECONDS)
            job = self.read_training(job.id)
        return job

    def list_models(self) -> Iterator[s.Model]:
        return self._api.pages(s.Page[s.Model], self._path("models"))

    def read_active_model(self) -> s.Model:
        return self._api.fetch(s.Model, "GET", self._path("models", "active"))

    def read_model(self, model_id: int) -> s.Model:
        return self._api.fetch(s.Model, "GET", self._path("models", number(model_id)))

    def read_feature_picture(self, model_id: int, feature: int) -> bytes:
        """A PNG file."""
        path = f"{self._path('models', number(model_id))}/features/{feature:d}/picture"
        return self._api.send("GET", path).content

    def activate_model(self, model_id: int) -> s.Model:
        return self._api.fetch(s.Model, "POST", self._path("models", number(model_id), "activate"))

    # The audit log, newest first. `filters` are the fields of `EventFilter`.

    def list_events(self, **filters: object) -> Iterator[s.Event]:
        wanted = fields_of(s.EventFilter, **filters)
        return self._api.pages(s.Page[s.Event], self._path("events"), **wanted)

    def list_all_events(self, **filters: object) -> Iterator[s.Event]:
        return self._api.pages(s.Page[s.Event], "/v1/events", **fields_of(s.EventFilter, **filters))

    def export_events(self, file: IO[bytes], **filters: object) -> None:
        """Write the events to a binary file, as CSV."""
        wanted = fields_of(s.EventFilter, **filters)
        file.writelines(self._api.chunks("GET", self._path("events.csv"), params=wanted))

    def export_all_events(self, file: IO[bytes], **filters: object) -> None:
        wanted = fields_of(s.EventFilter, **filters)
        file.writelines(self._api.chunks("GET", "/v1/events.csv", params=wanted))

    # Webhooks

    def create_webhook(
        self, url: str, event_types: Sequence[str] | None = None
    ) -> s.CreatedWebhook:
        new = fields_of(s.NewWebhook, url=url, event_types=event_types)
        return self._api.fetch(s.CreatedWebhook, "POST", self._path("webhooks"), json=new)

    def list_webhooks(self) -> Iterator[s.Webhook]:
        return self._api.pages(s.Page[s.Webhook], self._path("webhooks"))

    def read_webhook(self, webhook_id: int) -> s.Webhook:
        return self._api.fetch(s.Webhook, "GET", self._path("webhooks", number(webhook_id)))

    def delete_webhook(self, webhook_id: int) -> None:
        self._api.send("DELETE", self._path("webhooks", number(webhook_id)))

    def resume_webhook(self, webhook_id: int) -> s.Webhook:
        path = self._path("webhooks", number(webhook_id), "resume")
        return self._api.fetch(s.Webhook, "POST", path)

    def list_deliveries(self, webhook_id: int, status: str | None = None) -> Iterator[s.Delivery]:
        path = self._path("webhooks", number(webhook_id), "deliveries")
        return self._api.pages(s.Page[s.Delivery], path, status=status)

    # Keys

    def read_own_key(self) -> s.Caller:
        return self._api.fetch(s.Caller, "GET", "/v1/me")

    def create_key(self, name: str, role: str, **fields: object) -> s.CreatedKey:
        """`fields` are the others of `NewKey`."""
        new = fields_of(s.NewKey, name=name, role=role, **fields)
        return self._api.fetch(s.CreatedKey, "POST", "/v1/keys", json=new)

    def list_keys(self) -> Iterator[s.Key]:
        return self._api.pages(s.Page[s.Key], "/v1/keys")

    def revoke_key(self, key_id: int) -> None:
        self._api.send("DELETE", f"/v1/keys/{number(key_id)}")

    def read_public_keys(self) -> s.PublicKeys:
        return self._api.fetch(s.PublicKeys, "GET", "/.well-known/jwks.json")

    # Galleries. `fields` are those of `GalleryChange`.

    def create_gallery(self, name: str, **fields: object) -> s.Gallery:
        new = fields_of(s.NewGallery, name=name, **fields)
        return self._api.fetch(s.Gallery, "POST", "/v1/galleries", json=new)

    def list_galleries(self) -> Iterator[s.Gallery]:
        return self._api.pages(s.Page[s.Gallery], "/v1/galleries")

    def read_gallery(self) -> s.Gallery:
        return self._api.fetch(s.Gallery, "GET", self._path())

    def update_gallery(self, **fields: object) -> s.Gallery:
        change = fields_of(s.GalleryChange, **fields)
        return self._api.fetch(s.Gallery, "PATCH", self._path(), json=change)

    def delete_gallery(
        self, name: str, *, erase_subjects: bool = False, at_most: int | None = None
    ) -> None:
        """With `at_most`, it is not deleted if it has more subjects than that."""
        params = {"erase_subjects": erase_subjects} | (
            {} if at_most is None else {"at_most": at_most}
        )
        self._api.send("DELETE", f"/v1/galleries/{gallery_name(name)}", params=params)

    def _path(self, *segments: str) -> str:
        return "/".join(["/v1/galleries", gallery_name(self.gallery), *segments])

    def _subject(self, subject_id: str, *segments: str) -> str:
        return self._path("subjects", subject_name(subject_id), *segments)

    def _export(self, name: str, time_zone: str | None) -> bytes:
        params = {"time_zone": time_zone} if time_zone else None
        return self._api.send("GET", self._path(name), params=params).content

    def _decide(
        self, path: str, images: Sequence[Images], explain: bool, idempotency_key: str | None
    ) -> BooleanAnswer:
        # One key for all the tries, so that a retry is neither a replay nor a second attempt.
        headers = {"Idempotency-Key": idempotency_key or str(uuid.uuid4())}
        params = {"explain": True} if explain else None
        return self._upload(BooleanAnswer, path, images, headers=headers, params=params)

    def _live(self, **asked: object) -> AbstractContextManager[Live]:
        opening = fields_of(LiveOpening, key=self._api.key, **asked)
        return open_live(self._api, self._path("live"), opening)

    def _upload(
        self, kind: type[Result], path: str, images: Sequence[Images], **options: Any
    ) -> Result:
        parts = image_parts(images)
        return self._api.fetch(kind, "POST", path, repeatable=True, files=parts, **options)
