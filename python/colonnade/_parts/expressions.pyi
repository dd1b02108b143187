from collections.abc import Iterable
from typing import Any

from colonnade._core import Column, Context, Table, Type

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
    def replacing(self, old: tuple[Column, ...], new: tuple[Column, ...]) -> Expression: ...

def evaluate(context: Context, table: Table, expressions: Iterable[Expression | Any]) -> Table: ...
def evaluate_column(context: Context, table: Table, expression: Expression | Any) -> Column: ...
def expression_type(context: Context, table: Table | None, expression: Expression) -> Type: ...
