"""Trainings, and the models that they make."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from knuckleid.schemas.base import Output
from knuckleid.schemas.fields import Count, Id, Moment


class TrainingStatus(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Training(Output):
    id: Id
    status: TrainingStatus
    cause: Literal["request", "changes", "erasure", "repair"]
    stage: str | None = Field(examples=[None])
    progress: float = Field(description="Of the whole job, from 0 to 1.", examples=[0])
    message: str | None = Field(description="How it ended, for people.", examples=[None])
    model_id: Id | None = Field(examples=[None])
    activated: bool
    created_at: Moment
    started_at: Moment | None = Field(examples=[None])
    finished_at: Moment | None = Field(examples=[None])


class Model(Output):
    id: Id
    active: bool = Field(examples=[True])
    trained: bool = Field(description="False for the built-in model.", examples=[True])
    features_total: int = Field(examples=[6])
    features_selected: int = Field(examples=[2])
    eigen_features: Count = Field(description="Features from this index on are Fisher features.")
    mask: list[int] = Field(description="1 for a kept feature.", examples=[[1, 0, 0, 1, 0, 0]])
    validation: dict[str, float] = Field(examples=[{"rank1": 0.99}])
    convergence: list[float] = Field(
        description="The best cost after each generation.", examples=[[0.31, 0.24, 0.22]]
    )
    created_at: Moment
