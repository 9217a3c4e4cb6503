# "Analysis on key influencing factors for aircraft taxiing time based on the recursive feature elimination
# method": Manchester (MAN), Munich (MUC) and Hong Kong (HKG). Our copy has no tables, figures or supplement,
# so every value here comes from its text.

table_1:
  MAN: {The forest was best on: "MAE, RMSE, R², Acc60, Acc300"}
  MUC: {The forest was best on: "MAE, RMSE, Accuracy, R²"}
  HKG: {The forest was best on: "MAE, RMSE, R², Acc60, Acc180, Acc300"}

figure_2: # gained by tuning, in per cent: points, or perhaps a ratio
  MAN: {Acc60: 4.89, Acc180: 0.05, Acc300: 1.09}
  MUC: {Acc60: 4.17, Acc180: 0.60, Acc300: 0.52}
  HKG: {Acc60: 3.85, Acc180: 3.31, Acc300: 0.28}

table_2: # the tuned forest
  MAN: {MAE (s): 103.42, RMSE (s): 142.72, Accuracy (%): 80.46, R²: 0.78, Acc60 (%): 43.99, Acc180 (%): 82.86, Acc300 (%): 95.40}
  MUC: {MAE (s): 105.78, RMSE (s): 152.37, Accuracy (%): 74.85, R²: 0.67, Acc60 (%): 48.18, Acc180 (%): 81.11, Acc300 (%): 93.95}
  HKG: {MAE (s): 104.01, RMSE (s): 133.06, Accuracy (%): 85.70, R²: 0.69, Acc60 (%): 36.19, Acc180 (%): 83.65, Acc300 (%): 97.05}

figure_4: # the top four, in the order of the figure's panels
  MAN: [OperationType, EuclideanDistance, TaxiDistance, TurnCount]
  MUC: [OperationType, TaxiDistance, TurnCount, EuclideanDistance]
  HKG: [TaxiDistance, OperationType, RunwayConfig, EuclideanDistance]
leaders: [OperationType, EuclideanDistance, TaxiDistance]

common: # conclusion 3
  [OperationType, EuclideanDistance, TaxiDistance, FlightCode, TurnCount, RelativeHumidity, FlightsSameHour, FlightsWithin15Min]
most_factors: 11 # those eight, and three more at Hong Kong
cost_at_manchester: {MAE: 1, RMSE: 2.65} # seconds

removals:
  MAN: {Factor: AvgWindSpeed, Acc180 lost (points): 0.77}
  MUC: {Factor: FlightsWithin15Min, Acc180 lost (points): 0.48}
  HKG: {Factor: FlightsWithin15Min, Acc180 lost (points): 0.81}

claims:
  2a:
    claim: The random forest is the best of five models
    reported: the lowest mean error (MAE) at all three airports
    rule: No other model's MAE is more than 1 % lower.
    chapter: five_models
  2b:
    claim: Tuning by genetic search (NSGA-II) improves the forest
    reported: the share of flights predicted within a minute (Acc60) rises by 3.85 to 4.89 %, which may mean points or a ratio
    rule: Against scikit-learn's default forest, one of the three shares (within 1, 3 and 5 minutes) clearly rises on test flights, and none clearly falls.
    chapter: nsga_rf
  2c:
    claim: A few factors are enough
    reported: at Manchester, after elimination, each share of flights predicted within 1, 3 and 5 minutes loses under 1 point
    rule: At most 11 factors, chosen on validation flights, lose under 1 point of each share on test flights.
    chapter: rfe_curves
  2d:
    claim: Operation type and the two distances rank highest
    reported: operation type (arrival or departure), route length and straight distance are in the top four at all three airports
    rule: Those of the three that the data records are in the top four by impurity importance. It takes at least one distance to test.
    chapter: rfe_curves
  2e:
    claim: The same eight factors are key everywhere
    reported: elimination keeps 8 to 11 of the 21 factors, and the same eight are among them at all three airports
    rule: Of those of the eight that the data records, all but at most one outlast half of the factors. It takes five of the eight to test, and is harder where the paper's weaker factors, such as the weather, are not recorded.
    chapter: rfe_checks
  2f:
    claim: Dropping wind speed, or the traffic within 15 minutes, costs accuracy
    reported: in one example at each airport, the share of flights predicted within 3 minutes (Acc180) falls by 0.48 to 0.81 points
    rule: Dropping one of the two clearly lowers Acc180 on test flights.
    chapter: rfe_checks

departures:
  - topic: From tracks to taxi times
    paper: Points at zero altitude are kept, and faulty tracks are found by looking at plots. No rule turns points into times.
    here: Written rules give the times, stand, runway and route, and reject a track with its reason. The guide to ground tracks lists them.
    why: A rule can be repeated, and its error can be measured on simulated tracks.
  - topic: The 21 factors
    paper: They are defined in a supplement that our copy lacks.
    here: A list that follows the prose. A factor the data does not record is left out and shown as such.
    why: The list matches the paper's counts, 21 factors of which 14 come from tracks.
  - topic: Routes
    paper: Route length and turns come from each aircraft's own track.
    here: At Singapore they are those of the shortest route on a map, between the recorded stand and runway. Beijing and Dallas/Fort Worth have no routes.
    why: No tracks are open for these flights. A shortest route says less than the one taken, so the test of the distances is harder than the paper's.
  - topic: Manchester
    paper: The authors' own tracks of 2025, with their 21 factors.
    here: Another group's undated table of the same airport. Eight of its columns play the paper's factors (the parameter roles), with the total angle turned in place of the number of turns. Its other columns are factors too, under their own names.
    why: The paper's flights are not public. The table lacks the straight distance, the humidity and the paper's traffic counts.
  - topic: Counts made during the taxi
    paper: None of its factors counts aircraft over the flight's own taxi.
    here: Manchester's four Q columns, which do, are kept out of every verdict (the parameter hindsight). One section puts them back to show their worth.
    why: They grow with the taxi time itself, and would displace the paper's factors for that reason alone.
  - topic: Traffic counts
    paper: Flights in the same hour, and within 5, 10 and 15 minutes.
    here: Taxis of both phases, counted where they begin (off-block or landing). The windows reach that far before and after, ends included, and leave out the flight itself. The hour is the local clock hour and includes it.
    why: The text speaks of a window around landing and off-block. Counting around the taxi's end would reveal its length.
  - topic: Runway factors
    paper: RunwayConfig and the mode of operation are not defined.
    here: RunwayConfig is the runway used. RunwayMode is mixed if that runway served the other phase in the 30 minutes before the taxi began.
    why: The paper plots RunwayConfig by runway, and movement logs do not state a mode.
  - topic: Low-cost airlines
    paper: No list is given.
    here: A list of our own, by IATA and ICAO code. An extra column called IsLowCostCarrier replaces it.
    why: The factor needs one, and there is no official definition.
  - topic: Weather at the time of a taxi
    paper: Averaged over the taxi in one place, the nearest report in another.
    here: The report nearest the taxi's start; for a forecast, the latest one already issued.
    why: An average over the taxi depends on the taxi's length, and a forecast cannot use a later report.
  - topic: ASCII encoding
    paper: Equation 3 is missing from our copy.
    here: The letters' ASCII values fill the high digits and the number the low ones. Each code is then replaced by its place in that order among the training codes, and scaled.
    why: Trees compute with about seven digits, which would merge neighbouring flight numbers. Places keep the order and stay distinct.
  - topic: Missing values and long taxis
    paper: Faulty tracks are removed; nothing else is said.
    here: Every flight that taxied is kept. A missing number takes the training median, and missing text a code of its own.
    why: The paper names no rule for outliers, and the linear and kernel models need complete rows.
  - topic: Accuracy
    paper: Its equation is missing from our copy.
    here: 100 times one minus the mean of the absolute error over the actual time.
    why: The text describes a mean relative error turned into a percentage.
  - topic: Acc30
    paper: The gains from tuning are listed for Acc30, Acc60 and Acc300.
    here: Read as Acc60, Acc180 and Acc300. A clear gain in any of them counts.
    why: Those are the search's three aims everywhere else in the text.
  - topic: Shares on times in whole minutes
    paper: Its times come from tracks, to the second.
    here: Every model's predictions are rounded to the data's step before a share is taken.
    why: Otherwise ties at the limit reward a model that predicts whole minutes, such as a single tree.
  - topic: The best model at Munich
    paper: The forest leads on Accuracy and R² in one paragraph, and XGBoost in the next.
    here: The first statement is the claim tested.
    why: It is the one the conclusions repeat.
  - topic: The five models' settings
    paper: Not given.
    here: Library defaults, so the forest is scikit-learn's of 100 trees; the simulated study uses fewer. SVR has a scaled target and an approximate kernel, which an exercise compares with the exact one.
    why: Defaults favour no model, and the time of an exact SVR grows with the square of the number of flights.
  - topic: Search space and budget
    paper: Not given.
    here: Trees, depth and minimum split as integers; minimum leaf and factors per split with three values each; 30 candidates for 20 generations. On the recorded flights the space includes the default forest. Other studies search with small forests (the parameter search_trees), and then give the winner as many trees as the default. A random search gets the same budget.
    why: These are a forest's main settings, and the paper names the lack of another search as a limit.
  - topic: Scoring a candidate
    paper: Presumably a forest is fitted for each.
    here: Candidates are read off nine fully grown forests. The winner is refitted as an ordinary forest.
    why: A forest cut back to fewer, shorter trees predicts like a refitted one, within the spread between seeds, in a small part of the time.
  - topic: Which flights score the search and the elimination
    paper: Not said.
    here: Validation flights cut from the training set. Test flights only judge what has already been chosen.
    why: Choosing on the test flights would overstate the gains.
  - topic: Samples
    paper: Each airport's whole sample is used throughout.
    here: Every model, search and elimination learns from at most 20,000 training flights drawn at random, the same number for all rivals (the parameters train_size and sample_size; fewer in the simulated study). Every test flight is scored.
    why: These chapters need thousands of trees, and the sample is still about 25 times our estimate of the paper's.
  - topic: Trees during elimination
    paper: The tuned forest is refitted at every step.
    here: Each step uses the tuned settings with at most 20 trees, and our own checks with decoys, samples or whole days 10 or 20 (the parameters step_trees and check_trees). The first ranking and the test scores behind every verdict use the whole tuned forest.
    why: An elimination fits a forest for nearly every factor. Fewer trees make its curves a little noisier.
  - topic: The critical point
    paper: Marked by eye.
    here: The fewest factors whose score is within one standard error of the best score on the curve. The standard error comes from resampling days, or rows where there are no dates.
    why: A rule can be repeated, and comes with an interval.
  - topic: The reduced set of factors
    paper: Up to 11 factors remain, at Hong Kong.
    here: Of the sets of at most 11 that the elimination passes through, the one with the best mean of the three shares on validation flights.
    why: The claim concerns all three shares at once. Stopping at a critical point would give up a standard error by design, and count that against the paper.
  - topic: The eight common factors
    paper: They are key at its critical points, which leave 8 to 11 of 21 factors.
    here: A factor counts if it outlasts half of those that the airport records, and one of the eight may miss. The half is widened if it could not hold all that are recorded.
    why: The verdict then does not hang on our rule for the critical point, which the paper set by eye.
  - topic: The cost of one factor
    paper: Read from the elimination curves.
    here: The factor is removed from the set that was left when the elimination reached it, or from the last three, and both forests are scored on test flights.
    why: Removed from the full set, a factor would be covered by weaker ones like it, which would be unfair to the claim.
  - topic: Size of the sample
    paper: About 88,000 track points an airport, which we estimate at 1,000 flights.
    here: Many more flights. Each method is first worked through on 1,000, and the ranking is also shown on repeated samples of that size.
    why: On 200 test flights a share is known only to several points.
  - topic: Impurity importance
    paper: The only measure used.
    here: It ranks the factors as in the paper, with permutation importance and random decoys beside it.
    why: It favours factors with many values, such as FlightCode.
  - topic: The random split
    paper: Single flights are held out at random.
    here: The same, for every verdict. As our own check, a search with small forests and the elimination are repeated with whole days held out, where there are dates. One decoy is constant within each hour.
    why: Under a random split the weather identifies the hour, and so the queue, whether or not it slows anyone.
