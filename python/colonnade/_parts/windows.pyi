from collections.abc import Iterable

from colonnade._core import Aggregate, Column, Context, Table

class Window:
    def __init__(
        self,
        op: str,
        aggregate: str | Aggregate = "sum",
        *,
        rows: int = 0,
        lead: int = 0,
        finite_floats: bool = False,
    ) -> None: ...

def transform(
    context: Context,
    keys: Table,
    values: Table | None,
    aggregates: Iterable[tuple[int, str | Aggregate]],
    *,
    drop_null_keys: bool = False,
    nan_is_null: bool = False,
) -> Table: ...
def window(
    context: Context,
    keys: Table | None,
    values: Table | None,
    functions: Iterable[tuple[int, Window]],
    *,
    drop_null_keys: bool = False,
    nan_is_null: bool = False,
) -> Table: ...
def reduce_rows(
    context: Context, table: Table, aggregate: str | Aggregate, *, nan_is_null: bool = False
) -> Column: ...
