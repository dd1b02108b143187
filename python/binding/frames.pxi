# Many columns at once.

cdef extern from "colonnade.h" nogil:
    int64_t cln_column_bytes(const cln_column *column)
    cln_status cln_dictionary_create_many(
        cln_context *context, const cln_column **indices, const cln_column **keys, int64_t count,
        c_bool ordered, cln_column **out)
    cln_status cln_stack_columns(cln_context *, const cln_table *, cln_column **)
    cln_status cln_unstack_column(cln_context *, const cln_column *, int64_t, cln_table **)


def dictionary_create_many(Context context not None, indices, keys, *, bint ordered=False):
    cdef tuple held_indices = tuple(indices), held_keys = tuple(keys)
    cdef Scratch numbers = column_handles(held_indices), values = column_handles(held_keys)
    if numbers.count != values.count:
        raise ValueError(f"{values.count} key columns were given for {numbers.count} dictionaries")
    cdef Scratch made = scratch(numbers.count, sizeof(void *))
    cdef list out = [new_column(context) for _ in range(made.count)]
    with nogil:
        check(cln_dictionary_create_many(
            context.handle, <const cln_column **>numbers.data, <const cln_column **>values.data,
            made.count, ordered, <cln_column **>made.data))
    for i in range(made.count):
        (<Column>out[i]).handle = (<cln_column **>made.data)[i]
    return out


def column_bytes(Table table not None):
    """For each column."""
    return [cln_column_bytes(cln_table_column(table.handle, i))
            for i in range(cln_table_column_count(table.handle))]


cdef Table table_of_handles(Context context, Scratch handles, Table rows_of):
    if handles.count == 0:
        return table_select(context, rows_of, ())
    cdef Table out = new_table(context)
    check(cln_table_create(
        context.handle, <const cln_column **>handles.data, NULL, handles.count, &out.handle))
    return out


def table_of_spans(Context context not None, spans):
    """The columns from `begin` to `end` of each (table, begin, end), side by side."""
    cdef tuple held = tuple(spans)
    cdef Table table
    cdef int64_t begin, end, i, count = 0
    for table, begin, end in held:
        if table is None or not 0 <= begin <= end <= cln_table_column_count(table.handle):
            raise IndexError(f"there are no columns from {begin} to {end}")
        count += end - begin
    cdef Scratch handles = scratch(count, sizeof(void *))
    count = 0
    for table, begin, end in held:
        for i in range(begin, end):
            (<const cln_column **>handles.data)[count] = cln_table_column(table.handle, i)
            count += 1
    return table_of_handles(context, handles, held[0][0])


ctypedef struct column_class:
    const cln_type *type
    bint has_nulls


cdef inline bint are_alike(column_class *mine, column_class *theirs, int64_t count) noexcept:
    cdef int64_t k
    for k in range(count):
        if mine[k].has_nulls != theirs[k].has_nulls:
            return False
        if mine[k].type != theirs[k].type and not cln_type_equal(mine[k].type, theirs[k].type):
            return False
    return True


def alike_columns(Table table not None, *others, bint by_nulls=False):
    """The positions, in one list for each choice of the tables' types and, if asked, of nulls."""
    cdef Scratch tables = table_handles((table, *others))
    cdef list groups = []
    cdef int64_t i, k, group, found = 0, count = cln_table_column_count(table.handle)
    cdef Scratch seen = scratch(count * tables.count, sizeof(column_class))
    cdef column_class *classes = <column_class *>seen.data
    cdef column_class *own
    cdef const cln_column *column
    for i in range(count):
        own = classes + found * tables.count
        for k in range(tables.count):
            column = cln_table_column((<cln_table **>tables.data)[k], i)
            own[k].type = cln_column_type(column)
            own[k].has_nulls = by_nulls and cln_column_null_count(column) > 0
        group = 0
        while group < found and not are_alike(own, classes + group * tables.count, tables.count):
            group += 1
        if group == found:
            found += 1
            groups.append([])
        (<list>groups[group]).append(i)
    return groups


def stack_columns(Context context not None, Table table not None):
    cdef Column out = new_column(context)
    with nogil:
        check(cln_stack_columns(context.handle, table.handle, &out.handle))
    return out


def unstack_column(Context context not None, Column column not None, int64_t count):
    cdef Table out = new_table(context)
    with nogil:
        check(cln_unstack_column(context.handle, column.handle, count, &out.handle))
    return out


def differing_columns(Table left not None, Table right not None):
    """The positions of columns that do not share their values, or None if two kinds differ."""
    cdef list positions = []
    cdef const cln_column *mine
    cdef const cln_column *theirs
    cdef int64_t i
    for i in range(cln_table_column_count(left.handle)):
        mine, theirs = cln_table_column(left.handle, i), cln_table_column(right.handle, i)
        if theirs == NULL or kind_of(cln_column_type(mine)) != kind_of(cln_column_type(theirs)):
            return None
        if mine != theirs:
            positions.append(i)
    return positions
