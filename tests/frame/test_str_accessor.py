"""`Series.str` against pandas."""

import re

import pandas as pd
import pytest

import colonnade as cl

ROWS = ["Ab ab,c", "", None, "  ñandú.a+b ", "-42", "aaaaa", "a|b", "AB", "x,,y,ab"]
INDEX = range(10, 10 + len(ROWS))

CALLS = {
    "replace": lambda s: s.str.replace("ab", "<é>"),
    "replace-n": lambda s: s.str.replace("a", "", n=2),
    "replace-empty": lambda s: s.str.replace("", "-"),
    "replace-case": lambda s: s.str.replace("aB", "-", case=False),
    "replace-regex": lambda s: s.str.replace(r"^A|\+|b$|\|", "_", regex=True),
    "replace-dict": lambda s: s.str.replace({"a": "b", "b": "c"}),
    "slice_replace": lambda s: s.str.slice_replace(1, 3, "é"),
    "removeprefix": lambda s: s.str.removeprefix("a"),
    "removesuffix": lambda s: s.str.removesuffix("aa"),
    "len": lambda s: s.str.len(),
    "contains": lambda s: s.str.contains("ñ|^-|,c$"),
    "replace-class": lambda s: s.str.replace(r"[+|$\]a-b-]", "_", regex=True),
    "contains-class": lambda s: s.str.contains("^[A-C][ab]|[+]$"),
    "contains-literal": lambda s: s.str.contains("a+", regex=False, na=True),
    "contains-case": lambda s: s.str.contains("ÑA|ab", case=False),
    "contains-flags": lambda s: s.str.contains("^ab", flags=re.IGNORECASE),
    "contains-empty": lambda s: s.str.contains("^$"),
    "match": lambda s: s.str.match("a|x"),
    "fullmatch": lambda s: s.str.fullmatch("ab|-42", case=False),
    "startswith": lambda s: s.str.startswith(("A", "-")),
    "endswith": lambda s: s.str.endswith("b"),
    "find": lambda s: s.str.find("a"),
    "rfind": lambda s: s.str.rfind("a"),
    "count": lambda s: s.str.count("aa|b"),
    "isalpha": lambda s: s.str.isalpha(),
    "isupper": lambda s: s.str.isupper(),
    "slice": lambda s: s.str[1:-1],
    "get": lambda s: s.str[-3],
    "strip": lambda s: s.str.strip(),
    "lstrip": lambda s: s.str.lstrip("aA "),
    "rstrip": lambda s: s.str.rstrip("b"),
    "center": lambda s: s.str.center(9, "*"),
    "ljust": lambda s: s.str.ljust(4),
    "rjust": lambda s: s.str.rjust(4, "é"),
    "zfill": lambda s: s.str.zfill(6),
    "upper": lambda s: s.str.upper(),
    "lower": lambda s: s.str.lower(),
    "split-get": lambda s: s.str.split(",").str[1],
    "split-len": lambda s: s.str.split().str.len(),
    "split-join": lambda s: s.str.split(r"\.a", n=1).str.join("/"),
    "cat": lambda s: s.str.cat(s.str.upper(), sep="-"),
    "cat-na": lambda s: s.str.cat([s.str[:1], s.str[:2]], na_rep="?"),
}


@pytest.fixture(params=["str", "category"])
def both(request):
    """Makes our series and pandas'. Its answers on categoricals differ only in dtype."""
    theirs = pd.Series(ROWS, index=INDEX, name="text", dtype="str")
    return lambda: (cl.from_pandas(theirs.astype(request.param)), theirs)


def cells(series):
    return series.name, list(series.index), [None if pd.isna(cell) else cell for cell in series]


@pytest.mark.parametrize("name", CALLS)
def test_agrees_with_pandas(both, name):
    ours, theirs = map(CALLS[name], both())
    assert cells(ours.to_pandas()) == cells(theirs)


@pytest.mark.parametrize("rows", [slice(None), slice(2, 3)], ids=["all", "missing"])
def test_split_expands(both, rows):
    ours, theirs = (s.iloc[rows].str.split(",", n=2, expand=True) for s in both())
    ours = ours.to_pandas()
    assert [cells(ours[label]) for label in ours] == [cells(theirs[label]) for label in theirs]


@pytest.mark.parametrize("na_rep", [None, "?"])
def test_cat_into_one_string(both, na_rep):
    ours, theirs = (s.str.cat(sep=";", na_rep=na_rep) for s in both())
    assert ours == theirs


def test_methods_that_pandas_lacks(both):
    ours = both()[0].iloc[:4]
    swapped = ours.str.replace(["a", "b"], ["b", "a"])
    assert cells(swapped.to_pandas())[2] == ["Aa ba,c", "", None, "  ñbndú.b+a "]
    assert cells(ours.str.like("%a_b%").to_pandas())[2] == [False, False, False, True]
    assert cells(ours.str.byte_count().to_pandas())[2] == [7, 0, None, 14]


@pytest.mark.parametrize(
    "call",
    [
        *(
            lambda s, p=p: s.contains(p)
            for p in ["^a.", "a*", "[^a]", "[a]+", "[ -ÿ][ab]", "(a)", r"\d", "a^", "a{2}"]
        ),
        lambda s: s.contains(re.compile("a")),
        lambda s: s.contains("a", flags=re.MULTILINE),
        lambda s: s.replace("a", r"\0", regex=True),
        lambda s: s.replace("^", "x", regex=True),
        lambda s: s.split("a|b"),
        lambda s: s.find("a", 2),
        lambda s: s[::2],
        lambda s: s.extract,
    ],
)
def test_refuses_what_it_cannot_do(both, call):
    with pytest.raises(NotImplementedError):
        call(both()[0].str)


def test_needs_strings():
    with pytest.raises(AttributeError, match="str"):
        cl.Series([1]).str.len()
