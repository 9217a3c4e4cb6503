"""Paper 1's eleven claims, each judged with hindsight, as its equations are printed, and as planned."""

from collections.abc import Callable

import pandas as pd

from taxilib.features.scenario_features import GROUPS
from taxilib.scenarios.comparison import MOST_IMPORTANT
from taxilib.scenarios.selection import TABLE_2, TRAFFIC, WEAK
from taxilib.study.claims.verdict import Finding, Tables, Verdict, all_above, below, every
from taxilib.study.scenario_phrases import difference, error_change, with_interval
from taxilib.words import joined, span

Evidence = Callable[[str], pd.DataFrame]
"""A stored table's rows for one kind of knowledge, by the table's name."""


def _evidence(tables: Tables, known: str) -> Evidence:
    return lambda name: tables[name].xs(known)


def _both_ways(judge: Callable[[Evidence], tuple[Verdict, str, str]]) -> Callable[[Tables], Finding]:
    """Return the rule for a `judge` that gives a verdict, our figures, and the main one of them alone."""

    def rule(tables: Tables) -> Finding:
        verdict, ours, _ = judge(_evidence(tables, "hindsight"))
        planned, _, brief = judge(_evidence(tables, "planned"))
        if verdict == Verdict.HOLDS and planned == Verdict.FAILS:
            verdict = Verdict.HINDSIGHT
        return Finding(verdict, f"{ours}. As planned, {brief}.")

    return rule


def _sizes(strengths: pd.DataFrame) -> pd.DataFrame:
    """Return the associations and their intervals without their signs."""
    low, high = strengths["Low"], strengths["High"]
    return strengths.assign(
        Association=strengths["Association"].abs(),
        Low=low.clip(lower=-high).clip(lower=0),
        High=high.clip(lower=-low),
    )


def _traffic_matters(table: Evidence) -> tuple[Verdict, str, str]:
    traffic = table("feature_correlation/strengths").filter(TRAFFIC, axis=0)
    margins = table("feature_correlation/margins")
    r, placebo = traffic["Association"], margins.filter(like="placebo", axis=0).sort_values("Difference in r")
    ours = f"r = {span(r)}"
    if len(r) < len(TRAFFIC):
        ours += f" for the {len(r)} of {len(TRAFFIC)} recorded"
    if placebo.empty:
        ours += ". There are too few days for the placebo"
    else:
        least = difference(placebo.iloc[0], 3, "", "above", "below")
        name = placebo.index[0].split()[0]
        ours += f". {name} fares worst against the placebo, with an r {least} the placebo's"
    brief = f"r = {span(r)}"
    return every([all_above(traffic, 0.5), all_above(margins, 0)]), ours, brief


def _weather_matters_little(tables: Tables) -> Finding:
    others = [name for name in GROUPS["weather"] if name != "Wind direction"]
    weather = _sizes(_evidence(tables, "hindsight")("feature_correlation/strengths")).filter(others, axis=0)
    if weather.empty:
        return Finding(Verdict.UNTESTABLE, "The data has no weather reports.")
    strongest = weather["Association"].idxmax()
    verdict = every(below(low, high, WEAK) for low, high in zip(weather["Low"], weather["High"], strict=True))
    ours = f"The strongest is {strongest}, at {with_interval(weather.loc[strongest])}."
    return Finding(verdict, f"{ours} The data records {len(weather)} of those {len(others)} features.")


def _nine_selected(table: Evidence) -> tuple[Verdict, str, str]:
    key = _sizes(table("feature_correlation/strengths")).filter(TABLE_2, axis=0)
    weakest, passing = key["Association"].idxmin(), (key["Association"] >= WEAK).sum()
    ours = f"The data records {len(key)} of the {len(TABLE_2)}, and {passing} reach {WEAK}. "
    ours += f"The weakest is {weakest}, at {with_interval(key.loc[weakest])}"
    return all_above(key, WEAK), ours, f"{passing} reach it"


def _four_scenarios(table: Evidence) -> tuple[Verdict, str, str]:
    counts = table("clustering/counts")
    elbow, best = int(counts["Below the chord"].idxmax()), int(counts["Silhouette"].idxmax())
    ours = f"The elbow points to {elbow} scenarios, and the silhouette to {best}"
    return Verdict.HOLDS if 4 in (elbow, best) else Verdict.FAILS, ours, f"they point to {elbow} and {best}"


def _tree_recovers(table: Evidence) -> tuple[Verdict, str, str]:
    lowest = table("matching_rules/lowest_score")
    figure = with_interval(lowest.iloc[0], 3)
    return all_above(lowest, 0.9), f"The lowest of these scores is {figure}", f"it is {figure}"


def _rules_match(name: str) -> Callable[[Evidence], tuple[Verdict, str, str]]:
    def judge(table: Evidence) -> tuple[Verdict, str, str]:
        accuracy = table("matching_rules/accuracy").loc[[name]]
        figure = with_interval(accuracy.iloc[0], 1, " %")
        return all_above(accuracy, 80), f"{figure} are matched", figure

    return judge


def _gbrt_is_best(table: Evidence) -> tuple[Verdict, str, str]:
    lead, mae = table("model_comparison/gbrt_lead"), table("model_comparison/six_models")["MAE (min)"]
    rival = mae.drop("GBRT").idxmin()
    change = error_change(lead.iloc[0])
    ours = f"GBRT's MAE of {mae['GBRT']:.2f} min is {change} than that of its best rival, {rival}"
    return all_above(lead, -1), ours, f"it is {change} than {rival}'s"


def _scenarios_help(table: Evidence) -> tuple[Verdict, str, str]:
    gains = table("model_comparison/gains")
    best = gains.filter(like="the best baseline", axis=0)
    mae, rmse, equal = (
        error_change(gains.loc[row]) for row in (*best.index, "MAE against one model with embeddings")
    )
    ours = f"Against the best single model, MAE is {mae} and RMSE {rmse}. "
    ours += f"With the same encoding on both sides, MAE is {equal}"
    return all_above(best, 0), ours, f"MAE is {mae} than the best single model's"


def _hour_and_aqli_lead(table: Evidence) -> tuple[Verdict, str, str]:
    average, lead = table("model_comparison/importance")["Average"], table("model_comparison/importance_lead")
    recorded = len(average.filter(MOST_IMPORTANT))
    top = joined(average.nlargest(recorded).index)
    margin = difference(lead.iloc[0], 2, " min", "more", "less")
    ours = f"The top {recorded} are {top}. Shuffling the weakest of the paper's {recorded} "
    ours += f"{'' if recorded == len(MOST_IMPORTANT) else 'that are recorded '}costs {margin} MAE "
    return all_above(lead, 0), f"{ours}than shuffling the strongest other feature", f"the top are {top}"


def _same_order(table: Evidence) -> tuple[Verdict, str, str]:
    both = table("model_comparison/difficulty")
    margins, parts = both.dropna(), []
    sides = (("below", "above", "lowest"), ("above", "below", "highest"))
    for (name, row), (expected, opposite, extreme) in zip(both.iterrows(), sides, strict=True):
        kind = name.split(" is ")[0].lower()
        if name in margins.index:
            margin = difference(row, 2, " min", expected, opposite)
            parts.append(f"the {kind}'s MAE is {margin} the {extreme} of the other kinds")
        else:
            parts.append(f"there is no {kind} to compare")
    verdict, ours = all_above(margins, 0), "; ".join(parts)
    if len(margins) < 2:
        verdict = verdict if verdict == Verdict.FAILS else Verdict.UNTESTABLE
    return verdict, ours[0].upper() + ours[1:], ours


RULES: dict[str, Callable[[Tables], Finding]] = {
    "1a": _both_ways(_traffic_matters),
    "1b": _weather_matters_little,
    "1c": _both_ways(_nine_selected),
    "1d": _both_ways(_four_scenarios),
    "1e": _both_ways(_tree_recovers),
    "1f": _both_ways(_rules_match("Pruned rules")),
    "1g": _both_ways(_rules_match("Complexity rule")),
    "1h": _both_ways(_gbrt_is_best),
    "1i": _both_ways(_scenarios_help),
    "1j": _both_ways(_hour_and_aqli_lead),
    "1k": _both_ways(_same_order),
}
