"""The questions of the H2O db-benchmark at a small size, against DuckDB and pandas."""

import importlib
from pathlib import Path

import pytest
from beside_pandas import assert_same

ROWS = 20_000


@pytest.fixture
def h2o(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "bench" / "h2o")
    return importlib.import_module("h2o")


def task_of(h2o, name, rows):
    make_tables, questions = h2o.TASKS[name]
    return {
        name: h2o.h2o_data.frame_of(table) for name, table in make_tables(rows).items()
    }, questions


@pytest.mark.parametrize("task", ["groupby", "join"])
def test_against_duckdb(h2o, task):
    pytest.importorskip("duckdb")
    frames, questions = task_of(h2o, task, ROWS)
    database = h2o.load_duckdb({name: frame.to_arrow() for name, frame in frames.items()})
    for question in questions:
        answer = question.pandas(frames)
        assert h2o.wrong_rows(database, question, answer) == 0, question.sql
    assert h2o.wrong_rows(database, questions[0], questions[0].pandas(frames).iloc[1:]) == 1


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("task", ["groupby", "join"])
def test_against_pandas(h2o, task):
    frames, questions = task_of(h2o, task, ROWS // 10)
    theirs = {name: frame.to_pandas() for name, frame in frames.items()}
    for question in questions:
        answer = question.pandas(frames).to_pandas()
        assert_same(answer, question.pandas(theirs).astype(answer.dtypes))
