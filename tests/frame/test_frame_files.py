"""Files are written as pandas writes them, read as it reads them, and never left half written."""

import io
import os
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from beside_pandas import assert_same, sample

import colonnade as cl
from colonnade import _columnar_files, _files, _text_files

ODD = pd.DataFrame(
    {
        "text, or not": ['say "hi"', "a,b", "two\nlines", None, "a/b\\c\t😀"],
        "x": [1.0, 1e22, -np.inf, np.nan, 1 / 3],
        "fine": pd.to_datetime([0, 1500, None, 86400_000, -1], unit="ms"),
        "zoned": pd.to_datetime([0, 1500, None, 10**10, 1], unit="ms", utc=True).tz_convert(
            "Europe/Oslo"
        ),
        "span": pd.to_timedelta([0, 1500, None, -3600_000, 10**8], unit="ms"),
        "n": pd.array([1, None, 3, 4, -5]),
    }
)
FRAMES = {
    "plain": sample(),
    "odd": ODD,
    "empty": sample().head(0)[["i", "f", "s"]],
    "stepped": sample()[5:50:3].rename_axis("row"),
    "two levels": sample().set_index(["s", "t"]),
    "tuple labels": sample().groupby("i")[["f", "u"]].agg(["min", "max"]),
}
LINES = {"orient": "records", "lines": True}
WRITERS = {
    "a.csv": lambda frame, path: frame.to_csv(path),
    "a.csv.gz": lambda frame, path: frame.to_csv(path),
    "a.jsonl": lambda frame, path: frame.to_json(path, **LINES),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "a.arrow": lambda frame, path: frame.to_feather(path),
}


@pytest.mark.parametrize("kind", ["parquet", "feather"])
@pytest.mark.parametrize("name", FRAMES)
def test_columnar_files_go_both_ways(kind, name, tmp_path, monkeypatch):
    monkeypatch.setattr(_columnar_files, "_BATCH_ROWS", 16)
    frame, ours, theirs = FRAMES[name], tmp_path / "ours", tmp_path / "theirs"
    getattr(frame, f"to_{kind}")(theirs)
    getattr(cl.from_pandas(frame), f"to_{kind}")(ours)
    expected = getattr(pd, f"read_{kind}")(theirs)
    assert_same(getattr(pd, f"read_{kind}")(ours), expected)
    assert_same(getattr(cl, f"read_{kind}")(theirs), expected)
    assert_same(getattr(cl, f"read_{kind}")(ours), expected)


def test_columns_rows_and_folders(tmp_path):
    frame = sample().set_index("s")
    cl.from_pandas(frame).to_parquet(tmp_path / "parts", partition_cols=["i"])
    cl.from_pandas(frame).to_parquet(tmp_path / "one", row_group_size=7)
    assert len(os.listdir(tmp_path / "parts")) == frame["i"].nunique()
    for path in (tmp_path / "parts", tmp_path / "one"):
        for options in (
            {},
            {"columns": ["f", "i"], "filters": [("i", ">", 0), ("u", "in", [1, 2])]},
        ):
            assert_same(cl.read_parquet(path, **options), pd.read_parquet(path, **options))
    content = cl.from_pandas(frame).to_parquet(index=False)
    assert_same(cl.read_parquet(io.BytesIO(content), columns=["f"]), sample()[["f"]])
    sample().to_feather(tmp_path / "ipc")
    assert_same(cl.read_feather(tmp_path / "ipc", columns=["s", "i"]), sample()[["s", "i"]])


def test_nested_columns_are_readable_by_pandas(tmp_path):
    cl.from_arrow(pa.table({"a": [[1], None]})).rename_axis("row").to_parquet(tmp_path / "a")
    assert pd.read_parquet(tmp_path / "a")["a"][0].tolist() == [1]


def test_folders_of_text(tmp_path):
    for name, text in {"b": "n\n2.5\n", "a": "n\n1\n", "_SUCCESS": ""}.items():
        (tmp_path / name).write_text(text)
    assert_same(cl.read_csv(tmp_path), pd.DataFrame({"n": [1, 2.5]}))


@pytest.mark.parametrize("name", FRAMES)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"index": False, "sep": ";", "decimal": ",", "na_rep": "n;a", "lineterminator": "\r\n"},
        {"header": False, "float_format": "%.2f", "date_format": "%d/%m/%Y %S"},
    ],
    ids=range(3),
)
def test_csv_text_is_pandas_own(name, options):
    if name == "odd" and pd.__version__.startswith("3.0."):
        pytest.skip("follows pandas 3.1")
    assert cl.from_pandas(FRAMES[name]).to_csv(**options) == FRAMES[name].to_csv(**options)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_floats_of_every_size_in_several_batches(dtype, monkeypatch):
    monkeypatch.setattr(_text_files, "_BATCH_CELLS", 1)
    random = np.random.default_rng(0)
    values = random.integers(-99, 99, 5000) * 10.0 ** random.integers(-20, 20, 5000)
    series = pd.Series(values / random.choice([1, 7], 5000), dtype=dtype)
    assert cl.from_pandas(series).to_csv().splitlines() == series.to_csv().splitlines()


def test_csv_of_series_and_chosen_columns():
    for call in (
        lambda d: d["s"].to_csv(index=False),
        lambda d: d["f"].rename(None).to_csv(index_label="row"),
        lambda d: d.to_csv(columns=["s", "i"], header=["a", "b"], quoting=1),
    ):
        assert call(cl.from_pandas(sample())) == call(sample())


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.zip", "a.csv.xz"])
def test_csv_files(name, tmp_path):
    frame, path = sample()[["i", "f", "b"]].assign(s="ñ"), tmp_path / name
    cl.from_pandas(frame).to_csv(path, encoding="latin-1")
    for library in (pd, cl):
        assert_same(library.read_csv(path, index_col=0, encoding="latin-1"), frame)
    assert os.listdir(tmp_path) == [name]


def test_modes_links_and_permissions(tmp_path):
    frame, path, link = cl.DataFrame({"a": [1]}), tmp_path / "a.csv", tmp_path / "link.csv"
    frame.to_csv(path, mode="x")
    path.chmod(0o600)
    link.symlink_to(path)
    frame.to_csv(link, index=False)
    frame.to_csv(path, mode="a", header=False, index=False)
    with pytest.raises(FileExistsError):
        frame.to_csv(path, mode="x")
    with pytest.raises(OSError, match="non-existent directory"):
        frame.to_csv(tmp_path / "none" / "a.csv")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("a\n1\n1\n", 0o600)
    assert link.is_symlink()


@pytest.mark.parametrize("name", [*WRITERS, "append"])
def test_a_failed_write_leaves_the_old_file_whole(name, tmp_path, monkeypatch):
    def failing_later(parts):
        def wrapped(*args):
            yield next(parts(*args))
            raise OSError("No space left on device")

        return wrapped

    monkeypatch.setattr(_text_files, "_in_batches", failing_later(_text_files._in_batches))
    monkeypatch.setattr(
        _columnar_files, "_host_tables", failing_later(_columnar_files._host_tables)
    )
    write = WRITERS.get(name, lambda frame, path: frame.to_csv(path, mode="a"))
    (tmp_path / name).write_text("old")
    with pytest.raises(OSError, match="No space"):
        write(cl.from_pandas(sample()), tmp_path / name)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "old"}


@pytest.mark.filterwarnings("ignore:The default")
@pytest.mark.parametrize("name", ["plain", "odd"])
@pytest.mark.parametrize(
    "options", [{}, {"date_format": "iso", "force_ascii": False}], ids=range(2)
)
def test_json_text_is_pandas_own(name, options):
    frame = FRAMES[name].drop(columns=["d", "span"] if options else [], errors="ignore")
    assert cl.from_pandas(frame).to_json(**LINES, **options) == frame.to_json(**LINES, **options)


JSON = """{"n": 1, "x": 2.0, "id": "7", "day": "2020-01-02", "made_at": 1600000000000, "s": "é"}

{"n": 2, "x": 3.0, "id": "8", "day": "2020-01-03", "made_at": 1600000001000, "y": 1.5, "z": null}
{"n": 3, "x": 4.0, "id": "9", "day": "2020-01-04", "made_at": 1600000002000, "s": "0x1"}"""


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"nrows": 1},
        {"dtype": {"id": str, "n": "int8"}},
        {"convert_dates": ["day"]},
        {"convert_dates": False},
    ],
    ids=range(5),
)
@pytest.mark.filterwarnings("ignore:The '")
def test_read_json(options):
    ours, theirs = (each.read_json(io.StringIO(JSON), lines=True, **options) for each in (cl, pd))
    if pd.__version__.startswith("3.0.") and theirs["made_at"].dtype.kind == "M":
        theirs["made_at"] = theirs["made_at"].dt.as_unit("us")  # As pandas 3.1 has it.
    assert_same(ours, theirs)


def test_json_columns_nesting_and_errors():
    text = '{"a": 1, "b": {"t": ["2020-01-01"]}}\n'
    frame = cl.read_json(io.StringIO(text), lines=True, columns=["b"])
    assert frame.to_arrow().to_pylist() == [{"b": {"t": ["2020-01-01"]}}]
    with pytest.raises(ValueError, match="encoding"):
        cl.read_json(io.BytesIO(JSON.encode("cp1252")), lines=True)
    with pytest.raises(NotImplementedError, match="lines=True"):
        cl.read_json(io.StringIO(text))


@pytest.mark.parametrize("last", ["7,z", "7.5,z", "x,z", '7,5" wide\n8,"a\nb"', "7,z,extra"])
def test_pieces_give_what_the_whole_file_gives(last, monkeypatch):
    monkeypatch.setattr(_files, "PIECE_BYTES", 20)
    text = "n,s\n" + '1,"two\nlines"\n2,plain\n' * 9 + last + '\n3,"x\ny"' * 4
    if "extra" in last:
        with pytest.raises(ValueError, match="Expected 2 columns"):
            cl.read_csv(io.StringIO(text))
    else:
        assert_same(cl.read_csv(io.StringIO(text)), pd.read_csv(io.StringIO(text)))


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_long_read_shows_progress_only_on_a_terminal(is_terminal, tmp_path, monkeypatch):
    pytest.importorskip("tqdm")
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(_files, "PROGRESS_DELAY_SECONDS", 0)
    for name, read in (("a.csv", cl.read_csv), ("a.parquet", cl.read_parquet)):
        WRITERS[name](sample(), tmp_path / name)
        assert len(read(tmp_path / name)) == 60
        assert (f"{name}:   0%" in screen.getvalue()) == is_terminal
