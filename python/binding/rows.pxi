# Choosing and ordering rows.

cdef Scratch range_array(object ranges):
    cdef tuple items = tuple(ranges)
    cdef Scratch array = scratch(len(items), sizeof(cln_range))
    for i in range(array.count):
        begin, end = items[i]
        (<cln_range *>array.data)[i] = cln_range(begin, end)
    return array


cdef list adopt_tables(list tables, Scratch handles):
    for i in range(handles.count):
        (<Table>tables[i]).handle = (<cln_table **>handles.data)[i]
    return tables


def column_slice(Context context not None, Column column not None, int64_t begin, int64_t end):
    cdef cln_range rows = cln_range(begin, end)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_column_slice(context.handle, column.handle, rows, &out.handle))
    return out


def slice(Context context not None, Table table not None, ranges):
    cdef Scratch rows = range_array(ranges)
    cdef Scratch handles = scratch(rows.count, sizeof(void *))
    cdef list out = [new_table(context) for _ in range(handles.count)]
    with nogil:
        check(cln_slice(context.handle, table.handle, <cln_range *>rows.data, rows.count,
                        <cln_table **>handles.data))
    return adopt_tables(out, handles)


def split(Context context not None, Table table not None, cuts):
    cdef Scratch rows = int64_array(cuts)
    cdef Scratch handles = scratch(rows.count + 1, sizeof(void *))
    cdef list out = [new_table(context) for _ in range(handles.count)]
    with nogil:
        check(cln_split(context.handle, table.handle, <int64_t *>rows.data, rows.count,
                        <cln_table **>handles.data))
    return adopt_tables(out, handles)


cdef list count_rows(Context context, Column column, ranges, bint valid):
    cdef Scratch rows = range_array(ranges)
    cdef Scratch counts = scratch(rows.count, sizeof(int64_t))
    cdef cln_range *spans = <cln_range *>rows.data
    cdef int64_t *out = <int64_t *>counts.data
    with nogil:
        check(cln_count_valid(context.handle, column.handle, spans, rows.count, out) if valid
              else cln_count_nulls(context.handle, column.handle, spans, rows.count, out))
    return [out[i] for i in range(counts.count)]


def count_nulls(Context context not None, Column column not None, ranges):
    return count_rows(context, column, ranges, False)


def count_valid(Context context not None, Column column not None, ranges):
    return count_rows(context, column, ranges, True)


def gather(Context context not None, Table table not None, Column map not None):
    cdef Table out = new_table(context)
    with nogil:
        check(cln_gather(context.handle, table.handle, map.handle, &out.handle))
    return out


def filter(Context context not None, Table table not None, Column mask not None):
    cdef Table out = new_table(context)
    with nogil:
        check(cln_filter(context.handle, table.handle, mask.handle, &out.handle))
    return out


def true_rows(Context context not None, Column mask not None):
    return derive_column(context, <column_function>cln_true_rows, mask)


def concatenate(Context context not None, tables):
    cdef tuple held = tuple(tables)
    cdef Scratch handles = scratch(len(held), sizeof(void *))
    cdef Table out = new_table(context)
    for i in range(handles.count):
        if not isinstance(held[i], Table):
            raise TypeError(f"expected a Table, not {type(held[i]).__name__}")
        (<cln_table **>handles.data)[i] = (<Table>held[i]).handle
    with nogil:
        check(cln_concatenate(
            context.handle, <const cln_table **>handles.data, handles.count, &out.handle))
    return out


def sorted_order(Context context not None, Table keys not None, order=None, *,
                 bint nan_is_null=False):
    """`order` has a pair (descending, nulls_first) for each key."""
    cdef Scratch each = sort_key_array(keys, order)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_sorted_order(context.handle, keys.handle, <cln_sort_key *>each.data,
                               nan_is_null, &out.handle))
    return out
