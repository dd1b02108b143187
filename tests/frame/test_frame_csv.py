"""`read_csv` gives pandas' result for a clean file, and never misreads an untidy one."""

import gzip
import io
import zipfile

import pandas as pd
import pytest
from beside_pandas import assert_same

import colonnade as cl

CLEAN = """id,name,price,day,ok
1,"Li, A",1.5,2024-02-01,True
2,Zoë,NA,2024-02-02,False
3,"two
lines",-20.25,,True
"""
EXPECTED = pd.read_csv(io.StringIO(CLEAN))


def read(text, **options):
    return cl.read_csv(io.BytesIO(text if isinstance(text, bytes) else text.encode()), **options)


def saved(**options):
    return EXPECTED.to_csv(index=False, **options)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN, {}),
        (CLEAN.rstrip(), {}),
        (saved(sep=";"), {}),
        (saved(sep="\t"), {}),
        (saved(sep="|", quoting=1), {}),
        (saved(lineterminator="\r\n"), {}),
        (saved(na_rep="n/a"), {}),
        ("\ufeff" + CLEAN, {}),
        ("\n \n" + CLEAN.replace("\n2", "\n\n  \n2") + "\n\n", {}),
        ("Prices\n\n" + CLEAN, {"skiprows": 2}),
        ("Prices\n\n" + saved(sep=";"), {"header": 1}),
        (saved(sep=";", decimal=","), {"decimal": ","}),
        (CLEAN.encode("cp1252"), {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
    ],
)
def test_untidy_files_give_the_clean_result(text, options):
    assert_same(read(text, **options), EXPECTED)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Prices\n" + CLEAN, "skiprows"),
        ("Prices,,,,\n" + CLEAN, "skiprows"),
        ("Prices,2024,,,\n" + CLEAN, "skiprows"),
        ("a;b\nx;1 234,5\n", "decimal"),
        ("Prices, 2024\n" + saved(sep=";"), "skiprows"),
        ("Prices\na;b\n1;2\n", "skiprows"),
        ("sep=;\na;b\n1;2\n", "skiprows"),
        (saved(sep=";", decimal=","), "decimal=','"),
        (saved(decimal=","), "decimal=','"),
        ('n\n"1,234.5"\n', "thousands"),
        ("a;b\nx;1.200\ny;85\n", "thousands='.'"),
        ("a;b\nx;1.200\ny;1.200.000\n", "thousands='.'"),
        (CLEAN.encode("cp1252"), "encoding"),
        (CLEAN.encode("utf-16"), "encoding"),
        (CLEAN.encode("utf-16-le"), "encoding"),
        (b"a\n" + b"x\n" * 20000 + b"\xe9\n", "encoding"),
        ("a;b;c\nx;1.200;1,5\n", "thousands='.'"),
        ('a,b\n1,"x\n2,y\n', "never closed"),
        ('a,b\n0,w\n"1,x\n2,y\n', "Expected 2 columns"),
        ("Prices, 2024\na;b\nx;1,5\n", "skiprows"),
        ("a,b,c\n1,2\n3,4,5\n", "header=0"),
        ("a,b\n1,2,\n3,4,\n", "index_col=False"),
        ("", "No columns"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_ambiguous_files_name_the_cause(text, advice):
    with pytest.raises(ValueError, match=advice):
        read(text)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN, {"usecols": ["ok", "id"], "index_col": "id"}),
        (CLEAN, {"usecols": [1, 2], "nrows": 2}),
        (CLEAN, {"header": 0, "names": list("vwxyz"), "index_col": [0, 1]}),
        (CLEAN, {"header": None}),
        (CLEAN, {"parse_dates": ["day"], "dtype": {"id": "int8", "name": "category"}}),
        (CLEAN, {"dtype": str, "keep_default_na": False, "na_values": ["Zoë"]}),
        (",a,a,a.1,,a\n1,2,3,4,5,6\n", {"index_col": 0}),
        ("a,b,c,d,e,f\n0x1f,+5,18446744073709551615,1.0,10:30,\n2,6,1,2.0,11:30,\n", {}),
        ("zip\n01234\n", {"dtype": {"zip": str}}),
        ("a,b\n1,x\n2.5,y\n", {"nrows": 1}),
        ("a,b\n", {}),
        ("a\ntRUE\nFalse\n", {}),
        ('a,b,c\n1,"x,\ny",2.5\n\n2,"z,"\n  \n3,\r\n4,5" w\n5', {}),
        ("a,b,c\n1.5,x,y\n,z\n,\nTotal", {}),
        ("a\tb\tc\n1.5\tx\ty\n\t\n2\n", {"sep": "\t"}),
        ("a,b,c\n1,2.5\n3,4,x\n", {"header": 0}),
        ("a,b\n1,x\n2\n3,y,z\n", {"on_bad_lines": "skip"}),
        ("a,b\n1,x\n2\n", {"keep_default_na": False}),
        ("a,b\n1,2,\n3,4,\n", {"index_col": False}),
        ("a;b\n1.200;0.5\n", {"sep": ";"}),
        ('ids\n"1,2,3"\n"4,5"\n', {}),
        ("a,b\n1.5,1.5\n2.5,2.5\n3.5,3.5\nx,Nan\n", {}),
        ("a,b\n,\n,\n,\n2024-02-01,2024-02-01T10:00\n", {}),
        ('a\n"x;y"\n"z;w"\n', {"engine": "python"}),
        ("a,b\n1,2\n1,2,3\n", {"on_bad_lines": "skip"}),
        (
            "a,b,c\nyes,,NA\nno,1,x\n",
            {"true_values": ["yes"], "false_values": ["no"], "na_filter": False},
        ),
        ("1,2,3\n", {"names": ["x", "y"], "usecols": [2, 0]}),
        ("a;b;c\n1.200;1.200;0.125\n1.5;1200.500;1.250\n", {"sep": ";"}),
        ("a;b\nx;1.200\n", {"sep": ";", "decimal": "."}),
        ("t,n\n02/01/2024,x\n", {"parse_dates": ["t"], "dayfirst": True}),
        ("t\n2024.31.01\n", {"parse_dates": ["t"], "date_format": "%Y.%d.%m"}),
        ("a;b\n1.234,5;1.000\n", {"sep": ";", "thousands": ".", "decimal": ","}),
        ("t\n2013-01-01T10:00:00Z\n", {"parse_dates": ["t"]}),
        ("a\nx y\nz\n", {}),
        ("a\n1\n \n2\n", {}),
        ("name,n\nNan,NAN\nNan,1.5\n", {"low_memory": False}),
        ("a\nnan\n1\n", {"keep_default_na": False}),
        ("a,b,c\n-999.00,-999.0,-0.0\n1.5,x,1.5\n", {"na_values": [-999, 0]}),
        ('"two\nlines",5" wide\n\na,b\n1,2\n', {"skiprows": 2}),
        ('"two\nlines",z\n\na,b\n"x\ny",2\n3,x\n', {"header": 1, "nrows": 1}),
        ("n,day\n1,2024-02-01\n", {"index_col": -1, "parse_dates": True}),
    ],
)
def test_arguments(text, options):
    assert_same(read(text, **options), pd.read_csv(io.StringIO(text), **options))


@pytest.mark.parametrize("sep", ";\t|")
def test_a_comma_in_a_name_is_not_the_separator(sep):
    text = "name;price, EUR;n\nx;1.5;2\ny;2.5;3\n".replace(";", sep)
    assert_same(read(text), pd.read_csv(io.StringIO(text), sep=sep))


@pytest.mark.parametrize("sep", ",;")
def test_a_quoted_newline_in_the_first_name_after_a_byte_order_mark(sep):
    expected = pd.DataFrame({"two\nlines": [1], "n": [2]})
    assert_same(read(expected.to_csv(index=False, sep=sep).encode("utf-8-sig")), expected)


def test_categories_are_typed_like_any_column():
    frame = read("n,s\n2,01\n1,x\n", dtype="category")
    assert [frame[label].cat.categories.tolist() for label in frame] == [[1, 2], ["01", "x"]]


def test_a_dtype_does_not_cut_fractions():
    with pytest.raises(ValueError, match="integers"):
        read("n\n1.5\n", dtype={"n": int})


def test_a_late_decimal_makes_the_column_float():
    column = read("n\n" + "1\n" * 3_000_000 + "1.5\n")["n"]
    assert (column.dtype, column.sum()) == ("float64", 3_000_001.5)


def test_paths(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", CLEAN)
    for name in ("a.csv.gz", "a.zip"):
        assert_same(cl.read_csv(tmp_path / name), EXPECTED)
    with pytest.raises(FileNotFoundError):
        cl.read_csv(tmp_path / "none.csv")
