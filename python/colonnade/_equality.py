"""Whether two tables hold the same values in the same types."""

from colonnade import _core as core
from colonnade._categories import on_shared_categories
from colonnade._columns import same_values, side_by_side
from colonnade._core import Expression, Table
from colonnade._dtypes import FLOATS, NESTED, NUMPY_KINDS


def _same_cells(left: int, right: int, may_be_missing: bool) -> Expression:
    sides = Expression("column", column=left), Expression("column", column=right)
    equal = Expression("equal", *sides, missing_is_false=True)
    if not may_be_missing:
        return equal
    missing = [Expression("not_equal", side, side, missing_is_false=True) for side in sides]
    return Expression("or", equal, Expression("and", *missing))


def same_tables(left: Table, right: Table) -> bool:
    """Takes tables of one shape. Missing values equal each other."""
    positions = core.differing_columns(left, right)
    if not positions:
        return positions is not None
    context, count = left.context, left.column_count
    kinds, null_counts, tests = left.kinds, left.null_counts, []
    pairs = [[left.column(i), right.column(i)] for i in positions if kinds[i] == "dictionary"]
    if len(on_shared_categories(pairs)) < len(pairs):
        return False
    for i in positions:
        kind = kinds[i]
        if kind not in NUMPY_KINDS and kind not in ("string", "binary", "dictionary"):
            mine, theirs = left.column(i), right.column(i)
            if mine.type != theirs.type:
                return False
            if kind in NESTED or kind == "null":
                if not same_values(mine, theirs):
                    return False
                continue
        tests.append(_same_cells(i, count + i, bool(null_counts[i]) or kind in FLOATS))
    if not tests:
        return True
    same = core.evaluate(context, side_by_side(left, right), tests)
    asked = [(i, "all") for i in range(len(tests))]
    return all(result.value is not False for result in core.reduce(context, same, asked))
