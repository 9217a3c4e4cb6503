"""Paper 2: five models, a forest tuned by NSGA-II, and recursive elimination of its factors."""

from taxilib.elimination.models import fit_forest, fit_models, forest_pipeline, phase_median
from taxilib.elimination.preparation import ascii_code, encoding
from taxilib.elimination.recursive import CURVES, Elimination, common_factors, eliminate
from taxilib.elimination.search import Tuning, search_space, tune_forest
from taxilib.features.flights import SPLITS, Flights, Split

__all__ = [
    "CURVES",
    "SPLITS",
    "Elimination",
    "Flights",
    "Split",
    "Tuning",
    "ascii_code",
    "common_factors",
    "eliminate",
    "encoding",
    "fit_forest",
    "fit_models",
    "forest_pipeline",
    "phase_median",
    "search_space",
    "tune_forest",
]
