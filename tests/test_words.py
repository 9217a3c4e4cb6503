import pandas as pd
import pytest

from taxilib.claims import Claim, gather
from taxilib.claims.verdict import Finding, Verdict
from taxilib.study import tables
from taxilib.words import stated

HOLDS, FAILS, UNSURE, UNTESTABLE = Verdict


def test_a_result_is_stated_with_its_interval():
    row = pd.Series({"Flights": 9, "Gain": -3.14, "Low": -4.6, "High": 1.44, "Paper": 7})
    assert stated(row, unit="%") == "−3.1 % (−4.6 to 1.4)"
    assert stated(row, signs=("higher", "lower")) == "3.1 (−1.4 to 4.6) lower"
    assert stated((1200, -0.001, 2000), 0, signs=("more", "fewer")) == "1,200 (0 to 2,000) more"


@pytest.mark.parametrize(
    ("verdicts", "tally"),
    [
        ([HOLDS, FAILS, HOLDS, UNTESTABLE], "holds at 2 of 3"),
        ([UNSURE, FAILS], "holds at 0 of 2, 1 inconclusive"),
        ([FAILS, UNTESTABLE], "does not hold"),
        ([UNTESTABLE], "not testable"),
    ],
)
def test_a_stored_verdict_comes_back_and_is_counted(verdicts, tally):
    findings = {f"A{n}": Finding(verdict, "why", FAILS if n else None) for n, verdict in enumerate(verdicts)}
    stored = tables.store("claim 1i MAE", Claim("1i", "MAE", findings).table(), 2, True)
    claims = {claim.label: claim for claim in gather({"page/claim 1i MAE": tables.restore(stored)})}
    assert (claims["1i MAE"].findings, claims["1i MAE"].tally) == (findings, tally)
    # A chapter that was edited to drop a claim leaves it unjudged, and stops nothing.
    assert len(claims) == 17 and claims["2a"].tally == "not judged"
