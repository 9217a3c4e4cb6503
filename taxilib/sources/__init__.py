"""A user's files in; movements and weather out."""

from taxilib.sources.factor_table import read_factors
from taxilib.sources.flights import read_flights, read_movements
from taxilib.sources.reading import Reading
from taxilib.sources.weather import read_weather

__all__ = ["Reading", "read_factors", "read_flights", "read_movements", "read_weather"]
