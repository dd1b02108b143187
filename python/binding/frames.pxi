# Many columns at once.

cdef extern from "colonnade.h" nogil:
    int64_t cln_column_bytes(const cln_column *column)
    cln_status cln_dictionary_create_many(
        cln_context *context, const cln_column **indices, const cln_column **keys, int64_t count,
        c_bool ordered, cln_column **out)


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


def alike_columns(Table table not None):
    """The columns' positions, in one list for each type."""
    cdef list groups = []
    cdef int64_t i, group = 0, count = cln_table_column_count(table.handle)
    cdef Scratch seen = scratch(count, sizeof(void *))
    cdef const cln_type **types = <const cln_type **>seen.data
    cdef const cln_type *of
    for i in range(count):
        of = cln_column_type(cln_table_column(table.handle, i))
        group = 0
        while types[group] != NULL and types[group] != of and not cln_type_equal(types[group], of):
            group += 1
        if types[group] == NULL:
            types[group] = of
            groups.append([])
        (<list>groups[group]).append(i)
    return groups


cdef void release_tables(Scratch handles) noexcept:
    cdef int64_t i
    for i in range(handles.count):
        cln_table_release((<cln_table **>handles.data)[i])


def stack_columns(Context context not None, Table table not None):
    """Columns of one type, end to end."""
    cdef Scratch handles = scratch(cln_table_column_count(table.handle), sizeof(void *))
    cdef cln_table **parts = <cln_table **>handles.data
    cdef Table out = new_table(context)
    cdef const cln_column *column
    cdef int64_t i
    try:
        with nogil:
            for i in range(handles.count):
                column = cln_table_column(table.handle, i)
                check(cln_table_create(context.handle, &column, NULL, 1, &parts[i]))
            check(cln_concatenate(
                context.handle, <const cln_table **>parts, handles.count, &out.handle))
    finally:
        release_tables(handles)
    return out.column(0)


def unstack_column(Context context not None, Column column not None, int64_t count):
    """The reverse: `count` views of equal length."""
    if count < 1 or len(column) % count:
        raise ValueError(f"{len(column)} rows do not make {count} columns")
    cdef Table whole = table_create(context, (column,))
    cdef int64_t i, rows = len(column) // count
    cdef Scratch ranges = scratch(count, sizeof(cln_range))
    cdef Scratch parts = scratch(count, sizeof(void *))
    cdef Scratch columns = scratch(count, sizeof(void *))
    for i in range(count):
        (<cln_range *>ranges.data)[i] = cln_range(i * rows, (i + 1) * rows)
    with nogil:
        check(cln_slice(context.handle, whole.handle, <cln_range *>ranges.data, count,
                        <cln_table **>parts.data))
    try:
        for i in range(count):
            (<const cln_column **>columns.data)[i] = cln_table_column(
                (<cln_table **>parts.data)[i], 0)
        return table_of_handles(context, columns, whole)
    finally:
        release_tables(parts)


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
