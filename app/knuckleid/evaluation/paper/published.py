"""The figures that the paper prints (doi:10.32604/iasc.2022.022583, CC BY 4.0)."""

from typing import NamedTuple


class Table2Row(NamedTuple):
    """Rates in percent. The paper heads the EER column "ERR"."""

    features: int
    far: float
    frr: float
    eer: float
    accuracy: float


TABLE_2 = {
    "ei": Table2Row(80, 8.02, 8.67, 8.3, 91.6),
    "fi": Table2Row(80, 6.09, 7.07, 6.58, 93.42),
    "eifi": Table2Row(80, 1.02, 1.4, 1.21, 98.6),
    "gwo": Table2Row(34, 0.43, 0.58, 0.505, 99.49),
    "mmboa": Table2Row(22, 0.28, 0.32, 0.3, 99.7),
}

# generations -> selector -> features kept, accuracy in percent
TABLE_3 = {
    10: {"mmboa": (17, 93.2), "gwo": (9, 90)},
    15: {"mmboa": (17, 97.6), "gwo": (18, 95.3)},
    20: {"mmboa": (19, 99.4), "gwo": (18, 98.8)},
    25: {"mmboa": (17, 99.6), "gwo": (29, 98.7)},
    30: {"mmboa": (22, 99.7), "gwo": (34, 99.4)},
}

# users -> selector -> features kept, seconds
TABLE_4 = {
    10: {"mmboa": (19, 130), "gwo": (19, 140)},
    15: {"mmboa": (29, 150), "gwo": (29, 160)},
    20: {"mmboa": (39, 210), "gwo": (39, 270)},
    25: {"mmboa": (47, 270), "gwo": (48, 290)},
    30: {"mmboa": (59, 330), "gwo": (59, 340)},
    35: {"mmboa": (66, 402), "gwo": (67, 450)},
    40: {"mmboa": (22, 420), "gwo": (34, 550)},
}


class PairedTest(NamedTuple):
    """The rows of table 7. A statistic is None where the runs do not vary enough to have it."""

    mmboa_mean: float
    gwo_mean: float
    mmboa_variance: float
    gwo_variance: float
    observations: int
    pearson: float | None
    df: int
    t: float | None
    p_one_tail: float | None
    t_critical_one_tail: float
    p_two_tail: float | None
    t_critical_two_tail: float


TABLE_7 = PairedTest(
    mmboa_mean=0.982906,
    gwo_mean=0.970137,
    mmboa_variance=8.31e-5,
    gwo_variance=0.000554,
    observations=30,
    pearson=-0.32781,
    df=29,
    t=2.507503,
    p_one_tail=0.009005,
    t_critical_one_tail=1.699127,
    p_two_tail=0.01801,
    t_critical_two_tail=2.04523,
)
