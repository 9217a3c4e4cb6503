"""Paper 1: sort departures into scenarios, match a flight to one, and predict with that scenario's model."""

from taxilib.scenarios.association import associations, resampled_associations
from taxilib.scenarios.candidates import Candidates
from taxilib.scenarios.clustering import Scenarios
from taxilib.scenarios.kprototypes import KPrototypes
from taxilib.scenarios.matching import ScenarioMatcher
from taxilib.scenarios.pruning import PrunedRules
from taxilib.scenarios.regressor import ScenarioRegressor
from taxilib.scenarios.selection import key_features, scenario_flights

__all__ = ["Candidates", "KPrototypes", "PrunedRules", "ScenarioMatcher", "ScenarioRegressor", "Scenarios"]
__all__ += ["associations", "key_features", "resampled_associations", "scenario_flights"]
