"""A notebook's figures and tables as a page shows them, each with its files to download."""

import json
from base64 import b64decode
from html import escape
from io import BytesIO

from nbformat import NotebookNode
from PIL import Image

from taxilib.study import tables
from taxilib.study.run import PLOTLY

Files = dict[str, bytes]
"""The contents of files, under their addresses from the site's root."""


def offer(address: str, words: str) -> str:
    """Return a link that saves a file, under a name that says which chapter it is from."""
    name = address.removeprefix("/chapters").strip("/").replace("/", "-")
    return f'<a href="{escape(address)}" download="{escape(name)}">{words}</a>'


def is_figure(output: NotebookNode) -> bool:
    """Return whether a cell's output is a figure."""
    return "image/png" in output.get("data", {})


def figure(output: NotebookNode, stem: str, files: Files) -> str:
    """Return a figure's HTML, and add its picture and its other forms to `files`."""
    files[f"{stem}.png"] = picture = b64decode(output.data["image/png"])
    links = [offer(f"{stem}.png", "PNG")]
    if "application/pdf" in output.data:
        files[f"{stem}.pdf"] = b64decode(output.data["application/pdf"])
        links.insert(0, offer(f"{stem}.pdf", "PDF"))
    moving = ""
    if PLOTLY in output.data:
        # A script, since a page that is opened from disk may not fetch a file.
        files[f"{stem}.js"] = f"animate(document.currentScript, {json.dumps(output.data[PLOTLY])});".encode()
        moving = (
            f'<script defer src="/plotly.min.js"></script><script defer src="{escape(stem)}.js"></script>'
        )
    width, height = Image.open(BytesIO(picture)).size  # known beforehand, so that a link's target stays put
    alt = " ".join(output.metadata.get("image/png", {}).get("alt", "").split()) or "A figure of this chapter"
    return (
        f'<figure class="drawn" id="{stem.rpartition("/")[2]}"><a class="enlarge" href="{escape(stem)}.png">'
        f'<img src="{escape(stem)}.png" alt="{escape(alt)}" width="{width}" height="{height}"></a>'
        f'{moving}<p class="offers">Figure as {" · ".join(links)}</p></figure>'
    )


def table(stored: tables.Stored, folder: str, files: Files) -> str:
    """Return a table's HTML, and add its CSV and LaTeX to `files`."""
    stem = f"{folder}/{tables.anchor(stored['name'])}"
    files[f"{stem}.csv"] = tables.csv(stored).encode("utf-8-sig")  # the mark tells Excel that it is UTF-8
    files[f"{stem}.tex"] = tables.latex(stored).encode()
    links = f"{offer(f'{stem}.csv', 'CSV')} · {offer(f'{stem}.tex', 'LaTeX')}"
    return tables.html(stored, f'<p class="offers">Table as {links}</p>')
