"""Predict aircraft taxi time, and test two papers' claims about it."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `taxilib --help` does not wait for pandas and scikit-learn.
_HOMES = {
    "InputError": "errors",
    "read_movements": "sources",
    "read_weather": "sources",
    "read_factors": "sources",
    "congestion_indices": "features.congestion",
    "associations": "scenarios",
    "KPrototypes": "scenarios",
    "ScenarioRegressor": "scenarios",
    "tune_forest": "elimination",
    "eliminate": "elimination",
    "TaxiForecaster": "forecast",
    "evaluate": "benchmark",
    "load_benchmark": "study.benchmark",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'taxilib' has no attribute {name!r}")
    return getattr(import_module(f"taxilib.{_HOMES[name]}"), name)
