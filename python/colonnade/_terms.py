"""Columns that are not computed yet, and computing many of them in one call.

An operator or method is a *rule*: a function from terms and scalars to a term, which holds pandas'
choices of type and meaning. Operators, NumPy's functions and `eval` share the rules.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import colonnade as cl
from colonnade import _core as core
from colonnade._categories import codes_of
from colonnade._columns import alone, worth_stacking
from colonnade._core import Column, Expression, Table, Type
from colonnade._dtypes import FLOATS, NESTED
from colonnade._labels import Labels, numbered

_SHARED_FROM = 5  # With this many columns, those of one type share one run of a rule.
_UNSHARED_KINDS = NESTED | {"dictionary"}


class Fallback(NamedTuple):
    """For the results whose type, or whose error, pandas chooses by the data.

    If each test is true in some row, the result is `instead()`, which may raise. With `on_failure`
    the tests are run only to explain an overflow.
    """

    tests: tuple[Term, ...]
    instead: Callable[[], Term]
    on_failure: bool = False


class Term:
    """An expression with the rows of `table`."""

    __slots__ = ("_type", "expression", "fallback", "may_be_null", "table")

    def __init__(self, expression: Any, table: Table, may_be_null: bool = True) -> None:
        self.expression = expression
        self.table = table
        self.may_be_null = may_be_null
        self.fallback: Fallback | None = None
        self._type: Type | None = None

    @property
    def type(self) -> Type:
        if self._type is None:
            self._type = core.expression_type(self.table.context, None, self.expression)
        return self._type

    @property
    def kind(self) -> str:
        return self.type.kind

    @property
    def value_type(self) -> Type:
        return self.type.children[0] if self.kind == "dictionary" else self.type

    def apply(self, op: str, *others: Any, **options: Any) -> Term:
        """The other operands are terms or literals."""
        operands = [each.expression if isinstance(each, Term) else each for each in others]
        return Term(Expression(op, self.expression, *operands, **options), self.table)

    def beside(self, source: Any) -> Term:
        """A term for a column or a literal."""
        if isinstance(source, Column):
            return Values(source, self.table)
        return Term(source, self.table, getattr(source, "value", source) is None)

    def cast(self, to: Type | str) -> Term:
        return self.apply("cast", type=to)

    def without_nan(self) -> Term:
        return self.apply("nan_to_null") if self.kind in FLOATS else self

    @property
    def may_be_missing(self) -> bool:
        return self.may_be_null or self.kind in FLOATS

    def is_missing(self) -> Term:
        if self.kind == "dictionary":  # No category is missing, so the codes tell.
            return self.beside(codes_of(self.computed())).apply("is_null")
        return self.without_nan().apply("is_null")

    def is_present(self) -> Term:
        return self.is_missing().apply("not")

    def unless(self, fallback: Fallback) -> Term:
        guarded = Term(self.expression, self.table, self.may_be_null)
        guarded.fallback = fallback
        return guarded

    def computed(self) -> Column:
        return computed(self.table, [self]).column(0)

    def series(self) -> Any:
        """For the steps that a series' methods take."""
        return cl.Series._make(alone(self.computed()), numbered(self.table.rows), Labels((None,)))


class Peers(NamedTuple):
    """Like columns that a rule takes in turn, and what its first run has found out for them all."""

    columns: list[Column]
    found: dict[Any, list[Any]]


class Values(Term):
    """A column, with the table's rows or with one."""

    __slots__ = ("among", "kind", "was_read")
    kind: str

    def __init__(self, column: Column, table: Table) -> None:
        self.expression = column
        self.table = table
        self.may_be_null = column.null_count > 0
        self.fallback = self._type = None
        self.kind = column.kind
        self.was_read = False
        self.among: tuple[Peers, int] | None = None

    @property
    def type(self) -> Type:
        of: Type = self.expression.type
        return of

    def computed(self) -> Column:
        self.was_read = True
        column: Column = self.expression
        return column if len(column) == self.table.rows else super().computed()


def term_of(column: Column) -> Values:
    return Values(column, alone(column))


def raising(error: Exception) -> Callable[[], Term]:
    def instead() -> Term:
        raise error

    return instead


def _fall_back(table: Table, terms: list[Any], on_failure: bool) -> None:
    pending = {
        i: term.fallback
        for i, term in enumerate(terms)
        if isinstance(term, Term) and term.fallback and term.fallback.on_failure == on_failure
    }
    if not pending:
        return
    tests = [test.expression for fallback in pending.values() for test in fallback.tests]
    masks = core.evaluate(table.context, table, tests)
    found = iter(core.reduce(table.context, masks, [(i, "any") for i in range(len(tests))]))
    for i, fallback in pending.items():
        answers = [next(found).value for _ in fallback.tests]
        if all(answers):
            terms[i] = fallback.instead()


def computed(table: Table, terms: list[Any]) -> Table:
    """A column for each term, expression or column."""
    for term in terms:
        if isinstance(term, Term) and term.fallback:
            _fall_back(table, terms, False)
            break
    expressions = [term.expression if isinstance(term, Term) else term for term in terms]
    try:
        return core.evaluate(table.context, table, expressions)
    except OverflowError:
        _fall_back(table, terms, True)
        raise


def each_column(rule: Callable[..., Term], sides: Sequence[Table], by_row: bool = False) -> Table:
    """Applies a rule to the first column of each side, then to the second, and so on.

    `by_row` promises that each row's result depends on that row alone.
    """
    table = sides[0]
    if table.column_count >= _SHARED_FROM:
        try:
            return _each_type(rule, sides, by_row)
        except OverflowError:
            pass  # Column by column, a fallback can explain it.
    rows = zip(*[side.columns for side in sides], strict=True)
    return computed(table, [rule(*[Values(column, table) for column in row]) for row in rows])


def _each_type(rule: Callable[..., Term], sides: Sequence[Table], by_row: bool) -> Table:
    """A rule that looks only at types is run once for all the columns that have them."""
    table = sides[0]
    shared: list[tuple[list[int], Any]] = []
    own: dict[int, Any] = {}

    def operands_at(position: int, among: tuple[Peers, int] | None) -> list[Values]:
        operands = [Values(side.column(position), table) for side in sides]
        operands[0].among = among
        return operands

    for group in core.alike_columns(*sides, by_nulls=True):
        are_categoricals = table.column(group[0]).kind == "dictionary"
        peers = Peers([table.column(i) for i in group], {}) if are_categoricals else None
        operands = operands_at(group[0], peers and (peers, 0))
        result = rule(*operands)
        model = as_model(result, operands)
        if model is not None:
            shared.append((group, model))
        elif by_row and _can_stack(operands, len(group)):
            own.update(zip(group, _on_stacks(rule, sides, group), strict=True))
        else:
            own[group[0]] = result
            for number, i in enumerate(group[1:], 1):
                own[i] = rule(*operands_at(i, peers and (peers, number)))
    if own:
        made = computed(table, [own[i] for i in sorted(own)])
        if not shared:
            return made
        shared += [([i], column) for i, column in zip(sorted(own), made.columns, strict=True)]
    return core.evaluate_each(table.context, sides, shared)


def as_model(result: Term, operands: Sequence[Values]) -> Expression | None:
    """The result with operand i as column i, if it holds for any columns that are like them.

    It cannot explain an overflow, as the result's fallback may.
    """
    if any(each.was_read or each.kind in _UNSHARED_KINDS for each in operands):
        return None
    if result.fallback and not result.fallback.on_failure:
        return None
    try:
        return core.with_column_numbers(result.expression, [each.expression for each in operands])
    except LookupError:
        return None


def _can_stack(operands: list[Values], count: int) -> bool:
    rows = operands[0].table.rows
    return worth_stacking(count, rows) and all(
        len(each.expression) == rows and each.kind not in _UNSHARED_KINDS for each in operands
    )


def _on_stacks(rule: Callable[..., Term], sides: Sequence[Table], group: list[int]) -> list[Column]:
    context = sides[0].context
    stacks = [core.stack_columns(context, core.table_select(context, t, group)) for t in sides]
    result = rule(*map(term_of, stacks)).computed()
    return core.unstack_column(context, result, len(group)).columns
