import pytest
import yaml

from taxilib.study.definition import Study
from taxilib.study.runner import Settings
from taxilib.study.site import build_study

ODD = r"=<s>X</s> *a* $b$ \(c\) [d](e) {f}`g` |🛫'"
CHAPTER = """# %% [markdown]
# # A small chapter
#
# The gain is 3
# % of the time. See [the other](lacking.ipynb#far), [an absent one](absent.ipynb)
# and [a guide](/guide/api.md).

# %% tags=["parameters"]
study = "simulated"
airports = ["TRIO"]

# %%
import pandas as pd
import plotly.graph_objects as go

from taxilib.claims.verdict import Finding, Verdict
from taxilib.plots.style import show
from taxilib.study import Chapter

chapter = Chapter(study)
code = chapter.note  # any text, where an airport's code would stand
taxi = chapter.movements(airports[0])["taxi_minutes"]
chapter.table("mean", pd.DataFrame({chapter.note: [taxi.mean()]}, [code]), show=False)
chapter.verdicts("1a", {code: Finding(Verdict.HOLDS, chapter.note, Verdict.FAILS)})
show(taxi.plot(), f"Taxi times at {code}", interactive=go.Figure(go.Scatter(y=list(taxi))))
show(taxi.plot.hist(), "How often each occurs")

# %% [markdown]
# ## In short

# %% tags=["hide-input"]
chapter.say(f"A taxi at {code} takes {taxi.mean():.0f} minutes.")
"""
LACKING = """# %% [markdown]
# # A chapter that needs more
#
# Its question.

# %% tags=["parameters"]
study = "simulated"

# %%
from taxilib.errors import Unsupported
from taxilib.study import Chapter

raise Unsupported(f"{Chapter(study).note} has no arrivals.")

# %% [markdown]
# ## Far
"""


@pytest.fixture(scope="session")
def odd():
    """Text that is markup to HTML, Markdown, MathJax and a spreadsheet."""
    return ODD


@pytest.fixture(scope="session")
def odd_book(tmp_path_factory):
    """The site of a user's study in which every word of the user's is `odd`."""
    folder = tmp_path_factory.mktemp("odd")
    (folder / "notebooks").mkdir()
    (folder / "notebooks/small.py").write_text(CHAPTER)
    (folder / "notebooks/lacking.py").write_text(LACKING)
    flights = [f"departure,2024-03-0{day}T08:00:00Z,2024-03-0{day}T08:1{day}:00Z" for day in (1, 2, 3)]
    (folder / "log.csv").write_text("\n".join(["phase,block_time,runway_time", *flights]))
    chapters = [{"notebook": name, "airports": ["ORY"], "part": ODD} for name in ("small", "lacking")]
    chapters[0]["title"] = ODD
    content = {
        "title": ODD,
        "note": ODD,
        "data": {"flights": "log.csv", "timezone": "UTC"},
        "chapters": chapters,
    }
    (folder / "study.yml").write_text(yaml.safe_dump(content))
    return build_study(Study.load(folder / "study.yml"), Settings(workers=1)).parent
