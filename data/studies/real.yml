# The body of the book. Files come from TAXILIB_DATA, or are downloaded as data/downloads.yml says.
format: 1
title: Real flights
data:
  public: true
  note: >-
    The US flights are the Bureau of Transportation Statistics' records of 20 carriers' domestic flights,
    so traffic counts are too low, most of all at JFK, and there are no stands, runways or routes.
    Of the US airports only DFW has weather: Dallas Love Field's reports, from 18 km away.
  flights: [2008.csv.bz2]
  aircraft: plane-data.csv
  weather: {DFW: 722583-13960-2008.gz}
  tracks: quickstart.json.gz
  track_layout: LFPO.osm.json
  awkward_tracks: zurich_airport.json.gz
  awkward_layout: LSZH.osm.json
  airports:
    PEK:
      note: >-
        Beijing's flights are a researcher's copy, with no terms from the airport, and we could not confirm their origin.
        They have runways, aprons for departures and stands for arrivals, but no routes or aircraft types, and the weather has no visibility or cloud.
      flights: [airports/dep_feb_processed.csv, airports/dep_mar_processed.csv, airports/dep_apr_processed.csv,
                airports/dep_may_processed.csv, airports/arr_feb_processed.csv, airports/arr_mar_processed.csv,
                airports/arr_apr_processed.csv, airports/arr_may_processed.csv]
      encoding: gbk
      columns: {flight: 航班号, origin: 起飞机场, destination: 目的机场, taxi_date: mission_full_date, off_block: pb_time,
                takeoff: a_dep_time, scheduled_departure: s_dep_time, landing: a_arr_time, in_block: oi_time,
                departure_apron: ramp, arrival_stand: ramp}
      weather: airports/pollution.csv
      weather_options:
        timezone: Asia/Shanghai
        running_totals: [Iws]
        columns: {temperature_c: TEMP, dew_point_c: DEWP, wind_direction_deg: cbwd, wind_speed_ms: Iws, rain: Ir, snow: Is}
    SIN:
      note: >-
        Singapore's flights are a researcher's copy, with no terms from the airport, and we could not confirm their origin.
        We infer that the times are UTC. There is no weather, and the routes are the shortest on a map of 2020.
      flights: [airports/SIN-Departures_JunJul24.csv, airports/SIN-Arrivals_JunJul24.csv]
      utc: true
      columns: {takeoff: ATD, landing: ATA, apron: Terminal}
      layout: airports/WSSS.apt.dat
    MAN:
      note: >-
        Manchester's table of factors is a researcher's copy, with no terms from the airport, and we could not confirm its
        origin. It has routes and weather, but no dates, stands or runways. Its depArr is 0 for a departure, and angle_sum
        is the route's turning. Columns such as NDepArr count the aircraft taxiing at the start, and those such as QDepArr
        the ones that finish during the taxi. By their names, the AvgSpd columns are the last flights' mean speeds.
      table: airports/man_for_matlab_with_weather_avg_airline.txt
      target: TaxiTime
parameters: {seed: 0}
chapters:
  - {part: The flights, notebook: data_report, airports: [PEK, SIN, MAN, DFW, JFK]}

  - &paper1
    part: "Paper 1: scenario matching"
    notebook: scenario_data
    airports: [PEK, SIN, DFW]
    start: {PEK: 2014-04-01, SIN: 2024-06-15, others: 2008-03-01}
    end: {PEK: 2014-05-31, SIN: 2024-07-15, others: 2008-04-30}
  - {<<: *paper1, notebook: feature_correlation}
  - {<<: *paper1, notebook: clustering}
  - {<<: *paper1, notebook: matching_rules}
  - {<<: *paper1, notebook: model_comparison}
  - <<: *paper1
    notebook: many_airports
    title: Scenarios at 20 airports
    airports: [PEK, SIN, ATL, ORD, DFW, DEN, LAX, PHX, IAH, LAS, DTW, EWR, SFO, CLT, JFK, LGA, BOS, PHL, MSP, SEA]

  - {part: &second "Paper 2: feature elimination", notebook: tracks, airports: [ORY]}
  - &paper2
    part: *second
    notebook: five_models
    airports: [SIN, MAN, PEK, DFW]
    roles: {OperationType: depArr, TaxiDistance: distance, TurnCount: angle_sum, AircraftModel: aircraftModel,
            FlightCode: flightNumber, Temperature: TemperatureInCelsius, AvgWindSpeed: WindSpeedInMPS,
            Visibility: VisibilityInMeters}
    hindsight: [QDepDep, QDepArr, QArrDep, QArrArr]
  - {<<: *paper2, notebook: nsga_rf, search_trees: 100}
  - {<<: *paper2, notebook: rfe_curves, search_trees: 100}
  - {<<: *paper2, notebook: rfe_checks, search_trees: 100}

  - &benchmark
    part: &third Forecasting
    notebook: at_pushback
    airports: [PEK, SIN, DFW]
    end: {PEK: null, SIN: null, others: 2008-04-30}
    test_from: {PEK: 2014-05-01, SIN: 2024-07-08, others: 2008-04-01}
  - &ours
    part: *third
    notebook: forecaster
    airports: [SIN, PEK, DFW]
    end: {PEK: null, SIN: null, others: 2008-03-31}
    test_from: {PEK: 2014-05-01, SIN: 2024-07-08, others: 2008-03-01}
  - {<<: *ours, notebook: any_moment, airports: [SIN, PEK, JFK, DFW, LAX]}
  - {<<: *ours, notebook: replay, airports: [JFK]}
  - <<: *benchmark
    notebook: eighteen_hubs
    title: Eighteen hubs, Beijing and Singapore
    airports: &twenty [JFK, ATL, ORD, DFW, DEN, LAX, PHX, IAH, LAS, DTW, EWR, SFO, CLT, LGA, BOS, PHL, MSP, SEA, PEK, SIN]
    untouched: [PEK, SIN]
    ablation_airports: [JFK, SIN]
  - {<<: *benchmark, notebook: leaderboard, airports: *twenty, tuned_on: [PEK, SIN], floor_airports: [JFK, DFW, LAX, LGA, ORD]}

  - {part: For an airport, notebook: additional_time, airports: [SIN, PEK, JFK]}
