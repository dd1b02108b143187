# Expressions.

cdef extern from "colonnade.h" nogil:
    enum: CLN_MAX_EXPRESSION_DEPTH
    enum: CLN_MAX_EXPRESSION_NODES
    ctypedef enum cln_operator:
        CLN_OP_COLUMN, CLN_OP_VALUES, CLN_OP_LITERAL, CLN_OP_CAST, CLN_OP_ATAN2, CLN_OP_IF_ELSE
    ctypedef struct cln_expression:
        cln_operator op
        const cln_expression *operands[3]
        int64_t column
        const cln_column *values
        cln_scalar literal
        const cln_type *type
        int32_t digits
        bint missing_is_false
    cln_status cln_evaluate(
        cln_context *, const cln_table *, const cln_expression *const *, int64_t, cln_table **)
    cln_status cln_evaluate_each(cln_context *, const cln_table *const *, int64_t,
                                 const cln_expression *const *, cln_table **)
    cln_status cln_expression_type(
        cln_context *, const cln_table *, const cln_expression *, cln_type **)

# In the order of cln_operator.
cdef dict OPERATORS = {name: number for number, name in enumerate("""
    column values literal cast try nan_to_null is_null is_nan not negate abs sign floor ceil
    truncate round round_even sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos
    atan sinh cosh tanh asinh acosh atanh atan2 hypot copysign add subtract multiply divide
    floor_divide modulo quotient remainder power equal not_equal less less_equal greater
    greater_equal and or xor shift_left shift_right coalesce least greatest if_else""".split())}


@cython.final
@cython.no_gc
cdef class Expression:
    cdef cln_expression node
    cdef object first, second, third  # What the node points to.
    cdef int depth, descendants

    def __init__(self, op, *operands, int64_t column=0, type=None, int32_t digits=0,
                 bint missing_is_false=False):
        number = OPERATORS.get(op)
        if number is None or self.depth:
            raise ValueError(f"{op!r} is not an operator, or the expression is already made")
        cdef cln_operator which = <cln_operator><int>number
        cdef Py_ssize_t count = (
            (which != CLN_OP_COLUMN) + (which >= CLN_OP_ATAN2) + (which >= CLN_OP_IF_ELSE))
        if len(operands) != count:
            raise TypeError(f"{op} takes {count} operands, not {len(operands)}")
        if which == CLN_OP_VALUES:
            self.hold_values(<Column?>operands[0])
        elif which == CLN_OP_LITERAL:
            self.hold_literal(operands[0])
        else:
            self.depth = 1
            self.node.column = column
            self.node.digits = digits
            self.node.missing_is_false = missing_is_false
            if count > 0:
                self.first = self.hold_operand(0, operands[0])
            if count > 1:
                self.second = self.hold_operand(1, operands[1])
            if count > 2:
                self.third = self.hold_operand(2, operands[2])
            if which == CLN_OP_CAST:
                self.second = as_type(type)
                self.node.type = (<Type>self.second).handle
            self.node.op = which

    cdef Expression with_numbers(self, tuple columns):
        cdef Expression copy
        if self.node.op == CLN_OP_VALUES:
            for i in range(len(columns)):
                if self.first is columns[i]:
                    return Expression("column", column=i)
            raise LookupError("the expression reads another column")
        if self.node.op < CLN_OP_CAST:
            return self
        copy = Expression.__new__(Expression)
        copy.node = self.node
        copy.first = copy.hold_operand(0, (<Expression>self.first).with_numbers(columns))
        copy.second = self.second
        if self.node.op >= CLN_OP_ATAN2:
            copy.second = copy.hold_operand(1, (<Expression>self.second).with_numbers(columns))
        if self.node.op == CLN_OP_IF_ELSE:
            copy.third = copy.hold_operand(2, (<Expression>self.third).with_numbers(columns))
        return copy

    cdef hold_values(self, Column values):
        self.first = values
        self.depth = 1
        self.node.op = CLN_OP_VALUES
        self.node.values = values.handle

    cdef hold_literal(self, object value):
        self.first = as_scalar(value)
        self.depth = 1
        self.node.literal = lent_scalar(self.first)
        self.node.op = CLN_OP_LITERAL

    cdef Expression hold_operand(self, int place, object source):
        cdef Expression operand = as_expression(source)
        # Copying and freeing recurse, so a tree past the limits is never made.
        if operand.depth >= CLN_MAX_EXPRESSION_DEPTH:
            raise NotImplementedError(
                f"an expression is more than {CLN_MAX_EXPRESSION_DEPTH} levels deep")
        self.depth = max(self.depth, operand.depth + 1)
        self.descendants += operand.descendants + 1
        if self.descendants >= CLN_MAX_EXPRESSION_NODES:
            raise NotImplementedError(
                f"an expression has more than {CLN_MAX_EXPRESSION_NODES} nodes")
        self.node.operands[place] = &operand.node
        return operand


cdef Expression as_expression(object source):
    if isinstance(source, Expression):
        return source
    cdef Expression leaf = Expression.__new__(Expression)
    if isinstance(source, Column):
        leaf.hold_values(source)
    else:
        leaf.hold_literal(source)
    return leaf


def evaluate(Context context not None, Table table not None, expressions):
    cdef list held = [as_expression(each) for each in expressions]
    cdef Scratch nodes = scratch(len(held), sizeof(void *))
    for i in range(nodes.count):
        (<cln_expression **>nodes.data)[i] = &(<Expression>held[i]).node
    cdef Table out = new_table(context)
    with nogil:
        check(cln_evaluate(context.handle, table.handle, <const cln_expression **>nodes.data,
                           nodes.count, &out.handle))
    return out


def with_column_numbers(expression, columns):
    """A copy that reads a table's column i wherever this reads the object `columns[i]`.

    Raises LookupError if it reads any other.
    """
    return as_expression(expression).with_numbers(tuple(columns))


def evaluate_each(Context context not None, tables, expressions):
    """`expressions` has pairs of a list of positions and the expression for them."""
    cdef tuple sides = tuple(tables)
    cdef Scratch handles = table_handles(sides)
    cdef Scratch nodes = scratch(sides[0].column_count if sides else 0, sizeof(void *))
    cdef list positions, held = []
    cdef Expression expression
    cdef Py_ssize_t i
    for positions, source in expressions:
        expression = as_expression(source)
        held.append(expression)
        for i in positions:
            if not 0 <= i < nodes.count:
                raise IndexError(f"there is no column {i}")
            (<cln_expression **>nodes.data)[i] = &expression.node
    cdef Table out = new_table(context)
    with nogil:
        check(cln_evaluate_each(context.handle, <const cln_table **>handles.data, handles.count,
                                <const cln_expression **>nodes.data, &out.handle))
    return out


def evaluate_column(Context context not None, Table table not None, expression):
    return evaluate(context, table, (expression,)).column(0)


def expression_type(Context context not None, Table table, expression):
    cdef Expression held = as_expression(expression)
    cdef Type out = Type(KINDS[0])
    check(cln_expression_type(
        context.handle, NULL if table is None else table.handle, &held.node, &out.handle))
    return out
