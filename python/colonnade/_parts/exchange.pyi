from collections.abc import Iterable
from typing import Any, NamedTuple

from colonnade._core import Column, Context, Table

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
