"""The book's Sphinx extension: it marks simulated pages, keeps titles as text, and makes links relative."""

import re
from html import escape
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

MARK = '<p class="simulated" role="note"><b>Simulated flights</b> prove nothing about real airports.</p>'


def _simulated(app: Sphinx, page: str) -> bool:
    has_results = page.startswith("chapters/") or page in ("index", "claims")
    return page.startswith("simulated/") or (app.config.all_simulated and has_results)


def mark_title(app: Sphinx, doctree: nodes.document) -> None:
    """Say in its title that a page is simulated, and keep it out of a search that has real pages to find."""
    page, title = app.env.docname, doctree.next_node(nodes.title)
    if _simulated(app, page) and "simulated" not in title.astext().lower():
        title.insert(0, nodes.Text("Simulated: "))
    if page.startswith("simulated/"):
        app.env.metadata[page]["nosearch"] = True


def finish_page(app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    """Add the mark that stays in view, and let the site lie at any address, or on a disk."""
    for title in ("root_title", "pagetitle"):  # the theme prints these two unescaped
        context[title] = escape(context.get(title, ""))
    if doctree:
        body = MARK * _simulated(app, page) + context["body"]
        context["body"] = re.sub(r'\b(href|src)="/', rf'\1="{"../" * page.count("/")}', body)


def escape_headings(app: Sphinx) -> list[Any]:
    """Escape the headings in the search index, which the search page inserts as HTML."""
    for headings in app.builder.indexer._all_titles.values():
        headings[:] = [(escape(heading, quote=False), anchor) for heading, anchor in headings]
    return []


def setup(app: Sphinx) -> None:
    """Connect to Sphinx."""
    app.add_config_value("all_simulated", False, "env")
    app.add_config_value("comments_config", {}, "")  # Jupyter Book sets it, even with its extension left out
    app.connect("doctree-read", mark_title, priority=100)  # before Sphinx collects the titles
    app.connect("html-page-context", finish_page, priority=900)
    app.connect("html-collect-pages", escape_headings)
