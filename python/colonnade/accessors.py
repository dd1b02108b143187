"""`Series.cat`, `Series.list` and `Series.struct`."""

from __future__ import annotations

import operator
from collections.abc import Container
from typing import Any, ClassVar

import colonnade as cl
from colonnade import _core as core
from colonnade._categories import code_kind, codes_of, normalized, with_categories
from colonnade._columns import alone, converted, take
from colonnade._core import Column, Scalar, Type
from colonnade._dtypes import LISTS
from colonnade._host import is_missing, is_scalar, to_arrow_array, upload
from colonnade._labels import Labels, RowAxis, numbered
from colonnade._lazy import np, pd
from colonnade._unsupported import Partial, refusing, unsupported


def _on_host(values: Any) -> Any:
    return values.to_pandas() if isinstance(values, cl.Series | cl.Index) else values


class _Accessor(Partial):
    _name: ClassVar[str]
    _kinds: ClassVar[Container[str]]

    def __init__(self, series: cl.Series) -> None:
        self._series, self._column = series, series._column
        self._context = self._column.context
        if self._column.kind not in self._kinds:
            raise AttributeError(
                f"Cannot use the .{self._name} accessor with {self._column.kind} values"
            )

    def _result(self, column: Column) -> cl.Series:
        return self._series._with_column(normalized(column))

    __iter__ = refusing("__iter__")


class CategoricalAccessor(_Accessor):
    _name, _kinds = "cat", ("dictionary",)

    @property
    def categories(self) -> cl.Index:
        return cl.Index._make(alone(self._column.child(0)), RowAxis((None,)), Labels(()))

    @property
    def ordered(self) -> bool:
        return self._column.type.ordered

    @property
    def codes(self) -> cl.Series:
        """-1 for a missing value."""
        kind = code_kind(len(self._column.child(0)))
        codes = converted(codes_of(self._column), Type(kind))
        if codes.null_count:
            codes = core.fill_null(
                self._context, codes, core.column_from_scalar(self._context, Scalar(-1, kind), 1)
            )
        return self._result(codes).rename(None)

    def _relabelled(self, categories: Column, ordered: bool) -> cl.Series:
        """Every code stays as it is."""
        column, codes = self._column, codes_of(self._column)
        needed = Type(code_kind(len(categories)))
        if needed.to_arrow().bit_width > codes.type.to_arrow().bit_width:
            column = converted(codes, needed)
        made = core.dictionary_create_many(self._context, [column], [categories], ordered=ordered)
        return self._series._with_column(made[0])

    def _changed(self, method: str, argument: Any, **options: Any) -> Any:
        """The dtype after a change of categories, which pandas checks without any rows."""
        model = pd.Categorical.from_codes(
            np.empty(0, "int8"), dtype=self._series.dtype, validate=False
        )
        return getattr(model, method)(_on_host(argument), **options).dtype

    def as_ordered(self) -> cl.Series:
        return self._relabelled(self._column.child(0), True)

    def as_unordered(self) -> cl.Series:
        return self._relabelled(self._column.child(0), False)

    def add_categories(self, new_categories: Any) -> cl.Series:
        categories = self._changed("add_categories", new_categories).categories
        return self._relabelled(upload(self._context, categories), self.ordered)

    def rename_categories(self, new_categories: Any) -> cl.Series:
        old, new = self.categories, _on_host(new_categories)
        if pd.api.types.is_dict_like(new):
            new = [new.get(each, each) for each in old.tolist()]
        elif callable(new):
            new = list(map(new, old.tolist()))
        categories = pd.CategoricalDtype(new).categories
        if len(categories) != len(old):
            raise ValueError("new categories need to have the same number of items as the old")
        return self._relabelled(upload(self._context, categories), self.ordered)

    def remove_categories(self, removals: Any) -> cl.Series:
        old = self.categories.to_pandas()
        removals = pd.Index([removals] if is_scalar(removals) else _on_host(removals))
        removals = removals.unique().dropna()
        kept = old.difference(removals, sort=False if self.ordered else None)
        if len(kept) + len(removals) != len(old):
            strangers = set(removals.difference(old))
            raise ValueError(f"removals must all be in old categories: {strangers}")
        column = with_categories(self._column, upload(self._context, kept), self.ordered)
        return self._series._with_column(column)

    def reorder_categories(self, new_categories: Any, ordered: bool | None = None) -> cl.Series:
        return self._series.astype(
            self._changed("reorder_categories", new_categories, ordered=ordered)
        )

    def set_categories(
        self, new_categories: Any, ordered: bool | None = None, rename: bool = False
    ) -> cl.Series:
        if rename:
            raise unsupported("cat.set_categories(rename=True)")
        return self._series.astype(self._changed("set_categories", new_categories, ordered=ordered))

    def remove_unused_categories(self) -> cl.Series:
        codes = alone(codes_of(self._column))
        used, _ = core.groupby(self._context, codes, None, (), order="key", drop_null_keys=True)
        categories = take(self._column.child(0), used.column(0))
        return self._series._with_column(with_categories(self._column, categories, self.ordered))


class ListAccessor(_Accessor):
    _name, _kinds = "list", LISTS
    _pandas_names = "flatten"

    def len(self) -> cl.Series:
        return self._result(core.list_length(self._context, self._column))

    def get(self, index: int) -> cl.Series:
        """Missing where a list is too short. A negative index counts from the end."""
        if not hasattr(index, "__index__"):
            raise unsupported(f"list.get(index={type(index).__name__})")
        return self._result(core.list_get(self._context, self._column, operator.index(index)))

    def __getitem__(self, index: int) -> cl.Series:
        """Unlike `get`, and as in pandas, a list that is too short is an error."""
        result = self.get(index)
        if self.len().min() <= (index if index >= 0 else -index - 1):
            raise ValueError(f"Index {index} is out of bounds for a list")
        return result

    def contains(self, search_key: Any) -> cl.Series:
        """Missing for a missing list."""
        if is_missing(search_key):
            needle = Scalar(None, self._column.type.children[0])
        else:
            needle = to_arrow_array([search_key])[0]
        return self._result(
            core.list_contains(
                self._context, self._column, needle, nulls_match=True, nan_is_null=True
            )
        )

    @property
    def leaves(self) -> cl.Series:
        """The elements under every level of lists, with a new index."""
        leaves = normalized(core.list_leaves(self._context, self._column))
        return cl.Series._make(alone(leaves), numbered(len(leaves)), self._series._labels)


class StructAccessor(_Accessor):
    _name, _kinds = "struct", ("struct",)

    @property
    def dtypes(self) -> Any:
        return self._series.head(0).to_pandas().struct.dtypes

    def field(self, name_or_index: str | int | list[str | int]) -> cl.Series:
        """A list of names or positions is a path through nested structs."""
        if isinstance(name_or_index, list):
            series = self._series
            for step in name_or_index:
                series = series.struct.field(step)
            return series
        fields = core.struct_fields(self._context, self._column)
        names = fields.names
        position = (
            name_or_index
            if isinstance(name_or_index, int)
            else Labels(names).find_one(name_or_index)
        )
        return self._result(fields.column(position)).rename(names[position])

    def explode(self) -> cl.DataFrame:
        """A column for each field."""
        fields = core.struct_fields(self._context, self._column)
        return self._series._frame_of(fields, fields.names)._with_clean_categories()
