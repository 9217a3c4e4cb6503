"""The forecaster, the questions it answers, and its baselines."""

from taxilib.features.state import airport_state
from taxilib.features.state_questions import questions
from taxilib.forecast.forecaster import TaxiForecaster
from taxilib.forecast.lookup import LookupTable
from taxilib.forecast.trial import backtest, first_test_day, forecast_at, forecast_from, split_at, train

__all__ = [
    "LookupTable",
    "TaxiForecaster",
    "airport_state",
    "backtest",
    "first_test_day",
    "forecast_at",
    "forecast_from",
    "questions",
    "split_at",
    "train",
]
