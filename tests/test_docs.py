"""The manual's Python examples run, and the calls and pages that it names exist."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import colonnade as cl

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLIGHTS = {
    "carrier": ["AA", "AA", "UA"],
    "flight": [1, 2, 3],
    "tailnum": ["N1", "N2", "N3"],
    "origin": ["JFK", "EWR", "LGA"],
    "dep_delay": [20.0, 0.0, 31.0],
    "arr_delay": [11.0, -4.0, 40.0],
}
ORDERS = {
    "shop": [1, 2, 1],
    "price": [2.0, 4.0, 8.0],
    "discount": [0.5, 0.0, 0.25],
    "tax": [0.0, 0.25, 0.5],
    "quantity": [1, 30, 7],
    "ship mode": ["AIR", "RAIL", "SHIP"],
}
PRINTED = {"README.md": r"UA +1 +40\.0", "joins.md": r"2 +2 +1\.0 +Lima", "dask.md": r"Oslo +10\.0"}


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The files that the examples read."""
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(FLIGHTS).to_csv("flights.csv", index=False)
    pd.DataFrame({"tailnum": ["N1"]}).to_csv("planes.csv", index=False)
    pd.DataFrame({"shop": [1, 2], "city": ["Oslo", "Lima"]}).to_csv("shops.csv", index=False)
    trips = {"fare": [3.0, 5.0], "city": ["Oslo", "Oslo"], "year": [2023, 2024]}
    for name, columns in [("trips", trips), ("orders", ORDERS)]:
        (tmp_path / name).mkdir()
        pd.DataFrame(columns).to_parquet(tmp_path / name / "part.parquet")
    yield tmp_path
    cl.set_context(None)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples(page) and page.name != "dask.md"],
    ids=lambda page: page.name,
)
def test_examples_run(folder, capsys, page):
    names = {"cl": cl, "orders": cl.DataFrame(ORDERS)}
    for example in examples(page):
        if "torch" not in example:  # test_frame_tensors.py has those calls.
            exec(example, names)
    assert re.search(PRINTED.get(page.name, "^$"), capsys.readouterr().out)


def test_the_dask_example_runs(folder):
    pytest.importorskip("distributed")
    (folder / "example.py").write_text(*examples(ROOT / "docs" / "dask.md"))
    run = subprocess.run(
        [sys.executable, "example.py"], capture_output=True, text=True, timeout=300
    )
    assert re.search(PRINTED["dask.md"], run.stdout), run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_names_and_links_exist(page):
    text, header = page.read_text(), (ROOT / "include" / "colonnade.h").read_text()
    name = r"\b(?:cln|CLN)_\w*[^\W_]\b"  # A prefix such as cln_text_ is no name.
    assert set(re.findall(name, text)) <= set(re.findall(name, header))
    links = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
