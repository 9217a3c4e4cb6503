import ast
import re
import subprocess
import sys
from importlib.util import resolve_name

import pytest

import taxilib
from taxilib.paths import PACKAGE

# A package may import its own modules and those of an earlier layer.
LAYERS = [
    {"errors"},
    {"paths", "words"},
    {"movements"},
    {"sources", "simulation", "evaluation"},
    {"features"},
    {"scenarios", "elimination", "forecast"},
    {"claims"},
    {"plots"},
    {"benchmark"},
    {"study"},
    {"cli"},
]
LAYER = {name: number for number, names in enumerate(LAYERS) for name in names}


def imported(source, package):
    """Return the taxilib packages that a module's text imports, in any way."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    found = [name.split(".")[1] for name in names if name.startswith("taxilib.")]
    return {taxilib._HOMES.get(name, name).partition(".")[0] for name in found}


@pytest.mark.parametrize(
    "line",
    [
        "import taxilib.study",
        "from taxilib import study",
        "from ..study.run import Run",
        "def f(): from .. import study",
    ],
)
def test_every_way_to_import_is_seen(line):
    assert imported(line, "taxilib.features") == {"study"}


def test_data_flows_one_way():
    upward = []
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        for other in imported(path.read_bytes(), ".".join(parts[:-1])) - {parts[1]}:
            reads_files = LAYER[parts[1]] == LAYER["forecast"] and other == "sources"
            if LAYER[other] >= LAYER[parts[1]] or reads_files:
                upward.append(f"{'.'.join(parts)} imports {other}")
    assert not upward


def test_only_the_command_line_knows_an_option():
    options = set(re.findall(r'"(--[a-z-]+)"', (PACKAGE / "cli.py").read_text("utf-8")))
    assert {"--airport", "--column"} < options
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "cli.py"}:
        assert not options & set(re.findall(r"--[a-z-]+", path.read_text("utf-8"))), path


def test_help_loads_no_heavy_library():
    script = "import sys, taxilib.cli as c; c.parser().format_help(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pandas", "yaml"} & set(loaded.split())
