import pandas as pd
import pytest

from taxilib.errors import InputError
from taxilib.movements import local_day, taxied
from taxilib.sources import Reading, read_weather
from taxilib.sources.report import data_report, require_enough, require_near


def test_the_report_finds_a_missing_stretch(hub, hub_weather):
    kept = hub[~local_day(hub).between("2024-03-05", "2024-03-06")].drop(columns="stand")
    report = data_report(Reading(kept, {"repeat of another row": 3}, ["Assumed."]), hub_weather)
    assert report.gaps.to_numpy().tolist()[0] == ["2024-03-05", "2024-03-06", 2, 0]
    assert report.per_day.sum().sum() == len(kept)
    assert report.summary()["Departures"] == f"{len(taxied(kept, 'departure')):,}"
    assert "stand" in report.not_recorded() and "runway" not in report.not_recorded()
    assert report.weather_share > 99 and report.notes == ["Assumed."]
    text = "\n".join(report.lines())
    assert "2024-03-05 to 2024-03-06 (0 taxis)" in text and "3 repeat of another row" in text


def test_a_wrong_zone_and_another_periods_weather_are_noticed(hub, hub_weather):
    shifted = hub.assign(
        **{name: hub[name] + pd.Timedelta(hours=12) for name in ("block_time", "runway_time")}
    )
    late = hub_weather.assign(time=hub_weather["time"] + pd.Timedelta(days=365))
    zone, weather = data_report(Reading(shifted, {}, []), late).notes
    assert "`utc`" in zone and "no weather report" in weather


def test_a_report_on_next_to_nothing(read):
    reading = read("AOBT,ATOT\n2024-01-15 10:00,\n")
    summary = data_report(reading).summary()
    assert (summary["Days"], summary["Departures"], summary["No end time"]) == ("1", "0", "1")
    assert "weather" in data_report(reading).lines()[-2]


def test_too_little_data_is_refused_with_what_is_needed(hub):
    departures = taxied(hub, "departure")
    least = departures.sample(1000, random_state=0)
    require_enough(least)
    for small in (least[1:], departures[local_day(departures) < "2024-03-14"], taxied(hub, "arrival")):
        with pytest.raises(InputError, match="at least 1,000 departures and 14 days"):
            require_enough(small)


@pytest.mark.parametrize(
    ("station", "notes"), [("KDAL", ["The weather is from KDAL, 18 km away."]), ("KDFW", []), ("ZZZZ", [])]
)
def test_a_near_or_unknown_station_is_accepted_and_a_neighbour_named(hub, save, station, notes):
    weather = read_weather(save(f"valid,metar\n2024-03-01 08:00,{station} 010800Z 24015KT CAVOK 20/10\n"))
    require_near(weather, "DFW")
    report = data_report(Reading(hub.assign(airport="DFW"), {}, []), weather)
    assert [note for note in report.notes if "away" in note] == notes
