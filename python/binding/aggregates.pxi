# Groupby and reductions.

cdef tuple AGGREGATE_OPS = (
    "sum", "product", "sum_of_squares", "mean", "var", "std", "min", "max", "count", "size", "any",
    "all", "first", "last", "argmin", "argmax", "median", "quantile", "count_distinct", "nth",
    "collect", "nth_least")
cdef tuple INTERPOLATIONS = ("linear", "lower", "higher", "midpoint", "nearest")
cdef tuple GROUP_ORDERS = ("any", "key", "first_seen")


@cython.final
cdef class Aggregate:
    """An aggregate without its column. Requests are pairs of a column and this, or an op alone."""
    cdef cln_aggregate rule

    def __cinit__(self, op, *, bint population=False, bint or_identity=False,
                  bint keep_nulls=False, int64_t min_count=0, double quantile=0.5,
                  interpolation="linear", int64_t nth=0):
        self.rule = cln_aggregate(
            0, enumerator(AGGREGATE_OPS, op), population, or_identity, keep_nulls, min_count,
            quantile, enumerator(INTERPOLATIONS, interpolation), nth)


cdef Aggregate as_aggregate(object how):
    return how if isinstance(how, Aggregate) else Aggregate(how)


cdef Scratch aggregate_array(object requests):
    cdef tuple items = tuple(requests)
    cdef Scratch array = scratch(len(items), sizeof(cln_aggregate))
    cdef cln_aggregate *each = <cln_aggregate *>array.data
    for i in range(array.count):
        column, how = items[i]
        each[i] = as_aggregate(how).rule
        each[i].column = column
    return array


def groupby(Context context not None, Table keys not None, Table values, aggregates, *,
            order="any", bint drop_null_keys=False, bint nulls_first=False, bint nan_is_null=False):
    cdef cln_groupby_options options = cln_groupby_options(
        enumerator(GROUP_ORDERS, order), drop_null_keys, nulls_first, nan_is_null)
    cdef Scratch wanted = aggregate_array(aggregates)
    cdef cln_table *given = NULL if values is None else values.handle
    cdef Table out_keys = new_table(context), out_values = new_table(context)
    with nogil:
        check(cln_groupby(context.handle, keys.handle, given, <cln_aggregate *>wanted.data,
                          wanted.count, &options, &out_keys.handle, &out_values.handle))
    return out_keys, out_values


def reduce(Context context not None, Table table not None, aggregates, *, bint nan_is_null=False):
    cdef cln_reduce_options options = cln_reduce_options(nan_is_null)
    cdef Scratch wanted = aggregate_array(aggregates)
    cdef Scratch out = scratch(wanted.count, sizeof(cln_scalar))
    with nogil:
        check(cln_reduce(context.handle, table.handle, <cln_aggregate *>wanted.data, wanted.count,
                         &options, <cln_scalar *>out.data))
    return taken_scalars(<cln_scalar *>out.data, out.count)


def column_reduce(Context context not None, Column column not None, op, *, bint nan_is_null=False):
    cdef cln_reduce_options options = cln_reduce_options(nan_is_null)
    cdef cln_aggregate_op which = enumerator(AGGREGATE_OPS, op)
    cdef cln_scalar out
    with nogil:
        check(cln_column_reduce(context.handle, column.handle, which, &options, &out))
    return taken_scalars(&out, 1)[0]


def segmented_reduce(Context context not None, Table table not None, Column offsets not None,
                     aggregates, *, bint nan_is_null=False):
    cdef cln_reduce_options options = cln_reduce_options(nan_is_null)
    cdef Scratch wanted = aggregate_array(aggregates)
    cdef Table out = new_table(context)
    with nogil:
        check(cln_segmented_reduce(
            context.handle, table.handle, offsets.handle, <cln_aggregate *>wanted.data,
            wanted.count, &options, &out.handle))
    return out


def list_reduce(Context context not None, Column lists not None, aggregates, *,
                bint nan_is_null=False):
    cdef cln_reduce_options options = cln_reduce_options(nan_is_null)
    cdef Scratch wanted = aggregate_array(aggregates)
    cdef Table out = new_table(context)
    with nogil:
        check(cln_list_reduce(context.handle, lists.handle, <cln_aggregate *>wanted.data,
                              wanted.count, &options, &out.handle))
    return out
