# Lists, structs and dictionaries.

def explode(Context context not None, Table table not None, int64_t column, *, bint outer=False,
            bint positions=False):
    cdef cln_explode_options options = cln_explode_options(outer, positions)
    cdef Table out = new_table(context)
    with nogil:
        check(cln_explode(context.handle, table.handle, column, &options, &out.handle))
    return out


def list_length(Context context not None, Column lists not None):
    return derive_column(context, <column_function>cln_list_length, lists)


def list_get(Context context not None, Column lists not None, int64_t index):
    cdef Column out = new_column(context)
    with nogil:
        check(cln_list_get(context.handle, lists.handle, index, &out.handle))
    return out


def list_contains(Context context not None, Column lists not None, needle, **match):
    cdef cln_match_options options = match_options(match)
    cdef Scalar held = as_scalar(needle)
    cdef cln_scalar scalar = lent_scalar(held)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_list_contains(context.handle, lists.handle, &scalar, &options, &out.handle))
    return out


def list_leaves(Context context not None, Column lists not None):
    return derive_column(context, <column_function>cln_list_leaves, lists)


def struct_fields(Context context not None, Column structs not None):
    cdef Table out = new_table(context)
    with nogil:
        check(cln_struct_fields(context.handle, structs.handle, &out.handle))
    return out


def dictionary_encode(Context context not None, Column column not None, index=None, *,
                      bint nan_is_null=False):
    cdef Type of = as_type("null" if index is None else index)
    cdef cln_type_id id = cln_type_describe(of.handle).id
    cdef Column out = new_column(context)
    with nogil:
        check(cln_dictionary_encode(context.handle, column.handle, id, nan_is_null, &out.handle))
    return out


def dictionary_decode(Context context not None, Column column not None):
    return derive_column(context, <column_function>cln_dictionary_decode, column)


def dictionary_create(Context context not None, Column indices not None, Column keys not None, *,
                      bint ordered=False):
    cdef Column out = new_column(context)
    with nogil:
        check(cln_dictionary_create(
            context.handle, indices.handle, keys.handle, ordered, &out.handle))
    return out


def dictionary_indices(Context context not None, Column column not None):
    return derive_column(context, <column_function>cln_dictionary_indices, column)


def dictionary_unify(Context context not None, columns):
    cdef tuple held = tuple(columns)
    cdef Scratch given = column_handles(held)
    cdef Scratch handles = scratch(given.count, sizeof(void *))
    cdef list out = [new_column(context) for _ in range(given.count)]
    with nogil:
        check(cln_dictionary_unify(context.handle, <const cln_column **>given.data, given.count,
                                   <cln_column **>handles.data))
    for i in range(handles.count):
        (<Column>out[i]).handle = (<cln_column **>handles.data)[i]
    return out
