"""`Series.str`."""

from __future__ import annotations

import builtins
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from colonnade import _core, _patterns
from colonnade._columns import alone, decoded
from colonnade._patterns import Target
from colonnade._unsupported import Partial, only_defaults

if TYPE_CHECKING:
    from colonnade import DataFrame, Series

_END = 2**63 - 1
_LISTS = ("list", "fixed_list")


def _position(index: int | None, default: int = 0) -> int:
    return default if index is None else max(-_END, min(_END, operator.index(index)))


def _targets(pattern: object, regex: bool) -> list[Target]:
    if isinstance(pattern, re.Pattern):
        raise NotImplementedError("compiled patterns are not supported")
    if not isinstance(pattern, str):
        raise TypeError(f"expected a string, not {type(pattern).__name__}")
    return _patterns.parse(pattern) if regex else [(pattern, False, False)]


def _ignores_case(case: bool | None, flags: int) -> bool:
    if flags & ~re.IGNORECASE:
        raise NotImplementedError("`flags` other than re.IGNORECASE are not supported")
    return bool(flags) or not (case is None or case)


def _refuse_empty(method: str, targets: list[Target]) -> None:
    """An empty match is supported only where it is the whole pattern."""
    if targets != [("", False, False)] and not all(text for text, _, _ in targets):
        raise NotImplementedError(f"str.{method} does not support an empty alternative or anchor")


def _class_test(kind: str) -> Callable[[StringMethods], Series]:
    def test(self: StringMethods) -> Series:
        return self._predicate(self._run(_core.text_is, kind))

    test.__name__ = f"is{kind}"
    return test


def _any_line_like(column: _core.Column, pattern: str) -> _core.Column:
    """LIKE's wildcards match a line break, and those of a regular expression do not."""
    context = column.context
    answers = _core.text_like(context, column, pattern, "\\")
    suspects = _core.filter(context, alone(column), answers).column(0)
    if not _core.column_reduce(context, _core.text_contains(context, suspects, "\n"), "any").value:
        return answers
    rows = _core.sequence(context, 0, 1, len(column))
    lines = _core.text_split(context, decoded(column), "\n")
    owners, lines = _core.explode(context, _core.table_create(context, (rows, lines)), 1).columns
    found = _core.filter(context, alone(owners), _core.text_like(context, lines, pattern, "\\"))
    has_line = _core.column_contains(context, found.column(0), rows)
    unknown = _core.is_null(context, answers)
    return _core.logic(context, answers, "and", _core.logic(context, has_line, "or", unknown))


class StringMethods(Partial):
    """pandas' string methods, on strings and on categoricals of strings."""

    _pandas_names = (
        "capitalize casefold decode encode extract extractall findall get_dummies index normalize "
        "partition repeat rindex rpartition rsplit swapcase title translate wrap"
    )

    def __init__(self, series: Series) -> None:
        self._series = series
        self._column = column = series._column
        values = column.child(0) if column.kind == "dictionary" else column
        if values.kind not in ("string", *_LISTS):
            raise AttributeError(f"Can only use .str accessor with strings, not {values.kind}")
        self._holds_lists = values.kind in _LISTS

    def _run(self, function: Callable[..., Any], *arguments: object, **options: object) -> Any:
        return function(self._column.context, self._column, *arguments, **options)

    def _map(self, function: Callable[..., Any], *arguments: object, **options: object) -> Series:
        return self._series._with_column(self._run(function, *arguments, **options))

    def _predicate(self, answers: _core.Column, na: bool = False) -> Series:
        if not isinstance(na, bool):
            raise NotImplementedError("`na` must be True or False")
        if answers.null_count:
            context = answers.context
            answers = _core.fill_null(context, answers, _core.column_from_scalar(context, na, 1))
        return self._series._with_column(answers)

    def _matches(self, targets: list[Target], ignore_case: bool, na: bool) -> Series:
        return self._predicate(self._run(_core.text_matches, targets, ignore_case=ignore_case), na)

    # Replacing.

    def replace(
        self,
        pat: str | Sequence[str] | Mapping[str, str],
        repl: str | Sequence[str] | None = None,
        n: int = -1,
        case: bool | None = None,
        flags: int = 0,
        regex: bool = False,
    ) -> Series:
        """A list of targets is replaced in one pass, and a dict's pairs are applied in turn."""
        if isinstance(pat, Mapping):
            if repl is not None:
                raise ValueError("repl cannot be used when pat is a dictionary")
            result = self._series._with_column(self._column)
            for old, new in pat.items():
                result = StringMethods(result).replace(old, new, n, case, flags, regex)
            return result
        if callable(repl):
            raise NotImplementedError("str.replace does not support a callable `repl`")
        ignore_case = _ignores_case(case, flags)
        olds = pat if isinstance(pat, list | tuple) else [pat]
        news = repl if isinstance(repl, list | tuple) and olds is pat else [repl] * len(olds)
        if len(olds) != len(news):
            raise ValueError(f"pat has {len(olds)} items, but repl has {len(news)}")
        # pandas hands these to `re`, which reads a count of 0 and backslashes in its own way.
        if (regex or ignore_case) and (n == 0 or any("\\" in str(new) for new in news)):
            raise NotImplementedError(
                "str.replace does not support n=0 or a backslash in `repl` with regex or case=False"
            )
        groups = [_targets(old, regex) for old in olds]
        targets = [target for group in groups for target in group]
        if olds is not pat and targets == [("", False, False)]:
            return self._map(_core.text_replace, "", repl, n)
        if regex:
            _refuse_empty("replace", targets)
        replacements = [new for group, new in zip(groups, news, strict=True) for _ in group]
        return self._map(_core.text_replace_many, targets, replacements, n, ignore_case=ignore_case)

    def slice_replace(
        self, start: int | None = None, stop: int | None = None, repl: str | None = None
    ) -> Series:
        bounds = _position(start), _position(stop, _END)
        return self._map(_core.text_replace_slice, *bounds, "" if repl is None else repl)

    def _remove(self, target: Target) -> Series:
        targets = [] if target[0] == "" else [target]
        return self._map(_core.text_replace_many, targets, [""] * len(targets))

    def removeprefix(self, prefix: str) -> Series:
        return self._remove((prefix, True, False))

    def removesuffix(self, suffix: str) -> Series:
        return self._remove((suffix, False, True))

    # Searching.

    def len(self) -> Series:
        return self._map(_core.list_length if self._holds_lists else _core.text_length)

    def byte_count(self) -> Series:
        """The size of each string in UTF-8."""
        return self._map(_core.text_byte_length)

    def contains(
        self, pat: str, case: bool = True, flags: int = 0, na: bool = False, regex: bool = True
    ) -> Series:
        if not regex:
            only_defaults("str.contains with regex=False", flags=(flags, 0))
        ignore_case = _ignores_case(case, flags)
        if regex and isinstance(pat, str) and not ignore_case and (like := _patterns.as_like(pat)):
            return self._predicate(_any_line_like(self._column, like), na)
        return self._matches(_targets(pat, regex), ignore_case, na)

    def match(self, pat: str, case: bool = True, flags: int = 0, na: bool = False) -> Series:
        targets = [(text, True, at_end) for text, _, at_end in _targets(pat, True)]
        return self._matches(targets, _ignores_case(case, flags), na)

    def fullmatch(self, pat: str, case: bool = True, flags: int = 0, na: bool = False) -> Series:
        targets = [(text, True, True) for text, _, _ in _targets(pat, True)]
        return self._matches(targets, _ignores_case(case, flags), na)

    def startswith(self, pat: str | tuple[str, ...], na: bool = False) -> Series:
        texts = pat if isinstance(pat, tuple) else (pat,)
        return self._matches([(text, True, False) for text in texts], False, na)

    def endswith(self, pat: str | tuple[str, ...], na: bool = False) -> Series:
        texts = pat if isinstance(pat, tuple) else (pat,)
        return self._matches([(text, False, True) for text in texts], False, na)

    def like(self, pattern: str, esc: str | None = None) -> Series:
        """SQL's LIKE: `%` is any text and `_` any character, unless it follows `esc`."""
        return self._predicate(self._run(_core.text_like, pattern, "" if esc is None else esc))

    def find(self, sub: str, start: int = 0, end: int | None = None) -> Series:
        only_defaults("str.find", start=(start, 0), end=(end, None))
        return self._map(_core.text_find, sub)

    def rfind(self, sub: str, start: int = 0, end: int | None = None) -> Series:
        only_defaults("str.rfind", start=(start, 0), end=(end, None))
        return self._map(_core.text_find, sub, last=True)

    def count(self, pat: str, flags: int = 0) -> Series:
        targets = _targets(pat, True)
        _refuse_empty("count", targets)
        return self._map(_core.text_count, targets, ignore_case=_ignores_case(None, flags))

    isalnum = _class_test("alnum")
    isalpha = _class_test("alpha")
    isascii = _class_test("ascii")
    isdecimal = _class_test("decimal")
    isdigit = _class_test("digit")
    islower = _class_test("lower")
    isnumeric = _class_test("numeric")
    isspace = _class_test("space")
    istitle = _class_test("title")
    isupper = _class_test("upper")

    # Cutting, padding and case.

    def slice(
        self, start: int | None = None, stop: int | None = None, step: int | None = None
    ) -> Series:
        only_defaults("str.slice", step=(_position(step, 1), 1))
        if self._holds_lists:
            raise NotImplementedError("str.slice does not support lists")
        return self._map(_core.text_slice, _position(start), _position(stop, _END))

    def get(self, i: int) -> Series:
        index = _position(operator.index(i))
        return self._map(_core.list_get if self._holds_lists else _core.text_get, index)

    def __getitem__(self, key: int | builtins.slice) -> Series:
        if isinstance(key, slice):
            return self.slice(key.start, key.stop, key.step)
        return self.get(key)

    def __iter__(self) -> NoReturn:
        """Without this, Python would call __getitem__ for ever."""
        raise TypeError("'StringMethods' object is not iterable")

    def strip(self, to_strip: str | None = None) -> Series:
        return self._map(_core.text_strip, "both", to_strip)

    def lstrip(self, to_strip: str | None = None) -> Series:
        return self._map(_core.text_strip, "left", to_strip)

    def rstrip(self, to_strip: str | None = None) -> Series:
        return self._map(_core.text_strip, "right", to_strip)

    def pad(self, width: int, side: str = "left", fillchar: str = " ") -> Series:
        if len(fillchar) != 1:
            raise TypeError("fillchar must be a character, not str")
        return self._map(_core.text_pad, operator.index(width), side, fillchar)

    def ljust(self, width: int, fillchar: str = " ") -> Series:
        return self.pad(width, "right", fillchar)

    def rjust(self, width: int, fillchar: str = " ") -> Series:
        return self.pad(width, "left", fillchar)

    def center(self, width: int, fillchar: str = " ") -> Series:
        return self.pad(width, "both", fillchar)

    def zfill(self, width: int) -> Series:
        return self._map(_core.text_zfill, operator.index(width))

    def upper(self) -> Series:
        return self._map(_core.text_upper)

    def lower(self) -> Series:
        return self._map(_core.text_lower)

    # Splitting and joining.

    def split(
        self,
        pat: str | None = None,
        *,
        n: int | None = -1,
        expand: bool = False,
        regex: bool | None = None,
    ) -> Series | DataFrame:
        if pat is not None:
            targets = _targets(pat, regex if regex is not None else len(str(pat)) != 1)
            pat = targets[0][0]
            if targets != [(pat, False, False)] or (not pat and regex is not False):
                raise NotImplementedError("str.split supports only one literal as `pat`")
        limit = n or -1
        if not expand:
            return self._map(_core.text_split, pat, limit)
        table = self._run(_core.text_split_columns, pat, limit)
        if not table.column_count and self._run(_core.text_byte_length).null_count:
            table = _core.table_create(table.context, [self._run(_core.text_get, _END)])
        return self._series._frame_of(table, range(table.column_count))

    def join(self, sep: str) -> Series:
        if not self._holds_lists:
            raise NotImplementedError("str.join supports only lists of strings")
        return self._map(_core.text_join, sep)

    def cat(
        self,
        others: Series | Sequence[Series] | None = None,
        sep: str | None = None,
        na_rep: str | None = None,
        join: str = "left",
    ) -> Series | str:
        only_defaults("str.cat", join=(join, "left"))
        sep, context = "" if sep is None else sep, self._column.context
        if others is None:
            column = self._series.dropna()._column if na_rep is None else self._column
            joined = _core.text_join(context, column, sep, na_rep)
            return str(_core.column_get(context, joined, 0).as_py())
        listed: Sequence[Any] = others if isinstance(others, list | tuple) else [others]
        if not all(isinstance(other, type(self._series)) for other in listed):
            raise NotImplementedError(
                "str.cat supports only a Series or a list of them as `others`"
            )
        columns = [self._column, *(self._series._aligned(other) for other in listed)]
        return self._series._with_column(_core.text_concatenate(context, columns, sep, na_rep))
