# Windows.

cdef extern from "colonnade.h" nogil:
    ctypedef int cln_window_op
    ctypedef struct cln_window_function:
        cln_window_op op
        cln_aggregate aggregate
        int64_t rows, lead
        c_bool finite_floats

    cln_status cln_transform(cln_context *, const cln_table *, const cln_table *,
        const cln_aggregate *, int64_t, const cln_groupby_options *, cln_table **)
    cln_status cln_window(cln_context *, const cln_table *, const cln_table *,
        const cln_window_function *, int64_t, const cln_groupby_options *, cln_table **)
    cln_status cln_reduce_rows(cln_context *, const cln_table *, const cln_aggregate *,
        const cln_reduce_options *, cln_column **)

cdef tuple WINDOW_OPS = (
    "cumulative", "rolling", "shift", "fill_forward", "fill_backward", "rows_before", "rows_after")


@cython.final
cdef class Window:
    """A window function without its column. Requests are pairs of a column and this."""
    cdef cln_window_function function

    def __cinit__(self, op, aggregate="sum", *, int64_t rows=0, int64_t lead=0,
                  bint finite_floats=False):
        self.function.op = enumerator(WINDOW_OPS, op)
        self.function.aggregate = as_aggregate(aggregate).rule
        self.function.rows, self.function.lead = rows, lead
        self.function.finite_floats = finite_floats


def transform(Context context not None, Table keys not None, Table values, aggregates, *,
              bint drop_null_keys=False, bint nan_is_null=False):
    cdef cln_groupby_options options = cln_groupby_options(0, drop_null_keys, False, nan_is_null)
    cdef Scratch wanted = aggregate_array(aggregates)
    cdef cln_table *given = NULL if values is None else values.handle
    cdef Table out = new_table(context)
    with nogil:
        check(cln_transform(context.handle, keys.handle, given, <cln_aggregate *>wanted.data,
                            wanted.count, &options, &out.handle))
    return out


def window(Context context not None, Table keys, Table values, functions, *,
           bint drop_null_keys=False, bint nan_is_null=False):
    cdef cln_groupby_options options = cln_groupby_options(0, drop_null_keys, False, nan_is_null)
    cdef tuple items = tuple(functions)
    cdef Scratch wanted = scratch(len(items), sizeof(cln_window_function))
    cdef cln_window_function *each = <cln_window_function *>wanted.data
    cdef cln_table *by = NULL if keys is None else keys.handle
    cdef cln_table *given = NULL if values is None else values.handle
    cdef Table out = new_table(context)
    for i in range(wanted.count):
        column, how = items[i]
        if not isinstance(how, Window):
            raise TypeError(f"expected a Window, not {type(how).__name__}")
        each[i] = (<Window>how).function
        each[i].aggregate.column = column
    with nogil:
        check(cln_window(context.handle, by, given, each, wanted.count, &options, &out.handle))
    return out


def reduce_rows(Context context not None, Table table not None, aggregate, *,
                bint nan_is_null=False):
    cdef cln_reduce_options options = cln_reduce_options(nan_is_null)
    cdef cln_aggregate rule = as_aggregate(aggregate).rule
    cdef Column out = new_column(context)
    with nogil:
        check(cln_reduce_rows(context.handle, table.handle, &rule, &options, &out.handle))
    return out
