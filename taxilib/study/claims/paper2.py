"""Paper 2's six claims, judged from its chapters' tables. A claim must hold at every airport."""

from collections.abc import Callable

import pandas as pd

from taxilib.elimination.report import HEADINGS, HIGH, LOW, in_words, only_shares
from taxilib.study.claims.verdict import Finding, Tables, Verdict, all_above, every
from taxilib.study.papers import paper
from taxilib.words import joined


def _all_true(parts: pd.Series) -> Verdict:
    return every(Verdict.HOLDS if part else Verdict.FAILS for part in parts)


def _by_airport(table: pd.DataFrame, phrase: Callable[[pd.DataFrame], str]) -> str:
    codes = table.index.unique("Airport")
    return "; ".join(f"at {code}, {phrase(table.xs(code, level='Airport'))}" for code in codes)


def forest_is_best(tables: Tables) -> Finding:
    """2a: no rival's MAE is more than 1 % under the forest's."""
    ratios = tables["five_models/against the forest"]
    excess = 100 * (ratios - 1)
    column = excess.columns[0]

    def strongest(rivals: pd.DataFrame) -> str:
        name = rivals[column].idxmin()
        return f"{name} {in_words(rivals.loc[name], column, '+z.1f', '%')}"

    ours = f"The best rival's mean error, against the forest's: {_by_airport(excess, strongest)}."
    return Finding(all_above(ratios, 0.99, (LOW, HIGH)), f"{ours} A minus means that the rival is better.")


def tuning_helps(tables: Tables) -> Finding:
    """2b: the tuned forest has a higher Acc60 on test flights than the untuned one."""
    shares = only_shares(tables["nsga_rf/before and after"])
    gains = shares.xs(HEADINGS["Acc60"], level="Metric")
    each = joined(f"{in_words(row, 'Change', unit='points')} at {code}" for code, row in gains.iterrows())
    rise, fall = (shares[LOW] > 0).sum(), (shares[HIGH] < 0).sum()
    return Finding(
        all_above(gains, 0, (LOW, HIGH)),
        f"Tuning changes the share of flights predicted within a minute by {each}. Counting the shares "
        f"within 3 and 5 minutes too, {rise} of {len(shares)} clearly rise and {fall} clearly fall.",
    )


def few_factors_suffice(tables: Tables) -> Finding:
    """2c: the reduced forest loses under one point of each share."""
    shares, kept = only_shares(tables["rfe_curves/cost of dropping"]), tables["rfe_curves/factors kept"]
    worst = shares.loc[shares["Change"].groupby("Airport", sort=False).idxmin()].droplevel("Metric")
    each = "; ".join(
        f"{in_words(worst.loc[code], 'Change', unit='points')} at {code}, with {after} of {before} factors"
        for code, (before, after) in kept.iterrows()
    )
    return Finding(
        all_above(shares, -1, (LOW, HIGH)),
        f"Of the shares of flights predicted within 1, 3 and 5 minutes, the worst hit changes by {each}.",
    )


def leaders_lead(tables: Tables) -> Finding:
    """2d: operation type and the two distances, where they are recorded and vary, are in the top four."""
    places = tables["rfe_curves/leaders"]["Place"].dropna()
    if places.empty:
        return Finding(Verdict.UNTESTABLE, "No distances are recorded, and the flights are all of one phase.")
    ours = " ".join(
        f"{name} ranks {joined(f'number {place:.0f} at {code}' for (code, _), place in rows.items())}."
        for name, rows in places.groupby("Factor", sort=False)
    )
    tested = f"{places.index.unique('Factor').size} of the {len(paper('paper2')['leaders'])} factors"
    return Finding(_all_true(places <= 4), f"The data can test {tested}. {ours}")


def eight_are_key(tables: Tables) -> Finding:
    """2e: the recorded ones of the eight are key for Acc300, under both splits."""
    eight = tables["rfe_checks/eight factors"]

    def counts(by: str) -> str:
        key = eight["Key"].xs(by, level="Split by").groupby("Airport", sort=False)
        return joined(f"{found.sum()} of {len(found)} at {code}" for code, found in key)

    return Finding(
        _all_true(eight["Key"]),
        f"Counting only the factors that the data records, elimination keeps {counts('flight')}. "
        f"Tested on whole days in place of single flights, it keeps {counts('day')}.",
    )


def removals_cost(tables: Tables) -> Finding:
    """2f: dropping either factor lowers Acc180, under both splits."""
    losses = tables["rfe_checks/removals"]
    column = losses.columns[0]

    def trials(name: str, rows: pd.DataFrame) -> str:
        largest = in_words(rows.loc[rows[column].idxmax()], column, "z.2f", "points")
        return (
            f"Dropping {name} clearly hurts in {(rows[LOW] > 0).sum()} of {len(rows)} trials and clearly "
            f"helps in {(rows[HIGH] < 0).sum()}; the largest loss is {largest}."
        )

    ours = " ".join(trials(name, rows) for name, rows in losses.groupby("Factor"))
    return Finding(
        all_above(losses, 0, (LOW, HIGH)),
        f"{ours} A trial is one airport and one way of holding flights out.",
    )


RULES: dict[str, Callable[[Tables], Finding]] = {
    "2a": forest_is_best,
    "2b": tuning_helps,
    "2c": few_factors_suffice,
    "2d": leaders_lead,
    "2e": eight_are_key,
    "2f": removals_cost,
}


def conclusion(claim: str, tables: Tables) -> str:
    """Return a sentence with the verdict on one claim, for the chapter that made its `tables`."""
    words = paper("paper2")["claims"][claim]["claim"]
    return f"The verdict on claim {claim}, “{words}”: {RULES[claim](tables).verdict}."
