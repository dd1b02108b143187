"""Turns the text of `eval` and `query` into terms. Only the syntax named here has any effect."""

from __future__ import annotations

import ast
import math
import operator
import re
from collections import ChainMap
from collections.abc import Callable, Hashable
from functools import lru_cache, partial, reduce
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._arithmetic import UFUNCS, arithmetic, inverted, logic, signed
from colonnade._base import Base
from colonnade._compare import comparison
from colonnade._construct import adopted
from colonnade._core import Expression, Table
from colonnade._host import is_missing, is_scalar
from colonnade._labels import Labels
from colonnade._lazy import np, pd
from colonnade._terms import Term, Values, as_model, computed
from colonnade._unsupported import unsupported

Variables = ChainMap

MAX_TEXT = 100_000
_MOST_FUSED_MEMBERS = 8
_REMEMBERED_TEXTS = 16  # On a small frame, parsing takes longer than the rows do.

# Strings pass unchanged. As in pandas, & and | bind as loosely as `and` and `or`.
_TOKENS = re.compile(
    r"""("(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|#.*)|`((?:[^`]|``)*+)`|@(\w+)|([&|])"""
)

_MEMBER_TESTS = (ast.In, ast.NotIn)
_SYNTAX = (
    *(ast.Constant, ast.Name, ast.List, ast.Tuple, ast.Attribute, ast.Call),
    *(ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare),
)
_BINARY: dict[type, tuple[Callable[..., Term], Callable[..., Any]]] = {
    ast.Add: (partial(arithmetic, "add"), operator.add),
    ast.Sub: (partial(arithmetic, "subtract"), operator.sub),
    ast.Mult: (partial(arithmetic, "multiply"), operator.mul),
    ast.Div: (partial(arithmetic, "divide"), operator.truediv),
    ast.FloorDiv: (partial(arithmetic, "floor_divide"), operator.floordiv),
    ast.Mod: (partial(arithmetic, "modulo"), operator.mod),
    ast.Pow: (partial(arithmetic, "power"), operator.pow),
    ast.And: (partial(logic, "and"), operator.and_),
    ast.Or: (partial(logic, "or"), operator.or_),
    ast.Eq: (partial(comparison, "equal"), operator.eq),
    ast.NotEq: (partial(comparison, "not_equal"), operator.ne),
    ast.Lt: (partial(comparison, "less"), operator.lt),
    ast.LtE: (partial(comparison, "less_equal"), operator.le),
    ast.Gt: (partial(comparison, "greater"), operator.gt),
    ast.GtE: (partial(comparison, "greater_equal"), operator.ge),
}
_UNARY: dict[type, tuple[Callable[..., Term], Callable[..., Any]]] = {
    ast.USub: (partial(signed, "negate"), operator.neg),
    ast.UAdd: (partial(signed, "positive"), operator.pos),
    ast.Invert: (inverted, lambda value: not value if isinstance(value, bool) else ~value),
    ast.Not: (inverted, operator.not_),
}
# What may be named after a column's dot, and after that of its `.str` or `.dt`.
_METHODS = frozenset(
    """abs all any astype between clip count cummax cummin cumprod cumsum diff duplicated fillna
    isin isna isnull mask max mean median min notna notnull nunique quantile rank round shift std
    sum var where""".split()  # noqa: SIM905
)


class _Member:
    """An accessor or a method, which is all that an attribute may give besides values."""

    def __init__(self, target: Any) -> None:
        self.target = target


def _operands(node: ast.AST) -> list[ast.expr]:
    if not isinstance(node, _SYNTAX):
        raise unsupported(f"{type(node).__name__} in an expression")
    if isinstance(node, ast.Call):
        method = [] if isinstance(node.func, ast.Name) else [node.func]
        return [*method, *node.args, *(each.value for each in node.keywords)]
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _folded(kind: type, left: Any, right: Any) -> Any:
    """Two scalars. What could take unbounded time or memory is refused."""
    if not is_scalar(left) or not is_scalar(right):
        raise unsupported("an operator between values that are neither columns nor scalars")
    if kind in (ast.Mult, ast.Mod) and any(isinstance(v, str | bytes) for v in (left, right)):
        raise unsupported("repeating or formatting text in an expression")
    whole = isinstance(left, int) and isinstance(right, int)
    if kind is ast.Pow and whole and abs(left) > 1 and right * math.log2(abs(left)) > 1024:
        raise OverflowError("an integer power in the expression is too large")
    return _BINARY[kind][1](left, right)


@lru_cache(_REMEMBERED_TEXTS)
def _parsed(text: str) -> tuple[list[ast.stmt], dict[str, str], dict[str, str]]:
    """Also gives what the made-up names stand for: those of backticks, then those of @."""
    prefix = f"_{abs(hash(text)):x}"
    quoted_names: dict[str, str] = {}
    local_names: dict[str, str] = {}

    def rewritten(token: re.Match[str]) -> str:
        kept, quoted, local, symbol = token.groups()
        if kept or symbol:
            return kept or (" and " if symbol == "&" else " or ")
        name = f"{prefix}_{token.start()}"
        if local:
            local_names[name] = local
        else:
            quoted_names[name] = quoted.replace("``", "`")
        return f" {name} "

    lines = (line.strip() for line in _TOKENS.sub(rewritten, text).split("\n"))
    try:
        return ast.parse("\n".join(lines)).body, quoted_names, local_names
    except (RecursionError, MemoryError):
        raise unsupported("an expression that is nested so deeply") from None


@lru_cache(_REMEMBERED_TEXTS)
def _leaves_first(root: ast.expr) -> list[tuple[ast.expr, list[ast.expr]]]:
    """Each node with its operands, found without recursion."""
    steps = [(root, _operands(root))]
    for _, children in steps:
        steps.extend((child, _operands(child)) for child in children)
    return steps[::-1]


class _Formula:
    """What a line last meant. That is kept if it only combines columns and constants."""

    def __init__(self, root: ast.expr) -> None:
        nodes = [node for node, _ in _leaves_first(root)]
        self.names = list(dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name)))
        self.is_plain = bool(self.names) and not any(isinstance(n, ast.Attribute) for n in nodes)
        self.has_text = any(isinstance(n, ast.Constant) and type(n.value) is str for n in nodes)
        self.last: tuple[Any, Expression] | None = None  # For columns of these types.


_formula = lru_cache(_REMEMBERED_TEXTS)(_Formula)


class _Reader:
    def __init__(self, frame: Any, variables: Variables[str, Any]) -> None:
        self.frame = frame
        self.variables = variables
        self.quoted: dict[str, str] = {}
        self.local: dict[str, str] = {}
        self.names: set[Hashable] = set()  # Of the series that name the latest value.
        self.columns: dict[str, Values] = {}  # That the current line has named.

    def parse(self, text: str) -> list[ast.stmt]:
        statements, self.quoted, self.local = _parsed(text)
        return statements

    def value(self, root: ast.expr) -> Any:
        values: dict[ast.expr, Any] = {}
        names: dict[ast.expr, set[Hashable]] = {}
        for node, children in _leaves_first(root):
            operands = [values.pop(each) for each in children]
            uses_members = isinstance(node, ast.Attribute | ast.Call)
            if any(isinstance(each, _Member) for each in operands[uses_members:]):
                raise unsupported("using a method or an accessor as a value")
            read = [each for each in map(names.pop, children) if each]
            is_member_test = isinstance(node, ast.Compare) and type(node.ops[0]) in _MEMBER_TESTS
            names[node] = self.names = set().union(*(read[:1] if is_member_test else read))
            values[node] = self.node_value(node, operands)
        return values[root]

    def node_value(self, node: ast.expr, operands: list[Any]) -> Any:
        match node:
            case ast.Constant():
                return node.value
            case ast.Name():
                return self.named(node.id)
            case ast.List() | ast.Tuple() if all(map(_is_plain_scalar, operands)):
                return operands
            case ast.UnaryOp():
                return _UNARY[type(node.op)][not isinstance(operands[0], Term)](operands[0])
            case ast.BinOp() | ast.BoolOp() if type(node.op) in _BINARY:
                return reduce(partial(self.binary, type(node.op)), operands)
            case ast.Compare() if not any(isinstance(op, ast.Is | ast.IsNot) for op in node.ops):
                pairs = map(self.compared, map(type, node.ops), operands, operands[1:])
                return reduce(partial(self.binary, ast.And), pairs)
            case ast.Attribute():
                return self.attribute(operands[0], node.attr)
            case ast.Call():
                return self.call(node, operands)
        what = node.op if isinstance(node, ast.BinOp) else node
        raise unsupported(f"{type(what).__name__} in an expression")

    def named(self, name: str) -> Any:
        frame = self.frame
        if name in self.local:
            if self.local[name] not in self.variables:
                raise pd.errors.UndefinedVariableError(self.local[name], True)
            return self.adopted(self.variables[self.local[name]])
        name = self.quoted.get(name, name)
        levels = [f"ilevel_{i}" if n is None else n for i, n in enumerate(frame._axis.names)]
        if frame._labels.find(name):
            self.names.add(name)
            if name not in self.columns:
                column = frame._data_at(frame._labels.find_one(name))
                self.columns[name] = Values(column, frame._table)
            return self.columns[name]
        if name in levels or (name == "index" and len(levels) == 1):
            level = levels.index(name) if name in levels else 0
            self.names.add(frame._axis.names[level])
            return Values(frame._index_columns()[level], frame._table)
        if name in ("inf", "Inf"):
            return math.inf
        raise pd.errors.UndefinedVariableError(name)

    def adopted(self, value: Any) -> Any:
        """A series with the frame's index becomes a term."""
        value = adopted(value)
        if not isinstance(value, cl.Series) or not self.frame._same_index(value):
            return value
        self.names.add(value.name)
        return Values(value._data_at(0), self.frame._table)

    def series(self, term: Term, name: Hashable = None) -> Any:
        data = computed(term.table, [term])
        return cl.Series._beside_index(self.frame, data, Labels((name,)))

    def operand(self, value: Any) -> Any:
        if _is_plain_scalar(value) or isinstance(value, Term):
            return value
        if isinstance(value, Base):
            raise unsupported("a variable whose index is not the frame's, in an expression,")
        return self.adopted(cl.Series(value, index=self.frame.index))

    def binary(self, kind: type, left: Any, right: Any) -> Any:
        left, right = self.operand(left), self.operand(right)
        if isinstance(left, Term) or isinstance(right, Term):
            return _BINARY[kind][0](left, right)
        return _folded(kind, left, right)

    def compared(self, kind: type, left: Any, right: Any) -> Any:
        has_list = isinstance(left, list) or isinstance(right, list)
        if kind not in _MEMBER_TESTS and not (has_list and kind in (ast.Eq, ast.NotEq)):
            return self.binary(kind, left, right)
        if not isinstance(left, Term):
            left, right = right, left
        if not isinstance(left, Term):
            raise unsupported("`in` without a column")
        found = self.members(left, right)
        return found if kind in (ast.In, ast.Eq) else found.apply("not")

    def members(self, x: Term, values: Any) -> Term:
        if isinstance(values, Term):
            values = self.series(values)
        elif is_scalar(values):
            values = [values]
        few = isinstance(values, list | tuple) and 0 < len(values) <= _MOST_FUSED_MEMBERS
        if (
            few
            and x.kind != "float32"
            and all(type(v) in (int, float, str) and not is_missing(v) for v in values)
        ):
            return reduce(partial(logic, "or"), [comparison("equal", x, each) for each in values])
        return x.beside(self.series(x).isin(values)._data_at(0))

    def attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Term) and (name in _METHODS or name in ("str", "dt")):
            return _Member(getattr(self.series(owner, self.result_name()), name))
        if not isinstance(owner, _Member) or callable(owner.target) or name.startswith("_"):
            raise unsupported(f"the attribute {name!r} in an expression")
        member = getattr(owner.target, name)
        return _Member(member) if callable(member) else self.adopted(member)

    def call(self, node: ast.Call, operands: list[Any]) -> Any:
        if isinstance(node.func, ast.Name):
            name = "absolute" if node.func.id == "abs" else node.func.id
            if name not in UFUNCS or node.keywords or len(operands) != getattr(np, name).nin:
                shown = self.local.get(name, name)
                raise ValueError(f'"{shown}" with these arguments is not a supported function')
            operands = [self.operand(each) for each in operands]
            on_columns = any(isinstance(each, Term) for each in operands)
            return (UFUNCS[name] if on_columns else getattr(np, name))(*operands)
        method, *arguments = (self.series(v) if isinstance(v, Term) else v for v in operands)
        if not isinstance(method, _Member) or any(map(callable, arguments)):
            raise unsupported("calling anything but a column's method in an expression")
        count = len(node.args)
        named = {str(k.arg): v for k, v in zip(node.keywords, arguments[count:], strict=True)}
        return self.adopted(method.target(*arguments[:count], **named))

    def result_name(self) -> Hashable:
        return next(iter(self.names)) if len(self.names) == 1 else None

    def result(self, node: ast.expr) -> Any:
        frame, formula = self.frame, _formula(node)
        names = [self.quoted.get(name, name) for name in formula.names]
        inputs = self.inputs(names) if formula.is_plain and not self.local else None
        types = inputs and (inputs.types, list(map(bool, inputs.null_counts)))
        last = formula.last
        if inputs and last and last[0] == types:
            self.names.update(names)
            try:
                data = core.evaluate(inputs.context, inputs, (last[1],))
                return cl.Series._beside_index(frame, data, Labels((self.result_name(),)))
            except OverflowError:
                pass  # Read afresh, the line may say why.
        self.columns = {}
        value = self.value(node)
        if isinstance(value, _Member):
            raise unsupported("using a method or an accessor as a value")
        if not isinstance(value, Term):
            return value
        model = inputs and as_model(value, [self.columns[name] for name in names])
        # Beside a time, text such as "now" reads differently later.
        if inputs and model and not (formula.has_text and "timestamp" in inputs.kinds):
            formula.last = types, model
        return self.series(value, self.result_name())

    def inputs(self, names: list[str]) -> Table | None:
        """None unless each name is the label of one column."""
        frame = self.frame
        positions, width = frame._labels.positions, frame._axis.width
        if not frame._labels.is_unique or not all(map(positions.__contains__, names)):
            return None
        table = frame._table
        return core.table_select(table.context, table, [width + positions[name] for name in names])


def _is_plain_scalar(value: Any) -> bool:
    return not isinstance(value, Term) and is_scalar(value)


def evaluate_text(frame: Any, text: str, variables: Variables[str, Any]) -> tuple[Any, bool]:
    """Gives the value, or a frame with the assignments made, and whether there were any."""
    if not isinstance(text, str):
        raise ValueError(f"expr must be a string to be evaluated, {type(text)} given")
    if len(text) > MAX_TEXT:
        raise unsupported(f"an expression of more than {MAX_TEXT} characters")
    reader = _Reader(frame, variables)
    lines = reader.parse(text)
    if not lines:
        raise ValueError("expr cannot be an empty string")
    if len(lines) == 1 and isinstance(lines[0], ast.Expr):
        return reader.result(lines[0].value), False
    reader.frame = frame.copy()
    for line in lines:
        if isinstance(line, ast.Expr):
            raise ValueError("Multi-line expressions are only valid if all contain an assignment")
        if not isinstance(line, ast.Assign):
            raise unsupported(f"{type(line).__name__} in an expression")
        target, *more = line.targets
        if more or not isinstance(target, ast.Name) or target.id in reader.local:
            raise SyntaxError("left hand side of an assignment must be a single name")
        reader.frame[reader.quoted.get(target.id, target.id)] = reader.result(line.value)
    return reader.frame, True
