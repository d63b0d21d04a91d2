"""The schema, which the migrations build.

Only `subjects` holds text about a person: every other table points to it by an integer key, so
that erasure has one place to clean. Every column of type `Sealed` is encrypted.
"""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    text,
    true,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# SQLite numbers rows only in a column that is declared INTEGER, which there has 64 bits.
Id = BigInteger().with_variant(Integer, "sqlite")
Json = JSON(none_as_null=True)


class Moment(TypeDecorator[datetime]):
    """An aware time, stored in UTC without a zone because SQLite has none."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Sealed(LargeBinary):
    """A ciphertext of `Cipher.seal`, bound to its column and its row's primary key."""


def _numbered(name: str, *items: Column | Index | UniqueConstraint) -> Table:  # type: ignore[type-arg]
    """A table whose ids rise and are never used again."""
    identity = Column("id", Id, primary_key=True)
    return Table(name, metadata, identity, *items, sqlite_autoincrement=True)


def _part_of(name: str, table: str, **options: bool) -> Column[int]:
    """A reference to the row that this one is deleted with."""
    owner = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Id, owner, **{"nullable": False, **options})  # type: ignore[arg-type]


def _link_to(name: str, table: str) -> Column[int]:
    """A reference to a row that this one outlives."""
    return Column(name, Id, ForeignKey(f"{table}.id", ondelete="SET NULL"))


secrets = Table(
    "secrets",
    metadata,
    Column("name", Text, primary_key=True),
    Column("content", Sealed, nullable=False),
)

keys = _numbered(
    "api_keys",
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("galleries", Json),  # their names; null for all
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment),
    Column("revoked_at", Moment),
)

galleries = _numbered(
    "galleries",
    Column("name", Text, nullable=False, unique=True),
    Column("identify_rate", Float),  # null for the matcher's default
    Column("verify_rate", Float),
    Column("require_consent", Boolean, nullable=False, default=False),
    Column("erase_after_idle_days", Float),
    Column("model_id", Id),  # the active one; null until the gallery is first loaded
    Column("revision", Id, nullable=False, default=0),  # rises when samples or the model change
    Column("changed_at", Moment),
    Column("changes", Id, nullable=False, default=0),  # samples added or removed since a training
    Column("trained_samples", Id, nullable=False, default=0),  # its size at that training
    Column("created_at", Moment, nullable=False),
)

subjects = _numbered(
    "subjects",
    _part_of("gallery_id", "galleries"),
    Column("external_id", Text, nullable=False),
    Column("canonical_id", Text, nullable=False, server_default=""),  # see text.canonical
    Column("search_text", Text, nullable=False),  # the id and the name; see text.searchable
    Column("name", Text),
    Column("suspended", Boolean, nullable=False, default=False),
    Column("missing_from_list", Boolean, nullable=False, server_default=false()),
    Column("valid_from", Moment),
    Column("valid_until", Moment),
    Column("erase_at", Moment, index=True),
    Column("created_at", Moment, nullable=False),
    Column("last_active_at", Moment, nullable=False),
    Column("consent", Json),
    Column("earlier_consents", Json, nullable=False, server_default="[]"),
    Column("metadata", Json, nullable=False, default=dict),
    Column("groups", Json, nullable=False, server_default="[]"),
    Column("cards", Json, nullable=False, server_default="[]"),  # as they were written
    Column("liveness_exempt", Boolean, nullable=False, server_default=false()),
    UniqueConstraint("gallery_id", "external_id"),
    Index(None, "gallery_id", "canonical_id"),  # not unique: 0.1.0 let lookalike ids in
    Index(None, "gallery_id", "last_active_at"),
)

cards = Table(
    "cards",
    metadata,
    Column("digest", LargeBinary, primary_key=True),  # of the gallery and the card's number
    _part_of("subject_key", "subjects", index=True),
)

# A door's keys are the door keys of its gallery that have its name.
doors = _numbered(
    "doors",
    _part_of("gallery_id", "galleries"),
    Column("name", Text, nullable=False),
    Column("time_zone", Text),
    Column("rules", Json),  # null admits everyone
    Column("accept_stills", Boolean, nullable=False, server_default=false()),
    Column("tell_name_and_card", Boolean, nullable=False, server_default=true()),
    Column("first_key_id", Id),  # the number in its MQTT topics, which outlives that key
    Column("last_seen_at", Moment),  # of its last heartbeat
    Column("fault", Text),  # which that reported
    Column("pairing_digest", LargeBinary),  # of the code that pairs a kiosk, until it is used
    Column("pairing_expires_at", Moment),
    Column("pairing_key_id", Id),  # the admin's who made the code
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("gallery_id", "name"),
)

samples = _numbered(
    "samples",
    _part_of("gallery_id", "galleries"),
    _part_of("subject_key", "subjects", index=True),
    Column("fingerprint", LargeBinary, key="image_digest", nullable=False, index=True),
    Column("quality", Json, nullable=False),
    Column("position", SmallInteger, nullable=False, server_default="0"),  # see anatomy.Position
    Column("created_at", Moment, nullable=False),
    Index(None, "gallery_id", "id"),
)

sample_data = Table(
    "sample_data",
    metadata,
    _part_of("sample_id", "samples", primary_key=True),
    Column("template", Sealed, nullable=False),
    Column("crop", Sealed, nullable=False),
)

# Tells each process which samples to drop from its index. It finds new ones by their rising ids.
removals = Table(
    "removals",
    metadata,
    _part_of("gallery_id", "galleries", primary_key=True),
    Column("revision", Id, primary_key=True),
    Column("sample_id", Id, primary_key=True),
)

models = _numbered(
    "models",
    _part_of("gallery_id", "galleries", index=True),
    Column("version", Integer, nullable=False),
    Column("trained", Boolean, nullable=False),
    Column("retired", Boolean, nullable=False),  # to be deleted as soon as it is not active
    Column("revision", Id, nullable=False),  # the gallery's, when its training began
    Column("newest_subject", Id, nullable=False),  # no subject with a higher key is in it
    Column("summary", Json, nullable=False),
    Column("created_at", Moment, nullable=False),
)

model_data = Table(
    "model_data",
    metadata,
    _part_of("model_id", "models", primary_key=True),
    Column("content", Sealed, nullable=False),
)

vectors = Table(
    "vectors",
    metadata,
    _part_of("model_id", "models", primary_key=True),
    _part_of("sample_id", "samples", primary_key=True, index=True),
    Column("subject_key", Id, nullable=False),  # the sample's, which spares the start a join
    Column("position", SmallInteger, nullable=False, server_default="0"),  # likewise
    Column("content", Sealed, nullable=False),
)

trainings = _numbered(
    "trainings",
    _part_of("gallery_id", "galleries", index=True),
    Column("cause", Text, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("stage", Text),
    Column("progress", Float, nullable=False, default=0),
    Column("message", Text),
    Column("model_id", Id),
    Column("activated", Boolean, nullable=False, default=False),
    Column("revision", Id),  # the gallery's, when this attempt began
    Column("attempt", Integer, nullable=False, default=0),  # only the latest may write
    Column("crashes", Integer, nullable=False, default=0),
    Column("leased_until", Moment),
    Column("created_at", Moment, nullable=False),
    Column("started_at", Moment),
    Column("finished_at", Moment),
)

erasures = _numbered(
    "erasures",
    _link_to("gallery_id", "galleries"),
    Column("subject_key", Id, nullable=False),  # now only a number, to compare with models'
    Column("id_digest", LargeBinary, index=True),  # so that no list brings the person back
    Column("revision", Id, nullable=False),
    Column("cause", Text, nullable=False),
    Column("scrubbed", Boolean, nullable=False, default=False),
    Column("requested_at", Moment, nullable=False),
    Column("completed_at", Moment, index=True),
)

events = _numbered(
    "events",
    Column("at", Moment, nullable=False, index=True),
    Column("type", Text, nullable=False),
    _link_to("gallery_id", "galleries"),
    _link_to("subject_key", "subjects"),
    Column("key_id", Id),
    Column("model_id", Id),
    Column("operation", Text),
    Column("reason", Text),
    Column("score", Float),
    Column("detail", Json),
    Column("deleted_gallery", Text),  # the gallery's name, once it has no row
    Column("live", Boolean),  # of a decision
    Index(None, "gallery_id", "id"),
    Index(None, "subject_key", "id"),
)

webhooks = _numbered(
    "webhooks",
    _part_of("gallery_id", "galleries"),
    Column("url", Text, nullable=False),
    Column("event_types", Text),  # as ",one,two,", so that any database can search it; null for all
    Column("enabled", Boolean, nullable=False, default=True),
    Column("created_at", Moment, nullable=False),
    Column("secret", Sealed),
)

_IS_DUE = text("next_attempt_at IS NOT NULL")

deliveries = _numbered(
    "deliveries",
    _part_of("event_id", "events", index=True),
    _part_of("webhook_id", "webhooks", nullable=True),  # null for the MQTT broker
    Column("status", Text, nullable=False, server_default="pending"),
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("next_attempt_at", Moment),  # null once it is no longer pending
    Column("expires_at", Moment, nullable=False),
    Column("last_attempt_at", Moment),
    Column("last_result", Text),
    Index(None, "webhook_id", "id"),
    Index(None, "next_attempt_at", sqlite_where=_IS_DUE, postgresql_where=_IS_DUE),
)

attempts = Table(
    "attempts",
    metadata,
    Column("digest", LargeBinary, primary_key=True),  # of what is limited
    _part_of("subject_key", "subjects", nullable=True, index=True),  # for a subject's lockout
    Column("failures", Integer, nullable=False),
    Column("until", Moment, nullable=False),
)

accepted_images = Table(
    "accepted_images",
    metadata,
    Column("fingerprint", LargeBinary, key="image_digest", primary_key=True),
    _part_of("subject_key", "subjects", index=True),
    Column("at", Moment, nullable=False, index=True),
)

answers = Table(
    "answers",
    metadata,
    Column("id", Text, primary_key=True),  # a digest of the API key and the Idempotency-Key
    Column("request_digest", LargeBinary, nullable=False),
    _part_of("subject_key", "subjects", nullable=True),
    Column("names_others", Boolean),  # as candidates
    Column("at", Moment, nullable=False, index=True),
    Column("content", Sealed),
)

uptime = _numbered(
    "uptime",
    Column("began_at", Moment, nullable=False),
    Column("ended_at", Moment, nullable=False),
)
