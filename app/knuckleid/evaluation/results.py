"""The figures of an evaluation. As a dictionary, `Results` is the content of results.json."""

from dataclasses import dataclass

from knuckleid.evaluation.intervals import Estimate
from knuckleid.evaluation.protocol import Protocol


@dataclass(frozen=True)
class Data:
    people: int
    subjects: int
    references: int
    probes: int
    passed_over: list[str]  # files that are no images, or belong to no subject
    unreadable: dict[str, str]  # image -> what is wrong with it; in no figure
    refused: dict[str, str]  # image -> retake code; counted as failures
    repeats: list[str]  # probes that equal an enrolled image; in no figure
    not_enrolled: list[str]  # subjects whose references were all refused


@dataclass(frozen=True)
class TradeOff:
    """A rate that too few attempts cannot show is missing from `false_rejects_at`."""

    eer: Estimate
    false_rejects_at: dict[float, Estimate]  # by false-accept rate
    impostors: int


@dataclass(frozen=True)
class Promise:
    """What the service's own threshold does."""

    operation: str  # identify or verify
    subjects: int  # in a gallery
    promised: float
    false_accepts: Estimate | None  # among the impostors' attempts that reached the matcher
    false_rejects: Estimate | None  # refusals and wrong names included
    misidentified: int
    is_kept: bool  # false if the whole interval lies above the promise


@dataclass(frozen=True)
class Results:
    format_version: int
    protocol: Protocol
    data: Data
    is_trained: bool
    features_selected: int
    failure_to_enrol: Estimate
    failure_to_acquire: Estimate
    rank1: Estimate
    cmc: list[float]  # from rank 1
    # Each first one counts every attempt, and each second one is None if it would leave none out.
    per_pair: TradeOff  # GFRR and GFAR, of the score file's rows
    per_pair_without_refusals: TradeOff | None  # FNMR and FMR
    per_best_sample: TradeOff
    per_best_sample_without_refusals: TradeOff | None
    open_set: TradeOff | None  # those who failed to enrol count as missed
    open_set_of_enrolled: TradeOff | None  # FNIR and FPIR
    promises: list[Promise]
