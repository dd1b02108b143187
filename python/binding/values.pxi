# Comparisons, logic, nulls and casts.

cdef tuple COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
cdef tuple LOGIC_OPS = ("and", "or", "xor", "not")


def compare(Context context not None, Column left not None, comparison, Column right not None, *,
            bint missing_is_false=False):
    cdef cln_comparison which = enumerator(COMPARISONS, comparison)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_compare(
            context.handle, left.handle, which, right.handle, missing_is_false, &out.handle))
    return out


def logic(Context context not None, Column left not None, op, Column right=None):
    cdef cln_logic_op which = enumerator(LOGIC_OPS, op)
    cdef cln_column *other = NULL if right is None else right.handle
    cdef Column out = new_column(context)
    with nogil:
        check(cln_logic(context.handle, left.handle, which, other, &out.handle))
    return out


def is_null(Context context not None, Column column not None, *, bint nan_is_null=False):
    cdef Column out = new_column(context)
    with nogil:
        check(cln_is_null(context.handle, column.handle, nan_is_null, &out.handle))
    return out


def fill_null(Context context not None, Column column not None, Column fill not None, *,
              bint nan_is_null=False):
    cdef Column out = new_column(context)
    with nogil:
        check(cln_fill_null(context.handle, column.handle, fill.handle, nan_is_null, &out.handle))
    return out


def cast(Context context not None, Column column not None, type, *, bint null_on_error=False,
         bint nan_is_null=False):
    cdef cln_cast_options options = cln_cast_options(null_on_error, nan_is_null)
    cdef Type to = as_type(type)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_cast(context.handle, column.handle, to.handle, &options, &out.handle))
    return out
