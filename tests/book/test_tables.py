"""A result table as HTML, CSV and LaTeX."""

import csv
from io import StringIO

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from taxilib.study import tables

ERRORS = pd.DataFrame(
    [[-1234.5678, 3, None], [0.5, 4, "late"]],
    pd.MultiIndex.from_tuples([("PEK", "paper"), ("PEK", "forecast")], names=["Airport", "Protocol"]),
    ["MAE", "Low", "Low"],
)


def of_text(text):
    return tables.store(text, pd.DataFrame({text: [text]}, pd.Index([text], name=text)), 1, True)


def test_html_gives_each_row_one_name_and_the_printed_digits():
    page = BeautifulSoup(tables.html(tables.store("Errors, by day", ERRORS, 1, False)), "html.parser")
    assert [[cell.text for cell in row] for row in page("tr")] == [
        ["Airport · Protocol", "MAE", "Low", "Low"],
        ["PEK · paper", "−1,234.6", "3", "–"],
        ["PEK · forecast", "0.5", "4", "late"],
    ]
    assert page.details["id"] == "table-errors-by-day"
    assert not page.details.has_attr("open")


def test_html_keeps_markup_as_text():
    page = BeautifulSoup(tables.html(of_text("<s>X</s> &amp;")), "html.parser")
    assert not page.s
    assert {cell.text for cell in page(["summary", "th", "td"])} == {"<s>X</s> &amp;"}


def test_csv_keeps_every_digit_and_level():
    text = tables.csv(tables.store("errors", ERRORS, 1, True))
    assert text == "Airport,Protocol,MAE,Low,Low\nPEK,paper,-1234.5678,3,\nPEK,forecast,0.5,4,late\n"


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", '=HYPERLINK("a","b")'])
def test_csv_gives_a_spreadsheet_no_formula(text):
    assert list(csv.reader(StringIO(tables.csv(of_text(text))))) == [[f"'{text}"] * 2] * 2


def test_latex_keeps_commands_as_text():
    lines = tables.latex(of_text(r"[\input{a} 5% & $_#<")).splitlines()
    cell = r"[{\textbackslash}input\{a\} 5\% \& \$\_\#\ensuremath{<}"
    assert lines[2] == lines[4] == rf"{{{cell}}} & {cell} \\"


def test_latex_prints_signs_that_plain_tex_lacks():
    assert tables.latex(of_text("−1 ≤ ζ, R², χ · 2")).isascii()


def test_an_empty_table_has_every_form():
    empty = tables.store("none", pd.DataFrame(columns=["MAE"]), 1, True)
    assert all("MAE" in form(empty) for form in (tables.html, tables.csv, tables.latex))
