"""What the two papers claim, the rules that test it, and the verdicts that chapters have stored."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import pandas as pd
import yaml

from taxilib.claims.verdict import Finding, Verdict
from taxilib.paths import bundled
from taxilib.words import joined

PAPERS = ("paper1", "paper2")
COLUMNS = ["Verdict", "Ours", "Without hindsight"]


@cache
def paper(name: str) -> dict[str, Any]:
    """Return a paper's reported figures, its claims, and where we depart from it."""
    return yaml.safe_load(bundled(f"data/papers/{name}.yml").read_bytes())


@dataclass(frozen=True)
class Claim:
    """What a paper says, or one `part` of that, and what each airport showed.

    `evidence` is the stored table of verdicts, as `"page/table"`; None if no chapter judged the claim.
    `flips` says, for each airport where they differ, what other random seeds gave.
    """

    id: str
    part: str
    findings: Mapping[str, Finding]
    evidence: str | None = None
    flips: Mapping[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        """Return the id with the part, such as "1i MAE"."""
        return f"{self.id} {self.part}".strip()

    @property
    def stated(self) -> dict[str, Any]:
        """Return the `claim`, what was `reported`, the `rule` and the `chapter` that applies it."""
        return paper(f"paper{self.id[0]}")["claims"][self.id]

    @property
    def words(self) -> str:
        """Return what is claimed, by this part alone if it is one."""
        return self.stated.get("parts", {}).get(self.part, self.stated["claim"])

    @property
    def tally(self) -> str:
        """Return the overall verdict, such as "holds at 2 of 3", over the airports that can test it."""
        tested = [f.verdict for f in self.findings.values() if f.verdict != Verdict.UNTESTABLE]
        if len(tested) < 2:
            return str(tested[0]) if tested else str(Verdict.UNTESTABLE) if self.findings else "not judged"
        unsure = tested.count(Verdict.INCONCLUSIVE)
        held = f"holds at {tested.count(Verdict.HOLDS)} of {len(tested)}"
        return f"{held}, {unsure} inconclusive" if unsure else held

    def across(self, seeds: Mapping[str, Mapping[str, Mapping[str, str]]]) -> "Claim":
        """Return the claim given other seeds' verdicts: inconclusive where it both holds and fails."""
        findings, flips = dict(self.findings), {}
        for code, own in self.findings.items():
            others = Counter(filter(None, (run.get(self.label, {}).get(code) for run in seeds.values())))
            if others.keys() - {own.verdict}:
                counts = joined(f"{verdict} under {count}" for verdict, count in others.most_common())
                flips[code] = f"under the chapter's seed: {own.verdict}; of the other seeds: {counts}"
            if {Verdict.HOLDS, Verdict.FAILS} <= {own.verdict, *others}:
                findings[code] = own._replace(verdict=Verdict.INCONCLUSIVE)
        return replace(self, findings=findings, flips=flips)

    def table(self) -> pd.DataFrame:
        """Return the findings as a chapter stores them, a row an airport."""
        rows = [[value and str(value) for value in finding] for finding in self.findings.values()]
        table = pd.DataFrame(rows, pd.Index(list(self.findings), name="Airport"), COLUMNS)
        unsure = (table["Verdict"] == Verdict.INCONCLUSIVE) & table["Ours"].str.contains(r"\(.+ to ")
        table.loc[unsure, "Ours"] += " An interval spans the rule's limit."
        return table.dropna(axis=1, how="all")


def gather(tables: Mapping[str, pd.DataFrame]) -> list[Claim]:
    """Return every claim of both papers, or each of its parts, with the verdicts among a study's tables."""
    judged: dict[str, list[Claim]] = {key: [] for name in PAPERS for key in paper(name)["claims"]}
    for name, table in tables.items():
        word, key, part = (*name.partition("/")[2].split(" ", 2), "", "")[:3]
        # A user's second copy of a chapter judges its claims again; the first in the book counts.
        if word == "claim" and key in judged and all(claim.part != part for claim in judged[key]):
            findings = {
                str(code): Finding(Verdict(verdict), ours, Verdict(blind) if pd.notna(blind) else None)
                for code, verdict, ours, blind in table.reindex(columns=COLUMNS).itertuples()
            }
            judged[key].append(Claim(key, part, findings, name))
    return [claim for key, parts in judged.items() for claim in parts or [Claim(key, "", {})]]
