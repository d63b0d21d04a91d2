"""What an operator can set, each as a KNUCKLEID_* environment variable."""

from pathlib import Path
from typing import Annotated

from pydantic import AnyUrl, Field, FilePath, UrlConstraints, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from knuckleid.errors import SetupError

PREFIX = "KNUCKLEID_"

BrokerUrl = Annotated[AnyUrl, UrlConstraints(allowed_schemes=["mqtt", "mqtts"], host_required=True)]
Topic = Annotated[str, Field(pattern=r"^[\w-]+(/[\w-]+)*$")]


class Settings(BaseSettings):
    """Each setting is described in docs/settings.md."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    data_dir: Path = Path("knuckleid-data")
    database_url: str | None = Field(None, repr=False)
    encryption_key: str | None = Field(None, repr=False)
    encryption_key_file: Path | None = None
    hand_models_dir: Path | None = None

    threads: int = Field(4, ge=1)  # so that a wait for the database does not idle a process
    max_queued_requests: int = Field(64, ge=0)
    upload_seconds: float = Field(10, gt=0, le=3600)
    upload_memory_mb: int = Field(256, ge=1)
    live_seconds: float = Field(30, gt=0, le=600)
    live_sockets_per_key: int = Field(16, ge=1)
    log_requests: bool = True
    metrics_token: str | None = Field(None, min_length=16, repr=False)

    auto_train: bool = True
    training_delay_seconds: float = Field(15, ge=0, le=86_400)
    training_niceness: int = Field(19, ge=0, le=19)

    verify_failures: int = Field(5, ge=1)
    verify_lockout_seconds: float = Field(30, gt=0, le=86_400)
    failed_verifies_per_minute: int = Field(20, ge=1)
    identifies_per_minute: int = Field(60, ge=1)
    replay_memory_days: float = Field(30, gt=0, le=36_500)
    token_seconds: int = Field(10, ge=3, le=300)

    log_decisions: bool = True
    event_retention_days: float = Field(90, gt=0, le=36_500)
    webhook_allow: str = ""
    ca_file: FilePath | None = None
    mqtt_url: BrokerUrl | None = Field(None, repr=False)
    mqtt_topic: Topic = "knuckleid"
    mqtt_discovery_topic: Topic = "homeassistant"

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.data_dir / 'knuckleid.db'}"

    @property
    def key_file(self) -> Path:
        return self.encryption_key_file or self.data_dir / "encryption.key"

    @property
    def key_source(self) -> str:
        return "KNUCKLEID_ENCRYPTION_KEY" if self.encryption_key else str(self.key_file)


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"{PREFIX}{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors())
        raise SetupError(" ".join(faults)) from None


def new_database_notice(settings: Settings) -> str | None:
    """What to tell an operator who may be in the wrong folder. Ask before opening the database."""
    if settings.database_url or (settings.data_dir / "knuckleid.db").exists():
        return None
    return (
        f"Started a new database in {settings.data_dir.resolve()}. "
        "If the service keeps its data elsewhere, set KNUCKLEID_DATA_DIR."
    )
