"""Whether two tables hold the same values in the same types."""

from colonnade import _core as core
from colonnade._categories import same_categories
from colonnade._columns import same_buffers, same_values
from colonnade._core import Table
from colonnade._dtypes import FLOATS, NESTED


def _same_cells(left: int, right: int, may_be_missing: bool) -> "core.Expression":
    sides = core.Expression("column", column=left), core.Expression("column", column=right)
    equal = core.Expression("equal", *sides, missing_is_false=True)
    if not may_be_missing:
        return equal
    missing = [core.Expression("not_equal", side, side, missing_is_false=True) for side in sides]
    return core.Expression("or", equal, core.Expression("and", *missing))


def same_tables(left: Table, right: Table) -> bool:
    """Takes tables of one shape. Missing values equal each other."""
    context, count = left.context, left.column_count
    both = core.table_of_spans(context, [(left, 0, count), (right, 0, count)])
    null_counts, tests = both.null_counts, []
    for i, (mine, theirs) in enumerate(zip(left.columns, right.columns, strict=True)):
        kind = mine.kind
        if kind != theirs.kind or (kind == "dictionary" and not same_categories(mine, theirs)):
            return False
        if kind not in ("string", "binary", "dictionary") and mine.type != theirs.type:
            return False
        if kind in NESTED or kind == "null":
            if not same_values(mine, theirs):
                return False
        elif not same_buffers(mine, theirs):
            tests.append(_same_cells(i, count + i, bool(null_counts[i]) or kind in FLOATS))
    if not tests:
        return True
    same = core.evaluate(context, both, tests)
    asked = [(i, "all") for i in range(len(tests))]
    return all(result.value is not False for result in core.reduce(context, same, asked))
