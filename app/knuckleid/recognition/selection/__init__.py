"""Feature selection: searches over masks, what they minimise, and scikit-learn selectors."""

from knuckleid.recognition.selection.estimators import GWO, MMBOA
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
