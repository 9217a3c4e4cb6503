"""A setting that the prose states must be the one that the code uses."""

from inspect import signature

import pytest

from taxilib import KPrototypes
from taxilib.evaluation.regressors import LANDMARKS
from taxilib.evaluation.splits import random_split
from taxilib.features.congestion import DELTA, LOST_AFTER, PATIENCE
from taxilib.paths import bundled
from taxilib.scenarios.comparison import check_svr
from taxilib.scenarios.complexity import STEP
from taxilib.scenarios.encoding import EntityEmbedding
from taxilib.scenarios.matching import DEPTHS, SEARCH_ROWS, PrunedRules, tune_depth
from taxilib.scenarios.models import CUT_OFF, KERNEL_ROWS
from taxilib.scenarios.selection import REDUNDANT, WEAK


def default(function, name):
    return signature(function).parameters[name].default


HELD_OUT = f"{100 * default(random_split, 'test_share'):g} %"
STATED = {
    "notebooks/scenario_data.py": [
        f"within {DELTA / 60:g} minutes",
        f"rvert < {DELTA / 60:g}$",
        f"{PATIENCE / 60:g} minutes overdue",
        f"A random {HELD_OUT}",
    ],
    "notebooks/feature_correlation.py": [f"reach {WEAK},", f"under {WEAK} with", f"over {REDUNDANT} with"],
    "notebooks/matching_rules.py": [
        f"becomes {EntityEmbedding().dimensions} numbers",
        f"{default(tune_depth, 'folds')}-fold",
        f"at most {SEARCH_ROWS:,} training",
        f"steps of {STEP},",
    ],
    "notebooks/model_comparison.py": [
        f"at most {SEARCH_ROWS:,} training",
        f"on {HELD_OUT} of the training",
        f"at most {default(check_svr, 'rows'):,} flights",
    ],
    "data/papers/paper1.yml": [
        f"within {DELTA / 60:g} minutes",
        f"{PATIENCE / 60:g} minutes overdue",
        f"counts for {LOST_AFTER / 3600:g} hours",
        f"best of {KPrototypes().n_init} starts",
        f"{EntityEmbedding().dimensions} for each feature",
        f"from {DEPTHS[0]} to {DEPTHS[-1]}, on at most {SEARCH_ROWS:,} training",
        f"at most {PrunedRules().n_rules} rules",
        f"under {CUT_OFF} of the largest",
        f"from {LANDMARKS} landmark",
        f"at most {KERNEL_ROWS:,} flights",
    ],
}


@pytest.mark.parametrize("path", STATED)
def test_the_prose_states_the_settings_in_use(path):
    folder, _, name = path.partition("/")
    words = " ".join((bundled(folder) / name).read_text("utf-8").replace("\n#", " ").split())
    assert [phrase for phrase in STATED[path] if phrase not in words] == []
