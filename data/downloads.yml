# Public files that the recorded chapters read. A file with no checksum is checked by its content:
# it must unpack to the end, and its start must match the pattern under `begins`.
2008.csv.bz2:
  credit: US Bureau of Transportation Statistics, on-time records; Data Expo 2009 edition, Harvard Dataverse
  url: https://dataverse.harvard.edu/api/access/datafile/:persistentId?persistentId=doi:10.7910/DVN/HG7NV7/EIR0RA
  begins: Year,Month
plane-data.csv:
  credit: Aircraft by tail number; Data Expo 2009 edition, Harvard Dataverse
  url: https://dataverse.harvard.edu/api/access/datafile/:persistentId?persistentId=doi:10.7910/DVN/HG7NV7/XXSL8A
  begins: tailnum
722583-13960-2008.gz:
  credit: NOAA Integrated Surface Database, Dallas Love Field, 2008
  url: https://noaa-isd-pds.s3.amazonaws.com/data/2008/722583-13960-2008.gz
  begins: '\d{4}72258313960'
quickstart.json.gz:
  credit: ADS-B around Paris on 7 October 2021, a sample of the traffic library
  url: https://raw.githubusercontent.com/xoolive/traffic/8286f88e6fd319f0062ef768231fb731d935d6f9/src/traffic/data/samples/collections/quickstart.json.gz
  sha256: 0ef1a97f6b96c31a58e2d9cf58af01a90016eb97472f37718dcba3913c682403
zurich_airport.json.gz:
  credit: Ground tracks at Zurich, a sample of the traffic library
  url: https://raw.githubusercontent.com/xoolive/traffic/8286f88e6fd319f0062ef768231fb731d935d6f9/src/traffic/data/samples/onground/zurich_airport.json.gz
  sha256: c275e322512971bec2e764560ed4d077c623b46bc204dcb2b7c4bc61c4761c6f
LFPO.osm.json:
  credit: Paris Orly, by OpenStreetMap contributors (ODbL)
  url: https://raw.githubusercontent.com/xoolive/traffic/8286f88e6fd319f0062ef768231fb731d935d6f9/docs/cache/0cf30c2ab0be545c87106a29afdfa820.json
  begins: '\s*\{'
LSZH.osm.json:
  credit: Zurich, by OpenStreetMap contributors (ODbL)
  url: https://raw.githubusercontent.com/xoolive/traffic/8286f88e6fd319f0062ef768231fb731d935d6f9/docs/cache/e2158aab3a1b35798d1d5aaa9b3f98a4.json
  begins: '\s*\{'
airports/dep_feb_processed.csv:
  credit: Beijing Capital departures, February 2014; from quincy0319/airport-surface-congestion, no licence stated
  url: https://raw.githubusercontent.com/quincy0319/airport-surface-congestion/70b924af128d522eeefb2181325d7f967c8347a0/rwy_configuration/dep_feb_processed.csv
  sha256: 877076d517da8b89cd95281501a1d11cfc545ddaadd2089b59d28be8f966336a
airports/dep_mar_processed.csv:
  credit: Beijing Capital departures, March 2014; from quincy0319/airport-surface-congestion, no licence stated
  url: https://raw.githubusercontent.com/quincy0319/airport-surface-congestion/70b924af128d522eeefb2181325d7f967c8347a0/rwy_configuration/dep_mar_processed.csv
  sha256: 2d455c28d04555e64e2db66f8d0ceffb51b5c416f26cdaa7325e090bd875c514
airports/dep_apr_processed.csv:
  credit: Beijing Capital departures, April 2014; from quincy0319/airport-surface-congestion, no licence stated
  url: https://raw.githubusercontent.com/quincy0319/airport-surface-congestion/70b924af128d522eeefb2181325d7f967c8347a0/rwy_configuration/dep_apr_processed.csv
  sha256: 7352997f1407040b71881f6c3568943cab34e5a2d00b162708421fbe06016fae
airports/dep_may_processed.csv:
  credit: Beijing Capital departures, May 2014; from quincy0319/airport-surface-congestion, no licence stated
  url: https://raw.githubusercontent.com/quincy0319/airport-surface-congestion/70b924af128d522eeefb2181325d7f967c8347a0/rwy_configuration/dep_may_processed.csv
  sha256: 9e3af26ae4ab4e64b05bc4b50ede42aaf11590a44004f2c15326853cf40d5687
airports/arr_feb_processed.csv:
  credit: Beijing Capital arrivals, February 2014; from quincy0319/airport-surface-congestion, no licence stated
  url: https://raw.githubusercontent.com/quincy0319/airport-surface-congestion/70b924af128d522eeefb2181325d7f967c8347a0/rwy_configuration/arr_feb_processed.csv
  sha256: 71627b0e1f85562ef14304073ab3891b18ff1efd577d299ba7ac4a1467943fae
airports/arr_mar_processed.csv:
  credit: Beijing Capital arrivals, March 2014; from quincy0319/airport-surface-congestion, no licence stated
  url: https://raw.githubusercontent.com/quincy0319/airport-surface-congestion/70b924af128d522eeefb2181325d7f967c8347a0/rwy_configuration/arr_mar_processed.csv
  sha256: b31007dcaeea7a902cb41753934c67f6b93dc98ab41cf2759f72a9386fa34cf4
airports/arr_apr_processed.csv:
  credit: Beijing Capital arrivals, April 2014; from quincy0319/airport-surface-congestion, no licence stated
  url: https://raw.githubusercontent.com/quincy0319/airport-surface-congestion/70b924af128d522eeefb2181325d7f967c8347a0/rwy_configuration/arr_apr_processed.csv
  sha256: 307443a1291b1ecd0e6918653e7c8a11a2148f2216100090ece221f339df91f6
airports/arr_may_processed.csv:
  credit: Beijing Capital arrivals, May 2014; from quincy0319/airport-surface-congestion, no licence stated
  url: https://raw.githubusercontent.com/quincy0319/airport-surface-congestion/70b924af128d522eeefb2181325d7f967c8347a0/rwy_configuration/arr_may_processed.csv
  sha256: 3bd3bebac3172e9a49e5a0daca1940c27b5b4251d8ff819883eb45019d6a6e2d
airports/pollution.csv:
  credit: Hourly weather at Beijing Capital, in Song Xi Chen's Beijing PM2.5 set (UCI); from jbrownlee/Datasets, no licence stated
  url: https://raw.githubusercontent.com/jbrownlee/Datasets/d20fcb6402ae34e653d4513b00f39257bb37ed7f/pollution.csv
  sha256: 892e9559205d16d32623135c127a3951c12e46ea1e0b3093e107ce89a9fd60e2
airports/SIN-Departures_JunJul24.csv:
  credit: Singapore Changi departures, June and July 2024; from rainer-rq-koelle/PBWG-2024-Xian (Unlicense)
  url: https://raw.githubusercontent.com/rainer-rq-koelle/PBWG-2024-Xian/c5110394c6ca17d2b58377f38f24b2f930c5410e/data/SIN-Departures_JunJul24.csv
  sha256: 9af175870022398575564a5a636c5e7165d265e8e80be9993092f244a6de724c
airports/SIN-Arrivals_JunJul24.csv:
  credit: Singapore Changi arrivals, June and July 2024; from rainer-rq-koelle/PBWG-2024-Xian (Unlicense)
  url: https://raw.githubusercontent.com/rainer-rq-koelle/PBWG-2024-Xian/c5110394c6ca17d2b58377f38f24b2f930c5410e/data/SIN-Arrivals_JunJul24.csv
  sha256: 974f5287e0f97f0fd4807bcee17bf0c6418ca66998b56b4df6cb76dac3700122
airports/WSSS.apt.dat:
  credit: X-Plane map of Singapore Changi, 2020; from InfiniteFlightAirportEditing/Airports (GPL 2)
  url: https://raw.githubusercontent.com/InfiniteFlightAirportEditing/Airports/c6a9be62df27cc9de1cb10657034754de1081b80/Singapore/WSSS/apt.dat
  sha256: 46c24ca159f8cb2d2fe9fc9e7363d31c75802af715d263e8bc6b15c2f39dfdb1
airports/man_for_matlab_with_weather_avg_airline.txt:
  credit: Manchester's movements as a table of factors; from NikolaosProusalis/Better-modelling-of-aircraft-taxi-movements, no licence stated
  url: https://raw.githubusercontent.com/NikolaosProusalis/Better-modelling-of-aircraft-taxi-movements/b9b6605feb1fc95f66e733ed37c6e8f187e6ebc1/man_for_matlab_with_weather_avg_airline.txt
  sha256: 271c8aef7c173083acc6b6ebd3b163089d6be12a4132e81c77e936bab4ede49a
