# Three invented airports. Needs no download, and is the pattern for a user's own study.
format: 1
title: Three simulated airports
data:
  simulate: {days: 42, seed: 0}
parameters: {seed: 0}
chapters:
  - {part: The flights, notebook: data_report, airports: &all [SOLO, DUAL, TRIO]}

  - &paper1 {part: "Paper 1: scenario matching", notebook: scenario_data, airports: [TRIO]}
  - {<<: *paper1, notebook: feature_correlation}
  - {<<: *paper1, notebook: clustering}
  - {<<: *paper1, notebook: matching_rules}
  - {<<: *paper1, notebook: model_comparison}
  - {<<: *paper1, notebook: many_airports, airports: [SOLO, DUAL], training_rows: 8000}

  - &paper2 {part: "Paper 2: feature elimination", notebook: five_models, airports: *all, sample_size: 2000, train_size: 2000, trees: 20}
  - {<<: *paper2, notebook: nsga_rf, search_trees: 10, generations: 10}
  - {<<: *paper2, notebook: rfe_curves, search_trees: 10, generations: 10, step_trees: 8}
  - {<<: *paper2, notebook: rfe_checks, search_trees: 10, generations: 10, step_trees: 8, small_draws: 8, large_draws: 2}

  - {part: &third Forecasting at pushback, notebook: at_pushback, airports: [TRIO]}
  - {part: *third, notebook: forecaster, airports: [TRIO]}
  - {part: *third, notebook: any_moment, airports: [SOLO]}
  - {part: *third, notebook: replay, airports: [SOLO]}
  - {part: *third, notebook: eighteen_hubs, airports: *all}
  - {part: *third, notebook: leaderboard, airports: [SOLO]}

  - {part: For an airport, notebook: additional_time, airports: *all}
