"""An evaluation's figures as tables and sentences, for the terminal and the report alike."""

from collections.abc import Iterator, Sequence

from knuckleid.evaluation.intervals import CONFIDENCE, Estimate
from knuckleid.evaluation.report import Section, Table, percent
from knuckleid.evaluation.results import Data, Promise, Results, TradeOff

MOST_NAMED = 10
INTERVAL = f"{CONFIDENCE:.0%} interval"

Measured = tuple[str, Estimate]


def summarise(results: Results) -> list[Section]:
    return [_data(results), _error_rates(results), _promises(results.promises)]


def named(heading: str, names: Sequence[str]) -> list[str]:
    """A sentence about these files, if there are any."""
    rest = ", and more in results.json" if len(names) > MOST_NAMED else ""
    return [f"{heading} ({len(names)}): {', '.join(names[:MOST_NAMED])}{rest}."] if names else []


def unreadable_lines(unreadable: dict[str, str]) -> list[str]:
    return [f"Unreadable, left out: {key}. {reason}" for key, reason in unreadable.items()]


def _data(results: Results) -> Section:
    data, protocol = results.data, results.protocol
    model = "A model trained on the references" if results.is_trained else "The built-in model"
    opening = (
        f"{data.subjects:,} subjects of {data.people:,} people. Each subject's images up to number "
        f"{protocol.enrol} are references ({data.references:,}), and those from number "
        f"{protocol.probe_from} on are probes ({data.probes:,}). {model} searches with "
        f"{results.features_selected} features. The seed is {protocol.seed}."
    )
    return Section("Data", [opening, *_exceptions(data)])


def _exceptions(data: Data) -> list[str]:
    refused = [f"{key} ({reason})" for key, reason in data.refused.items()]
    return [
        *unreadable_lines(data.unreadable),
        *named("Refused, and counted as failures", refused),
        *named("Subjects that failed to enrol", data.not_enrolled),
        *named("Probes left out because they equal an enrolled image", data.repeats),
        *named("Passed over", data.passed_over),
    ]


def _error_rates(results: Results) -> Section:
    is_all_compared = not (results.data.refused or results.data.not_enrolled)
    figures = [("Rank-1", results.rank1)]
    for kind, whole, compared in (
        ("per pair", results.per_pair, results.per_pair_without_refusals),
        ("per best sample", results.per_best_sample, results.per_best_sample_without_refusals),
    ):
        if is_all_compared and not compared:
            figures += _verification(kind, whole, "EER", "FNMR at FMR")
        else:
            figures += _verification(kind, compared, "EER", "FNMR at FMR")
            figures += _verification(kind, whole, "Generalised EER", "GFRR at GFAR")
    figures += _identification(results)
    figures += [
        ("Failure to enrol", results.failure_to_enrol),
        ("Failure to acquire", results.failure_to_acquire),
    ]
    rows = [(name, percent(it.value), _interval(it), f"{it.attempts:,}") for name, it in figures]
    strangers = results.open_set.impostors if results.open_set else 0
    note = (
        f"Against {results.per_pair.impostors:,} impostor pairs, "
        f"{results.per_best_sample.impostors:,} false claims and {strangers:,} searches by people "
        "who were never enrolled. A rate that so few cannot show is left out. Intervals resample "
        "people. EER, FNMR and FMR leave out refused images, and the generalised rates count them."
    )
    return Section("Error rates", [note], Table(("Figure", "Measured", INTERVAL, "Attempts"), rows))


def _verification(
    kind: str, trade_off: TradeOff | None, eer: str, rates: str
) -> Iterator[Measured]:
    if trade_off:
        yield f"{eer} {kind}", trade_off.eer
        yield from ((f"{name}, {kind}", it) for name, it in _fixed(rates, trade_off))


def _identification(results: Results) -> Iterator[Measured]:
    """FNIR is of enrolled people alone."""
    of_enrolled = results.open_set_of_enrolled
    yield from _fixed("FNIR at FPIR", of_enrolled or results.open_set)
    if of_enrolled:
        yield from _fixed("Generalised FNIR at FPIR", results.open_set)


def _fixed(rates: str, trade_off: TradeOff | None) -> Iterator[Measured]:
    for rate, estimate in trade_off.false_rejects_at.items() if trade_off else ():
        yield f"{rates} {100 * rate:g}%", estimate


def _promises(promises: Sequence[Promise]) -> Section:
    header = "Call", "Promised", "Strangers let in", INTERVAL, "Turned away"
    rows = [
        (_call(it), f"{100 * it.promised:g}%", *_accepts(it.false_accepts), _rejects(it))
        for it in promises
    ]
    broken = [_call(it) for it in promises if not it.is_kept]
    verdict = (
        f"More strangers got in than promised, beyond the interval, for {'; '.join(broken)}."
        if broken
        else "No interval lies wholly above its promise."
    )
    note = (
        "The number after identify is how many subjects a gallery holds. Turned away is the share "
        "of enrolled subjects' attempts that did not get their own name."
    )
    return Section("At the default thresholds", [f"{verdict} {note}"], Table(header, rows))


def _call(promise: Promise) -> str:
    return "verify" if promise.operation == "verify" else f"identify, {promise.subjects:,}"


def _accepts(accepts: Estimate | None) -> tuple[str, str]:
    if accepts is None:
        return "no attempts", ""
    count = round(accepts.value * accepts.attempts)
    return f"{percent(accepts.value)} ({count:,}/{accepts.attempts:,})", _interval(accepts)


def _rejects(promise: Promise) -> str:
    if promise.false_rejects is None:
        return "no attempts"
    misnamed = f" ({promise.misidentified} misnamed)" if promise.misidentified else ""
    return percent(promise.false_rejects.value) + misnamed


def _interval(estimate: Estimate) -> str:
    return f"{percent(estimate.low)} to {percent(estimate.high)}"
