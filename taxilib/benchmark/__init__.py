"""The benchmark: any model beside the built-in methods, on the same flights and at the same moments."""

from taxilib.benchmark.comparison import Comparison
from taxilib.benchmark.papers import TunedForest, count_correlations
from taxilib.benchmark.run import evaluate
from taxilib.benchmark.trial import Trial

__all__ = ["Comparison", "Trial", "TunedForest", "count_correlations", "evaluate"]
