from collections.abc import Sequence

from colonnade._core import Column, Context, Table

# Sorting and ranking. `order` has a pair (descending, nulls_first) for each key.
def sort(
    context: Context,
    table: Table,
    keys: Table,
    order: Sequence[tuple[bool, bool]] | None = None,
    *,
    nan_is_null: bool = False,
) -> Table: ...
def is_sorted(
    context: Context,
    keys: Table,
    order: Sequence[tuple[bool, bool]] | None = None,
    *,
    nan_is_null: bool = False,
) -> bool: ...
def top_k(
    context: Context,
    keys: Table,
    k: int,
    order: Sequence[tuple[bool, bool]] | None = None,
    *,
    ties: str = "first",
    nan_is_null: bool = False,
) -> Column: ...
def search_sorted(
    context: Context,
    haystack: Table,
    needles: Table,
    order: Sequence[tuple[bool, bool]] | None = None,
    *,
    after_equal: bool = False,
    nan_is_null: bool = False,
) -> Column: ...
def rank(
    context: Context,
    values: Table,
    keys: Table | None = None,
    *,
    method: str = "average",
    descending: bool = False,
    nulls_first: bool = False,
    rank_nulls: bool = False,
    fraction: bool = False,
    drop_null_keys: bool = False,
    nan_is_null: bool = False,
) -> Table: ...

# Distinct rows. `keep` is "first", "last", "none" or "any", and `by_count` is "commonest",
# "rarest" or "unsorted". `order` is that of groupby.
def distinct(
    context: Context, table: Table, keys: Table, keep: str = "first", *, nan_is_null: bool = False
) -> Table: ...
def duplicated(
    context: Context, keys: Table, keep: str = "first", *, nan_is_null: bool = False
) -> Column: ...
def value_counts(
    context: Context,
    keys: Table,
    by_count: str = "commonest",
    *,
    order: str = "first_seen",
    drop_null_keys: bool = False,
    nan_is_null: bool = False,
) -> tuple[Table, Column]: ...
def factorize(
    context: Context,
    keys: Table,
    *,
    order: str = "first_seen",
    drop_null_keys: bool = False,
    nan_is_null: bool = False,
) -> tuple[Column, Table]: ...
