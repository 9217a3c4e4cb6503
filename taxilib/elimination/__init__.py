"""Paper 2: a forest tuned by NSGA-II, and recursive elimination of its factors."""

from taxilib.elimination.models import changes, fit_model, forest_pipeline, importances, scores
from taxilib.elimination.preparation import encoding
from taxilib.elimination.recursive import Elimination, eliminate
from taxilib.elimination.search import Tuning, cut_forests, nsga2, search_space, tune_forest
from taxilib.features.flights import Flights

__all__ = [
    "Elimination",
    "Flights",
    "Tuning",
    "changes",
    "cut_forests",
    "eliminate",
    "encoding",
    "fit_model",
    "forest_pipeline",
    "importances",
    "nsga2",
    "scores",
    "search_space",
    "tune_forest",
]
