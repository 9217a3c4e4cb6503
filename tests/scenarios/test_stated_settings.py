"""A setting that the prose states, or a chapter writes out, must be the one that the library uses."""

import ast

import pytest

from taxilib import KPrototypes
from taxilib.evaluation.regressors import LANDMARKS, regressor
from taxilib.features.congestion import DELTA, LOST_AFTER, PATIENCE
from taxilib.paths import bundled
from taxilib.scenarios import Candidates, PrunedRules
from taxilib.scenarios.candidates import FEWEST_ROWS
from taxilib.scenarios.complexity import STEP
from taxilib.scenarios.encoding import GRAIN, EntityEmbedding
from taxilib.scenarios.matching import DEPTHS, FOLDS, SEARCH_ROWS, TREE_ROWS
from taxilib.scenarios.regressor import MODELS, SETTINGS
from taxilib.scenarios.selection import FEWEST_ALIKE

MOST_ROWS = Candidates({}).most_rows
STATED = {
    "notebooks/scenario_data.py": [f"within {DELTA / 60:g} minutes", f"{PATIENCE / 60:g} minutes overdue"],
    "notebooks/matching_rules.py": [
        f"becomes {EntityEmbedding().dimensions} numbers",
        f"{FOLDS}-fold",
        f"at most {SEARCH_ROWS:,} training",
        f"steps of {STEP},",
    ],
    "notebooks/model_comparison.py": [
        f"at most {MOST_ROWS:,} of them",
        f"approximated from {LANDMARKS} flights",
        f"own.sum() < {FEWEST_ROWS}",
    ],
    "data/papers/paper1.yml": [
        f"within {DELTA / 60:g} minutes",
        f"{PATIENCE / 60:g} minutes overdue",
        f"counts for {LOST_AFTER / 3600:g} hours",
        f"at least {FEWEST_ALIKE} training flights",
        f"best of {KPrototypes().n_init} starts",
        f"{EntityEmbedding().dimensions} for each feature",
        f"steps of {GRAIN}",
        f"from {DEPTHS[0]} to {DEPTHS[-1]}, on at most {SEARCH_ROWS:,} training",
        f"tree learns from at most {TREE_ROWS:,}",
        f"at most {PrunedRules().n_rules} rules",
        f"under {SETTINGS['MLR']['tol']} of the largest",
        f"from {LANDMARKS} landmark",
        f"at most {MOST_ROWS:,} flights",
        f"under {FEWEST_ROWS} flights",
    ],
}


@pytest.mark.parametrize("path", STATED)
def test_the_prose_states_the_settings_in_use(path):
    folder, _, name = path.partition("/")
    words = " ".join((bundled(folder) / name).read_text("utf-8").replace("\n#", " ").split())
    assert [phrase for phrase in STATED[path] if phrase not in words] == []


def test_the_chapters_six_models_are_the_estimators_six():
    source = ast.parse((bundled("notebooks") / "model_comparison.py").read_bytes())
    wanted = ("boosting =", "models =", "from sklearn", "from xgboost")
    source.body = [node for node in source.body if ast.unparse(node).startswith(wanted)]
    exec(ast.unparse(source), scope := {"seed": 3, "regressor": regressor})
    for name in MODELS:
        assert repr(scope["models"][name]) == repr(regressor(name, 3, **SETTINGS.get(name, {})))
