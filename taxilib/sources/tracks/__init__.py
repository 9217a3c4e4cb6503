"""An airport's map, with ADS-B ground tracks or a log, in; taxi times and routes out.

`formats` reads the reports, and `maps` and `layout` the map. `cleaning` finds each visit to the ground,
`taxi` and `route` measure it, and `extraction` gathers the rows. `routing` serves a log with no tracks.
"""

from taxilib.sources.tracks.extraction import TrackMovements, read_track_movements
from taxilib.sources.tracks.routing import add_routes

__all__ = ["TrackMovements", "add_routes", "read_track_movements"]
