"""The C API of colonnade.h, one to one. That header is the reference for what each call does."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypedDict, Unpack

_TypeLike: TypeAlias = Any  # A Type, a kind such as "int32", or a pyarrow type.
_ScalarLike: TypeAlias = Any  # A Scalar, a pyarrow scalar or a Python value.
_Ranges: TypeAlias = Iterable[tuple[int, int]]
_Requests: TypeAlias = Iterable[tuple[int, str | Aggregate]]

class _Match(TypedDict, total=False):
    nulls_match: bool
    nans_differ: bool
    nan_is_null: bool

class DeviceError(RuntimeError): ...

class Counters(NamedTuple):
    launches: int
    waits: int
    copies: int
    allocations: int
    bytes_in_use: int
    peak_bytes: int

class Buffers(NamedTuple):
    validity: int
    values: int
    offsets: int
    offset_width: int
    offset: int

class Context:
    device: str
    device_name: str
    fallback_reason: str
    stream: int
    def __init__(
        self,
        device: str | None = None,
        *,
        stream: int = 0,
        allocator: int = 0,
        memory_limit: int = 0,
        threads: int = 0,
    ) -> None: ...
    def counters(self) -> Counters: ...
    def synchronize(self) -> None: ...
    def trim(self) -> None: ...
    def force(self, setting: str, value: int) -> None: ...

class Type:
    kind: str
    scale: int
    unit: str | None
    zone: str | None
    ordered: bool
    children: list[Type]
    def __init__(self, source: _TypeLike) -> None: ...
    def __arrow_c_schema__(self) -> object: ...
    def to_arrow(self) -> Any: ...

class Scalar:
    type: Type
    value: Any
    def __init__(self, value: Any, type: _TypeLike) -> None: ...
    def to_arrow(self) -> Any: ...
    def as_py(self) -> Any: ...

class Column:
    context: Context
    type: Type
    kind: str
    null_count: int
    buffers: Buffers
    def __len__(self) -> int: ...
    def __arrow_c_schema__(self) -> object: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...
    def __arrow_c_device_array__(
        self, requested_schema: object = None
    ) -> tuple[object, object]: ...
    def to_arrow(self) -> Any: ...
    def child(self, index: int) -> Column: ...

class Table:
    context: Context
    rows: int
    column_count: int
    names: list[str]
    kinds: list[str]
    types: list[Type]
    null_counts: list[int]
    columns: list[Column]
    def __arrow_c_schema__(self) -> object: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...
    def __arrow_c_device_array__(
        self, requested_schema: object = None
    ) -> tuple[object, object]: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...
    def to_arrow(self) -> Any: ...
    def column(self, index: int) -> Column: ...

class KeySet:
    context: Context
    def __init__(self, context: Context, keys: Table, **match: Unpack[_Match]) -> None: ...
    def join(self, keys: Table, kind: str) -> Column: ...
    def contains(self, keys: Table) -> Column: ...

class Aggregate:
    def __init__(
        self,
        op: str,
        *,
        population: bool = False,
        or_identity: bool = False,
        keep_nulls: bool = False,
        min_count: int = 0,
    ) -> None: ...

def version() -> str: ...

# Columns and tables.
def table_create(
    context: Context, columns: Iterable[Column], names: Iterable[str] | None = None
) -> Table: ...
def table_select(context: Context, table: Table, indices: Iterable[int]) -> Table: ...
def column_from_host(
    context: Context, type: _TypeLike, length: int, values: int, validity: int = 0
) -> Column: ...
def column_to_host(context: Context, column: Column, values: int, validity: int = 0) -> None: ...
def column_from_scalar(context: Context, value: _ScalarLike, length: int) -> Column: ...
def sequence(context: Context, start: int, step: int, length: int) -> Column: ...
def column_get(context: Context, column: Column, row: int) -> Scalar: ...

# Arrow.
def column_import(
    context: Context, source: Any, *, copy: bool = False, trusted: bool = False
) -> Column: ...
def column_import_device(
    context: Context, source: Any, *, copy: bool = False, trusted: bool = False
) -> Column: ...
def table_import(
    context: Context, source: Any, *, copy: bool = False, trusted: bool = False
) -> Table: ...
def table_import_stream(
    context: Context, source: Any, *, copy: bool = False, trusted: bool = False
) -> Table: ...
def table_import_device(
    context: Context, source: Any, *, copy: bool = False, trusted: bool = False
) -> Table: ...

# Choosing and ordering rows.
def column_slice(context: Context, column: Column, begin: int, end: int) -> Column: ...
def slice(context: Context, table: Table, ranges: _Ranges) -> list[Table]: ...
def split(context: Context, table: Table, cuts: Iterable[int]) -> list[Table]: ...
def count_nulls(context: Context, column: Column, ranges: _Ranges) -> list[int]: ...
def count_valid(context: Context, column: Column, ranges: _Ranges) -> list[int]: ...
def gather(context: Context, table: Table, map: Column) -> Table: ...
def filter(context: Context, table: Table, mask: Column) -> Table: ...
def concatenate(context: Context, tables: Iterable[Table]) -> Table: ...
def sorted_order(
    context: Context,
    keys: Table,
    order: Sequence[tuple[bool, bool]] | None = None,
    *,
    nan_is_null: bool = False,
) -> Column: ...

# Membership. `kind` is "semi", "anti" or "not_in".
def membership_join(
    context: Context, left: Table, right: Table, kind: str, **match: Unpack[_Match]
) -> Column: ...
def table_contains(
    context: Context, haystack: Table, needles: Table, **match: Unpack[_Match]
) -> Column: ...
def column_contains(
    context: Context, haystack: Column, needles: Column, **match: Unpack[_Match]
) -> Column: ...
def scalar_contains(
    context: Context, haystack: Column, needle: _ScalarLike, **match: Unpack[_Match]
) -> bool: ...

# Aggregates. `order` is "any", "key" or "first_seen".
def groupby(
    context: Context,
    keys: Table,
    values: Table | None,
    aggregates: _Requests,
    *,
    order: str = "any",
    drop_null_keys: bool = False,
    nulls_first: bool = False,
    nan_is_null: bool = False,
) -> tuple[Table, Table]: ...
def reduce(
    context: Context, table: Table, aggregates: _Requests, *, nan_is_null: bool = False
) -> list[Scalar]: ...
def column_reduce(
    context: Context, column: Column, op: str, *, nan_is_null: bool = False
) -> Scalar: ...
def segmented_reduce(
    context: Context,
    table: Table,
    offsets: Column,
    aggregates: _Requests,
    *,
    nan_is_null: bool = False,
) -> Table: ...
def list_reduce(
    context: Context, lists: Column, aggregates: _Requests, *, nan_is_null: bool = False
) -> Table: ...

# Lists, structs and dictionaries.
def explode(
    context: Context, table: Table, column: int, *, outer: bool = False, positions: bool = False
) -> Table: ...
def list_length(context: Context, lists: Column) -> Column: ...
def list_get(context: Context, lists: Column, index: int) -> Column: ...
def list_contains(
    context: Context, lists: Column, needle: _ScalarLike, **match: Unpack[_Match]
) -> Column: ...
def list_leaves(context: Context, lists: Column) -> Column: ...
def struct_fields(context: Context, structs: Column) -> Table: ...
def dictionary_encode(
    context: Context, column: Column, index: _TypeLike = None, *, nan_is_null: bool = False
) -> Column: ...
def dictionary_decode(context: Context, column: Column) -> Column: ...
def dictionary_create(
    context: Context, indices: Column, keys: Column, *, ordered: bool = False
) -> Column: ...
def dictionary_indices(context: Context, column: Column) -> Column: ...
def dictionary_unify(context: Context, columns: Iterable[Column]) -> list[Column]: ...

# Values.
def compare(
    context: Context,
    left: Column,
    comparison: str,
    right: Column,
    *,
    missing_is_false: bool = False,
) -> Column: ...
def logic(context: Context, left: Column, op: str, right: Column | None = None) -> Column: ...
def is_null(context: Context, column: Column, *, nan_is_null: bool = False) -> Column: ...
def fill_null(
    context: Context, column: Column, fill: Column, *, nan_is_null: bool = False
) -> Column: ...
def cast(
    context: Context,
    column: Column,
    type: _TypeLike,
    *,
    null_on_error: bool = False,
    nan_is_null: bool = False,
) -> Column: ...

# Strings.
