"""The kinds of array that several steps share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Field = NDArray[Any]  # floats; OpenCV's annotations cannot say which kind
Matrix = NDArray[np.floating[Any]]  # a row a sample
Mask = NDArray[np.bool_]  # (features,), or (masks, features) for a population
