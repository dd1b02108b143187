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
    dtypes: Any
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
        quantile: float = 0.5,
        interpolation: str = "linear",
        nth: int = 0,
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
def address_of(array: Any) -> int: ...
def table_to_host(context: Context, table: Table, missing: _ScalarLike, values: int) -> None: ...
def table_from_host(
    context: Context,
    missing: _ScalarLike,
    rows: int,
    count: int,
    values: int,
    *,
    by_row: bool = False,
) -> Table: ...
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
def true_rows(context: Context, mask: Column) -> Column: ...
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

_Targets: TypeAlias = Iterable[str | tuple[str, bool, bool]]

def unicode_version() -> str: ...
def text_replace(
    context: Context, column: Column, target: str, replacement: str, limit: int = -1
) -> Column: ...
def text_replace_many(
    context: Context,
    column: Column,
    targets: _Targets,
    replacements: Iterable[str],
    limit: int = -1,
    *,
    ignore_case: bool = False,
) -> Column: ...
def text_replace_slice(
    context: Context, column: Column, start: int, stop: int, replacement: str
) -> Column: ...
def text_length(context: Context, column: Column) -> Column: ...
def text_byte_length(context: Context, column: Column) -> Column: ...
def text_contains(context: Context, column: Column, target: str) -> Column: ...
def text_starts_with(context: Context, column: Column, prefix: str) -> Column: ...
def text_ends_with(context: Context, column: Column, suffix: str) -> Column: ...
def text_matches(
    context: Context, column: Column, targets: _Targets, *, ignore_case: bool = False
) -> Column: ...
def text_count(
    context: Context, column: Column, targets: _Targets, *, ignore_case: bool = False
) -> Column: ...
def text_like(context: Context, column: Column, pattern: str, escape: str = "") -> Column: ...
def text_find(context: Context, column: Column, target: str, *, last: bool = False) -> Column: ...
def text_is(context: Context, column: Column, kind: str) -> Column: ...
def text_slice(context: Context, column: Column, start: int, stop: int) -> Column: ...
def text_get(context: Context, column: Column, index: int) -> Column: ...
def text_strip(
    context: Context, column: Column, side: str = "both", characters: str | None = None
) -> Column: ...
def text_pad(
    context: Context, column: Column, width: int, side: str, fill: str = " "
) -> Column: ...
def text_zfill(context: Context, column: Column, width: int) -> Column: ...
def text_upper(context: Context, column: Column) -> Column: ...
def text_lower(context: Context, column: Column) -> Column: ...
def text_split(
    context: Context, column: Column, separator: str | None = None, limit: int = -1
) -> Column: ...
def text_split_columns(
    context: Context, column: Column, separator: str | None = None, limit: int = -1
) -> Table: ...
def text_join(
    context: Context, lists: Column, separator: str, null_text: str | None = None
) -> Column: ...
def text_concatenate(
    context: Context, columns: Iterable[Column], separator: str = "", null_text: str | None = None
) -> Column: ...
def scatter(context: Context, target: Table, map: Column, source: Table) -> Table: ...
def hash_rows(context: Context, keys: Table, *, seed: int = 0) -> Column: ...
def hash_partition(
    context: Context, table: Table, keys: Table, parts: int, *, seed: int = 0
) -> tuple[Table, list[int]]: ...
def partition(
    context: Context, table: Table, numbers: Column, parts: int
) -> tuple[Table, list[int]]: ...
def pack(context: Context, table: Table) -> Column: ...
def unpack(context: Context, packed: Column) -> Table: ...

# Joins. `kind` is "inner", "left", "right", "full", "cross", "semi" or "anti". A map is None only
# with `skip_identity`, and on the right of a semi or anti join.

class _Join(_Match, total=False):
    ordered: bool
    skip_identity: bool
    condition: Expression | None
    left_values: Table | None
    right_values: Table | None

class JoinIndex:
    context: Context
    is_unique: bool
    def __init__(self, context: Context, right: Table, **match: Unpack[_Match]) -> None: ...
    def join(self, left: Table, kind: str, **options: Unpack[_Join]) -> tuple[Any, Any]: ...
    def size(self, left: Table, kind: str, **options: Unpack[_Join]) -> int: ...

def join(
    context: Context, left: Table, right: Table, kind: str, **options: Unpack[_Join]
) -> tuple[Any, Any]: ...
def join_size(
    context: Context, left: Table, right: Table, kind: str, **options: Unpack[_Join]
) -> int: ...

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

class Expression:
    """`op` is a cln_operator in lower case, such as "add" or "if_else".

    An operand is an Expression, a Column (for its values) or a scalar (for a literal).
    """

    def __init__(
        self,
        op: str,
        *operands: Any,
        column: int = 0,
        type: Any = None,
        digits: int = 0,
        missing_is_false: bool = False,
    ) -> None: ...

def evaluate(context: Context, table: Table, expressions: Iterable[Expression | Any]) -> Table: ...
def with_column_numbers(expression: Expression | Any, columns: Iterable[Column]) -> Expression: ...
def evaluate_each(
    context: Context, tables: Iterable[Table], expressions: Iterable[tuple[list[int], Any]]
) -> Table: ...
def evaluate_column(context: Context, table: Table, expression: Expression | Any) -> Column: ...
def expression_type(context: Context, table: Table | None, expression: Expression) -> Type: ...

class TimeSpelling(NamedTuple):
    fraction_digits: int
    with_offset: bool
    without_offset: bool
    least_offset: int
    greatest_offset: int

def time_get(context: Context, column: Column, field: str) -> Column: ...
def time_round(
    context: Context,
    column: Column,
    rounding: str,
    *,
    nanoseconds: int = 0,
    months: int = 0,
    from_monday: bool = False,
    repeated: str = "fail",
    skipped: str = "fail",
) -> Column: ...
def time_add_months(
    context: Context,
    column: Column,
    months: Column,
    days: int = 0,
    *,
    repeated: str = "fail",
    skipped: str = "fail",
) -> Column: ...
def time_localize(
    context: Context,
    column: Column,
    zone: str | None,
    *,
    repeated: str = "fail",
    skipped: str = "fail",
) -> Column: ...
def time_convert(context: Context, column: Column, zone: str | None) -> Column: ...
def time_format(context: Context, column: Column, format: str) -> Column: ...
def time_parse(
    context: Context,
    column: Column,
    format: str,
    type: Any,
    *,
    null_on_error: bool = False,
    repeated: str = "fail",
    skipped: str = "fail",
) -> tuple[Column, TimeSpelling]: ...

# Reshaping and covariance.
def grid_sequence(
    context: Context, outer: int, inner: int, outer_step: int, inner_step: int, start: int = 0
) -> Column: ...
def one_hot(
    context: Context, codes: Table, ranges: Iterable[tuple[int, int]], type: Any
) -> Table: ...
def covariance(
    context: Context,
    table: Table,
    *,
    correlation: bool = False,
    skip_infinite: bool = False,
    ddof: int = 0,
    min_count: int = 0,
) -> Table: ...

# Memory of other libraries. A device is DLPack's pair of a type and a number.
class Tensor(NamedTuple):
    address: int
    kind: str
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None
    device: tuple[int, int]
    owner: object

class Loan:
    column: Column
    def __init__(self, column: Column) -> None: ...

def context_follow_stream(context: Context, stream: int) -> None: ...
def tensor_to_dlpack(tensor: Tensor, *, versioned: bool, copied: bool) -> object: ...
def tensor_from_dlpack(capsule: object) -> Tensor: ...
def column_from_memory(
    context: Context,
    type: Any,
    address: int,
    length: int,
    device: tuple[int, int],
    owner: object,
    *,
    copy: bool = False,
) -> Column: ...
def context_follow_device(context: Context) -> None: ...
def device_of_memory(address: int) -> int: ...
def import_any(context: Context, source: Any) -> Column | Table: ...
def device_stream_of(source: Any, device_type: int) -> object: ...

# Rearranging columns. These are several calls of the C API each.
def table_of_spans(context: Context, spans: Iterable[tuple[Table, int, int]]) -> Table: ...
def alike_columns(table: Table, *others: Table, by_nulls: bool = False) -> list[list[int]]: ...
def stack_columns(context: Context, table: Table) -> Column: ...
def unstack_column(context: Context, column: Column, count: int) -> Table: ...
def differing_columns(left: Table, right: Table) -> list[int] | None: ...
def column_bytes(table: Table) -> list[int]: ...
def dictionary_create_many(
    context: Context, indices: Iterable[Column], keys: Iterable[Column], *, ordered: bool = False
) -> list[Column]: ...
