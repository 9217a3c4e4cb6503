"""The library reference: the names that it promises, and those that the chapters use in view."""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from markupsafe import Markup

from taxilib.study.notebook import code_cells, read_notebook


def used_names(source: Path) -> Iterator[str]:
    """Yield the full name of everything that a chapter's visible cells take from the library."""
    cells = code_cells(read_notebook(source))
    imported: dict[str, str] = {}
    for node in ast.walk(ast.parse("\n".join(cell.source for cell in cells))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {alias.asname or alias.name: prefix + alias.name for alias in node.names}
    visible = [cell.source for cell in cells if "hide-input" not in cell.metadata.get("tags", [])]
    for node in ast.walk(ast.parse("\n".join(visible))):
        if isinstance(node, ast.Name | ast.Attribute | ast.alias):
            written = node.asname or node.name if isinstance(node, ast.alias) else ast.unparse(node)
            first, *rest = written.split(".")
            name = imported.get(first, "")
            if name.partition(".")[0] == "taxilib" and all(map(str.isidentifier, rest)):
                while rest and inspect.ismodule(resolve_name(name)):
                    name += f".{rest.pop(0)}"
                if not inspect.ismodule(resolve_name(name)):
                    yield name


def _is_ours(thing: Any) -> bool:
    return callable(thing) and getattr(thing, "__module__", "").startswith("taxilib")


def _mentioned(thing: Any) -> Iterator[str]:
    """Yield the functions and classes that the docstrings of `thing` name, other than its own arguments."""
    members = [m for name, m in vars(thing).items() if name[0] != "_"] if inspect.isclass(thing) else []
    for part in (thing, *members):
        for word in re.findall(r"`([A-Za-z]\w*)`", getattr(part, "__doc__", None) or ""):
            found = getattr(inspect.getmodule(thing), word, None)
            own = inspect.signature(part).parameters if inspect.isfunction(part) or part is thing else ()
            if _is_ours(found) and word not in own and not hasattr(thing, word):
                yield f"{found.__module__}.{word}"


def listing(names: Iterable[str]) -> dict[str, Any]:
    """Return the things of these names and all that their docstrings name, each under its first name."""
    listed: dict[str, Any] = {}
    for name in (queue := list(names)):
        thing = resolve_name(name)
        if not any(thing is other for other in listed.values()):
            listed[name] = thing
            queue += _mentioned(thing) if _is_ours(thing) else []
    return listed


def _directive(name: str, thing: Any) -> str:
    if inspect.isclass(thing):
        return f".. autoclass:: {name}\n   :members:"
    if callable(thing):
        return f".. autofunction:: {name}"
    return f".. py:data:: {name}\n   :value: {' '.join(repr(thing).split())[:200]}"


def sections(promised: list[str], sources: Iterable[Path], homes: dict[str, list[str]]) -> dict[str, Markup]:
    """Return autodoc's directives under each heading of `homes`, which lists the modules that go under it."""
    used = sorted({name for source in sources for name in used_names(source)})
    exported = [f"taxilib.{name}" for name in resolve_name("taxilib.__all__")]
    entries: dict[str, list[str]] = {heading: [] for heading in homes}
    for name, thing in listing([*promised, *exported, *used]).items():
        module = thing.__module__ if _is_ours(thing) else name
        fits = [(len(m), head) for head in homes for m in homes[head] if module.startswith(f"taxilib.{m}")]
        entries[max(fits)[1]].append(_directive(name, thing))
    return {heading: Markup("\n".join(lines)) for heading, lines in entries.items() if lines}
