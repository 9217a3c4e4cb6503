# What "An Adaptive Similar Scenario Matching Method for Predicting Aircraft Taxiing Time" reports for
# Shanghai Pudong, May and June 2019 (Aerospace 11(6), 461, 2024, doi:10.3390/aerospace11060461).

funnel: # Section 3
  Movements: {Flights: 84118}
  Departures: {Flights: 42079}
  Within 3 sigma: {Flights: 35037}

features: # Section 4.1: fifteen of the flight, eight of congestion and ten of the weather
  [Flight number, Mission, Aircraft type, Airline, Runway, Destination, Runway and stand, Stand, Stand type, Apron,
   Engine type, Flow control, Day, Hour, Minute, SIFI1, SIFI2, SCFI1, SCFI2, AQLI1, AQLI2, SRDI1, SRDI2, ATMAP,
   Temperature, Dew point, Visibility, Cloud base, Wind speed, Cloud cover, Thunderstorm, Wind direction, Gust]

figure_3: # the counts the text gives for its diagram
  SIFI: {Departures: 2, Arrivals: 2}
  SCFI: {Departures: 4, Arrivals: 4}
  AQLI: {Departures: 2, Arrivals: 2}
  SRDI: {Departures: 2, Arrivals: 1}

table_1:
  ATMAP: {r: 0.04, Partial correlation: 0.067}
  SIFI1: {r: 0.08, Partial correlation: -0.098}
  SCFI1: {r: 0.66, Partial correlation: 0.331}
  AQLI1: {r: 0.80, Partial correlation: 0.433}
  SRDI1: {r: 0.14, Partial correlation: -0.048}
  SIFI2: {r: 0.08, Partial correlation: -0.044}
  SCFI2: {r: 0.57, Partial correlation: 0.419}
  AQLI2: {r: 0.73, Partial correlation: 0.305}
  SRDI2: {r: 0.07, Partial correlation: -0.119}
  Temperature: {r: 0.03, Partial correlation: -0.066}
  Dew point: {r: -0.03, Partial correlation: 0.049}
  Visibility: {r: 0.04, Partial correlation: 0.017}
  Cloud base: {r: -0.02, Partial correlation: 0.041}
  Wind speed: {r: 0.12, Partial correlation: 0.021}

scenarios: # Figures 7 to 9, as Section 5.1.2 describes them
  Departure peak: {Flights: 6834, When: morning and noon, Taxi times: like the arrival peak's}
  Arrival peak: {Flights: 11165, When: afternoon and evening, Taxi times: like the departure peak's}
  Double peak: {Flights: 6008, When: morning and noon, Taxi times: longest and most spread}
  Off-peak: {Flights: 11030, When: "all day, with much cargo", Taxi times: shortest}

embedding: # Section 5.1.2
  One-hot: {Columns: 16842}
  Embedded: {Columns: 250}

tree_nodes: 5727

table_3:
  Departure peak: {Recall: 0.93, Precision: 0.94, F1: 0.93, Specificity: 0.98}
  Arrival peak: {Recall: 0.93, Precision: 0.92, F1: 0.93, Specificity: 0.96}
  Double peak: {Recall: 0.94, Precision: 0.94, F1: 0.94, Specificity: 0.99}
  Off-peak: {Recall: 0.96, Precision: 0.96, F1: 0.96, Specificity: 0.98}

table_4:
  Departure peak:
    Pruned rules: >-
      SCFI1 > 17.5 and AQLI1 > 7.5 and SCFI2 ≤ 14.5; or
      SCFI1 > 21.5 and AQLI1 > 11.5 and SCFI2 > 14.5 and AQLI2 ≤ 11.5
    Complexity rule: 6.6 < ψ ≤ 11.54 and ζ > 1.06
  Arrival peak:
    Pruned rules: SCFI1 ≤ 21.5 and SCFI2 > 14.5 and AQLI2 < 11.5
    Complexity rule: 6.6 < ψ ≤ 11.54 and ζ ≤ 1.06
  Double peak:
    Pruned rules: AQLI1 > 11.5 and SCFI2 > 14.5 and AQLI2 > 11.5
    Complexity rule: ψ > 11.54
  Off-peak:
    Pruned rules: all the rest
    Complexity rule: ψ ≤ 6.6

matching: # Section 5.1.2
  Pruned rules: {Accuracy (%): 82.2}
  Complexity rule: {Accuracy (%): 85.3}

table_5:
  MLR: {R²: 0.76, MAE (min): 2.88, RMSE (min): 3.91, Within 1 min (%): 29.41, Within 3 min (%): 65.74, Within 5 min (%): 85.12}
  DT: {R²: 0.81, MAE (min): 2.55, RMSE (min): 3.46, Within 1 min (%): 30.04, Within 3 min (%): 69.02, Within 5 min (%): 88.30}
  SVR: {R²: 0.83, MAE (min): 2.34, RMSE (min): 3.24, Within 1 min (%): 29.09, Within 3 min (%): 72.89, Within 5 min (%): 90.78}
  RF: {R²: 0.84, MAE (min): 2.33, RMSE (min): 3.15, Within 1 min (%): 28.69, Within 3 min (%): 71.54, Within 5 min (%): 90.58}
  GBRT: {R²: 0.86, MAE (min): 2.22, RMSE (min): 2.99, Within 1 min (%): 30.12, Within 3 min (%): 74.53, Within 5 min (%): 92.04}
  MLP: {R²: 0.85, MAE (min): 2.32, RMSE (min): 3.11, Within 1 min (%): 29.18, Within 3 min (%): 72.65, Within 5 min (%): 90.84}

table_6:
  MLR: {MAE (min): 2.91, RMSE (min): 4.01}
  DT: {MAE (min): 2.59, RMSE (min): 3.70}
  SVR: {MAE (min): 2.55, RMSE (min): 3.63}
  RF: {MAE (min): 2.45, RMSE (min): 3.50}
  GBRT: {MAE (min): 2.38, RMSE (min): 3.55}
  MLP: {MAE (min): 2.42, RMSE (min): 3.54}
  Scenario method: {MAE (min): 2.22, RMSE (min): 2.99}

stated_gains: # the abstract and Section 5.2.2
  MAE: {Gain (%): 4.8}
  RMSE: {Gain (%): 12.6}

claims:
  1a:
    claim: The traffic met during a taxi (SCFI and AQLI) is what matters among the numerical features
    reported: correlations with taxi time of r = 0.57 to 0.80
    rule: >-
      Those that the data records lead all other numerical features, and each has a correlation above 0.5
    chapter: feature_correlation
  1b:
    claim: Weather matters little
    reported: all weak but wind direction
    rule: Apart from wind direction, each weather feature's association with taxi time is under 0.2
    chapter: feature_correlation
  1c:
    claim: Nine features are selected
    reported: the nine in the paper's Table 2
    rule: Each of the nine that the data records has an association with taxi time of at least 0.2
    chapter: feature_correlation
  1d:
    claim: There are four scenarios
    reported: four scenarios
    rule: Four is the elbow or has the highest silhouette, whether up to 8, 9 or 10 scenarios are tried
    chapter: clustering
  1e:
    claim: A decision tree recovers the scenarios
    reported: every score above 0.9
    rule: Recall, precision, F1 and specificity are above 0.9 in every scenario
    chapter: matching_rules
  1f:
    claim: A few pruned rules match flights to scenarios
    reported: 82.2 %
    rule: At least 80 % of test flights are matched
    chapter: matching_rules
  1g:
    claim: The complexity rule, on the amount and mix of traffic, matches flights to scenarios
    reported: 85.3 %
    rule: At least 80 % of test flights are matched, by the paper's three bands wherever its four kinds occur
    chapter: matching_rules
  1h:
    claim: Gradient boosting (GBRT) is the best of six models
    reported: MAE 2.22 min
    rule: No other model is more than 1 % better on MAE, with GBRT free to learn from absolute errors as SVR does
    chapter: model_comparison
  1i:
    claim: A model for each scenario beats one model for all flights
    parts:
      MAE: A model for each scenario lowers the mean error (MAE)
      RMSE: A model for each scenario lowers the error that weighs large misses more (RMSE)
    reported: MAE 4.8 % and RMSE 12.6 % lower
    rule: The error is lower than that of the best model without scenarios; MAE and RMSE each get a verdict
    chapter: model_comparison
  1j:
    claim: The hour, and take-offs and landings during the taxi (AQLI), matter most to the models
    reported: the top three in the paper's Figure 14
    rule: They are the top three on average over the scenarios
    chapter: model_comparison
  1k:
    claim: The departure peak is easiest to predict, the double peak hardest
    parts:
      easiest: The departure peak is the easiest scenario to predict
      hardest: The double peak, of departures and arrivals at once, is the hardest
    reported: that order, in the paper's Figure 13
    rule: The departure peak has the lowest MAE, and the double peak the highest; each half is judged where its kind occurs
    chapter: model_comparison

departures:
  - topic: Actual or planned times
    paper: Section 4.1.2 says that estimated and planned times were used. SCFI and AQLI end at the flight's own take-off.
    here: >-
      Both. Hindsight uses actual times, and gives each claim its verdict. Planned uses only what is known at
      off-block, and its verdict is shown apart.
    why: >-
      At our airports only actual times come near the paper's correlations. That its results rest on them is our
      inference: Pudong's planned times are not public, and may be better than ours.
  - topic: What planned means
    paper: Not defined beyond estimated departure and planned take-off times.
    here: >-
      Events so far, and the schedule for flights yet to move, cancelled ones included, until they are 30 minutes
      overdue. A departure that has pushed back is expected to take the training median for the local hour,
      corrected in turn for any airline, apron, runway and stand with at least 20 training flights. One on its stand
      takes the mean of those times over the last hour, and an arrival the mean taxi-in so far. With no timetable, as for
      Beijing's arrivals, flights are expected to keep the last hour's pace.
    why: It is what a controller could know.
  - topic: Runway gate group
    paper: A pairing of the runway and the parking position.
    here: The runway and the stand, or the runway and the apron where no stand is recorded, as at Beijing.
    why: The paper uses the pair to stand for the distance, and an apron still says most of that.
  - topic: The arrival's last time
    paper: An arrival's t_in is called the start of its taxi.
    here: It is the end of that taxi, the in-block time.
    why: Eqs. 4 and 8 need it to follow the landing.
  - topic: The slot demand index, SRDI
    paper: The prose and the equations differ.
    here: The equations; take-offs and landings within 15 minutes of pushback.
    why: They leave no doubt.
  - topic: Ties
    paper: Strict inequalities, and nothing on whether a flight counts itself.
    here: Strict inequalities; a flight never counts itself.
    why: Ties are common when times are whole minutes. The paper's diagram leaves the flight out.
  - topic: Taxis with no end
    paper: Not discussed.
    here: An aircraft whose taxi has no recorded end counts for 3 hours. As planned, no taxi counts for longer.
    why: One lost take-off time would otherwise swell every later count.
  - topic: Missing values
    paper: Runway "and the like" are filled from a neighbouring flight.
    here: >-
      Runway, stand, stand type and apron take the previous departure's value. Any other missing category
      is a category of its own. A missing number is left out of a correlation, and takes the median in a
      partial correlation and the training mean in a model.
    why: The previous flight is already known, and a neighbour says nothing of an aircraft's type.
  - topic: Day, wind direction and gust
    paper: Categorical, with no levels given.
    here: Day of the month, tens of degrees, and whether a gust was reported.
    why: These are the plainest readings, and the steps in which weather reports come.
  - topic: Wind speed
    paper: Categorical in Section 4.1.3, numerical in Table 1.
    here: Numerical.
    why: Table 1 gives it a Pearson correlation.
  - topic: Cramér's V
    paper: Eq. 18 repeats Eq. 17.
    here: V = √(χ² / n / min(r − 1, k − 1)), for n flights in a table of r rows and k columns.
    why: It is the standard definition.
  - topic: Partial correlation
    paper: Eq. 22 subtracts r₁₂ r₂₃, and Table 1 does not say what was controlled for.
    here: >-
      We subtract r₁₃ r₂₃, and control for all other numerical features. A feature that the others
      determine exactly has no partial correlation.
    why: It is the standard definition. Without ties, SCFI2 is exactly SIFI2 plus AQLI2.
  - topic: The 0.2 screen
    paper: Does not say whether it applies to the correlation ratio, eta, or to its square.
    here: Eta, with the level that pure noise would reach shown beside it.
    why: Eta is on the scale of Pearson's r, and a feature with many categories can pass by chance.
  - topic: Intervals for eta
    paper: No intervals.
    here: Whole days are resampled, and the resamples are re-centred on the estimate.
    why: Repeating days inflates eta for a feature with many categories.
  - topic: Key features
    paper: Table 2 keeps flight number and airline, though one determines the other.
    here: The printed rule is applied and reported. Later chapters use those of Table 2 that the data records.
    why: The rule can drop features that the paper keeps and that Algorithm 2 needs.
  - topic: Which rows are learned from
    paper: Selects and clusters on all flights, then splits 80/20.
    here: Selection, scaling, clusters, embeddings and tuning use training rows only. The 3-sigma limit, as in the paper, is set before the split.
    why: Test flights then say how the method does on flights it has not seen.
  - topic: The clustering distance
    paper: Eq. 24 scores 1 for equal categories, and its Euclidean term is a Manhattan distance.
    here: 1 for a mismatch, and the squared Euclidean distance. The best of 10 starts, drawn as in k-means++, is kept.
    why: That is the distance that means and commonest values minimise.
  - topic: The number of scenarios
    paper: Four, read from the elbow and the silhouette together.
    here: >-
      A parameter, four by default. What each measure prefers among 2 to 10 is found from five starts on at most
      20,000 training rows. The elbow is the point farthest below the chord.
    why: An elbow read by eye cannot be repeated, and either measure may give the claim its four.
  - topic: Algorithm 2 without the four kinds
    paper: Three bands of complexity ψ, the middle one divided by the deviation ζ. It presumes the four kinds of scenario.
    here: >-
      That rule wherever the four kinds occur. Otherwise scenarios take a band each in order of mean ψ, and neighbours
      share one while that matches more training flights. Thresholds that would leave a scenario no flights are moved
      to the scenarios' shares of the flights. If the tree uses no traffic index, all weigh alike.
    why: The rule then works for any scenarios, and every scenario can be reached.
  - topic: Scenario names
    paper: Given by inspection.
    here: >-
      From the centres. The busier of departures and arrivals is at a peak if above its mean, and the peak
      is double if the other is at least half as far above its own. Two of a kind are called quieter and busier.
    why: Names must follow from any airport's data. A kind can occur twice, or not at all.
  - topic: Embeddings
    paper: 16,842 one-hot columns become 250, which are normalised. The network, its target and the normalisation are not given.
    here: >-
      50 for each feature, from the first layer of a small network that learns taxi time. Each column is standardised,
      and rounded to steps of 0.25. For the regression models, a feature's 50 columns are then scaled to vary together
      as much as one numerical feature.
    why: >-
      A first layer on one-hot input is an embedding table. Rounding makes trees quicker to grow. Unscaled, the
      embeddings drown the four traffic counts in SVR's kernel and in the network, to the method's cost.
  - topic: Tuning the matching tree
    paper: 10-fold cross-validation of unnamed parameters.
    here: >-
      Depth from 2 to 16, on at most 20,000 training rows, with hindsight; the planned tree takes the same depth.
      The final tree learns from at most 100,000.
    why: Every depth can be read off one tree for each fold.
  - topic: Algorithm 1's pruning
    paper: Branches are pruned and merged with the least loss of precision, by no stated procedure.
    here: A tree on the numerical features, pruned by cost and complexity to at most 8 rules.
    why: It is repeatable, and about the size of the rules in Table 4.
  - topic: Model settings
    paper: Not given.
    here: Fixed settings, the same with and without scenarios, shown in the model chapter. GBRT is XGBoost, tried with squared and with absolute loss. As planned, only GBRT is run.
    why: SVR's loss is nearly absolute, which would favour it on MAE. Other settings could reorder models that are close.
  - topic: Linear regression on embeddings
    paper: Not described.
    here: Directions with under 0.001 of the largest singular value are ignored.
    why: Embedding columns are nearly dependent, and plain least squares can predict hours for a rare stand.
  - topic: Kernel SVR
    paper: Not described.
    here: >-
      The RBF kernel is approximated from 300 landmark rows, and checked against an exact fit.
    why: An exact fit takes time quadratic in the flights.
  - topic: Choosing and routing
    paper: Does not say which rows chose each scenario's model, or how test flights reached it.
    here: >-
      Scenario models and baselines learn from the same 80 % of the training rows, at most 50,000 flights. Each
      scenario chooses its model on the other 20 %, once for MAE and once for RMSE. A scenario with under 50 flights
      learns from those of all. Test flights are routed by the complexity rule, not by their cluster.
    why: Choosing on test rows would flatter the method, and the rule is what the paper proposes to use.
  - topic: The test at many airports
    paper: One airport.
    here: >-
      At most 35,000 training rows an airport, a matching tree of depth 8, and no single tree or forest among the models.
      It gives counts, and no verdicts.
    why: The full comparison at every airport would take too long to re-execute.
  - topic: The gain over the baselines
    paper: States 4.8 % and 12.6 %, while Table 6 gives 6.7 % and 15.8 % against GBRT.
    here: Judged against the baseline that is best on the test flights, and reported against GBRT too. Errors are pooled over flights, with the average of per-scenario RMSEs beside.
    why: An average of RMSEs is not the RMSE of all flights. Weighted by flights, it can only understate it.
  - topic: Shares within a limit
    paper: Shares of errors under 1, 3 and 5 minutes; rounding is not discussed.
    here: Predictions are rounded to the data's resolution first, and an error equal to the limit counts. Our shares may therefore run higher.
    why: On whole-minute data, ties would reward a model for predicting whole minutes.
  - topic: Equally accurate thresholds
    paper: Takes the most accurate threshold, and does not say which of several.
    here: The middle one.
    why: With the first, a flight a little busier than any seen would go to the wrong scenario.
  - topic: Feature importance
    paper: The measure in Figure 14 is not named.
    here: The rise in test MAE when a feature is shuffled within a scenario.
    why: It works for all six models, treats an embedding's 50 columns as one feature, and has an interval.
