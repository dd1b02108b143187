"""`str.contains` with wildcards, beside pandas."""

import pandas as pd
import pytest
from beside_pandas import check

import colonnade as cl

LINES = ["ab", "a-b", "xa--bx", "ba", "añb", "a%b", "a_b", "a.b", "a\\b", "", None]


@pytest.mark.parametrize(
    "pattern", ["a.*b", "a.b", "a.+b", ".", ".*", "a%.", r"\..*", r"\\.", "_."]
)
@pytest.mark.parametrize("extra", [[], ["a\nb", "\n", "a\na-b\nb"]])
@pytest.mark.parametrize("dtype", ["str", "category"])
def test_wildcards_stay_within_a_line(pattern, extra, dtype):
    for na in (False, True):
        check(
            lambda s, na=na: s.str.contains(pattern, na=na), pd.Series(LINES + extra, dtype=dtype)
        )


@pytest.mark.parametrize("pattern", ["^a.*b", "a.*b|c", "a.*?b", "a.?b"])
def test_other_expressions_are_refused(pattern):
    with pytest.raises(NotImplementedError, match="the pattern"):
        cl.Series(["ab"]).str.contains(pattern)
