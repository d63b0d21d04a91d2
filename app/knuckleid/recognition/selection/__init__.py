"""Feature selection: searches over masks, what they minimise, and scikit-learn selectors."""

from importlib import import_module
from typing import TYPE_CHECKING

from knuckleid.recognition.selection.fitness import MarginFitness, NeighbourFitness
from knuckleid.recognition.selection.magnetotaxis import Magnetism, mmboa
from knuckleid.recognition.selection.search import Selection, SelectionProblem
from knuckleid.recognition.selection.wolves import gwo

__all__ = [
    "GWO",
    "MMBOA",
    "Magnetism",
    "MarginFitness",
    "NeighbourFitness",
    "Selection",
    "SelectionProblem",
    "gwo",
    "mmboa",
]

if TYPE_CHECKING:
    from knuckleid.recognition.selection.estimators import GWO, MMBOA
else:

    def __getattr__(name: str) -> type:
        """Load the selectors on first use: scikit-learn would cost a training 100 MB."""
        if name not in ("GWO", "MMBOA"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.estimators"), name)
