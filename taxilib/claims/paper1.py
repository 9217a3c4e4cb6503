"""The rules for paper 1's eleven claims. Each reads one airport's rows of a table that its chapter shows."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from taxilib.claims.verdict import Finding, Verdict, all_above, below, every
from taxilib.features.scenario_features import GROUPS
from taxilib.scenarios.selection import TABLE_2, TRAFFIC
from taxilib.words import span, stated

WEAK = 0.2
ERROR = ("lower", "higher")


def judge(claim: str, evidence: pd.DataFrame) -> dict[str, Finding]:
    """Return each airport's finding on one of paper 1's claims, such as "1a".

    Args:
        claim: The claim's id.
        evidence: Rows indexed by airport, by "hindsight" or "planned", and by what they measure. Hindsight,
            the equations as printed, gives the verdict. Any planned rows give the one without hindsight.
    """
    findings = {}
    for code, rows in evidence.groupby(level=0, sort=False):
        found = {kind: RULES[claim](own.droplevel([0, 1])) for kind, own in rows.groupby(level=1)}
        blind = found["planned"].verdict if "planned" in found else None
        findings[str(code)] = found["hindsight"]._replace(without_hindsight=blind)
    return findings


def _traffic_leads(rows: pd.DataFrame) -> Finding:
    r, lead = rows.filter(TRAFFIC, axis=0), rows.drop(list(TRAFFIC), errors="ignore")
    ours = f"The {len(r)} recorded have r = {span(r.iloc[:, 0])}, and each needs over 0.5"
    margin = stated(lead.iloc[0], 2, signs=("above", "below"))
    ours += f". The weakest, {r.iloc[:, 0].idxmin()}, is {margin} the strongest other numerical feature."
    return Finding(every([all_above(r, 0.5), all_above(lead, 0)]), ours)


def _sizes(rows: pd.DataFrame) -> pd.DataFrame:
    """Return associations and their intervals without their signs."""
    low, high = rows["Low"].clip(lower=-rows["High"]).clip(lower=0), rows["High"].clip(lower=-rows["Low"])
    return pd.DataFrame({"Size": rows["Association"].abs(), "Low": low, "High": high})


def _weather_is_weak(rows: pd.DataFrame) -> Finding:
    weather = _sizes(rows).filter([name for name in GROUPS["weather"] if name != "Wind direction"], axis=0)
    if weather.empty:
        return Finding(Verdict.UNTESTABLE, "The data has no weather reports.")
    name = weather["Size"].idxmax()
    ours = f"Of the {len(weather)} recorded, the strongest is {name}, at {stated(weather.loc[name], 2)}."
    ours += " The longest taxis, on which weather may tell most, are removed as in the paper."
    return Finding(every(below(low, high, WEAK) for _, low, high in weather.to_numpy()), ours)


def _nine_pass(rows: pd.DataFrame) -> Finding:
    key = _sizes(rows).filter(TABLE_2, axis=0)
    name, passing = key["Size"].idxmin(), (key["Size"] >= WEAK).sum()
    ours = f"{passing} of the {len(key)} recorded reach {WEAK}. The weakest is {name}, at "
    return Finding(all_above(key, WEAK), f"{ours}{stated(key.loc[name], 2)}.")


def _four_scenarios(rows: pd.DataFrame) -> Finding:
    four = (rows == 4).any(axis=1)
    verdict = Verdict.HOLDS if four.all() else Verdict.INCONCLUSIVE if four.any() else Verdict.FAILS
    elbow, silhouette = span(rows["Elbow"], 0), span(rows["Silhouette"], 0)
    return Finding(verdict, f"The elbow points to {elbow} scenarios, and the silhouette to {silhouette}.")


def _tree_recovers(rows: pd.DataFrame) -> Finding:
    return Finding(all_above(rows, 0.9), f"The lowest score is {stated(rows.iloc[0], 3)}.")


def _rules_match(name: str, rows: pd.DataFrame) -> Finding:
    return Finding(all_above(rows.loc[[name]], 80), f"{stated(rows.loc[name], 1, '%')} are matched.")


def _gbrt_is_best(rows: pd.DataFrame) -> Finding:
    if rows.iloc[:, 0].isna().any():
        return Finding(Verdict.UNTESTABLE, "The models tried do not include both GBRT and another.")
    ours = (
        f"GBRT's MAE is {stated(rows.iloc[0], 1, '%', ERROR)} than that of its best rival, {rows.index[0]}."
    )
    return Finding(all_above(rows, -1), ours)


def _scenarios_help(rows: pd.DataFrame) -> Finding:
    ours = f"{rows.index[0]} is {stated(rows.iloc[0], 1, '%', ERROR)} than the best baseline's."
    return Finding(all_above(rows, 0), ours)


def _hour_and_aqli_lead(rows: pd.DataFrame) -> Finding:
    (weakest, _, rival), top = rows.index[0].partition(" against "), rows["Leading features"].iloc[0]
    cost = stated(rows.iloc[0], 2, "min", ("more", "less"))
    return Finding(all_above(rows, 0), f"In order: {top}. Shuffling {weakest} costs {cost} than {rival}.")


def _difficulty(rows: pd.DataFrame) -> Finding:
    kind = rows.index[0].lower()
    if rows.iloc[:, 0].isna().any():
        return Finding(Verdict.UNTESTABLE, f"There is no {kind} to compare with another kind.")
    signs, extreme = (("above", "below"), "highest") if "double" in kind else (("below", "above"), "lowest")
    ours = f"The {kind}'s MAE is {stated(rows.iloc[0], 2, 'min', signs)} the {extreme} of the other kinds."
    return Finding(all_above(rows, 0), ours)


RULES: dict[str, Callable[[pd.DataFrame], Finding]] = {
    "1a": _traffic_leads,
    "1b": _weather_is_weak,
    "1c": _nine_pass,
    "1d": _four_scenarios,
    "1e": _tree_recovers,
    "1f": partial(_rules_match, "Pruned rules"),
    "1g": partial(_rules_match, "Complexity rule"),
    "1h": _gbrt_is_best,
    "1i": _scenarios_help,
    "1j": _hour_and_aqli_lead,
    "1k": _difficulty,
}
