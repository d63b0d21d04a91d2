"""The paper's tables with the published value beside each measured one, and the controls."""

from knuckleid.evaluation.paper.bench import FEATURES_PER_FINGER
from knuckleid.evaluation.paper.experiment import Reproduction
from knuckleid.evaluation.paper.fingers import FINGERS, TRAIN
from knuckleid.evaluation.paper.measures import Measures
from knuckleid.evaluation.paper.published import TABLE_2, TABLE_3, TABLE_4, TABLE_7
from knuckleid.evaluation.report import Section, Table, percent
from knuckleid.evaluation.summary import named, unreadable_lines

NAMES = {
    "ei": "Ei",
    "fi": "Fi",
    "eifi": "EiFi",
    "mmboa": "MMBOA_mr",
    "gwo": "GWO",
    "eifi_two": "EiFi fitted on two images",
    "fi_unshrunk": "Fi without shrinkage",
    "random": "Random mask",
    "leading_eigen": "Leading Eigen",
    "leading_fisher": "Leading Fisher",
    "service": "The service",
}
CONTROLS = {
    "unselected": "{}",
    "size_of_mmboa": "{}, as many as MMBOA_mr",
    "size_of_gwo": "{}, as many as GWO",
    "smaller_wins_ties": "{}, smaller mask wins ties",
    "seen_images": "{}, fitness on images that LDA saw",
    "service": "{}",
}
FIGURES = {"accuracy": '"Accuracy"', "rank1": "Rank-1", "mean_best_fitness": "Mean best fitness"}
STATISTICS = {
    "mmboa_mean": "Mean, MMBOA_mr",
    "gwo_mean": "Mean, GWO",
    "mmboa_variance": "Variance, MMBOA_mr",
    "gwo_variance": "Variance, GWO",
    "observations": "Observations",
    "pearson": "Pearson correlation",
    "df": "Degrees of freedom",
    "t": "t",
    "p_one_tail": "p, one tail",
    "t_critical_one_tail": "Critical t, one tail",
    "p_two_tail": "p, two tails",
    "t_critical_two_tail": "Critical t, two tails",
}
MISSING = "n/a"


def data_section(results: Reproduction) -> Section:
    n_fingers = len(results.train) // TRAIN
    fewer = f" (the paper has {FINGERS}, and fewer are easier)" if n_fingers < FINGERS else ""
    opening = (
        f"{n_fingers} fingers{fewer}: {len(results.train)} images to train, {len(results.test)} to "
        f"test, and {len(results.second_visit)} probes from a second visit. A selector's figures "
        f"are means of {len(results.runs['mmboa'])} runs from seed {results.seed}. Values in "
        "brackets are those published by Jayapriya and Umamaheswari (2022), "
        "doi:10.32604/iasc.2022.022583."
    )
    repeats = named("Left out because they repeat an image", results.repeats)
    return Section("Data", [opening, *unreadable_lines(results.unreadable), *repeats])


def table_2(results: Reproduction) -> Section:
    rows = []
    for method, it in results.methods.items():
        features, *published = TABLE_2[method]
        rates = map(_beside, (it.far, it.frr, it.eer, it.accuracy), published)
        rows.append((NAMES[method], f"{_count(it)} [{features}]", *rates, percent(it.rank1)))
    note = (
        'FAR and FRR are taken where they cross. The paper\'s "accuracy" is 100% less their mean; '
        "rank-1 is the share of test images whose nearest neighbour is of the right finger."
    )
    header = "Method", "Features", "FAR", "FRR", "EER", '"Accuracy"', "Rank-1"
    return Section("Table 2: features and selectors", [note], Table(header, rows))


def table_3(results: Reproduction) -> Section:
    rows = []
    for generations, means in results.by_generations.items():
        for method, it in means.items():
            features, accuracy = TABLE_3[generations][method]
            cells = f"{_count(it)} [{features}]", _beside(it.accuracy, accuracy), percent(it.rank1)
            rows.append((str(generations), NAMES[method], *cells))
    header = "Generations", "Selector", "Features kept", '"Accuracy"', "Rank-1"
    note = "GWO scores as many masks as MMBOA_mr does in that many generations."
    return Section("Table 3: by generations", [note], Table(header, rows))


def table_4(results: Reproduction) -> Section:
    rows = []
    for users, means in results.by_users.items():
        for method, it in means.items():
            features, seconds = TABLE_4[users][method] if users in TABLE_4 else (MISSING, MISSING)
            kept = f"{_count(it)} [{features}] of {FEATURES_PER_FINGER * users}"
            time = f"{results.seconds[users][method]:.3f} [{seconds}]"
            rates = percent(it.accuracy), percent(it.rank1)
            rows.append((str(users), NAMES[method], kept, time, *rates))
    header = "Users", "Selector", "Features kept", "Seconds", '"Accuracy"', "Rank-1"
    note = (
        "Seconds are processor time for one run. The paper's are from MATLAB on a Core i3-7100U, "
        "and it does not say whether they cover one run or all. Paired runs start from the same "
        "masks, so the selectors agree wherever one of those is already perfect."
    )
    return Section("Table 4: by users", [note], Table(header, rows))


def table_7(results: Reproduction) -> Section:
    tests = TABLE_7._asdict(), *results.t_tests.values()
    rows = [
        (label, *(MISSING if test[name] is None else f"{test[name]:.4g}" for test in tests))
        for name, label in STATISTICS.items()
    ]
    header = "Statistic", "Published", *(FIGURES[figure] for figure in results.t_tests)
    note = (
        'The paper tests each run\'s "average best accuracy", which may be any of these three. '
        "The first two are measured on the test images, and fitness on training images. A positive "
        "t favours MMBOA_mr. The runs share one split, so p speaks of these images alone."
    )
    return Section("Table 7: paired t-test", [note], Table(header, rows))


def controls_section(results: Reproduction) -> Section:
    rows = [_control(NAMES[method], it) for method, it in results.methods.items()]
    rows += [
        _control(CONTROLS[group].format(NAMES[method]), it)
        for group, means in results.controls.items()
        for method, it in means.items()
    ]
    header = "Method", "Features", "EER", "Rank-1", "Visit 2 EER", "Visit 2 rank-1"
    note = (
        "The first five rows are table 2's. The selectors and the masks of their sizes choose from "
        "EiFi fitted on two images, so that the third training image can measure fitness."
    )
    return Section("Controls", [note], Table(header, rows))


def _control(name: str, it: Measures) -> tuple[str, ...]:
    rates = it.eer, it.rank1, it.second_visit_eer, it.second_visit_rank1
    return name, _count(it), *(MISSING if rate is None else percent(rate) for rate in rates)


def _count(measures: Measures) -> str:
    return f"{round(measures.features, 1):g}"


def _beside(measured: float, published_percent: float) -> str:
    return f"{percent(measured)} [{published_percent:g}]"
