import gzip

import numpy as np
import pandas as pd
import pytest

from taxilib.errors import InputError
from taxilib.features.weather import weather_at
from taxilib.sources import read_weather
from taxilib.sources.metars import decode

REPORT = "KDAL 312353Z 34016G23KT 10SM -RA FEW035 BKN080 07/M04 A3013 RMK AO2 P0010"


@pytest.mark.parametrize(
    ("groups", "score"),
    [
        ("00000KT 1000 R24/0600 SN OVC008 M02/M03", 9),
        ("24015KT CAVOK 20/10", 0),
        ("24016KT CAVOK 20/10", 1),
        ("24031G45KT CAVOK 20/10", 5),
        ("24011MPS CAVOK 20/10", 2),
        ("00000KT 1/8SM FG VV002 10/10", 5),
        ("00000KT 1/4SM R17/2000FT FG SCT010 10/10", 2),
        ("00000KT 9999 BKN001 10/09", 4),
        ("00000KT 9999 -RA SCT001 10/09", 1),
        ("00000KT 9999 FZDZ OVC010 M01/M02", 3 + 4),
        ("00000KT 9999 -SN OVC010 M01/M02", 2 + 3),
        ("00000KT 5000 BR OVC010 M16/M17", 4),
        ("00000KT 9999 FEW010 03/01", 1),
        ("00000KT 9999 FEW010 03/00", 0),
        ("00000KT 9999 SCT020TCU 20/10", 5),
        ("00000KT 9999 -SHRA BKN020CB 20/10", 1 + 12),
        ("00000KT 9999 +TSRA BKN020CB 20/10", 2 + 30),
        ("00000KT 9999 VCTS FEW020 20/10", 0),
        ("00000KT 9999 FEW020 20/10 Q1010 TEMPO 0200 +TSRA", 0),
    ],
)
def test_hand_worked_atmap_scores(groups, score):
    assert decode(f"LFPO 011200Z {groups}")["atmap"] == score


def test_a_report_is_decoded_and_dated_by_its_own_clock(save):
    local = f"station,valid,metar\nDAL,2024-01-31 17:53,{REPORT}\nDAL,2024-01-31 18:00,M\n"
    weather = read_weather(save(local))
    assert weather.to_dict("records") == [
        {
            "time": pd.Timestamp("2024-01-31 23:53Z"),
            "temperature_c": 7,
            "dew_point_c": -4,
            "relative_humidity": pytest.approx(45.4, abs=0.2),
            "visibility_m": pytest.approx(16093, abs=1),
            "cloud_base_ft": 3500,
            "cloud_cover": "BKN",
            "wind_speed_kt": 16,
            "wind_direction_deg": 340,
            "gust_kt": 23,
            "precipitation_mm": pytest.approx(2.54),
            "thunderstorm": 0,
            "weather_code": 7,
            "atmap": 3,
        }
    ]


def isd_line(stamp, kind, remark):
    return (
        f"000072258313960{stamp}7+32847-096851{kind}".ljust(105, "9")
        + f"REMMET{len(remark):03}{remark}EQDP01\n"
    )


def test_isd_drops_summaries_and_repeats_and_survives_a_typo(save, utc):
    lines = (
        isd_line("200801312353", "FM-15", f"01/31/08 17:53:00 METAR {REPORT}")
        + isd_line("200801312353", "FM-16", f"SPECI {REPORT};")
        + isd_line("200802010553", "FM-15", "METAR KDAL 010553Z VRB03KT 10SM CLX 05/M04 A3013")
        + isd_line("200802010559", "SOD  ", f"METAR {REPORT}")
    )
    weather = read_weather(save(gzip.compress(lines.encode()), "722583.gz"))
    assert utc(weather["time"]) == ["01-31 23:53", "02-01 05:53"]
    assert list(weather["temperature_c"]) == [7, 5] and list(weather["precipitation_mm"].round(2)) == [
        2.54,
        0,
    ]
    with pytest.raises(InputError, match="line 5: cut off"):
        read_weather(save(lines + lines[:60], "cut"))


@pytest.mark.parametrize(
    "text",
    [
        "time,temp,wspd,coco,wpgt\n2024-11-01 05:00:00,3.5,18.52,25,\n",
        "date;hour;temp;wspd;coco\n2024-11-01;5;3,5;18,52;25\n",
        "year,month,day,hour,temp,wspd,coco\n2024,11,1,5,3.5,18.52,25\n",
    ],
)
def test_meteostat_has_only_what_it_records(save, text):
    assert read_weather(save(text)).to_dict("records") == [
        {
            "time": pd.Timestamp("2024-11-01 05:00Z"),
            "temperature_c": 3.5,
            "wind_speed_kt": pytest.approx(10),
            "thunderstorm": 1,
            "weather_code": 25,
        }
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("valid,metar\n", "no weather reports"),
        ("valid,metar\n2024-01-31 23:53,nonsense\n", "no weather reports"),
        ("valid,tmpf\n2024-01-31 23:53,60\n", "Columns found: valid, tmpf"),
        (f"valid,metar\n2024-01-31 23:53,{REPORT}\n2024-01-31 23:53,KJFK{REPORT[4:]}\n", "KDAL, KJFK"),
    ],
)
def test_what_is_not_one_stations_weather(save, text, message):
    with pytest.raises(InputError, match=message):
        read_weather(save(text))


def test_real_reports_agree_with_the_iowa_mesonets_own_decoding(real_data):
    path = real_data / "samples" / "iem-asos-JFK-2020.csv.gz"
    theirs = pd.read_csv(path, na_values="M", usecols=["valid", "tmpf", "sknt", "vsby", "relh"])
    theirs["time"] = pd.to_datetime(theirs["valid"], utc=True)
    both = read_weather(path).merge(theirs, on="time").dropna(subset=["tmpf", "sknt", "vsby", "relh"])
    assert len(both) > 11_000
    assert ((both["temperature_c"] * 1.8 + 32 - both["tmpf"]).abs() < 1).mean() > 0.99
    assert ((both["relative_humidity"] - both["relh"]).abs() < 2).mean() > 0.99
    assert ((both["visibility_m"] / 1609.344 - both["vsby"]).abs() < 0.01).mean() > 0.99
    assert (both["wind_speed_kt"] == both["sknt"]).mean() > 0.99


def test_the_other_real_weather_files(real_data):
    assert len(read_weather(real_data / "samples" / "meteostat-hourly.csv")) == 2881
    assert read_weather(real_data / "722583-13960-2008.gz")["time"].dt.floor("h").nunique() == 366 * 24


@pytest.mark.parametrize("nearest", [False, True])
def test_weather_at_equals_a_search_of_every_report(nearest):
    rng, zero = np.random.default_rng(0), pd.Timestamp("2024-01-01", tz="UTC")
    issued = np.sort(rng.choice(np.arange(0, 6000, 10), 40, replace=False))
    asked = rng.integers(-40, 1240, 500) * 5
    weather = pd.DataFrame({"time": zero + pd.to_timedelta(issued, "min"), "atmap": issued.astype(float)})
    times = pd.Series(zero + pd.to_timedelta([*asked, None], "min"), index=rng.integers(0, 99, 501))
    expected = [
        min(
            (at for at in issued if abs(moment - at) <= 120 and (nearest or at <= moment)),
            key=lambda at: abs(moment - at),
            default=np.nan,
        )
        for moment in asked
    ]
    found = weather_at(times, weather[::-1], nearest=nearest)
    np.testing.assert_array_equal(found["atmap"], [*expected, np.nan])
    assert found.index.equals(times.index)


def test_a_true_minus_sign_among_bare_numbers_is_read(save):
    rows = [f"2024-11-01 {hour:02}:00:00,23.8,12.7,50.0,0.0,,230.0,15.0,,1017.0,,3.0" for hour in range(24)]
    text = "\n".join(["datetime,temp,dwpt,rhum,prcp,snow,wdir,wspd,wpgt,pres,tsun,coco", *rows])
    weather = read_weather(save(text.replace("23:00:00,23.8,12.7", "23:00:00,23.8,\u22124.4")))
    assert weather["dew_point_c"].iloc[-1] == -4.4


def one_report(save, *reports):
    rows = "".join(f"2023-02-20 {hour:02}:00,{report}\n" for hour, report in enumerate(reports))
    return read_weather(save("valid,metar\n" + rows))


def test_slashes_are_no_measurement(save):
    weather = one_report(
        save,
        "LFRS 200000Z AUTO 20008KT //// FG VV/// 07/07 Q1011",
        "LFRS 200100Z AUTO /////KT //// // ////// ///// Q////",
        "AUTO LFRS 200200Z 20008KT 4000 NCD 07/03 Q1011=",
    )
    assert list(weather["time"].dt.hour) == [0, 2] and weather.attrs["station"] == "LFRS"
    assert weather[["visibility_m", "atmap"]].fillna(-1).to_numpy().tolist() == [[-1, -1], [4000, 0]]


@pytest.mark.parametrize(
    ("automatic", "manned"),
    [
        ("BLSN FEW040 M05/M12", "FEW040 M05/M12"),
        ("DRSN FEW040 M05/M12", "FEW040 M05/M12"),
        ("SHRA SCT025///CB 09/05", "SHRA SCT025CB 09/05"),
        ("SCT025 ///TCU 09/05", "SCT025 FEW030TCU 09/05"),
    ],
)
def test_reports_that_mean_the_same_score_the_same(save, automatic, manned):
    weather = one_report(save, f"CYQR 200000Z 27010KT 9SM {automatic}", f"CYQR 200100Z 27010KT 9SM {manned}")
    assert (weather[["atmap", "weather_code"]].nunique() == 1).all()
    assert (weather["atmap"][0] > 0) == ("///" in automatic)


def test_meteostats_zone_is_stated_and_can_be_set(save):
    path = save("time,temp,dwpt,wspd\n" + "".join(f"2023-11-05 0{hour}:00,5,2,9\n" for hour in (0, 1, 1, 2)))
    assert "taken as UTC" in read_weather(path).attrs["notes"][0]
    assert list(read_weather(path, timezone="America/Chicago")["time"].dt.hour) == [5, 6, 7, 8]


def test_a_plain_table_with_running_totals(save):
    rows = ["0,50,NW,2,0", "1,50,NW,5,0", "2,41,SE,6,1", "3,41,SE,10,2", "4,32,cv,1,0", "8,32,cv,170,0"]
    path = save("year,month,day,hour,T,From,Run,Wet\n" + "".join(f"2023,2,20,{row}\n" for row in rows))
    columns = {"temperature_f": "T", "wind_direction_deg": "From", "wind_speed_ms": "Run", "rain": "Wet"}
    weather = read_weather(path, columns=columns, timezone="Asia/Tokyo", running_totals=["Run"]).fillna(-1)
    assert list(weather["time"].dt.hour) == [15, 16, 17, 18, 19, 23]
    assert list(weather["temperature_c"]) == pytest.approx([10, 10, 5, 5, 0, 0])
    assert list(weather["wind_direction_deg"]) == [315, 315, 135, 135, -1, -1]
    knots = [-1, *(metres * 3600 / 1852 for metres in (3, 6, 4, 1)), -1]
    assert list(weather["wind_speed_kt"]) == pytest.approx(knots)
    assert list(weather["weather_code"]) == [0, 0, 8, 8, 0, 0] and "thunderstorm" not in weather
    for options, message in (
        ({"columns": columns}, "Give the weather's zone"),
        ({"columns": columns, "timezone": "UTC"}, r'running_totals=\["Run"\]'),
        ({"columns": {"gust_kt": "Gust"}}, "has no column Gust"),
        ({"columns": {"wind": "Run"}}, "not one of ours"),
    ):
        with pytest.raises(InputError, match=message):
            read_weather(path, **options)
