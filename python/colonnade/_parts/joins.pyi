from typing import Any, Unpack

from colonnade._core import Context, Expression, Table, _Match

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
