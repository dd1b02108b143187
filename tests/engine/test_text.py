"""The string operations against Python's own `str` and `re`."""

import itertools
import re
import sys
import unicodedata

import numpy as np
import pyarrow as pa
import pytest

from colonnade import _core as c
from support import data, plans

END = 2**63 - 1
ROUNDS = 25
CLASSES = "alnum alpha ascii decimal digit numeric space lower upper title".split()  # noqa: SIM905
KELVIN, LONG_S, WIDE_SPACE = "\u212a", "\u017f", "\u3000"
ALPHABETS = [
    "a",
    "ab",
    "aab ",
    "abcdefghijklmnop",
    "añ€😀",
    f"ab \t{WIDE_SPACE}\x85\x1c",
    "aAΣ'.ßİǅŉΐ1",
    f"kK{KELVIN}sS{LONG_S}éÉ",
    "+-0٣²½\0",
]
TYPES = [pa.string(), pa.string(), pa.large_string(), pa.dictionary(pa.int16(), pa.string())]
LENGTHS = [[0, 1, 2, 3], [0, 5, 15, 16, 17], [1, 63, 64, 65, 130], [0, 0, 0, 2, 9, 2100]]


class Sample:
    """Random rows over a small alphabet, stored awkwardly, and arguments likely to match them."""

    def __init__(self, context, rng):
        self.rng = rng
        self.alphabet = rng.choice(ALPHABETS)
        lengths, nulls = rng.choice(LENGTHS), rng.choice([0, 0, 0.2, 0.2, 0.2, 1])
        self.rows = [
            None if rng.random() < nulls else self.text(rng.choice(lengths))
            for _ in range(rng.choice([0, 1, 7, 33, 33, 70]))
        ]
        self.column = data.column_of(context, rng, rng.choice(TYPES), self.rows)

    def text(self, length):
        if self.rng.random() < 0.2:
            return (self.text(self.rng.randint(1, 3)) * length)[:length]
        return "".join(self.rng.choices(self.alphabet, k=length))

    def target(self):
        length = self.rng.choice([1, 1, 2, 2, 3, 4, 9, 40, 70, 200])
        flat = "".join(filter(None, self.rows))
        start = self.rng.randint(0, len(flat))
        return flat[start : start + length] or self.text(length)

    def replacement(self):
        return self.text(self.rng.choice([0, 0, 1, 2, 8, 9, 40]))

    def limit(self):
        return self.rng.choice([-1, -1, -1, 0, 1, 2, 40, END])

    def index(self):
        return self.rng.choice([0, 1, 2, 15, 64, 70, 1000, END]) * self.rng.choice([1, -1])

    def pattern(self):
        """Targets, whether to ignore case, and the same as a regular expression."""
        share = self.rng.choice([0, 0, 0.4])
        targets = [
            (self.target(), self.rng.random() < share, self.rng.random() < share)
            for _ in range(self.rng.choice([1, 2, 3, 5, 11]))
        ]
        # Unlike Unicode's simple folding, `re` lets a dotted capital I match "i".
        ignore_case = self.rng.random() < 0.3 and "İ" not in self.alphabet
        groups = [f"({'^' * a}{re.escape(text)}" + r"\Z" * z + ")" for text, a, z in targets]
        return targets, ignore_case, re.compile("|".join(groups), re.IGNORECASE * ignore_case)

    def expect(self, result, oracle, *arguments):
        expected = [None if row is None else oracle(row, *arguments) for row in self.rows]
        assert data.read(result) == expected, arguments


@pytest.fixture
def samples(strained, rng):
    return (Sample(strained, rng) for _ in range(ROUNDS))


def strings(context, rows):
    return c.column_import(context, pa.array(rows, pa.string()))


def replace_all(row, regex, replacements, limit):
    if not limit:
        return row
    return regex.sub(lambda match: replacements[match.lastindex - 1], row, count=max(limit, 0))


@pytest.mark.sanitize
def test_replace(strained, samples):
    for s in samples:
        for target in (s.target(), s.target(), s.target(), ""):
            arguments = target, s.replacement(), s.limit()
            s.expect(c.text_replace(strained, s.column, *arguments), str.replace, *arguments)


@pytest.mark.sanitize
def test_patterns(strained, samples):
    for s in samples:
        targets, ignore_case, regex = s.pattern()
        new, limit = [s.replacement() for _ in targets], s.limit()
        result = c.text_replace_many(
            strained, s.column, targets, new, limit, ignore_case=ignore_case
        )
        s.expect(result, replace_all, regex, new, limit)
        result = c.text_matches(strained, s.column, targets, ignore_case=ignore_case)
        s.expect(result, lambda row, regex: bool(regex.search(row)), regex)
        result = c.text_count(strained, s.column, targets, ignore_case=ignore_case)
        s.expect(result, lambda row, regex: len(regex.findall(row)), regex)


@pytest.mark.parametrize(
    ("rows", "targets", "replacements", "expected"),
    [
        (["xab", "a", "b"], ["ab"], ["-"], ["x-", "a", "b"]),
        (["aaaaa", "aaa"], ["aa"], ["b"], ["bba", "ba"]),
        (["ñññ"], ["ñ"], ["n"], ["nnn"]),
        (["wxyz"], ["x", "wxy"], ["1", "2"], ["2z"]),
        (["a", "b"], ["ab", "a"], ["1", "2"], ["2", "b"]),
        (["ab"], ["a", "b"], ["b", "a"], ["ba"]),
        (["ab", None], [], [], ["ab", None]),
    ],
)
def test_known_replacements(strained, rows, targets, replacements, expected):
    result = c.text_replace_many(strained, strings(strained, rows), targets, replacements)
    assert data.read(result) == expected


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "target", ["aa", "a" * 65, "a" * 5000, "a" * 999 + "b", "ab" * 300], ids=len
)
def test_repetitive_targets(strained, rng, target):
    rows = [
        "".join(target * rng.randrange(3) + target[: rng.randrange(len(target))] for _ in range(4))
        for _ in range(5)
    ]
    column = strings(strained, rows)
    expected = [row.replace(target, "<>") for row in rows]
    assert data.read(c.text_replace(strained, column, target, "<>")) == expected
    regex, new = re.compile(f"({target})|(aaa)|(b)"), ["1", "", "333"]
    result = c.text_replace_many(strained, column, [target, "aaa", "b"], new)
    assert data.read(result) == [replace_all(row, regex, new, -1) for row in rows]


@pytest.mark.parametrize("target", ["aa", "a" * 300_001, "a" * 300_000 + "b"], ids=["2", "a", "b"])
def test_one_huge_row_of_one_letter(context, target):
    """Quadratic work would not end."""
    row = "a" * 20_000_001
    result = c.text_replace(context, strings(context, [row]), target, "b")
    assert data.read(result) == [row.replace(target, "b")]


@pytest.mark.parametrize("new", ["", "é", "<ñandú>" * 3])
def test_megabytes_of_text(context, rng, new):
    """Enough to fill a GPU, and to make its guess at the result's size too high or too low."""
    rows = ["".join(rng.choices("aab ñ", k=rng.choice([0, 7, 3000]))) for _ in range(40)] * 100
    column = strings(context, rows)
    for target in ("a", "aa", "ab ñ"):
        expected = [row.replace(target, new) for row in rows]
        assert data.read(c.text_replace(context, column, target, new)) == expected
    expected = [row.replace("a", "").replace("ñ", new) for row in rows]
    assert data.read(c.text_replace_many(context, column, ["a", "ñ"], ["", new])) == expected
    assert data.read(c.text_upper(context, column)) == list(map(str.upper, rows))


def test_a_result_past_two_gigabytes(context):
    rows = 2100
    grown = c.text_replace(
        context, strings(context, ["<" + "a" * 1024 + ">"] * rows), "a", "b" * 1024
    )
    assert data.read(c.text_byte_length(context, grown)) == [2**20 + 2] * rows
    assert data.read(c.text_slice(context, grown, -3, END)) == ["bb>"] * rows
    assert data.read(c.text_count(context, grown, ["b"])) == [2**20] * rows


@pytest.mark.sanitize
def test_search(strained, samples):
    for s in samples:
        s.expect(c.text_length(strained, s.column), len)
        s.expect(c.text_byte_length(strained, s.column), lambda row: len(row.encode()))
        for target in (s.target(), s.target(), ""):
            s.expect(c.text_contains(strained, s.column, target), str.__contains__, target)
            s.expect(c.text_starts_with(strained, s.column, target), str.startswith, target)
            s.expect(c.text_ends_with(strained, s.column, target), str.endswith, target)
            s.expect(c.text_find(strained, s.column, target), str.find, target)
            s.expect(c.text_find(strained, s.column, target, last=True), str.rfind, target)
            s.expect(c.text_count(strained, s.column, [target]), str.count, target)


def like(row, pattern):
    """Follows every position that the pattern so far can reach, as the bits of an integer."""
    reached, everywhere = 1, (2 << len(row)) - 1
    for token in pattern:
        if token == "%":
            reached = everywhere & -(reached & -reached)
        else:
            fits = sum(1 << at for at, char in enumerate(row) if token in ("_", char))
            reached = (reached & fits) << 1
    return bool(reached >> len(row))


@pytest.mark.sanitize
def test_like(strained, samples, rng):
    for s in samples:
        for _ in range(3):
            pattern = "".join(
                rng.choice(["%", "%", "_", s.text(1)]) for _ in range(rng.randrange(9))
            )
            s.expect(c.text_like(strained, s.column, pattern), like, pattern)


def test_like_escapes(context):
    column = strings(context, ["50%", "50x", "a_é", "abé"])
    assert data.read(c.text_like(context, column, "%é%", "é")) == [True, False, False, False]
    assert data.read(c.text_like(context, column, "aé_éé", "é")) == [False, False, True, False]


def replace_slice(row, start, stop, new):
    chars = list(row)
    chars[start:stop] = new
    return "".join(chars)


@pytest.mark.sanitize
@pytest.mark.parametrize("plan", [0, 1, 2])
def test_slice_and_strip(strained, samples, plan):
    strained.force("text_plan", plan)
    for s in samples:
        start, stop, new = s.index(), s.index(), s.replacement()
        s.expect(c.text_slice(strained, s.column, start, stop), str.__getitem__, slice(start, stop))
        result = c.text_replace_slice(strained, s.column, start, stop, new)
        s.expect(result, replace_slice, start, stop, new)
        result = c.text_get(strained, s.column, start)
        s.expect(result, lambda row, at: row[at] if -len(row) <= at < len(row) else None, start)
        for side, strip in (("left", str.lstrip), ("right", str.rstrip), ("both", str.strip)):
            chars = s.rng.choice([None, s.text(s.rng.randrange(6))])
            s.expect(c.text_strip(strained, s.column, side, chars), strip, chars)


@pytest.mark.sanitize
def test_pad(strained, samples, rng):
    for s in samples:
        width, fill = rng.choice([-1, 0, 3, 4, 17, 200]), s.text(1)
        for side, pad in (("left", str.rjust), ("right", str.ljust), ("both", str.center)):
            s.expect(c.text_pad(strained, s.column, width, side, fill), pad, width, fill)
        s.expect(c.text_zfill(strained, s.column, width), str.zfill, width)


@pytest.mark.sanitize
def test_case_and_classes(strained, samples):
    for s in samples:
        s.expect(c.text_upper(strained, s.column), str.upper)
        s.expect(c.text_lower(strained, s.column), str.lower)
        for kind in CLASSES:
            s.expect(c.text_is(strained, s.column, kind), getattr(str, f"is{kind}"))


def test_every_character(context):
    # Another version of Unicode differs on new characters, and on a few old ones from U+1000 up.
    last = sys.maxunicode if c.unicode_version() == unicodedata.unidata_version else 0x7FF
    rows = [
        char
        for char in map(chr, range(last + 1))
        if unicodedata.category(char) not in ("Cs", "Cn", "Co")
    ]
    column = strings(context, rows)
    assert data.read(c.text_upper(context, column)) == [row.upper() for row in rows]
    for kind in CLASSES:
        assert data.read(c.text_is(context, column, kind)) == list(
            map(getattr(str, f"is{kind}"), rows)
        )
    rows = [f"{row}Σ A{row}Σ AΣ{row}" for row in rows]
    assert data.read(c.text_lower(context, strings(context, rows))) == list(map(str.lower, rows))


@pytest.mark.sanitize
def test_split(strained, samples):
    for s in samples:
        for separator in (None, s.target()):
            limit = s.limit()
            s.expect(
                c.text_split(strained, s.column, separator, limit), str.split, separator, limit
            )
            limit = (
                5 if limit in (-1, END) and any(len(row or "") > 200 for row in s.rows) else limit
            )
            table = c.text_split_columns(strained, s.column, separator, limit)
            pieces = [[] if row is None else row.split(separator, limit) for row in s.rows]
            expected = [list(column) for column in itertools.zip_longest(*pieces)]
            assert [data.read(column) for column in table.columns] == expected


def join(pieces, separator, null_text):
    if pieces is None or (None in pieces and null_text is None):
        return None
    return separator.join(null_text if piece is None else piece for piece in pieces)


@pytest.mark.sanitize
def test_join_and_concatenate(strained, samples, rng):
    for s in samples:
        options = s.replacement(), rng.choice([None, "", "<ñull>"])
        assert data.read(c.text_join(strained, s.column, *options)) == [join(s.rows, *options)]

        lists = [rng.choice([None, [], *[s.rows[i : i + 3]] * 3]) for i in range(len(s.rows))]
        column = data.column_of(strained, rng, pa.list_(rng.choice(TYPES)), lists)
        expected = [join(pieces, *options) for pieces in lists]
        assert data.read(c.text_join(strained, column, *options)) == expected

        others = [rng.sample(s.rows, len(s.rows)) for _ in range(rng.choice([0, 1, 2, 40]))]
        columns = [data.column_of(strained, rng, rng.choice(TYPES), rows) for rows in others]
        result = c.text_concatenate(
            strained, [s.column, strings(strained, ["é"]), *columns], *options
        )
        expected = [join(row, *options) for row in zip(s.rows, itertools.repeat("é"), *others)]
        assert data.read(result) == expected


OPERATIONS = [
    lambda x, s: c.text_replace(x, s, "aa", "ñ", 2),
    lambda x, s: c.text_replace(x, s, "", "-"),
    lambda x, s: c.text_replace(x, s, "a" * 200, "-"),
    lambda x, s: c.text_replace_many(
        x, s, ["é", ("k", False, True)], ["", "x" * 9], ignore_case=True
    ),
    lambda x, s: c.text_matches(x, s, ["é", "b", ("€", False, True)], ignore_case=True),
    lambda x, s: c.text_like(x, s, "_%a_é%a%__"),
    lambda x, s: c.text_find(x, s, "é", last=True),
    lambda x, s: c.text_is(x, s, "title"),
    lambda x, s: c.text_slice(x, s, 2, -70),
    lambda x, s: c.text_get(x, s, -2),
    lambda x, s: c.text_replace_slice(x, s, 1, -1, "é"),
    lambda x, s: c.text_strip(x, s, "both", "aé€"),
    lambda x, s: c.text_zfill(x, s, 9),
    c.text_upper,
    c.text_lower,
    lambda x, s: c.text_join(x, c.text_split(x, s, None, 2), ","),
    lambda x, s: c.text_split_columns(x, s, "a", 2).column(0),
    lambda x, s: c.text_concatenate(x, [s, s], ",", "-"),
]


@pytest.mark.sanitize
@pytest.mark.parametrize("plan", [1, 2])
def test_invalid_utf8_stays_within_its_row(strained, rng, plan):
    strained.force("text_plan", plan)
    junk = [b"\x80", b"\xa9", b"\xc3", b"\xe2\x82", b"\xf0\x9f", b"\xff", b"\xce\xa3", b"a", b" "]
    rows = [
        "é aB€k".encode()
        if i % 3 == 1
        else b"".join(rng.choices(junk, k=rng.choice([0, 1, 2, 90])))
        for i in range(90)
    ]
    column = c.column_import(strained, pa.array(rows).view(pa.string()))
    for operation in OPERATIONS:
        result = operation(strained, column).to_arrow()
        if result.type == pa.string():
            result.view(pa.binary()).validate(full=True)
        [expected] = data.read(operation(strained, strings(strained, [rows[1]])))
        assert result.take(np.arange(1, len(rows), 3)).to_pylist() == [expected] * 30


def test_failed_allocations(context, rng):
    column = data.column_of(context, rng, pa.string(), ["aaa é", None, "a" * 300, "Σk"])
    for operation in OPERATIONS:
        result = plans.survive_allocation_failures(context, lambda f=operation: f(context, column))
        assert data.read(result) == data.read(operation(context, column))


def test_bad_arguments(context):
    column, numbers = strings(context, ["a", "b"]), c.column_import(context, pa.array([1]))
    for operation in OPERATIONS:
        with pytest.raises(TypeError, match="expected strings, not int64"):
            operation(context, numbers)
    refused = {
        "target 1 is empty": lambda: c.text_replace_many(context, column, ["a", ""], ["", ""]),
        "1 targets have 0": lambda: c.text_replace_many(context, column, ["a"], []),
        "separator is empty": lambda: c.text_split(context, column, ""),
        "fill must be one character": lambda: c.text_pad(context, column, 3, "left", "ab"),
        "ends in its escape": lambda: c.text_like(context, column, "a!", "!"),
        "no columns": lambda: c.text_concatenate(context, []),
        "2 and 3 rows": lambda: c.text_concatenate(context, [column, strings(context, [""] * 3)]),
    }
    for message, call in refused.items():
        with pytest.raises(ValueError, match=message):
            call()
